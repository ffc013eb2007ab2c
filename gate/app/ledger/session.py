"""One command's reads and writes of the ledger.

A session raises `LedgerError` when the ledger cannot be used, and the command decides what that means. A check fails,
a scan goes on and says so, and `gate verify` needs `--override`.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from gate.app.ledger.approvals import with_approvals_in_force
from gate.app.ledger.open import Ledger
from gate.app.ledger.pending import Pending
from gate.app.ledger.records import new_record
from gate.decision.entries import new_acceptances
from gate.forge.interface import Repository
from gate.ledger.bundle import Sealed
from gate.ledger.chain import Chain
from gate.model.decision import LedgerPosition
from gate.model.memory import Memory
from gate.model.record import Head, Record
from gate.model.report import Report


class LedgerSession:
    """An open ledger: its memory before a decision, and the records that follow it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self.name = ledger, ledger.store.name

    @cached_property
    def _chain(self) -> Chain:
        return self._ledger.chain()

    def take_pending(self, pending: Pending) -> None:
        """Append the records that have waited since the ledger was down."""
        pending.hand_over(self._chain)

    def memory(self) -> Memory:
        """Return all that the records say. Each later append adds to the same value."""
        return self._chain.memory()

    def memory_in_force(self, report: Report, repository: Repository | None) -> Memory:
        """Return the memory without the approvals of this report's findings that no longer count on the forge."""
        return with_approvals_in_force(self.memory(), report, repository, self._ledger.policy)

    def started_at(self) -> datetime:
        return self._chain.started_at()

    def latest(self) -> list[Record]:
        """Return the believed records that this command has read, with any that others have appended since."""
        return self._chain.latest()

    def record_at(self, number: int) -> Record:
        """Return the record at a number that the memory gives."""
        return self._chain.record_at(number)

    def expect(self, store: str, head: Head, witness: str) -> Record | None:
        """Return the record that `witness` saw in this ledger, if it is trusted. Raise if the ledger has lost it."""
        return self._chain.expect(head, witness) if store == self.name else None

    def append(self, record: Record, still_true: Callable[[Memory], bool] = lambda memory: True) -> Sealed:
        """Add a record. Raise `OvertakenError` if others have appended something that makes `still_true` false."""
        return self._chain.append(record, still_true)

    def append_acceptances(self, cause: Record) -> Sealed | None:
        """Add one record of the acceptances among the items of `cause` that the ledger does not hold yet."""
        memory = self.memory()
        items = new_acceptances(cause.items, cause.pull_request, (memory.acceptances | memory.ended).values())
        if not items:
            return None
        id = new_record("acceptance", "accepted", self._ledger.context).id
        bare = replace(
            cause,
            reason=None,
            outage=None,
            stacks=(),
            changes=(),
            files={},
            kept=(),
            settled=(),
            matched={},
            known={},
            identities={},
        )
        return self.append(replace(bare, id=id, kind="acceptance", outcome="accepted", items=items, refers_to=cause.id))

    def position(self, sealed: Sealed, newest: Sealed | None = None) -> LedgerPosition:
        """Say where a record is. `newest` is one that this command appended after it."""
        return LedgerPosition(self.name, sealed.head, (newest or sealed).head, sealed.record.signed)
