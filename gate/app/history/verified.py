"""One reading of a whole ledger, however damaged it is. What is shown is the very bytes that were verified."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from gate.ledger.audit import audit
from gate.ledger.bundle import Sealed, unseal
from gate.ledger.keys import key_hint
from gate.ledger.stores.interface import Store
from gate.model.errors import GateError
from gate.model.ledger_audit import LedgerAudit
from gate.model.record import Head, Record


class Verified(Mapping[str, Record]):
    """The believed records by id, in the chain's order. Each is read from a temporary copy when it is asked for."""

    def __init__(self, copy: "_Copy", found: LedgerAudit) -> None:
        self.found, self._copy = found, copy
        self._places = copy.places if found.intact and not found.notes else _believed(copy, found)

    def __getitem__(self, id: str) -> Record:
        return self.sealed(id).record

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def sealed(self, id: str) -> Sealed:
        sealed = self._copy.sealed(self._places[id])
        assert sealed, "only a file that holds a record has an id"
        return sealed


@contextmanager
def verified(store: Store, trusted: Collection[str], heads: Sequence[Head] = ()) -> Iterator[Verified]:
    try:
        with TemporaryFile() as file:
            copy = _Copy(store, file)
            yield Verified(copy, audit(copy, trusted, heads))
    except OSError as error:
        raise GateError(
            f"no temporary copy of the ledger can be kept: {error.strerror}. Set TMPDIR to a folder with room in it."
        ) from None


def refuse_inside(store: Store, out: Path) -> None:
    if out.resolve().is_relative_to(Path(store.name, "records").resolve()):
        raise GateError(f"{out} is inside the ledger's records. Give another --out.")


class _Copy:
    """A store that keeps what is read from it."""

    def __init__(self, store: Store, file: IO[bytes]) -> None:
        self.name, self.start, self.last, self.append = store.name, store.start, store.last, store.append
        self.survey, self._read, self._file = store.survey, store.read, file
        self._spans: dict[int, tuple[int, int]] = {}

    def read(self, first: int, last: int) -> Iterator[bytes | None]:
        for place, data in enumerate(self._read(first, last), first):
            if data is not None:
                self._spans[place] = self._file.tell(), self._file.write(data)
            yield data

    @property
    def places(self) -> dict[str, int]:
        return {sealed.record.id: place for place, sealed in self.readable()}

    def readable(self) -> Iterator[tuple[int, Sealed]]:
        return ((place, sealed) for place in self._spans if (sealed := self.sealed(place)))

    def sealed(self, place: int) -> Sealed | None:
        start, size = self._spans[place]
        self._file.seek(start)
        return unseal(self._file.read(size))


def _believed(copy: _Copy, found: LedgerAudit) -> dict[str, int]:
    """Return by id the places of the records that are as a trusted key wrote them, in the chain's order."""
    trusted = {key_use.hint for key_use in found.keys if key_use.trusted}
    ids = {fault.id for fault in found.faults if fault.kind in ("edited", "re-signed")}
    places = {fault.number for fault in found.faults if fault.kind in ("edited", "re-signed", "inserted")}
    believed: dict[str, tuple[int, int]] = {}
    for place, sealed in copy.readable():
        record = sealed.record
        if place in places or record.id in ids or sealed.flaw():
            continue
        # The first record and a checkpoint may be unsigned, and neither is a source of any figure.
        if (
            not found.signers_checked
            or record.kind in ("init", "checkpoint")
            or (record.public_key and key_hint(record.public_key) in trusted)
        ):
            believed.setdefault(record.id, (record.number, place))
    return {id: believed[id][1] for id in sorted(believed, key=believed.__getitem__)}
