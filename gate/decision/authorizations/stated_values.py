"""Holds the values that an authorization states against what differs."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.decision.entries import entry_of
from gate.model.digest import digest
from gate.model.episodes import marks_of
from gate.model.report import Attribute, Finding

DELETED = "deleted"

_FILLERS = frozenset(("from", "to", "port", "the", "for", "added"))
# A rule is for TCP unless it says otherwise.
_ASSUMED = frozenset(("tcp",))


class Unit(NamedTuple):
    """One value, or one entry that a list gained or lost."""

    # The first is its own. A hidden value also goes by those of the findings that had it before.
    marks: tuple[str, ...]
    # As a person would state it: one text, or one for each part of a document. Empty where it is hidden.
    texts: tuple[str, ...]
    lost: bool = False

    def is_stated(self, values: Sequence[str]) -> bool:
        """In full."""
        stated = [_words(value) - _ASSUMED for value in values]
        return bool(self.texts) and all(_words(text) - _ASSUMED in stated for text in self.texts)

    def fits(self, values: Sequence[str]) -> bool:
        """One of the values says a part of it, such as only the port."""
        stated = [words for value in values if (words := _words(value))]
        return bool(self.texts) and all(any(words <= _words(text) for words in stated) for text in self.texts)


def units_of(finding: Finding, part: Attribute | Finding) -> list[Unit]:
    if isinstance(part, Finding):
        return [Unit(tuple(marks_of(entry_of(finding))), (DELETED,))]
    marks = marks_of(entry_of(replace(finding, attributes=(part,))))
    if part.hidden:
        return [Unit((*(digest(marks, id)[:16] for id in finding.ids), *marks), ())]
    texts = _texts(part)
    if part.parts:
        inside = tuple(text for attribute in part.parts for text in _texts(attribute))
        return [Unit((mark,), inside) for mark in marks]
    gained = len(part.live) if isinstance(part.live, list) else 1
    return [
        Unit((mark,), (text,), place >= gained) for place, (mark, text) in enumerate(zip(marks, texts, strict=True))
    ]


def _texts(part: Attribute) -> list[str]:
    if not isinstance(part.live, list):
        return [_text(part.live)]
    lost = part.recorded if isinstance(part.recorded, list) else []
    return [*map(_text, part.live), *(f"{_text(one)} removed" for one in lost)] or ["unset"]


def _text(value: Any) -> str:
    return "unset" if value in (None, "") else value if isinstance(value, str) else json.dumps(value)


def _words(text: str) -> frozenset[str]:
    words = frozenset(re.findall(r"""[^\s,;"'`\[\]{}()]+""", text.lower()))
    return words - _FILLERS or words
