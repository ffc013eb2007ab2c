"""Holds the values that an authorization states against what differs."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.decision.authorizations.stated_rules import StatedRule, read_rule
from gate.decision.entries import entry_of
from gate.model.digest import digest
from gate.model.episodes import marks_of
from gate.model.report import Attribute, Finding

DELETED = "deleted"

_FILLERS = frozenset(("from", "to", "port", "the", "for", "added"))
_WORDED_AS_RULE = re.compile(r"(deny )?(all \w+|\w+ \d+(-\d+)?) (from|to) \S")


class Unit(NamedTuple):
    """One value, or one entry that a list gained or lost."""

    # The first is its own. A hidden value also goes by those of the findings that had it before.
    marks: tuple[str, ...]
    # As a person would state it: one text, or one for each part of a document. Empty where it is hidden.
    texts: tuple[str, ...]
    lost: bool = False

    @property
    def is_rule(self) -> bool:
        """Says whether it is one network rule."""
        return len(self.texts) == 1 and _rule_in(self.texts[0]) is not None

    def is_stated(self, values: Sequence[str]) -> bool:
        """Says whether the values state it in full."""
        return bool(self.texts) and all(any(_says_all(value, text) for value in values) for text in self.texts)

    def fits(self, values: Sequence[str]) -> bool:
        """Says whether one of the values states a part of it, such as only the port."""
        return bool(self.texts) and all(any(_says_part(value, text) for value in values) for text in self.texts)


def units_of(finding: Finding, part: Attribute | Finding) -> list[Unit]:
    """Splits a changed attribute, or an object that is gone, into the differences that can be authorized."""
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


def _rule_in(text: str) -> StatedRule | None:
    return read_rule(text) if _WORDED_AS_RULE.match(text) else None


def _says_all(value: str, text: str) -> bool:
    if (rule := _rule_in(text)) and (stated := read_rule(value)):
        return stated.is_all_of(rule)
    return _words(value) == _words(text)


def _says_part(value: str, text: str) -> bool:
    if (rule := _rule_in(text)) and (stated := read_rule(value)):
        return stated.is_part_of(rule)
    return bool(words := _words(value)) and words <= _words(text)


def _texts(part: Attribute) -> list[str]:
    if not isinstance(part.live, list):
        return [_text(part.live)]
    lost = part.recorded if isinstance(part.recorded, list) else []
    return [*map(_text, part.live), *(f"{_text(entry)} removed" for entry in lost)] or ["unset"]


def _text(value: Any) -> str:
    return "unset" if value in (None, "") else value if isinstance(value, str) else json.dumps(value)


def _words(text: str) -> frozenset[str]:
    words = frozenset(re.findall(r"""[^\s,;"'`\[\]{}()]+""", text.lower()))
    return words - _FILLERS or words
