"""Reads and writes the state in the first line of the gate's comment.

The state is what one run leaves for the next, for the merge queue and for `gate status`. It is MessagePack, because
most of it is digests and it shares the comment's size limit.
"""

import base64
import binascii
import re
from datetime import datetime
from typing import Literal, Protocol

import msgspec
from msgspec import Struct

from gate.forge.interface import Comment
from gate.model.change import Time
from gate.model.decision import LedgerPosition, Summary


class Signer(Protocol):
    """What signs the state, and checks the signature of a state that is read back."""

    def sign(self, data: bytes) -> bytes: ...

    def verifies(self, data: bytes, signature: bytes) -> bool: ...


class FirstShown(Struct, frozen=True):
    """The fingerprints that the comment first showed at one time."""

    # None for those that this very edit shows first: their time is the comment's own, by the forge's clock.
    since: Time | None
    fingerprints: tuple[bytes, ...]


class Writer(Struct, frozen=True):
    """The latest run that published for this head."""

    workflow: str
    run: int
    attempt: int
    rerun: bool
    planned_at: Time | None
    # Short digests of the stacks' names.
    stacks: frozenset[bytes]
    # Two jobs have published different stacks under one key.
    clash: bool = False


class State(Struct, frozen=True, kw_only=True):
    """What the gate last published on one pull request, under one key."""

    version: Literal[1] = 1
    repository: str
    number: int
    key: str
    head: str
    base: str
    writer: Writer
    shown: tuple[FirstShown, ...]
    # None when the gate could not evaluate.
    summary: Summary | None
    ledger: LedgerPosition | None = None
    # Where there is no ledger: the stacks that were applied once this pull request was merged.
    applied: frozenset[str] = frozenset()
    # The digest of the file that keeps the report which was decided on. A review may decide again on that file.
    report: str = ""

    def published(self, comment: Comment) -> dict[str, datetime]:
        """Return when each fingerprint was first shown, by the fingerprint in hex."""
        return {
            fingerprint.hex(): shown.since or comment.updated_at
            for shown in self.shown
            for fingerprint in shown.fingerprints
        }


def marker(key: str) -> str:
    """Return the text with which the comment of the gate with this key starts."""
    return f"<!-- drift-gate{f':{key}' if key else ''} "


def key_of(comment: str) -> str | None:
    """Return the key in a comment's marker, or None if it has no marker. The default key is ""."""
    found = re.match(r"<!-- drift-gate(?::([a-z0-9._/-]+))? ", comment)
    return found[1] or "" if found else None


def write_state(state: State, signer: Signer | None) -> str:
    """Return the comment's first line: an HTML comment with the marker, the state and any signature."""
    data = msgspec.msgpack.encode(state, order="deterministic")
    parts = [data, signer.sign(data)] if signer else [data]
    return f"{marker(state.key)}{' '.join(base64.b64encode(part).decode() for part in parts)} -->"


def is_signed(comment: Comment) -> bool:
    """Return whether the state line has a signature. The signature is not checked."""
    return re.match(r"<!-- \S+ \S+ \S+ -->", comment.body) is not None


def read_state(comment: Comment | None, repository: str, number: int, key: str, signer: Signer | None) -> State | None:
    """Return the state in the comment, or None if it cannot be trusted.

    It must be whole, be for this key and this pull request, and not have been edited by another account. With a
    `signer`, its signature must hold too.
    """
    if comment is None or comment.edited_by_other:
        return None
    line = re.match(rf"{re.escape(marker(key))}([A-Za-z0-9+/=]+)(?: ([A-Za-z0-9+/=]+))? -->", comment.body)
    if not line:
        return None
    try:
        data, signature = (base64.b64decode(part or "") for part in line.groups())
        state = msgspec.msgpack.decode(data, type=State)
    except (binascii.Error, msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    ours = (state.repository.lower(), state.number, state.key) == (repository.lower(), number, key)
    return state if ours and (signer is None or signer.verifies(data, signature)) else None
