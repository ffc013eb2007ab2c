"""Where `gate status` learns of applies, drift and halts: the ledger, the comments and the tracking issue."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from gate.app.ledger.open import open_ledger
from gate.app.ledger.standing import Recorded, read_stacks
from gate.app.pulls.changes import Gated
from gate.app.run_context import RunContext
from gate.decision.standing.stacks import Stacks
from gate.forge.interface import ReadOnlyError, RefusedError, Repository
from gate.forge.scan_note import MARKER, read_scanned
from gate.ledger.errors import DamagedLedgerError, LedgerError
from gate.model.phrases import count, some
from gate.model.policy import Policy
from gate.model.record import Scope
from gate.model.standing import Apply, Scanned
from gate.render.apply_comment import stack_label

_NO_LEDGER = "Without a ledger, an apply is known only if a recent pull request's comment notes it."
_NO_SCAN = "No scan's result was found, so there may be drift or halts that are not shown."


class Sources:
    """All that is known of the stacks. `not_known` says what could not be found out."""

    def __init__(self, repository: Repository, policy: Policy, ledger: str | None, context: RunContext) -> None:
        self._repository = repository
        self.not_known: list[str] = []
        self.recorded = self._read_ledger(ledger, policy, context)

    def stacks(self, changes: Iterable[Gated], accounts: Sequence[str]) -> Stacks:
        """Return what the ledger knows, and what the forge adds to that. `changes` come newest first."""
        stacks, oldest_first = self.recorded.stacks if self.recorded else Stacks(), list(changes)[::-1]
        stacks.names.update(name for gated in oldest_first for name in gated.change.stacks or ())
        applies = stacks.lacks(apply for gated in oldest_first for apply in gated.applies)
        for apply in self._unrecorded(applies, self.recorded) if self.recorded else applies:
            stacks.add_apply(apply, late=self.recorded is not None)
        scanned, recorded_at = self._tracked(accounts), stacks.scan_recorded_at
        if scanned and recorded_at is None:
            stacks = _replayed(stacks, scanned)
        elif scanned and recorded_at and scanned.time > recorded_at:
            # A scan that ran without the ledger adds to the recorded halts, and ends none.
            earlier = stacks.scanned.halts if stacks.scanned else ()
            halts = (*(halt for halt in earlier if not halt.stack and halt not in scanned.halts), *scanned.halts)
            stacks = _replayed(stacks, replace(scanned, stacks=(), halts=halts))
        if stacks.scanned is None:
            self.not_known.append(_NO_SCAN)
        return stacks

    def _unrecorded(self, noted: Iterable[Apply], recorded: Recorded) -> list[Apply]:
        """Return the applies that the ledger lacks and that hold a release. Only a record confirms one."""
        missing = [apply for apply in noted if apply.time >= recorded.started_at]
        if missing:
            self.not_known.append(
                f"A comment notes an apply of {some(sorted({apply.stack for apply in missing}), stack_label, 3)} that "
                "the ledger lacks. If its job kept pending records, run gate ledger catch-up."
            )
        return [apply for apply in missing if apply.stage != "confirmed"]

    def _read_ledger(self, given: str | None, policy: Policy, context: RunContext) -> Recorded | None:
        try:
            if ledger := open_ledger(given, policy, context.root(), context):
                ledger.store.last()
        except LedgerError as error:
            # The policy's ledger may need a checkout or cloud credentials, which a release job need not have.
            if given or isinstance(error, DamagedLedgerError):
                raise
            self.not_known.append(f"The ledger was not read: {error}")
            ledger = None
        if ledger is None:
            self.not_known.append(_NO_LEDGER)
            return None
        recorded = read_stacks(ledger, self._repository.name)
        if recorded.left_out:
            self.not_known.append(f"No trusted key signed {count(recorded.left_out, 'record')}, so that was not used.")
        return recorded

    def _tracked(self, accounts: Sequence[str]) -> Scanned | None:
        try:
            return next(self._notes(accounts), None)
        except (ReadOnlyError, RefusedError):
            if not (self.recorded and self.recorded.stacks.scanned):
                self.not_known.append("The token may not read issues, so the scan's tracking issue was not read.")
            return None

    def _notes(self, accounts: Sequence[str]) -> Iterator[Scanned]:
        for body in filter(None, (self._repository.tracker.body(MARKER, login) for login in accounts)):
            if scanned := read_scanned(body):
                yield scanned
            else:
                self.not_known.append("The scan's tracking issue does not list its halts. Read it, or scan again.")


def _replayed(stacks: Stacks, scanned: Scanned) -> Stacks:
    """Add a scan, and then the applies that came after it once more, as they may have ended some of its halts."""
    stacks.add_scan(scanned, Scope())
    for apply in [apply for applies in stacks.applies.values() for apply in applies.values()]:
        if apply.time > scanned.time:
            stacks.add_apply(apply)
    return stacks
