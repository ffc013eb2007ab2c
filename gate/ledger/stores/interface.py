"""What the ledger needs from a store: numbered files, each of which can be created once."""

from collections.abc import Iterator
from typing import Protocol

from msgspec import Struct

from gate.model.record import Head

# The first record of each folder is a checkpoint, so a check reads the last folder and no other.
RECORDS_PER_FOLDER = 100


def record_path(number: int) -> str:
    """Return a record's path. It is the same in every store, so that a copy of any ledger is a folder ledger."""
    return f"records/{number // RECORDS_PER_FOLDER:08}/{number:010}.json"


class StoreContents(Struct, frozen=True):
    """What a store holds, however damaged it is."""

    # The highest number for which there is a file, or -1.
    last: int
    # The newest head that a writer noted beside the records. It may lag behind them, but never lead.
    noted: Head | None
    # What only the store can know: stray files, delete markers, second versions, rewritten history.
    faults: tuple[str, ...]


class Store(Protocol):
    """The storage of one ledger. It keeps each record's bytes, and does not check links or signatures."""

    # For messages, and to name the local index. It holds no credential.
    name: str

    def start(self, first: bytes) -> None:
        """Create the ledger, with record 0. Raise if there is a ledger already, or traces of one."""

    def last(self) -> int:
        """Ask for the newest record's number. Raise if the ledger is missing or rewound, or hides records."""

    def read(self, first: int, last: int) -> Iterator[bytes | None]:
        """Yield the records from `first` to `last`, both included, with None for one that is not there.

        Call `last` or `survey` before this.
        """

    def append(self, number: int, data: bytes) -> bool:
        """Create the record after the newest, whole or not at all. Return False if another writer was first."""

    def survey(self) -> StoreContents:
        """Look at all that the store holds. Raise only if there is no ledger, or it cannot be reached."""
