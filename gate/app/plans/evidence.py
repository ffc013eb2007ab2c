"""Gathers evidence about what was found: a newer view of the live state, and the audit log."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gate.app.progress import progress
from gate.evidence.attribution import source_conflict, with_attributions
from gate.evidence.audit_log import AuditLog, DriftQuestion
from gate.evidence.budget import Budget
from gate.evidence.live import staleness, unread, view_of
from gate.findings.inquiry import Inquiry
from gate.findings.stale import as_stale, find_stale
from gate.model.digest import digest
from gate.model.plan import Plan
from gate.model.policy import Policy
from gate.model.report import Finding, Report, Stack, merged
from gate.model.terms import SourceName

if TYPE_CHECKING:
    from gate.evidence.aws.session import Aws


class Evidence:
    """A report, to which each source of evidence adds its findings, its attributions and its gaps."""

    def __init__(self, plans: Mapping[str, Plan], report: Report, policy: Policy, now: datetime) -> None:
        self._plans, self._policy, self._now = plans, policy, now
        self._report = report
        self._stacks = {stack.name: stack for stack in report.stacks}
        self._findings = {finding.id: finding for finding in report.findings}
        days = policy.evidence.window_days
        self._window = timedelta(days=days) if days else None
        self._stale: list[Inquiry] = []
        self._budget = Budget(policy.evidence.time_budget)

    def compare_with_file(self, stack: str, live: Plan) -> None:
        """Add what a newer, refresh-only plan shows to have changed since the stack was planned."""
        plan = self._plans[stack]
        view = view_of(live, plan)
        self._add_stale(stack, staleness(plan, view, [live], whole=True))
        failures = ["The live plan is partial, so it did not read everything."] if live.partial else []
        if missing := unread(plan, view):
            failures.append(f"The live plan lacks {len(missing):,} of the plan's resources, such as {missing[0]}.")
        if not (live.timestamp and plan.timestamp):
            failures.append("A plan has no timestamp, so the live plan is not known to be the newer one.")
        self._note(stack, "live", failures)

    def compare_with_aws(self) -> None:
        """Add what AWS shows to have changed since each stack was planned."""
        from gate.evidence.aws.live import read_targets

        for stack, plan in self._plans.items():
            view, failures, uncovered = read_targets(plan, self._aws, self._budget, progress)
            self._add_stale(stack, staleness(plan, view, [], whole=False))
            remark = [f"The live read does not cover {', '.join(uncovered)}."] if uncovered else []
            self._note(stack, "live", [f"The live state was not read. {text}" for text in failures[:3]], remark)

    def attribute(self, inquiries: Sequence[Inquiry], given: Sequence[str]) -> None:
        """Search each resource's audit log among those that were given, and add who made each difference."""
        # Imported here, because a live plan needs none of it.
        from gate.app.plans.audit_files import AuditFiles
        from gate.app.plans.audit_logs import Setting, audit_log_of, cloud_of, require_libraries

        require_libraries(given)
        files, automation = AuditFiles(given), self._policy.evidence.automation
        setting = Setting(given, files, self._plans, automation, lambda: self._aws, self._budget, self._now)
        by_log: dict[AuditLog, list[list[DriftQuestion]]] = defaultdict(list)
        log_of = cache(lambda cloud: audit_log_of(cloud, setting))
        for inquiry in sorted((*inquiries, *self._stale), key=lambda inquiry: inquiry.finding.order):
            log, planned_at = log_of(cloud_of(inquiry.resource.type)), self._plans[inquiry.resource.stack].timestamp
            asked = [DriftQuestion(inquiry, each, planned_at, self._window) for each in inquiry.differences or (None,)]
            log.ask(asked)
            by_log[log].append(asked)
        failed, remarks = {stack: list(files.missing) for stack in self._plans}, list[str]()
        for log, by_resource in by_log.items():
            search = log.search()
            remarks += search.remarks
            for asked in by_resource:
                finding = asked[0].inquiry.finding
                failed[finding.stack] += filter(None, map(search.failure, asked))
                stale, found = finding.kind == "stale_plan", with_attributions(asked, search)
                conflict = source_conflict(asked, search, until_now=stale) if finding.kind != "absorbed" else None
                self._add(conflict, as_stale(found) if stale else found)
        for stack, failures in failed.items():
            unread_log = [f"The audit log was not read in full. {text}" for text in failures[:1]]
            self._note(stack, "audit_log", unread_log, list(dict.fromkeys(remarks)))

    def report(self) -> Report:
        report = merged(
            [replace(self._report, stacks=tuple(self._stacks.values()), findings=tuple(self._findings.values()))]
        )
        return replace(report, stacks=tuple(self._with_digest(stack, report) for stack in report.stacks))

    def _with_digest(self, stack: Stack, report: Report) -> Stack:
        added = [
            finding.digest
            for finding in report.findings
            if finding.stack == stack.name and finding.kind in ("stale_plan", "source_conflict")
        ]
        return replace(stack, plan_digest=digest(stack.plan_digest, added)) if added else stack

    def _add_stale(self, stack: str, plan: Plan) -> None:
        inquiries = find_stale(stack, plan, self._policy, self._now.date())
        self._stale += inquiries
        self._add(*(inquiry.finding for inquiry in inquiries))

    def _add(self, *findings: Finding | None) -> None:
        self._findings |= {finding.id: finding for finding in findings if finding}

    def _note(self, name: str, source: SourceName, failures: Sequence[str], remarks: Sequence[str] = ()) -> None:
        stack = self._stacks[name]
        sources = stack.sources | {source: failures[0] if failures else None}
        self._stacks[name] = replace(stack, sources=sources, gaps=(*stack.gaps, *failures, *remarks))

    @cached_property
    def _aws(self) -> "Aws":
        # Imported here, because boto3 is slow to load and trail files on disk need none of it.
        from gate.evidence.aws.session import Aws

        return Aws(self._policy.evidence.roles)
