"""Tickets that a pull request names. They are its author's word on why, and no evidence of who."""

import re

from gate.model.review import PullRequest

_TICKET = re.compile(
    r"\b(?!(?:UTF|SHA|AES|TLS|ISO|RFC|RSA|HTTP)-)[A-Z][A-Z0-9]{1,9}-\d{1,7}(?![\w-])|\b(?:INC|CHG|RITM)\d{5,9}\b"
)


def tickets(pull: PullRequest) -> tuple[str, ...]:
    """Return the first ten ticket ids in the title and the description."""
    return tuple(dict.fromkeys(_TICKET.findall(f"{pull.title}\n{pull.description}")))[:10]
