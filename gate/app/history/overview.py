"""`gate report`: one page from one reading of the ledger, however damaged it is."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from msgspec.structs import replace

from gate.app import clock
from gate.app.history import upkeep
from gate.app.ledger.open import Ledger
from gate.app.workspace import write
from gate.decision.overview.figures import overview
from gate.ledger.bundle import Sealed, unseal
from gate.ledger.keys import key_hint
from gate.ledger.stores.interface import Store
from gate.model.errors import GateError
from gate.model.ledger_audit import LedgerAudit
from gate.model.record import Record
from gate.render.overview.page import page


def write_report(ledger: Ledger, key_files: Sequence[Path], weeks: int, out: Path) -> LedgerAudit:
    """Verify the ledger and write its overview page to `out`. Return the ledger audit."""
    if out.resolve().is_relative_to(Path(ledger.store.name, "records").resolve()):
        raise GateError(f"{out} is inside the ledger's records. Give another --out.")
    try:
        with TemporaryFile() as file:
            copy = _Copy(ledger.store, file)
            found = upkeep.verify(replace(ledger, store=copy), key_files)
            places = copy.places() if found.intact and not found.notes else _believed(copy, found)
            figures = overview(copy.records(places), clock.now(), weeks)
    except OSError as error:
        raise GateError(
            f"no temporary copy of the ledger can be kept: {error.strerror}. Set TMPDIR to a folder with room in it."
        ) from None
    write(out, page(figures, found, left_out=found.records - len(places)).encode())
    return found


class _Copy:
    """A store that keeps what is read from it, so that the page shows the very bytes that were verified."""

    def __init__(self, store: Store, file: IO[bytes]) -> None:
        self.name, self.start, self.last, self.append = store.name, store.start, store.last, store.append
        self.survey, self._read, self._file = store.survey, store.read, file
        self._spans: dict[int, tuple[int, int]] = {}

    def read(self, first: int, last: int) -> Iterator[bytes | None]:
        for place, data in enumerate(self._read(first, last), first):
            if data is not None:
                self._spans[place] = self._file.tell(), self._file.write(data)
            yield data

    def places(self) -> list[int]:
        return list(self._spans)

    def sealed(self, place: int) -> Sealed | None:
        start, size = self._spans[place]
        self._file.seek(start)
        return unseal(self._file.read(size))

    def records(self, places: Collection[int]) -> Iterator[Record]:
        return (sealed.record for sealed in map(self.sealed, places) if sealed)


def _believed(copy: _Copy, found: LedgerAudit) -> list[int]:
    """Return the places of the records that are as a trusted key wrote them, each once and in the chain's order."""
    trusted = {key_use.hint for key_use in found.keys if key_use.trusted}
    changed = [fault for fault in found.faults if fault.kind in ("edited", "re-signed")]
    ids = {fault.id for fault in changed}
    places = {fault.number for fault in found.faults if fault.kind in ("edited", "re-signed", "inserted")}
    believed: dict[str, tuple[int, int]] = {}
    for place in copy.places():
        sealed = None if place in places else copy.sealed(place)
        if sealed is None or sealed.record.id in ids or sealed.flaw():
            continue
        record = sealed.record
        # The first record and a checkpoint may be unsigned, and neither is a source of any figure.
        if (
            not found.signers_checked
            or record.kind in ("init", "checkpoint")
            or (record.public_key and key_hint(record.public_key) in trusted)
        ):
            believed.setdefault(record.id, (record.number, place))
    return [place for _, place in sorted(believed.values())]
