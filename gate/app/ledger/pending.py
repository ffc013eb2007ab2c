"""Records that wait in a folder: for a ledger that was down, or where there is none, for `gate confirm`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gate.app import clock
from gate.app.run_context import RunContext
from gate.app.workspace import read_optional, write
from gate.model.errors import GateError
from gate.model.record import Record
from gate.model.urls import without_url_secrets

if TYPE_CHECKING:
    from gate.ledger.chain import Chain


class _File(Struct):
    version: Literal[1]
    # As --ledger or the policy names it, without a credential: the folder is kept as an artifact.
    ledger: str | None
    record: Record


class Pending:
    """The folder of waiting records, as far as they are for one ledger and one repository."""

    def __init__(self, folder: Path | None, ledger: str | None, context: RunContext) -> None:
        # Outside the checkout, where no commit can put a record.
        self.folder, self.ledger = folder or context.state_folder / "pending", ledger and without_url_secrets(ledger)
        self._repository = context.repository_name

    def keep(self, record: Record) -> None:
        write(self._file(record), msgspec.json.encode(_File(1, self.ledger, record)))

    def drop(self, record: Record) -> None:
        self._file(record).unlink(missing_ok=True)

    def __iter__(self) -> Iterator[Record]:
        """Yield the waiting records, oldest first."""
        for file in sorted(self.folder.glob("*.pending.json")):
            try:
                kept = msgspec.json.decode(read_optional(file) or b"", type=_File)
            except msgspec.DecodeError:
                kept = None
            if kept is None or kept.record.kind not in ("apply", "outcome") or file != self._file(kept.record):
                raise GateError(f"{file} is damaged, or is not a record that waits for the ledger. Move it away.")
            ledger = kept.ledger and without_url_secrets(kept.ledger)
            if ledger == self.ledger and kept.record.is_about(self._repository):
                yield kept.record

    def hand_over(self, chain: "Chain") -> list[Record]:
        """Move the waiting records into the ledger, and return them."""
        waiting = list(self)
        for record in waiting:
            # The write that seemed to fail may have taken effect, or this may be a second copy of the folder.
            if not chain.holds(record):
                chain.append(replace(record, recorded_at=clock.now()))
            self.drop(record)
        return waiting

    def _file(self, record: Record) -> Path:
        return self.folder / f"{record.id}.pending.json"
