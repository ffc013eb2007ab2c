"""What the ledger needs from a store: numbered files, each of which can be created once."""

from collections.abc import Iterator
from typing import Protocol

from msgspec import Struct

from gate.model.record import Head

# The first record of each folder is a checkpoint, so a check reads the last folder and no other.
RECORDS_PER_FOLDER = 100


def record_path(number: int) -> str:
    """The same in every store, so that a copy of any ledger is a folder ledger."""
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
    # For messages, and to name the local index. It holds no credential.
    name: str

    def start(self, first: bytes) -> None:
        """Creates the ledger, with record 0. Raises if there is one, or are traces of one."""

    def last(self) -> int:
        """The newest record's number, asked afresh. Raises if the ledger is missing or rewound, or hides records."""

    def read(self, first: int, last: int) -> Iterator[bytes | None]:
        """These records, both included, in order. None for one that is not there. Call `last` or `survey` first."""

    def append(self, number: int, data: bytes) -> bool:
        """Creates the record after the `last` one, whole or not at all. False when another writer was first."""

    def survey(self) -> StoreContents:
        """Looks at everything. Raises only if there is no ledger, or it cannot be reached."""
