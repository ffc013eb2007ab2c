"""Recognises a known secret wherever it was copied."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from gate.plan.secret_forms import readings, secrets_in

# Shorter secrets are recognised only as a whole value: inside others they would match almost anything.
SHORTEST_INSIDE = 4

# A secret that is an ordinary word, such as "postgres", is not recognised as a part of a longer name.
_WORD = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|\d{1,8}")
_IN_A_NAME = re.compile(r"[\w./-]")
# A mark on a block or a document covers all in it. These are in it by chance, and are no secrets elsewhere.
_ORDINARY = re.compile(
    r"arn:.*|[a-z]{2}(-[a-z]+)+-\d[a-z]?|[a-z_./-]{1,15}|[A-Z][A-Za-z_]{1,9}|[A-Z]+(_[A-Z]+)+|/[a-z_./-]+|-?\d{1,5}"
    r"|0\.0\.0\.0/0|::/0|\*|(sg|subnet|vpc|pl)-[0-9a-f]+|\d{4}-\d\d-\d\d|[a-z0-9-]+:[A-Z*][A-Za-z*]*|[\w./-]+\.amazonaws\.com\S*"
)
_SECRET_NAME = re.compile(r"pass|pwd|secret|token|key|credential|auth|pin$", re.IGNORECASE)


class KnownSecrets:
    """Values to look for, in every form in which providers copy them."""

    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._learnt: set[tuple[str, bool]] = set()
        self._whole: set[str] = set()
        self._words: set[str] = set()
        # Lengths by first characters, so that a search costs the same however many secrets there are.
        self._lengths: dict[str, set[int]] = defaultdict(set)

    def learn(self, secrets: Iterable[str], *, inside: bool = True) -> None:
        for secret in secrets:
            if not secret.strip() or (secret, inside) in self._learnt:
                continue
            self._learnt.add((secret, inside))
            self.texts.add(secret)
            for form in _forms(secret):
                self._whole.add(folded := form.casefold())
                if _WORD.fullmatch(form):
                    self._words.add(folded)
                if len(folded) >= (SHORTEST_INSIDE if inside else 16):
                    self._lengths[folded[:SHORTEST_INSIDE]].add(len(folded))

    def add(self, other: "KnownSecrets") -> None:
        self._whole |= other._whole
        self._words |= other._words
        for start, lengths in other._lengths.items():
            self._lengths[start] |= lengths

    def are_in(self, text: str) -> bool:
        return bool(self._whole) and any(self._in_reading(one.casefold()) for one in readings(text))

    def _in_reading(self, text: str) -> bool:
        lengths = self._lengths
        return text in self._whole or any(
            found in self._whole and not (found in self._words and _goes_on(text, start, start + length))
            for start in range(len(text) - SHORTEST_INSIDE + 1)
            if (first := text[start : start + SHORTEST_INSIDE]) in lengths
            for length in lengths[first]
            for found in [text[start : start + length]]
        )


def _goes_on(text: str, start: int, end: int) -> bool:
    return _IN_A_NAME.search(text[max(start - 1, 0) : start] + text[end : end + 1]) is not None


def _forms(secret: str) -> Iterator[str]:
    """The secret as providers copy it: as it is, quoted, encoded or hashed, or only its secret part."""
    data = secret.encode(errors="replace")
    yield from (secret, secret.strip(), json.dumps(secret)[1:-1], base64.b64encode(data).decode())
    yield from secrets_in(secret)
    if secret.startswith(("{", "[")) and '"Statement"' not in secret:
        with suppress(msgspec.DecodeError, RecursionError):
            yield from secret_texts(msgspec.json.decode(secret))
    for algorithm in ("md5", "sha1", "sha256", "sha512"):
        hashed = hashlib.new(algorithm, data, usedforsecurity=False).digest()
        yield from (hashed.hex(), base64.b64encode(hashed).decode())


def secret_texts(value: Any, name: str | None = None) -> Iterator[str]:
    """`name` is None for the value that has the mark itself."""
    if isinstance(value, dict):
        label = str(value.get("name", ""))
        for key, item in value.items():
            yield from secret_texts(item, label if key == "value" else "" if key in ("name", "key") else key)
    elif isinstance(value, list):
        for item in value:
            yield from secret_texts(item, name)
    elif value is not None and not isinstance(value, bool):
        text = str(value)
        if name is None or not _ORDINARY.fullmatch(text) or (_SECRET_NAME.search(name) and text[:4] != "arn:"):
            yield text
