"""Reads and writes the hidden line in which the tracking issue notes what bears on a release."""

import base64
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gate.model.standing import OpenDrift, Scanned, StackHalt

_Item = TypeVar("_Item", StackHalt, OpenDrift)

# The tracking issue's first line.
MARKER = "<!-- drift-gate-scan -->"

_LINE = re.compile(r"^<!-- drift-gate-scanned ([A-Za-z0-9+/=]+) -->\s*$", re.MULTILINE)
_MOST_ITEMS = 60
_LONGEST_TEXT = 200
_MOST_BYTES = 1 << 22


class _Note(Struct, frozen=True):
    version: Literal[1]
    scanned: Scanned


def write_scanned(scanned: Scanned) -> str:
    """Return the line. It shares the issue's size limit, so it may hold only the first few items of each stack."""
    brief = replace(
        scanned,
        halts=tuple(replace(halt, detail=halt.detail[:_LONGEST_TEXT]) for halt in _some(_lasting_first(scanned))),
        drift=tuple(replace(drift, summary=drift.summary[:_LONGEST_TEXT]) for drift in _some(scanned.drift)),
    )
    packed = zlib.compress(msgspec.json.encode(_Note(1, brief)))
    return f"\n<!-- drift-gate-scanned {base64.b64encode(packed).decode()} -->\n"


def read_scanned(body: str) -> Scanned | None:
    """Return what the issue notes, or None if it has no such line that can be read."""
    try:
        packed = base64.b64decode(_LINE.findall(body)[-1])
        return msgspec.json.decode(zlib.decompressobj().decompress(packed, _MOST_BYTES), type=_Note).scanned
    except (IndexError, ValueError, zlib.error, msgspec.DecodeError):
        return None


def _lasting_first(scanned: Scanned) -> list[StackHalt]:
    return sorted(scanned.halts, key=lambda halt: halt.ends_with_apply)


def _some(items: Sequence[_Item]) -> list[_Item]:
    share, seen = max(1, _MOST_ITEMS // max(1, len({item.stack for item in items}))), Counter[str]()
    kept = []
    for item in items:
        seen[item.stack] += 1
        if seen[item.stack] <= share:
            kept.append(item)
    return kept
