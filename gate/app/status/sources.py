"""Where `gate status` learns of applies, drift and halts: the ledger, or else the comments and the tracking issue."""

from collections.abc import Iterable, Iterator, Sequence

from gate.app.ledger.open import open_ledger
from gate.app.ledger.standing import Recorded, read_stacks
from gate.app.pulls.changes import Gated
from gate.app.run_context import RunContext
from gate.decision.standing.stacks import Stacks
from gate.forge.interface import ReadOnlyError, RefusedError, Repository
from gate.forge.scan_note import MARKER, read_scanned
from gate.ledger.errors import DamagedLedgerError, LedgerError
from gate.model.phrases import count
from gate.model.policy import Policy
from gate.model.record import Scope
from gate.model.standing import Scanned

_NO_LEDGER = "Without a ledger, an apply is known only if a recent pull request's comment notes it."
_NO_SCAN = "No scan's result was found, so there may be drift or halts that are not shown."


class Sources:
    """All that is known of the stacks. `not_known` says what could not be found out."""

    def __init__(self, repository: Repository, policy: Policy, ledger: str | None, context: RunContext) -> None:
        self._repository = repository
        self.not_known: list[str] = []
        self.recorded = self._read_ledger(ledger, policy, context)

    def stacks(self, changes: Iterable[Gated], accounts: Sequence[str]) -> Stacks:
        """Return what the ledger knows. Without one, `changes` are read for their applies. They come newest first."""
        stacks = self.recorded.stacks if self.recorded else self._from_the_forge(changes, accounts)
        # The scan may run without the ledger.
        if self.recorded and stacks.scanned is None and (scanned := self._tracked(accounts)):
            stacks = _replayed(stacks, scanned)
        if stacks.scanned is None:
            self.not_known.append(_NO_SCAN)
        return stacks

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

    def _from_the_forge(self, changes: Iterable[Gated], accounts: Sequence[str]) -> Stacks:
        stacks, oldest_first = Stacks(), list(changes)[::-1]
        stacks.names.update(name for gated in oldest_first for name in gated.change.stacks or ())
        for apply in sorted((apply for gated in oldest_first for apply in gated.applies), key=lambda apply: apply.time):
            stacks.add_apply(apply)
        scanned = self._tracked(accounts)
        return _replayed(stacks, scanned) if scanned else stacks

    def _tracked(self, accounts: Sequence[str]) -> Scanned | None:
        try:
            return next(self._notes(accounts), None)
        except (ReadOnlyError, RefusedError):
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
