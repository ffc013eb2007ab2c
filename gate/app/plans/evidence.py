"""Gathers evidence about what was found: a newer view of the live state, and the audit log."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gate.app.plans.audit_search import is_local, search_log
from gate.app.progress import progress
from gate.evidence.attribution import source_conflict, with_attributions
from gate.evidence.audit_log import DriftQuestion
from gate.evidence.aws.locations import CloudLocation, location_of, partition_of, usual_location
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
        """Search the audit log, and add who made each difference."""
        audit_log = given if isinstance(given, str) else given[-1]
        # Imported here, because botocore's models are slow to load and a live plan needs none of them.
        from gate.evidence.aws.cloudtrail.match import Sieve

        sieve, usual = Sieve(self._policy.evidence.automation), cache(lambda stack: usual_location(self._plans[stack]))
        by_resource = []
        for inquiry in sorted((*inquiries, *self._stale), key=lambda inquiry: inquiry.finding.order):
            resource = inquiry.resource
            values, planned_at = resource.live or resource.recorded, self._plans[resource.stack].timestamp
            place = location_of(values, resource.row.change.before_identity)
            if None in place and resource.type.startswith("aws_"):
                place = CloudLocation(*(own or stack for own, stack in zip(place, usual(resource.stack), strict=True)))
            asked = [DriftQuestion(inquiry, each, planned_at, self._window) for each in inquiry.differences or (None,)]
            sieve.ask(asked, place, partition_of(values, place.region))
            by_resource.append(asked)
        questions = [question for asked in by_resource for question in asked]
        search = search_log(audit_log, questions, sieve, lambda: self._aws, self._budget, self._now)
        missing = is_local(audit_log) and not Path(audit_log).exists()
        failed = {stack: [f"Tried to read {audit_log}, which does not exist."] * missing for stack in self._plans}
        for asked in by_resource:
            finding = asked[0].inquiry.finding
            failed[finding.stack] += filter(None, map(search.failure, asked))
            stale, found = finding.kind == "stale_plan", with_attributions(asked, search)
            conflict = source_conflict(asked, search, until_now=stale) if finding.kind != "absorbed" else None
            self._add(conflict, as_stale(found) if stale else found)
        for stack, failures in failed.items():
            unread_log = [f"The audit log was not read in full. {text}" for text in failures[:1]]
            self._note(stack, "audit_log", unread_log, search.remarks)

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
