"""Knows which paths of a plan are marked, and which of its values are secrets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec

from gate.model.paths import Names, values_at
from gate.model.plan import UNKNOWN, Plan, has_mark
from gate.plan.known_secrets import KnownSecrets, secret_texts
from gate.plan.secret_forms import holds_secret

# The AWS provider marks every parameter's value. A plain one, such as "prod", is no secret inside other text.
_PLAIN_PARAMETER = ("String", "StringList")


class Secrets:
    """The marks of one plan, and the secrets that are known from it."""

    def __init__(self, plan: Plan, unmarked: Iterable[str] = (), borrowed: KnownSecrets | None = None) -> None:
        """`borrowed` is what the other plans of the same run mark."""
        self._marks: dict[str, frozenset[Names]] = defaultdict(frozenset)
        self.marked = KnownSecrets()
        self.marked.learn(_texts(list(plan.sensitive_values), keys=False))
        rows = (*plan.drift, *plan.changes, *plan.data_reads, *plan.invocations)
        for row in rows:
            before, after = row.change.before_sensitive, row.change.after_sensitive
            if has_mark(before) or (after != before and has_mark(after)):
                self._marks[row.address] |= _marks_in(bytes(before)) | _marks_in(bytes(after))
        for item in plan.state:
            if has_mark(item.sensitive_values):
                self._marks[item.address] |= _marks_in(bytes(item.sensitive_values))
        # Equal marks become one object, which a cache compares at no cost.
        distinct = {marks: marks for marks in self._marks.values()}
        self._marks = {address: distinct[marks] for address, marks in self._marks.items()}
        # A mark on one side covers the same path on every other.
        sides: dict[str, set[bytes]] = defaultdict(set)
        for row in rows:
            if row.address in self._marks:
                sides[row.address] |= {bytes(row.change.before), bytes(row.change.after)}
        for item in plan.state:
            if item.address in self._marks:
                sides[item.address].add(bytes(item.values))
        for address, marks in self._marks.items():
            for side in sides[address]:
                values = msgspec.json.decode(side)
                plain = (
                    isinstance(values, dict) and "insecure_value" in values and values.get("type") in _PLAIN_PARAMETER
                )
                found = [value for names in marks for value in values_at(values, names)]
                self.marked.learn(secret_texts(found), inside=not plain)
        self._unmarked = KnownSecrets()
        self._unmarked.learn((text for text in unmarked if text not in self.marked.texts), guessed=True)
        self._borrowed = borrowed
        self._searched: dict[str, bool] = {}

    def is_marked(self, text: str) -> bool:
        """Whether this whole text is one that Terraform marks, here or elsewhere."""
        return text in self.marked.texts

    def marks_of(self, address: str) -> frozenset[Names]:
        """The paths that are marked on any side of an object."""
        return self._marks.get(address, frozenset())

    def marks_on(self, address: str, path: Names) -> list[Names]:
        """The marks at this path, or on something that holds it."""
        marks = self._marks.get(address)
        return [path[:end] for end in range(len(path) + 1) if path[:end] in marks] if marks else []

    def touches_mark(self, address: str, paths: Iterable[Names]) -> bool:
        """Whether there is a mark at one of these paths, above it or beneath it."""
        marks = self._marks.get(address)
        return marks is not None and any(path in _holders(marks) or self.marks_on(address, path) for path in paths)

    def within(self, value: Any) -> bool:
        """Whether the value holds a known secret, or text that has the form of one."""
        if isinstance(value, str):
            return self._in_text(value)
        return value is not None and any(map(self._in_text, _texts(value, keys=True)))

    def only_borrowed(self, value: Any) -> bool:
        """Whether it holds a secret that this plan alone would not know."""
        texts = _texts(value, keys=True) if self._borrowed else ()
        return any(self._in_text(text) and not self._is_own(text) for text in texts)

    def _in_text(self, text: str) -> bool:
        if (known := self._searched.get(text)) is None:
            known = self._searched[text] = self._is_own(text) or bool(self._borrowed and self._borrowed.are_in(text))
        return known

    def _is_own(self, text: str) -> bool:
        return self.marked.are_in(text) or self._unmarked.are_in(text) or holds_secret(text)


@lru_cache(maxsize=1024)
def _marks_in(mask: bytes) -> frozenset[Names]:
    """Objects of one type mostly have the same mask."""
    return frozenset(_marked(msgspec.json.decode(mask), ()))


@lru_cache(maxsize=1024)
def _holders(marks: frozenset[Names]) -> frozenset[Names]:
    """The paths that have a mark beneath them."""
    return frozenset(mark[:end] for mark in marks for end in range(len(mark)))


def _marked(mask: Any, names: Names) -> Iterator[Names]:
    if mask is True:
        yield names
    elif isinstance(mask, dict):
        for key, inner in mask.items():
            yield from _marked(inner, (*names, key))
    elif isinstance(mask, list):
        for inner in mask:
            yield from _marked(inner, names)


def _texts(value: Any, *, keys: bool) -> set[str]:
    texts: set[str] = set()
    items = [value]
    for item in items:
        if isinstance(item, str):
            texts.add(item)
        elif isinstance(item, dict):
            items += item.values()
            texts.update(item if keys else ())
        elif isinstance(item, list | tuple):
            items += item
        elif item is not None and item is not UNKNOWN and not isinstance(item, bool):
            texts.add(str(item))
    return texts
