"""What every store keeps beside the records, and the errors that they share.

The note holds the newest head. It is written after its record and read before the records, so it never leads them.
"""

import hashlib
import re
from collections.abc import Iterable

import msgspec

from gate.ledger.errors import DamagedLedgerError, LedgerError, MissingLedgerError
from gate.ledger.stores.interface import Store, StoreContents, record_path
from gate.model.record import Head

NOTE = "head.json"
DAMAGED_NOTE = f"{NOTE}, the note of the newest record, is damaged"
INSPECT = "Run `gate ledger verify` to see what happened, and restore the ledger from its history."

_RECORD = re.compile(r"records/[0-9]{8}/([0-9]{10})\.json")
_NOTE = re.compile(rb'\{"number":(0|[1-9][0-9]{0,9}),"digest":"([0-9a-f]{64})"\}\n')


def record_number(path: str) -> int | None:
    """Return the number of the record that belongs at this path, or None if none does."""
    found = _RECORD.fullmatch(path)
    return int(found[1]) if found and record_path(int(found[1])) == path else None


def note_for(number: int, data: bytes) -> bytes:
    """Return the note that names this record as the head."""
    return msgspec.json.encode(Head(number, hashlib.sha256(data).hexdigest())) + b"\n"


def noted_head(note: bytes | None) -> Head | None:
    """Return the head in a note, or None if the note is missing or damaged."""
    found = _NOTE.fullmatch(note or b"")
    return Head(int(found[1]), found[2].decode()) if found else None


def note_faults(note: bytes | None) -> list[str]:
    return [DAMAGED_NOTE] if note is not None and noted_head(note) is None else []


def checked_last(store: Store, last: int | None, note: bytes | None) -> int:
    """Return `last`, the newest record's number. Raise if there is none, or if the records contradict the note."""
    if note_faults(note):
        raise DamagedLedgerError(f"in the ledger {store.name}, {DAMAGED_NOTE}. {INSPECT}")
    if head := noted_head(note):
        data = next(store.read(head.number, head.number)) if last is not None and head.number <= last else None
        if data is None or note_for(head.number, data) != note:
            raise rewound(store.name, f"{NOTE} shows record {head}, which it no longer holds")
    if last is None:
        raise missing(store.name)
    return last


def surveyed(name: str, last: int | None, noted: Head | None, faults: Iterable[str]) -> StoreContents:
    """Return what a survey found, or raise if there is no ledger.

    A noted head without any record is a ledger that was emptied, and not one that never was.
    """
    if last is None and noted is None:
        raise missing(name)
    return StoreContents(-1 if last is None else last, noted, tuple(faults))


def stray(path: str) -> str:
    """Describe a file that lies among the records and is not one."""
    return f"{path[:200]!a} is among the records, but is not one"


def missing(name: str) -> LedgerError:
    """Return the error for a ledger that does not exist."""
    return MissingLedgerError(
        f"there is no ledger in {name}. If there was one, restore it. Otherwise check the name, or start one with "
        "`gate ledger init`."
    )


def started(name: str) -> LedgerError:
    """Return the error for starting a ledger where there is one already."""
    return LedgerError(f"there is a ledger in {name} already, or what is left of one. It was left as it is.")


def rewound(name: str, sign: str) -> LedgerError:
    """Return the error for a ledger that has lost records. `sign` says how that shows."""
    return DamagedLedgerError(f"the ledger {name} was rewound or replaced: {sign}. {INSPECT}")
