"""A scan's dealings with the ledger. One that cannot be reached costs the history, and not the findings."""

from pathlib import Path

from msgspec.structs import replace

from gate.app.ledger.approvals import notices_about, standing_memory
from gate.app.ledger.open import OUT_OF_REACH, ledger_in_reach
from gate.app.run_context import RunContext
from gate.app.scan.issue import ScanContext
from gate.decision.scan.left_open import scope_of
from gate.forge.interface import ForgeError
from gate.ledger.chain import Chain
from gate.ledger.errors import LedgerError
from gate.model.decision import LedgerPosition
from gate.model.memory import Memory
from gate.model.phrases import some
from gate.model.policy import Policy
from gate.model.record import Record
from gate.model.report import Report
from gate.model.scan import Unread

_LEDGER = "A ledger that gate ledger init has started, and the right to read it and add to it."
_REVIEWS = "A token that may read pull requests and their reviews."


class ScanLedger:
    def __init__(self, given: str | None, policy: Policy, root: Path, context: RunContext) -> None:
        self.unread: list[Unread] = []
        self.memory: Memory | None = None
        self._chain: Chain | None = None
        self._policy = policy
        self.name: str | None = None
        try:
            if ledger := ledger_in_reach(given, policy, root, context):
                self.name = ledger.store.name
                chain = ledger.chain()
                self.memory, self._chain = chain.memory(), chain
        except LedgerError as error:
            self._fail(error)

    @property
    def failed(self) -> bool:
        return any(unread.source == "ledger" for unread in self.unread)

    def standing(self, report: Report, where: ScanContext) -> tuple[Memory | None, list[str]]:
        """The memory without the approvals that no longer stand, and what a reader should know about it."""
        if self.memory is None:
            return None, [OUT_OF_REACH] if self._policy.ledger.store and not self.failed else []
        # The applies have a place of their own in a scan.
        notices = notices_about(replace(self.memory, applied={}), report)
        told = {*(stack.name for stack in report.stacks), *self.memory.waiting}
        others = [name for name, drift in self.memory.episodes.going_on.items() if drift and name not in told]
        if others := [name for name in others if not scope_of(self._policy).leaves_out(name, "")]:
            notices.append(f"The ledger last saw drift in {some(others, str, 3)}, which this scan did not read.")
        if self.memory.acceptances and not where.repository:
            notices.append("Approvals are as the ledger has them: no forge was asked whether they still stand.")
        try:
            return standing_memory(self.memory, report, where.repository, self._policy), notices
        except ForgeError as error:
            self.unread.append(Unread("forge", (), f"No earlier approval was counted: {error}", _REVIEWS))
            return replace(self.memory, acceptances={}), notices

    def append(self, record: Record) -> LedgerPosition | None:
        if self._chain is None:
            return None
        try:
            sealed = self._chain.append(record)
        except LedgerError as error:
            self._fail(error)
            return None
        return LedgerPosition(self._chain.store.name, sealed.head, sealed.head, sealed.record.signed)

    def _fail(self, error: LedgerError) -> None:
        self.unread.append(Unread("ledger", (), str(error), _LEDGER))
