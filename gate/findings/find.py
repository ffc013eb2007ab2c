"""From one plan to its masked report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from gate.catalog.catalog import Catalog
from gate.catalog.first import FirstCatalog
from gate.findings.absorbed.remembered import AbsorbedDrift, PlanDrift, with_undeclared
from gate.findings.build import Findings
from gate.findings.collect import Collector
from gate.findings.diff.plan import plan_diffs
from gate.findings.drift.siblings import Siblings
from gate.findings.drift.suppressions import Suppressor
from gate.findings.former_ids import under_accepted_ids
from gate.findings.identities import Identities
from gate.findings.inquiry import Inquiry
from gate.findings.masking.mask import Masker
from gate.findings.masking.unmarked import copied_secrets, unmarked_secrets
from gate.findings.names import known_in
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.findings.survey import Survey
from gate.findings.wrong_state import wrong_state
from gate.model.digest import digest
from gate.model.memory import KeptDriftRecord
from gate.model.plan import Plan
from gate.model.policy import Policy
from gate.model.report import Finding, PlannedChange, Report, Stack, sealed_digest
from gate.model.source import Source
from gate.model.terms import DRIFT_KINDS, LEFT_IN_PLACE
from gate.plan.known_secrets import KnownSecrets
from gate.plan.masking import Secrets


class Extras(NamedTuple):
    """What a command wants in its report, beyond what every report holds."""

    # The report is shown with its plan.
    diffs: bool = False
    # Updates and replacements carry their masked values, for a record. No decision depends on this.
    update_values: bool = False
    # With this, approvals are bound to hidden values too.
    seal_key: bytes | None = None


NO_EXTRAS = Extras()


class BeyondPlan(NamedTuple):
    """What the run knows beyond this one plan."""

    # What all the plans of the run mark, where there are several.
    borrowed: KnownSecrets | None = None
    # The ledger knows the stack to have objects.
    was_applied: bool = False
    # Some of those that its last confirmed apply left.
    held: Identities | None = None
    extras: Extras = NO_EXTRAS


NO_CONTEXT = BeyondPlan()


def find(
    stack: str,
    plan: Plan,
    policy: Policy,
    siblings: Siblings,
    source: Source,
    base: Source | None,
    today: date,
    remembered: Sequence[KeptDriftRecord] | None = None,
    context: BeyondPlan = NO_CONTEXT,
) -> tuple[Report, list[Inquiry]]:
    """Makes one stack's masked report, with the questions that an audit log could answer about it.

    `base` is the stack's code on the base branch, in a pull request. `remembered` is None without a ledger.
    """

    def found_with(catalog: Catalog, context: BeyondPlan, *, unmasked: bool = False) -> tuple[Report, list[Inquiry]]:
        around = Surroundings(stack, plan, source, catalog, policy.accounts)
        return _find(around, policy, siblings, base, today, remembered, context, unmasked=unmasked)

    report, inquiries = found_with(siblings.catalog.with_schemas(plan.schemas), context)
    # The reports that only lend their ids are never shown.
    unshown = context._replace(extras=context.extras._replace(diffs=False))
    former = (found_with(FirstCatalog(policy.catalog), unshown, unmasked=flag)[0].findings for flag in (False, True))
    if renamed := under_accepted_ids(report.findings, policy.accepted_ids, former):
        report = replace(report, findings=tuple(renamed.get(finding.id, finding) for finding in report.findings))
        inquiries = [
            replace(inquiry, finding=renamed.get(inquiry.finding.id, inquiry.finding)) for inquiry in inquiries
        ]
        ids = {id: finding.id for id, finding in renamed.items()}
        report = replace(
            report, kept=tuple(replace(kept, finding=ids.get(kept.finding, kept.finding)) for kept in report.kept)
        )
    return report, inquiries


def _find(
    around: Surroundings,
    policy: Policy,
    siblings: Siblings,
    base: Source | None,
    today: date,
    remembered: Sequence[KeptDriftRecord] | None,
    context: BeyondPlan,
    *,
    unmasked: bool,
) -> tuple[Report, list[Inquiry]]:
    stack, plan, source = around.stack, around.plan, around.source
    suppressor = Suppressor(policy.suppressions, today)
    survey = Survey(around, siblings, suppressor)
    resources, unaccounted = survey.resources, survey.undeclared
    recall = AbsorbedDrift(around, siblings, suppressor, remembered or ())
    recalled = recall.resources()
    actions = [Resource(around, None, row) for row in plan.invocations]
    everyone = (*(resource for resource, _ in (*resources, *unaccounted)), *recalled, *actions)
    unmarked = [*unmarked_secrets(everyone), *around.tracer.secrets]
    if everyone or plan.outputs:
        unmarked += copied_secrets(around, {resource.address for resource in everyone})
    secrets, hide_all = Secrets(plan, unmarked, context.borrowed), policy.hide_values or not plan.marks_secrets
    masker = Masker(secrets, policy, hide_all, seal_key=context.extras.seal_key, unmasked=unmasked)
    kinds = Findings(stack, plan, masker, base, policy, update_values=context.extras.update_values)
    collector = Collector(plan, source, suppressor, kinds)
    collector.run(resources)
    collector.add_invocations(actions)
    shown = {resource.address: PlanDrift(finding.id, drift) for finding, resource, drift in collector.drifted}
    absorbed = [
        (kinds.absorbed(drift), drift.resource, list(drift.differences.values()))
        for drift in with_undeclared(recall.absorbed(recalled, shown), unaccounted)
    ]
    kept = [recall.kept(*found, secrets, masker) for found in collector.drifted if remembered is not None]
    found = (*collector.findings, *(finding for finding, _, _ in absorbed), kinds.partial_plan())
    found += (
        wrong_state(stack, plan, base, context.held or {}, was_applied=context.was_applied),
        *map(kinds.unread_suppression, _unread(plan, source, base)),
    )
    findings = sorted(filter(None, found), key=lambda finding: finding.order)
    changes = sorted(_beside_drift(collector.changes, findings), key=lambda change: (change.address, change.digest))
    summary = Stack(
        name=stack,
        tool_version=plan.tool_version,
        planned_at=plan.timestamp,
        plan_digest=digest(
            [sealed_digest(finding) for finding in findings if not finding.only_listed],
            [change.digest for change in changes],
        ),
        resources=plan.resources,
        settings_digest=policy.settings_digest,
        types=survey.types,
        noise=dict(sorted(survey.noise.items())),
        gaps=(*_gaps(plan), *source.gaps()),
        partial=plan.partial,
        recalled=remembered is not None,
    )
    known = {stack: known_in(plan)} if remembered is not None else {}
    for_ledger = (*filter(None, kept), *recall.moved), tuple(recall.settled), known
    report = Report((summary,), tuple(findings), tuple(changes), suppressor.uses(), *for_ledger)
    if context.extras.diffs and (changes or plan.outputs):
        changed = (*(resource for resource, _ in resources), *actions)
        diffs = plan_diffs(around, changes, changed, masker, with_values=not policy.hide_plan_values)
        report = replace(report, diffs=diffs)
    attributable = [found for found in absorbed if found[2] and not (found[0].opaque or found[0].only_listed)]
    return report, [Inquiry(*found, masker) for found in (*collector.drifted, *attributable)]


def _beside_drift(changes: Sequence[PlannedChange], findings: Sequence[Finding]) -> Iterator[PlannedChange]:
    undone: dict[str, list[str]] = defaultdict(list)
    for finding in (finding for finding in findings if finding.kind in DRIFT_KINDS):
        parts = [(attribute.path, attribute.effect) for attribute in finding.attributes] or [("", finding.effect)]
        undone[finding.address] += (path for path, effect in parts if effect not in LEFT_IN_PLACE)
    for change in changes:
        yield replace(change, undoes=tuple(dict.fromkeys(paths))) if (paths := undone.get(change.address)) else change


def _unread(plan: Plan, source: Source, base: Source | None) -> list[str]:
    """The files that do not parse, and in which the pull request changes a block that has an ignore_changes."""
    if base is None:
        return []
    modules = [(), *plan.module_sources]
    now, before = (
        {file: blocks for calls in modules for file, blocks in code.unread_suppressions(calls).items()}
        for code in (source, base)
    )
    return sorted(file for file, blocks in now.items() if not blocks <= before.get(file, frozenset()))


def _gaps(plan: Plan) -> Iterator[str]:
    if plan.refresh_only:
        yield "This is a refresh-only plan: it writes live values into the state, and ignores changes to the code."
    if not plan.marks_secrets:
        yield "Terraform before 0.15.2 does not mark all secrets, so every value is hidden."
    if plan.changes and not plan.drift and all(row.action in ("delete", "forget") for row in plan.changes):
        yield "This plan only deletes. A plan made with -destroy lists no drift."
