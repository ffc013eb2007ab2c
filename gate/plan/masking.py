"""Knows a plan's secrets, so that they can be recognised wherever they were copied."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import msgspec

from gate.model.paths import Names, values_at
from gate.model.plan import UNKNOWN, Plan

# Shorter secrets are recognised only as a whole value: inside others they would match almost anything.
SHORTEST_INSIDE = 4

_SECRET_WORD = r"(?:password|passwd|pwd|secret|token|api[_-]?key|access[_-]?key|account[_-]?key|instrumentationkey|private[_-]?key)"
# For case-folded text.
_LOOKS_SECRET = re.compile(
    # In JSON, YAML, a shell or a query. The colons in an ARN have no space after them.
    rf"""{_SECRET_WORD}(?:\\?["']\s*:\s*\\?["']|\s*=\s*\S|:[ \t]+\S)|--{_SECRET_WORD}[ \t]+\S|[?&]sig="""
    r"|\bbearer[ \t]+[\w.~+/-]{6}|authorization:[ \t]+\S"
    r"|://[^/\s:@]{0,256}:[^/\s@]{1,256}@"
    r"|private key-----"
)
# In a secret that is JSON: any long word, and whatever has a secret's name.
_JSON_SECRET = re.compile(rf'(?:{_SECRET_WORD}|pass|key)"\s*:\s*"([^"\\]+)"|:\s*"([^"\\\s]{{8,}})"', re.IGNORECASE)
# The AWS provider marks every parameter's value. A plain one, such as "prod", is no secret inside other text.
_PLAIN_PARAMETER = ("String", "StringList")


class Secrets:
    def __init__(self, plan: Plan, unmarked: Iterable[str] = ()) -> None:
        self._marks: dict[str, set[Names]] = defaultdict(set)
        self._whole: set[str] = set()
        self._learnt: set[tuple[str, bool]] = set()
        # Lengths by first characters, so that a search costs the same however many secrets there are.
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._searched: dict[str, bool] = {}
        self._learn(list(plan.sensitive_values))
        rows = (*plan.drift, *plan.changes, *plan.data_reads)
        for row in rows:
            before, after = row.change.before_sensitive, row.change.after_sensitive
            for mask in (before,) if before == after else (before, after):
                if marked := _marks_in(bytes(mask)):
                    self._marks[row.address] |= marked
        for item in plan.state:
            if marked := _marks_in(bytes(item.sensitive_values)):
                self._marks[item.address] |= marked
        self._holders = {
            address: {mark[:end] for mark in marks for end in range(len(mark))}
            for address, marks in self._marks.items()
        }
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
                self._learn([found for names in marks for found in values_at(values, names)], inside=not plain)
        self._marked = {secret for secret, _ in self._learnt}
        self._learn([one for one in unmarked if one not in self._marked])

    def is_marked(self, text: str) -> bool:
        """Whether this whole text is one that Terraform marks, here or elsewhere."""
        return text in self._marked

    def marks_on(self, address: str, path: Names) -> list[Names]:
        """The marks at this path, or on something that holds it."""
        marks = self._marks.get(address)
        return [path[:end] for end in range(len(path) + 1) if path[:end] in marks] if marks else []

    def touches_mark(self, address: str, paths: Iterable[Names]) -> bool:
        """Whether there is a mark at one of these paths, above it or beneath it."""
        holders = self._holders.get(address)
        return holders is not None and any(path in holders or self.marks_on(address, path) for path in paths)

    def within(self, value: Any) -> bool:
        """Whether the value holds a known secret, or text that has the form of one."""
        if isinstance(value, str):
            return self._in_text(value)
        return value is not None and any(map(self._in_text, _texts(value, keys=True)))

    def _in_text(self, text: str) -> bool:
        if (known := self._searched.get(text)) is None:
            known = self._searched[text] = self._search(text.casefold())
        return known

    def _search(self, text: str) -> bool:
        if text in self._whole or _LOOKS_SECRET.search(text):
            return True
        lengths = self._lengths
        return bool(lengths) and any(
            text[start : start + length] in self._whole
            for start in range(len(text) - SHORTEST_INSIDE + 1)
            if (first := text[start : start + SHORTEST_INSIDE]) in lengths
            for length in lengths[first]
        )

    def _learn(self, values: list[Any], *, inside: bool = True) -> None:
        for secret in _texts(values, keys=False):
            if not secret.strip() or (secret, inside) in self._learnt:
                continue
            self._learnt.add((secret, inside))
            for form in map(str.casefold, _forms(secret)):
                self._whole.add(form)
                if len(form) >= (SHORTEST_INSIDE if inside else 16):
                    self._lengths[form[:SHORTEST_INSIDE]].add(len(form))


def _forms(secret: str) -> Iterator[str]:
    """The secret as providers copy it: as it is, quoted, encoded or hashed."""
    data = secret.encode()
    yield from (secret, secret.strip(), json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1])
    yield from (quote(secret, safe=""), base64.b64encode(data).decode())
    if '"Statement"' not in secret:
        yield from (named or long for named, long in _JSON_SECRET.findall(secret))
    for algorithm in ("md5", "sha1", "sha256", "sha512"):
        hashed = hashlib.new(algorithm, data, usedforsecurity=False).digest()
        yield from (hashed.hex(), base64.b64encode(hashed).decode())


@lru_cache(maxsize=1024)
def _marks_in(mask: bytes) -> frozenset[Names]:
    """Objects of one type mostly have the same mask."""
    return frozenset(_marked(msgspec.json.decode(mask), ()) if b"true" in mask else ())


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
