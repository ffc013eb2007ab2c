"""Adds records to a store, each linked to the one before.

1. A record's number is its position in the store. A store creates each number once, so the chain cannot fork.
2. A writer that loses a number to another writer reads what it missed, then chains and signs its record again.
3. After a write with no answer, a writer looks for its record before it writes again.
"""

import random
import time
from collections.abc import Callable, Collection, Iterator
from datetime import datetime, timedelta
from typing import TypeVar

from msgspec.structs import replace
from ulid import ULID

from gate.ledger.bundle import Sealed, Timestamper, seal, unseal
from gate.ledger.errors import DamagedLedgerError, LedgerError, OvertakenError, UnreachableLedgerError
from gate.ledger.keys import SigningKey
from gate.ledger.stores.interface import RECORDS_PER_FOLDER, Store
from gate.ledger.stores.layout import INSPECT, rewound
from gate.model.memory import Memory
from gate.model.record import Head, Record

PATIENCE_SECONDS = 300
_MOST_UNANSWERED = 3

_CLOCKS_DIFFER = timedelta(hours=1)
_T = TypeVar("_T")


class Chain:
    """A reader and writer of one ledger, which checks the links and folds the records into a memory.

    A record is believed if it is validly signed by `key` or by one of the `trusted` public keys. With neither, every
    record is believed.
    """

    def __init__(
        self,
        store: Store,
        key: SigningKey | None = None,
        trusted: Collection[str] = (),
        timestamper: Timestamper | None = None,
    ) -> None:
        self.store, self._key, self._timestamper = store, key, timestamper
        self._trusted = frozenset([*trusted, key.public] if key else trusted)
        self._last: Sealed | None = None
        self._caught_up = False
        self._memory = Memory()
        self._recent: dict[str, Sealed] = {}

    def start(self, first: Record) -> Sealed:
        """Create the ledger, with `first` as record 0."""
        sealed = seal(first, self._key, self._timestamper)
        self.store.start(sealed.data)
        return sealed

    def memory(self) -> Memory:
        """Return what is folded from the records. It reads the store only if this chain has not done so yet."""
        if not self._caught_up:
            _with_retries(self._catch_up)
        return self._memory

    def expect(self, head: Head, witness: str) -> Record | None:
        """Check that the chain still holds a head that it once had, and return that record if it is believed.

        `witness` says where the head was kept, for the message of the error.
        """
        self.memory()
        assert self._last
        # Another job may have recorded and published that head since this one looked.
        last = self._last if head.number <= self._last.record.number else _with_retries(self._catch_up)
        held = 0 <= head.number <= last.record.number
        found = _with_retries(lambda: next(self._read(head.number, head.number))) if held else None
        if found is None or found.head != head:
            raise rewound(self.store.name, f"{witness} shows record {head}, which it no longer holds")
        return found.record if self._believed(found) else None

    def record_at(self, number: int) -> Record:
        """Return the record with a number that the memory gives. Raise if it is not believed."""
        sealed = _with_retries(lambda: next(self._read(number, number)))
        if not self._believed(sealed):
            raise DamagedLedgerError(f"record {number} of the ledger {self.store.name} was changed. {INSPECT}")
        return sealed.record

    def started_at(self) -> datetime:
        """Return the time of record 0, which need not be signed."""
        return _with_retries(lambda: next(self._read(0, 0))).record.time

    def latest(self) -> list[Record]:
        """Catch up, and return the believed records since the checkpoint from which this chain began to read."""
        _with_retries(self._catch_up)
        return [sealed.record for sealed in self._recent.values() if self._believed(sealed)]

    def holds(self, record: Record) -> bool:
        """Return whether the ledger has a record with the same id.

        It reads backwards, a folder at a time, until it is well before the time at which the record was made.
        """
        last = _with_retries(self._catch_up).record.number
        for first in range(last - last % RECORDS_PER_FOLDER, -1, -RECORDS_PER_FOLDER):
            found = [sealed.record for sealed in self._read(first, min(last, first + RECORDS_PER_FOLDER - 1))]
            if any(stored.id == record.id for stored in found):
                return True
            if max(stored.recorded_at or stored.time for stored in found) < record.time - _CLOCKS_DIFFER:
                break
        return False

    def append(self, record: Record, still_true: Callable[[Memory], bool] = lambda memory: True) -> Sealed:
        """Number, link, sign and store the record, after a checkpoint if one is due.

        Before each try, `still_true` gets the latest memory, and OvertakenError is raised if it returns False. A record
        whose id is already among the latest is not stored again.
        """
        if self._trusted and not self._key:
            raise LedgerError(
                "the policy lists ledger.keys, and there is no key here. An unsigned record would not count, and would "
                "fail the ledger's audit. Set GATE_SIGNING_KEY."
            )
        deadline, unanswered, lost = time.monotonic() + PATIENCE_SECONDS, 0, 0
        while True:
            try:
                last = self._catch_up()
                if stored := self._recent.get(record.id):
                    return stored
                if not still_true(self._memory):
                    raise OvertakenError
                number = last.record.number + 1
                due = record if number % RECORDS_PER_FOLDER else self._checkpoint(record)
                sealed = seal(replace(due, number=number, previous=last.link), self._key, self._timestamper)
                if self.store.append(number, sealed.data):
                    self._take(sealed, ours=True)
                    if due is record:
                        return sealed
                    continue
                unanswered = 0
            except UnreachableLedgerError:
                unanswered += 1
                if unanswered == _MOST_UNANSWERED:
                    raise
            if time.monotonic() > deadline:
                raise UnreachableLedgerError(
                    f"other writers kept the ledger {self.store.name} busy for {PATIENCE_SECONDS} seconds. "
                    "Run the job again."
                )
            lost += 1
            _pause(lost)

    def _catch_up(self) -> Sealed:
        last = self.store.last()
        if known := self._last:
            number = known.record.number
            # A newer record's link vouches for the known one. With none, only the file itself can.
            if last < number or (last == number and next(self.store.read(last, last)) != known.data):
                raise rewound(self.store.name, f"this job saw record {known.head}, which it no longer holds")
        first = self._last.record.number + 1 if self._last else self._resume_from_checkpoint(last)
        for sealed in self._read(first, last):
            self._take(sealed)
        assert self._last
        self._caught_up = True
        return self._last

    def _resume_from_checkpoint(self, last: int) -> int:
        """Load the newest checkpoint that is believed, and return the first number still to be read."""
        for number in range(last - last % RECORDS_PER_FOLDER, 0, -RECORDS_PER_FOLDER):
            sealed = next(self._read(number, number))
            memory = Memory.stored(sealed.record.memory) if self._believed(sealed) else None
            # One that left out a key's records is of no use once that key is trusted, and the other way round.
            if memory and memory.fits(self._trusted):
                self._last, self._memory = sealed, memory
                return number + 1
        return 0

    def _read(self, first: int, last: int) -> Iterator[Sealed]:
        for number, data in enumerate(self.store.read(first, last) if first <= last else (), first):
            sealed = unseal(data) if data else None
            if sealed is None or sealed.record.number != number:
                raise DamagedLedgerError(
                    f"record {number} of the ledger {self.store.name} is missing, damaged, out of place or of a later "
                    f"format than this gate reads. {INSPECT}"
                )
            yield sealed

    def _take(self, sealed: Sealed, *, ours: bool = False) -> None:
        record = sealed.record
        if record.previous != (self._last.link if self._last else None):
            raise DamagedLedgerError(f"the ledger {self.store.name} is broken before record {record.number}. {INSPECT}")
        if (ours and record.signed) or self._believed(sealed):
            self._memory.add(record, checked=bool(self._trusted))
        else:
            self._memory.leave_out(record, record.public_key if sealed.has_valid_signature() else None)
        self._last, self._recent[record.id] = sealed, sealed
        if len(self._recent) > 10 * RECORDS_PER_FOLDER:
            del self._recent[next(iter(self._recent))]

    def _believed(self, sealed: Sealed) -> bool:
        return not self._trusted or (sealed.record.public_key in self._trusted and sealed.has_valid_signature())

    def _checkpoint(self, cause: Record) -> Record:
        self._memory.forget_before(cause.time)
        return Record(
            id=str(ULID.from_datetime(cause.time)),
            kind="checkpoint",
            time=cause.time,
            gate_version=cause.gate_version,
            job=cause.job,
            account=cause.account,
            repository=cause.repository,
            outcome="recorded",
            memory=self._memory.packed(),
        )


def _with_retries(ask: Callable[[], _T]) -> _T:
    for attempt in range(1, _MOST_UNANSWERED):
        try:
            return ask()
        except UnreachableLedgerError:
            _pause(attempt)
    return ask()


def _pause(attempt: int) -> None:
    """Wait for a random time, so that writers who collided do not collide again."""
    time.sleep(random.uniform(0, min(0.05 * 2**attempt, 4)))
