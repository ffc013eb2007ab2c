"""A check's dealings with the ledger: what it recalls before deciding, and the record that it makes afterwards."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from gate.app.ledger.approvals import notices_about, standing_memory
from gate.app.ledger.open import OUT_OF_REACH, ledger_in_reach, timestamper
from gate.app.ledger.records import new_record, record_of, report_digests
from gate.app.run_context import RunContext
from gate.decision.entries import new_acceptances
from gate.forge.interface import Repository
from gate.ledger.bundle import Sealed, seal
from gate.ledger.chain import Chain, OvertakenError
from gate.model.decision import Decision, LedgerPosition
from gate.model.memory import Memory
from gate.model.policy import Policy
from gate.model.record import Record
from gate.model.report import Report

_MOST_DECISIONS = 5


class Witness:
    def __init__(
        self, given: str | None, policy: Policy, root: Path, context: RunContext, *, records: bool, bundle: bool
    ) -> None:
        self._policy, self._context, self._records, self._bundle = policy, context, records, bundle
        ledger = ledger_in_reach(given, policy, root, context)
        self._chain = ledger.chain() if ledger else None
        self._notices = [OUT_OF_REACH] if policy.ledger.store and not ledger else []

    def memory(self) -> Memory | None:
        return self._chain.memory() if self._chain else None

    def expect(self, earlier: LedgerPosition | None) -> None:
        if self._chain and earlier and earlier.store == self._chain.store.name:
            self._chain.expect(earlier.head, "the gate's comment (delete it if the ledger was started anew)")

    def record(
        self,
        decided: Callable[[Memory | None, Sequence[str]], Decision],
        report: Report,
        files: Sequence[Path],
        repository: Repository | None,
    ) -> tuple[Decision, bytes]:
        """Decides again if another job uses up the safe list, or grants or withdraws something, in between."""
        chain, digests = self._chain, report_digests(files)
        for left in reversed(range(_MOST_DECISIONS)):
            memory = standing_memory(chain.memory(), report, repository, self._policy) if chain else None
            decision = decided(memory, notices_about(memory, report) if memory else self._notices)
            record = replace(record_of(decision, "decision", decision.outcome, self._context, memory), files=digests)
            if not (chain and self._records):
                return decision, self._unchained(record) if self._bundle else b""
            try:
                sealed = chain.append(record, chain.memory().unchanged_for(record))
            except OvertakenError:
                if left:
                    continue
                raise
            head = (record_acceptances(chain, record, self._context) or sealed).head
            witnessed = LedgerPosition(chain.store.name, sealed.head, head, sealed.record.signed)
            return replace(decision, ledger=witnessed), sealed.data
        raise AssertionError("the last round returns or raises")

    def _unchained(self, record: Record) -> bytes:
        return seal(record, self._context.signing_key, timestamper(self._policy)).data


def record_acceptances(chain: Chain, cause: Record, context: RunContext) -> Sealed | None:
    """`cause` is the record whose items may hold new ones."""
    memory = chain.memory()
    items = new_acceptances(cause.items, cause.pull_request, (memory.acceptances | memory.ended).values())
    if not items:
        return None
    id = new_record("acceptance", "accepted", context).id
    bare = replace(
        cause, reason=None, outage=None, stacks=(), files={}, kept=(), settled=(), matched={}, known={}, identities={}
    )
    return chain.append(replace(bare, id=id, kind="acceptance", outcome="accepted", items=items, refers_to=cause.id))
