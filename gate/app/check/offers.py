"""Chooses the findings for which a check offers a fix. One that has none to offer loads nothing more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gate.app import clock
from gate.app.plans.locate import StackPlan
from gate.app.policy.in_force import PolicyInForce
from gate.app.run_context import RunContext
from gate.model.fix import Offer
from gate.model.plan import Plan
from gate.model.report import Finding, Report
from gate.model.terms import at_least

_KINDS = ("drift", "absorbed", "import_replace", "import_change")
# Each fix parses code again, and nobody reads more patches than this.
_MOST_GROUPS, _MOST_FINDINGS = 20, 200
# A fix also traces every instance of its block, so no further fix is begun once this many have been traced.
_MOST_INSTANCES = 2000


def with_offers(
    report: Report,
    stack_plans: Sequence[StackPlan],
    plans: dict[str, Plan],
    in_force: PolicyInForce,
    policy_file: Path | None,
    context: RunContext,
) -> Report:
    """Return the report with fixes for its worst findings. A stack in which that fails goes without."""
    policy = in_force.policy
    with_code = {
        located.stack
        for located in stack_plans
        if located.source and plans[located.stack].marks_secrets and not plans[located.stack].refresh_only
    }
    open_to_fix = [
        finding
        for finding in report.findings
        if finding.kind in _KINDS and finding.stack in with_code and not finding.only_listed
        if policy.accepted_ids.isdisjoint(finding.ids)
        if any(attribute.effect != "codifies" for attribute in finding.attributes)
    ]
    if policy.hide_values or not open_to_fix:
        return report
    # Imported here, because they are slow to load.
    from gate.app.check.offering import Offering
    from gate.app.plans.fixers import Fixers

    by_stack: dict[str, list[list[Finding]]] = defaultdict(list)
    for group in _worst_groups(open_to_fix, plans):
        by_stack[group[0].stack].append(group)
    fixers = Fixers(stack_plans, plans, policy, in_force.listed, clock.now().date())
    offers: list[Offer] = []
    for stack, groups in by_stack.items():
        # A patch is a convenience, so no fault in making one may cost the decision. `gate fix` shows the fault.
        with suppress(Exception):
            offering = Offering(fixers, stack, plans[stack], report, in_force, policy_file, context)
            offers += offering.offers(groups)
    return replace(report, offers=tuple(offers))


def _worst_groups(findings: Sequence[Finding], plans: dict[str, Plan]) -> Iterator[list[Finding]]:
    """Yield as many groups of alike findings as a check fixes. Imports come first, because they block."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: not finding.kind.startswith("import")):
        exact = at_least(finding.severity, "high")
        what = tuple(attribute.summary if exact else attribute.path for attribute in finding.attributes)
        groups[finding.stack, finding.kind, finding.type, finding.severity, finding.effect, what].append(finding)
    groups_left, findings_left, instances_left = _MOST_GROUPS, _MOST_FINDINGS, _MOST_INSTANCES
    for group in groups.values():
        if groups_left and len(group) <= findings_left and instances_left > 0:
            groups_left, findings_left = groups_left - 1, findings_left - len(group)
            rows = plans[group[0].stack].changes
            block = next((row.block for row in rows if row.address == group[0].address), None)
            instances_left -= sum(row.type == group[0].type and row.block == block for row in rows)
            yield group
