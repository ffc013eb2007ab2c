"""Reads and examines many plans, so that one that is broken or missing costs only its own findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from gate.app.plans.examine import Sources, examine_plans, read_plans
from gate.app.plans.locate import StackPlan, locate_plans
from gate.app.plans.read import reading
from gate.app.plans.roots import unplanned_roots
from gate.app.run_context import RunContext
from gate.decision.completeness import check_fresh
from gate.decision.rules import environments
from gate.findings.identities import is_another_state
from gate.model.errors import GateError, as_gate_error
from gate.model.memory import Memory
from gate.model.plan import Plan
from gate.model.policy import Policy
from gate.model.report import Report
from gate.model.scan import Unread
from gate.model.terms import SourceName

_PLAN = "A full plan of the stack, from `terraform show -json`. That takes read access to its state and its resources."
_LIVE_FILE = "A refresh-only plan of the same stack, made after the plan."
_LIVE_AWS = "Credentials that may read the resources. docs/evidence.md has the least IAM policy."
_AUDIT_LOGS = {
    "cloudtrail": "cloudtrail:LookupEvents in each account, by the job's own role or one under evidence.roles.",
    "s3://": "s3:ListBucket and s3:GetObject on the trail's bucket, and kms:Decrypt if it is encrypted.",
    "azure": "The role Reader on each Azure subscription or resource group.",
    "google": "logging.logEntries.list in each Google Cloud project.",
}
_EXPORTS = "The log's files, whole and readable, at the path that --audit-log gives."


class Plans:
    """The plans of a scan. One that cannot be used goes into `unread`, and the others are still examined."""

    def __init__(self, given: Sequence[Path], source: Path | None, stack: str | None, context: RunContext):
        self.unread: list[Unread] = []
        self.read: dict[str, Plan] = {}
        self.notices: list[str] = []
        usable = [path for path in given if self._leads_to_plans(path, context)]
        self.stack_plans = locate_plans(usable, source, stack, context)
        self._unplanned = unplanned_roots(usable, self.stack_plans)

    def examine(self, policy: Policy, sources: Sources, now: datetime, memory: Memory | None) -> Report:
        """Read each plan, and return one masked report of those that can be used."""
        from_file = sources.live not in (None, "aws")
        if from_file and self.stack_plans[1:]:
            raise GateError("--live FILE is for one plan. Use --live aws.")
        for stack_plan in self.stack_plans:
            try:
                environments(policy, stack_plan.stack)
                self.read |= read_plans([stack_plan])
                self._check_state(stack_plan.stack, stack_plan.plan, memory)
            except GateError as error:
                self._lose(stack_plan.stack, str(error))

        def examined(some: Sequence[StackPlan], given: Sources) -> Report:
            plans = {plan.stack: self.read[plan.stack] for plan in some}
            return examine_plans(some, plans, policy, None, given, now, memory) if some else Report()

        try:
            report = examined(self._left(), sources)
        except Exception as fault:
            # A malformed value surfaces only when it is needed, so look for the plans that fail by themselves.
            before = len(self.read)
            for stack_plan in self._left():
                try:
                    examined([stack_plan], Sources())
                except Exception as own:
                    self._lose(stack_plan.stack, str(as_gate_error(own)))
            if len(self.read) == before:
                if not from_file:
                    raise
                self.unread.append(Unread("live", tuple(self.read), str(as_gate_error(fault)), _LIVE_FILE))
                sources = sources._replace(live=None)
            report = examined(self._left(), sources)
        self._note_short_plans(report, policy, now)
        self.unread += _unread_sources(report, policy, sources, live_lost=from_file and not sources.live)
        return report

    def expect(self, stacks: Sequence[str]) -> None:
        """Note each stack that has no plan. Where none is named, every root module in the given folders is expected."""
        for stack in sorted(set(stacks or self._unplanned) - {plan.stack for plan in self.stack_plans}):
            self._lose(stack, f"The stack {stack} is expected, and no plan of it was given.")

    def _check_state(self, stack: str, file: Path, memory: Memory | None) -> None:
        """Raise if the ledger has drift in the stack and this is another state, as with the wrong workspace."""
        plan = self.read[stack]
        if memory and (memory.episodes.going_on.get(stack) or memory.kept.get(stack)):
            with reading(file):
                is_wrong = plan.state_is_empty or is_another_state(memory.held.get(stack, {}), plan)
            if is_wrong:
                raise GateError(
                    f"The state of {stack} is empty or holds other objects, and the ledger has drift in it that was "
                    "never seen to end. Check the backend and the workspace. If the stack was destroyed, leave it out "
                    "of the scan and of the policy's stacks."
                )
        if plan.state_is_empty:
            self.notices.append(
                f"The state of {stack} is empty. Unless the stack is new, it was planned against the wrong state."
            )

    def _left(self) -> list[StackPlan]:
        return [plan for plan in self.stack_plans if plan.stack in self.read]

    def _leads_to_plans(self, path: Path, context: RunContext) -> bool:
        try:
            locate_plans([path], None, None, context)
        except GateError as error:
            self._lose(str(path), str(error))
            return False
        return True

    def _lose(self, stack: str, why: str) -> None:
        self.read.pop(stack, None)
        self.note(stack, why)

    def note(self, stack: str, why: str) -> None:
        self.unread.append(Unread("plan", (stack,), why, _PLAN))

    def _note_short_plans(self, report: Report, policy: Policy, now: datetime) -> None:
        """Note the plans that are partial or old. Their findings count, but there may be others."""
        for stack in report.stacks:
            if stack.partial:
                self.note(stack.name, f"The plan of {stack.name} is partial. Plan without -target or -exclude.")
            if not self.read[stack.name].lists_drift:
                self.note(stack.name, f"The plan of {stack.name} cannot list drift. Use Terraform 0.15.4 or later.")
            try:
                check_fresh(Report((stack,)), policy, now)
            except GateError as error:
                self.note(stack.name, str(error))


def _unread_sources(report: Report, policy: Policy, sources: Sources, *, live_lost: bool) -> Iterator[Unread]:
    stacks: dict[tuple[SourceName, str], list[str]] = defaultdict(list)
    for stack in report.stacks:
        required = {
            name: f"The policy requires this source. Give --{name.replace('_', '-')}."
            for name in policy.evidence.require
            if not (name == "live" and live_lost)
        }
        for name, problem in (required | stack.sources).items():
            if problem:
                stacks[name, problem].append(stack.name)
    for (name, problem), scope in stacks.items():
        yield Unread(name, tuple(scope), problem, _access(name, sources))


def _access(name: SourceName, sources: Sources) -> str:
    if name == "live":
        return _LIVE_AWS if sources.live in (None, "aws") else _LIVE_FILE
    needs = (_AUDIT_LOGS.get("s3://" if log.startswith("s3://") else log, _EXPORTS) for log in sources.audit_log)
    return " ".join(dict.fromkeys(needs)) or _AUDIT_LOGS["cloudtrail"]
