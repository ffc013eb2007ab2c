"""What `gate ledger verify` found."""

from typing import Literal

from msgspec import Struct

from gate.model.record import Head

FaultKind = Literal[
    "edited",
    "removed",
    "reordered",
    "inserted",
    "re-signed",
    "unsigned",
    "repeated",
    "unreadable",
    "bad timestamp",
    "store",
]


class Fault(Struct, frozen=True):
    """One way in which the ledger is not as it was written."""

    kind: FaultKind
    # None for a fault of the store. The id is None too where nothing that is left tells it.
    number: int | None
    id: str | None
    detail: str
    # The last of several removed records.
    through: int | None = None


class KeyUse(Struct, frozen=True):
    """How many records one key signed, and the numbers of the first and the last."""

    hint: str
    trusted: bool
    records: int
    first: int
    last: int


class LedgerAudit(Struct, frozen=True, kw_only=True):
    """The answer of `gate ledger verify`."""

    ledger: str
    records: int
    head: Head | None
    faults: tuple[Fault, ...]
    # What would be a fault, had a trusted record not answered for it.
    notes: tuple[Fault, ...]
    signers_checked: bool
    keys: tuple[KeyUse, ...]
    unsigned: int
    timestamped: int
    authority_checked: bool
    # The newest record that a head from outside the store confirms.
    witnessed: int | None

    @property
    def intact(self) -> bool:
        return not self.faults
