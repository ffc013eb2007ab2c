"""Spells a live policy document as the provider would store it.

AWS respells documents, and the provider keeps the code's text for as long as it means the same.
"""

import json
import re
from typing import Any

_ACCOUNT_ROOT = re.compile(r"arn:[a-z-]+:iam::(\d{12}):root")


def document(live: Any, stored: Any) -> str:
    """Return the `stored` text if it means the same as `live`, and otherwise the live text.

    `live` is text, or for IAM what boto3 has already decoded.
    """
    text = live if isinstance(live, str) else json.dumps(live, separators=(",", ":"))
    if not isinstance(json.loads(text), dict):
        raise ValueError
    try:
        if isinstance(stored, str) and _meaning(json.loads(stored)) == _meaning(json.loads(text)):
            return stored
    except (ValueError, RecursionError):
        pass  # no document was stored, so there is no spelling to keep
    return text


def _meaning(value: Any, in_principal: bool = False) -> frozenset[Any]:
    """Return a form of the document that is equal for all of its spellings.

    Every value becomes a set, since a list has no order and a list of one is the same as its element.
    """
    if isinstance(value, list):
        return frozenset().union(*(_meaning(item, in_principal) for item in value))
    if isinstance(value, dict):
        members = frozenset(
            (key, _meaning(item, in_principal or key in ("Principal", "NotPrincipal")))
            for key, item in value.items()
            if item or key not in ("Id", "Sid", "Condition")
        )
        return frozenset({"*" if in_principal and members == {("AWS", frozenset({"*"}))} else members})
    text = value if isinstance(value, str) else json.dumps(value)  # true comes back as "true"
    root = _ACCOUNT_ROOT.fullmatch(text) if in_principal else None
    return frozenset({root[1] if root else text})
