"""Recognises a known secret wherever it was copied."""

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from gate.model.patterns import lazy_pattern
from gate.plan.readings import readings
from gate.plan.secret_forms import secret_parts
from gate.plan.secret_words import Announces, announced_by, is_secret_after

# Shorter secrets are recognised only as a whole value: inside others they would match almost anything.
SHORTEST_INSIDE = 4
# With fewer different starts than this, it is quicker to look for each start than to look at each place in a text.
_FEW_STARTS = 100

# A secret that is an ordinary word, such as "postgres", is not recognised as a part of a longer name.
_WORD = lazy_pattern(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|\d{1,5}")
# What was only guessed to be a secret may also be a name, such as "db-creds".
_NAME = lazy_pattern(r"[a-z]{1,12}([_-][a-z]{1,12})?")
_NAME_BEFORE, _NAME_AFTER = lazy_pattern(r"\w[.-]?\Z"), lazy_pattern(r"[.-]?\w")
# A mark on a block or a document covers all in it. These are in it by chance, and are no secrets elsewhere.
_ORDINARY = lazy_pattern(
    r"arn:.*|[a-z]{2}(-[a-z]+)+-\d[a-z]?|[a-z_./-]{1,15}|[A-Z][A-Za-z_]{1,9}|[A-Z]+(_[A-Z]+)+|/[a-z_./-]+|-?\d{1,5}"
    r"|0\.0\.0\.0/0|::/0|\*|(sg|subnet|vpc|pl)-[0-9a-f]+|\d{4}-\d\d-\d\d|[a-z0-9-]+:[A-Z*][A-Za-z*]*|[\w./-]+\.amazonaws\.com\S*"
)
_BASE64 = (base64.b64encode, base64.urlsafe_b64encode)


class KnownSecrets:
    """Values to look for, in every form in which providers copy them."""

    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._learnt: set[tuple[str, bool]] = set()
        self._whole: set[str] = set()
        self._words: set[str] = set()
        # Lengths by first characters, so that a search costs the same however many secrets there are.
        self._lengths: dict[str, set[int]] = defaultdict(set)

    def learn(self, secrets: Iterable[str], *, inside: bool = True, guessed: bool = False) -> None:
        """Adds secrets. Without `inside`, a short one counts only as a whole value. `guessed` ones have no mark."""
        for secret in secrets:
            if not secret.strip() or (secret, inside) in self._learnt:
                continue
            self._learnt.add((secret, inside))
            self.texts.add(secret)
            for form in _forms(secret):
                self._whole.add(folded := form.casefold())
                if _WORD.fullmatch(form) or (guessed and _NAME.fullmatch(form)):
                    self._words.add(folded)
                if len(folded) >= (SHORTEST_INSIDE if inside else 16):
                    self._lengths[folded[:SHORTEST_INSIDE]].add(len(folded))

    def add(self, other: "KnownSecrets") -> None:
        """Adds all that another set recognises."""
        self._whole |= other._whole
        self._words |= other._words
        for start, lengths in other._lengths.items():
            self._lengths[start] |= lengths

    def are_in(self, text: str) -> bool:
        """Whether a text holds one of the secrets, in any spelling."""
        return bool(self._whole) and any(map(self._in_reading, map(str.casefold, readings(text))))

    def _in_reading(self, text: str) -> bool:
        lengths = self._lengths
        if len(lengths) < _FEW_STARTS and not any(map(text.__contains__, lengths)):
            return text in self._whole
        return text in self._whole or any(
            found in self._whole and not (found in self._words and _goes_on(text, start, start + length))
            for start in range(len(text) - SHORTEST_INSIDE + 1)
            if (first := text[start : start + SHORTEST_INSIDE]) in lengths
            for length in lengths[first]
            for found in [text[start : start + length]]
        )


def _goes_on(text: str, start: int, end: int) -> bool:
    return bool(_NAME_BEFORE.search(text[max(start - 2, 0) : start]) or _NAME_AFTER.match(text, end))


def _forms(secret: str) -> Iterator[str]:
    """The secret as providers copy it: as it is, quoted, encoded or hashed, or only its secret part."""
    data = secret.encode(errors="replace")
    yield from (secret, secret.strip(), json.dumps(secret)[1:-1], base64.b64encode(data).decode())
    if len(data) >= SHORTEST_INSIDE:
        yield from (data.hex(), *(encode(data).decode().rstrip("=") for encode in _BASE64))
    yield from secret_parts(secret)
    if secret.startswith(("{", "[")) and '"Statement"' not in secret:
        with suppress(msgspec.DecodeError, RecursionError):
            yield from secret_texts(msgspec.json.decode(secret))
    for algorithm in ("md5", "sha1", "sha256", "sha512"):
        hashed = hashlib.new(algorithm, data, usedforsecurity=False).digest()
        yield from (hashed.hex(), base64.b64encode(hashed).decode())


def secret_texts(value: Any, name: str | None = None) -> Iterator[str]:
    """The texts in a marked value that are secrets elsewhere too. `name` is None for the marked value itself."""
    if isinstance(value, dict):
        label = str(value.get("name", ""))
        for key, item in value.items():
            yield from secret_texts(item, label if key == "value" else "" if key in ("name", "key") else key)
    elif isinstance(value, list):
        for item in value:
            yield from secret_texts(item, name)
    elif value is not None and not isinstance(value, bool):
        text = str(value)
        if name is None or not _ORDINARY.fullmatch(text) or _is_named_secret(name, text):
            yield text


def _is_named_secret(name: str, text: str) -> bool:
    """Under a mark, a name such as `key` is enough."""
    announced = announced_by(name)
    return is_secret_after(Announces.PASSWORD if announced is Announces.PERHAPS else announced, text)
