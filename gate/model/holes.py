"""Text in which a part is not known until the apply.

A stand-in, such as «aws_sqs_queue.mail.arn», takes the place of a declared resource's id or ARN. A gap, such as
«not known data.external.grants.result», takes the place of anything else.
"""

import re

HOLE = re.compile(r"«[^«»]*»")

_GAP = "«not known"
# These would end a JSON string, or be taken for a wildcard or for a separator in an ARN.
_HARMLESS = str.maketrans({'"': "'", "\\": "", "*": "_", "?": "_", ":": "_", "«": "<", "»": ">"})
_LONGEST = 80


def stand_in(path: str) -> str:
    """Return the text that takes the place of a declared resource's id or ARN."""
    return f"«{path.translate(_HARMLESS)}»"


def gap(expression: str) -> str:
    """Return the text that takes the place of an expression whose value is not known."""
    return f"{_GAP} {shortened(expression).translate(_HARMLESS)}»"


def has_hole(text: str) -> bool:
    """Return whether the text holds a stand-in or a gap."""
    return "«" in text


def has_gap(text: str) -> bool:
    return _GAP in text


def shortened(expression: str) -> str:
    """Return the expression on one line, cut off if it is long."""
    text = " ".join(expression.split())
    return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."
