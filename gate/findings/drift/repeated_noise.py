"""Recognises drift that only repeats another instance's noise, without decoding it.

Most rows of drift in a large plan are the same noise again and again, such as `tags` going from null to {}.
"""

import msgspec
from msgspec import Raw

from gate.findings.compare.changed import names_read
from gate.findings.resource import Resource
from gate.model.plan import Row
from gate.model.terms import Noise

# An attribute's key, its old text and its new text, such as `"tags":`, `"tags":null,` and `"tags":{},`.
# For an attribute that the resource does not have, both texts are empty.
_Replacement = tuple[bytes, bytes, bytes]
_validate = msgspec.json.Decoder(Raw).decode


class RepeatedNoise:
    """Remembers the latest noise in one block, as the replacements that turn the recorded text into the live text."""

    def __init__(self) -> None:
        self._replacements: list[_Replacement] = []
        self._noise: tuple[Noise, ...] | None = None

    def learn(self, resource: Resource, noise: tuple[Noise, ...]) -> None:
        """Note that all the drift of a resource that the plan leaves alone is this noise."""
        if (names := names_read(resource.knowledge, resource.drifted)) is not None:
            self._replacements, self._noise = [_replacement(resource, name) for name in names], noise

    def of(self, drift: Row) -> tuple[Noise, ...] | None:
        """Return a row's noise if its values differ exactly as the last did, and in nothing else."""
        if self._noise is None:
            return None
        text = bytes(drift.change.before)
        for key, old, new in self._replacements:
            start = text.find(key)
            if start != text.rfind(key) or not (text.startswith(old, start) if old else start < 0):
                return None
            if old and not _is_top_level(text, start):
                return None
            if new != old:
                text = text.replace(old, new)
        return self._noise if Raw(text) == drift.change.after else None


def _is_top_level(text: bytes, start: int) -> bool:
    """Return whether the key at this place is the object's own, and not that of a nested block.

    Only then does one opening brace make valid JSON of the rest of the text.
    """
    try:
        _validate(b"{" + text[start:])
    except msgspec.DecodeError:
        return False
    return True


def _replacement(resource: Resource, name: str) -> _Replacement:
    key = msgspec.json.encode(name) + b":"
    if name not in resource.live:
        return key, b"", b""
    # The text includes the character after the value, so that 1 is not taken for the start of 12.
    end = b"}" if name == next(reversed(resource.live), None) else b","
    old, new = (key + msgspec.json.encode(side.get(name)) + end for side in (resource.recorded, resource.live))
    return key, old, new
