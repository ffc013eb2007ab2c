"""The work of a scan: read every stack and the ledger, decide as a check does, and record the result.

A source that cannot be read makes the scan incomplete, and never costs the findings that the other sources give.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from gate.app.ledger.approvals import ledger_notices
from gate.app.ledger.open import ledger_in_reach
from gate.app.ledger.records import new_run, record_of
from gate.app.ledger.session import LedgerSession
from gate.app.plans.examine import Sources
from gate.app.policy.in_force import read_policy_in_force
from gate.app.run_context import RunContext
from gate.app.scan.context import ScanContext
from gate.app.scan.plans import Plans
from gate.app.scan.recurrence import RecurrenceFinder
from gate.app.scan.request import ScanRequest
from gate.app.workspace import read_optional
from gate.decision.acceptances import Acceptances
from gate.decision.authorizations.matching import Authorizations
from gate.decision.decide import decide
from gate.decision.entries import entry_of
from gate.decision.scan.conclude import Observed, conclude, incomplete
from gate.decision.scan.left_open import given_up, not_rechecked, passed_over, scope_of
from gate.decision.standing.events import halts_of
from gate.findings.scan_facts import Outline
from gate.forge.interface import CODEOWNERS_FILES, ForgeError
from gate.ledger.errors import LedgerError
from gate.model.decision import Decision
from gate.model.episodes import Episodes
from gate.model.inventory import NEW_STACK, Inventory
from gate.model.memory import Memory, Waiting
from gate.model.phrases import some
from gate.model.record import Entry, Record
from gate.model.report import Report, merged
from gate.model.scan import Scan, Setup, Unread, short_of_a_plan
from gate.model.urls import without_url_secrets

NEEDS_A_TOKEN = "GITHUB_TOKEN with issues: write and pull-requests: read, or GITLAB_TOKEN with the api scope."
_NEEDS_A_LEDGER = "A ledger that gate ledger init has started, and the right to read it and add to it."
_NEEDS_REVIEWS = "A token that may read pull requests and their reviews."
_NO_LEDGER = "the ledger could not be reached"
_RECORD_FIRST = "a scan is recorded before it is published, and this one could not be"
_UNMATCHED_FOR = timedelta(days=8)


class Evaluation:
    """One scan, from its plans to its record."""

    def __init__(self, request: ScanRequest, context: RunContext, where: ScanContext, plans: Plans) -> None:
        self._request, self._context, self._where, self._plans = request, context, where, plans
        self._run = replace(
            new_run(None, ""),
            forge=context.provenance.forge,
            repository=where.repository.name if where.repository else context.repository_name,
            commit=context.commit,
            url=context.provenance.url,
        )
        self._root = context.root(plans.stack_plans[0].root if plans.stack_plans else None)
        self._in_force = read_policy_in_force(self._root, request.policy, None, "", (), self._run.time.date())
        self.policy = self._in_force.policy
        self._scope = scope_of(self.policy)
        self._expected = request.expected if request.expected is not None else tuple(self.policy.stacks) or None
        self._ledger: LedgerSession | None = None
        # What could not be read of the ledger, or of the approvals in it.
        self._unread: list[Unread] = []

    def run(self) -> Scan:
        """Read, decide and conclude. Record the scan if it ran on released code."""
        request, plans, policy, run = self._request, self._plans, self.policy, self._run
        recorded = self._open_ledger()
        report = plans.examine(policy, Sources(request.audit_log, request.live), run.time, recorded)
        plans.expect(self._expected or ())
        earlier = list(recorded.waiting.values()) if recorded else []
        tried = {*plans.read, *short_of_a_plan(plans.unread)}
        inventory = self._inventory(passed_over(earlier, tried, None)) if request.inventory else None
        report = merged([self._in_force.completed(report, run.time.date()), _unmanaged(inventory)])
        refresh_only = frozenset(stack for stack, plan in plans.read.items() if plan.refresh_only)
        waiting = passed_over(earlier, tried, inventory, refresh_only)

        memory = self._memory_in_force(report) if recorded else None
        notices = [*self._ledger_notices(recorded, memory, report), *plans.notices, *given_up(waiting, self._scope)]
        outlines = {stack: Outline(plan, policy) for stack, plan in plans.read.items()}
        recurrences = RecurrenceFinder(memory.episodes if memory else Episodes(), outlines, policy, run)
        report = recurrences.found_in(report)
        decision = decide(
            report, policy, self._in_force.acceptances, None, run, notices, memory, codeowners=self._codeowners()
        )
        # Advisory mode is about holding merges, and a scan holds none.
        decision = replace(recurrences.with_owners(decision), outcome=decision.enforced, explanation=())

        record = record_of(decision, "scan", "open", self._context, memory)
        record = replace(record, items=(*record.items, *_at_rest(report, decision, self._in_force.acceptances)))
        observed = Observed(
            setup=self._setup(),
            unread=(*plans.unread, *_unlisted(inventory), *self._forge_fault(), *self._unread),
            not_rechecked=tuple(not_rechecked(waiting, self._scope)),
            refresh_only=refresh_only,
            empty_states=frozenset(stack for stack, plan in plans.read.items() if plan.state_is_empty),
            inventory=inventory,
            recurrences=recurrences.counted(decision, record, request.pipeline_roles) if memory else None,
            references=lambda stack, address: outlines[stack].references(address) if stack in outlines else (),
            every=request.every,
        )
        scan, left_open = conclude(decision, policy, memory, observed)
        if self._ledger and memory and not self._where.why_unreleased:
            return _recorded(scan, replace(record, scope=self._scope, left_open=left_open), self._ledger)
        return scan

    def _codeowners(self) -> str:
        paths = CODEOWNERS_FILES.get(self._run.forge or "") or [
            path for own in CODEOWNERS_FILES.values() for path in own
        ]
        found = (read_optional(self._root / path) for path in paths if (self._root / path).is_file())
        return (next(found, None) or b"").decode("utf-8-sig", errors="replace")

    def _open_ledger(self) -> Memory | None:
        try:
            if ledger := ledger_in_reach(self._request.ledger, self.policy, self._root, self._context):
                self._ledger = LedgerSession(ledger)
                return self._ledger.memory()
        except LedgerError as error:
            self._unread.append(Unread("ledger", (), str(error), _NEEDS_A_LEDGER))
        return None

    @property
    def _ledger_is_down(self) -> bool:
        return any(unread.source == "ledger" for unread in self._unread)

    def _memory_in_force(self, report: Report) -> Memory:
        """Return the memory with only the approvals in force. If the forge cannot say which those are, none counts."""
        assert self._ledger
        try:
            return self._ledger.memory_in_force(report, self._where.repository)
        except ForgeError as error:
            self._unread.append(Unread("forge", (), f"No earlier approval was counted: {error}", _NEEDS_REVIEWS))
            return replace(self._ledger.memory(), acceptances={})

    def _ledger_notices(self, recorded: Memory | None, in_force: Memory | None, report: Report) -> Iterator[str]:
        if recorded is None or in_force is None:
            yield from () if self._ledger_is_down else ledger_notices(None, report, self.policy)
            return
        # The applies have a place of their own in a scan.
        yield from ledger_notices(replace(recorded, applied={}), report, self.policy)
        told = {*(stack.name for stack in report.stacks), *recorded.waiting}
        others = [stack for stack, drift in recorded.episodes.going_on.items() if drift and stack not in told]
        if others := [stack for stack in others if not self._scope.leaves_out(stack, "")]:
            yield f"The ledger last saw drift in {some(others, str, 3)}, which this scan did not read."
        if recorded.acceptances and not self._where.repository:
            yield "Approvals are as the ledger has them: no forge was asked whether they still stand."
        # The decision tells of the latest in these stacks. A scan speaks for all stacks, and may run only weekly.
        authorizations = Authorizations(in_force, report, self._run)
        yield from (text for _, text in authorizations.unmatched(_UNMATCHED_FOR) if text not in authorizations.notices)

    def _inventory(self, waiting: Sequence[Waiting]) -> Inventory:
        # Imported here, because a scan without --inventory needs none of it.
        from gate.app.plans.state_stores import state_stores
        from gate.app.scan.creators import with_creators
        from gate.app.scan.inventory import take_inventory

        left_out = [loose_end.stack for loose_end in not_rechecked(waiting, self._scope) if loose_end.stack]
        plans = self._plans
        missing = [*short_of_a_plan(plans.unread), *left_out]
        stores = state_stores(plans.stack_plans, self.policy.stacks, self._context.environ)
        inventory = take_inventory(plans.read, self.policy, missing, plans.note, stores)
        audit_log = self._request.audit_log
        return with_creators(inventory, audit_log, self.policy, self._run.time) if audit_log else inventory

    def _forge_fault(self) -> Iterator[Unread]:
        if self._where.fault and self._request.publish:
            yield Unread("forge", (), str(self._where.fault), NEEDS_A_TOKEN)

    def _setup(self) -> Setup:
        """Describe the scan as it is before its record is appended."""
        request, where = self._request, self._where
        reasons = {
            "--no-publish was given": not request.publish,
            "it ran outside a pipeline": where.is_local,
            where.why_unreleased: where.why_unreleased,
            "the forge could not be reached": where.fault,
            _RECORD_FIRST: self._ledger_is_down,
        }
        return Setup(
            expected=self._expected,
            audit_log=", ".join(map(without_url_secrets, request.audit_log)) or None,
            live=request.live and without_url_secrets(request.live),
            ledger=self._ledger.name if self._ledger else None,
            out=request.out.as_posix(),
            not_recorded=_NO_LEDGER if self._ledger_is_down else where.why_unreleased or "no ledger was read",
            not_published=next((why for why, holds in reasons.items() if holds), None),
        )


def _recorded(scan: Scan, record: Record, ledger: LedgerSession) -> Scan:
    """Append the scan's record, and return the scan with where that is, or with why it failed."""
    record = replace(
        record,
        outcome="clear" if scan.outcome == "clear" else "open",
        refresh_only=tuple(sorted(scan.refresh_only)),
        inventory=scan.inventory.for_the_record() if scan.inventory else None,
        unread=_by_source(scan.unread),
        halts=halts_of(scan),
    )
    try:
        position = ledger.position(ledger.append(record))
    except LedgerError as error:
        setup = replace(scan.setup, not_recorded=_NO_LEDGER, not_published=scan.setup.not_published or _RECORD_FIRST)
        return incomplete(replace(scan, setup=setup), Unread("ledger", (), str(error), _NEEDS_A_LEDGER))
    return replace(scan, decision=replace(scan.decision, ledger=position), setup=replace(scan.setup, not_recorded=None))


