"""Whether the reports at hand are all that there should be, and recent enough to decide on."""

from collections.abc import Collection
from datetime import datetime

from gate.model.digest import digest
from gate.model.errors import GateError
from gate.model.phrases import some
from gate.model.policy import Policy
from gate.model.report import Finding, Report, merged


def check_complete(report: Report, expected: Collection[str] | None) -> None:
    """Refuses a report that lacks an expected stack. `expected` is None when nothing says which there should be."""
    if missing := sorted(set(expected or ()) - {stack.name for stack in report.stacks}):
        named = some(missing, str, 10)
        raise GateError(f"these stacks were expected and did not report: {named}. Fix their plans and run them again.")
    if expected is None and not report.stacks:
        raise GateError(
            "there are no reports, and nothing says that no stack is affected. Check the plan jobs, or say which "
            "stacks to expect: with --expect (empty for none), or under `stacks` in the policy."
        )


def check_fresh(report: Report, policy: Policy, now: datetime) -> None:
    """Refuses a plan that is older than the policy's max_plan_age, or whose age is not known."""
    for stack in report.stacks:
        if policy.max_plan_age and not stack.planned_at:
            raise GateError(
                f"the plan of {stack.name} has no timestamp to hold to max_plan_age. Use Terraform 1.5 or later."
            )
        if policy.max_plan_age and stack.planned_at and now - stack.planned_at > policy.max_plan_age:
            raise GateError(
                f"the plan of {stack.name} is from {stack.planned_at:%Y-%m-%d %H:%M %Z}, older than the policy's "
                "max_plan_age. Plan again: approvals stay if the result is the same."
            )


def check_sources(report: Report, policy: Policy) -> None:
    """Refuses a report for which --live, or a source that the policy requires, could not be read."""
    for stack in report.stacks:
        # What it would have shown blocks, so no approval can stand in for it.
        if problem := stack.sources.get("live"):
            raise GateError(
                f"--live could not be compared for the stack {stack.name}. {problem} Mend that, or leave --live out."
            )
        for source in policy.evidence.require:
            problem = stack.sources.get(source, f"Give --{source.replace('_', '-')}.")
            if problem:
                raise GateError(f"the policy requires the source {source} for the stack {stack.name}. {problem}")


def with_unread_logs(report: Report) -> Report:
    """Adds a conflict of sources for each audit log that could not be read, since it might contradict the plan."""
    known = {finding.id for finding in report.findings}
    unread = (
        Finding(
            id=digest(stack.name, "unread audit log")[:12],
            stack=stack.name,
            kind="source_conflict",
            address="the audit log",
            type="",
            severity="medium",
            summary="it could not be read, so it is not known to agree with the plan",
            traits=("unread",),
            digest=digest(stack.name, "unread audit log"),
        )
        for stack in report.stacks
        if stack.sources.get("audit_log")
    )
    return merged([report, Report(findings=tuple(finding for finding in unread if finding.id not in known))])