def _at_rest(report: Report, decision: Decision, acceptances: Acceptances) -> Iterator[Entry]:
    """Accepted drift that the decision leaves out. `gate report` learns from these when each acceptance ends."""
    for finding in report.findings:
        if finding.id not in decision.rulings and (given := acceptances.in_force(finding)):
            entry = entry_of(finding, "accepted")
            yield replace(entry, action="accept", owner=given.owner, reason=given.reason, accepted_until=given.until)


def _unmanaged(inventory: Inventory | None) -> Report:
    """A stack that does not exist yet is in no environment, so what would go there has no stack."""
    found = inventory.findings if inventory else ()
    return Report(
        findings=tuple(replace(finding, stack="") if finding.stack == NEW_STACK else finding for finding in found)
    )


def _unlisted(inventory: Inventory | None) -> Iterator[Unread]:
    places: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for coverage in inventory.unreachable if inventory else ():
        places[coverage.tried or "", coverage.permissions].append(f"{coverage.type} in {coverage.place}")
    for (tried, permissions), scope in places.items():
        yield Unread("inventory", tuple(scope), tried, f"{', '.join(permissions) or 'Credentials'} in that account.")


def _by_source(unread: Sequence[Unread]) -> dict[str, tuple[str, ...]]:
    stacks: dict[str, set[str]] = defaultdict(set)
    for fault in unread:
        stacks[fault.source].update(fault.scope if fault.source != "inventory" else ())
    return {source: tuple(sorted(names)) for source, names in stacks.items()}
