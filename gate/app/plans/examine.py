"""From plan files to one masked report."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gate.app.plans.locate import StackPlan
from gate.app.plans.read import read_plan_file, reading
from gate.catalog.catalog import Catalog
from gate.findings.drift.siblings import Siblings
from gate.findings.find import NO_EXTRAS, BeyondPlan, Extras, find
from gate.findings.inquiry import Inquiry
from gate.findings.masking.trimming import trimmed
from gate.model.errors import GateError
from gate.model.memory import Memory
from gate.model.plan import Plan
from gate.model.policy import Policy
from gate.model.report import Report, merged
from gate.model.review import Diff
from gate.model.source import Source
from gate.plan.known_secrets import KnownSecrets
from gate.plan.masking import Secrets
from gate.plan.source import NoSource, SourceTree

# What a pull request changes, and how to read a file as it was before.
Base = tuple[Diff, Callable[[str], bytes | None]]


class Sources(NamedTuple):
    """Where to get evidence, as --audit-log and --live give it."""

    audit_log: tuple[str, ...] = ()
    live: str | None = None


def examine(
    stack_plans: Sequence[StackPlan],
    policy: Policy,
    base: Base | None,
    sources: Sources,
    now: datetime,
    memory: Memory | None = None,
) -> Report:
    """Read the plan files, and return their masked report."""
    plans = read_plans(stack_plans)
    return examine_plans(stack_plans, plans, policy, base, sources, now, memory)


def read_plans(stack_plans: Sequence[StackPlan]) -> dict[str, Plan]:
    """Return the plans by stack."""
    plans = {}
    for stack_plan in stack_plans:
        with reading(stack_plan.plan):
            plans[stack_plan.stack] = read_plan_file(stack_plan.plan)
    return plans


def examine_plans(
    stack_plans: Sequence[StackPlan],
    plans: dict[str, Plan],
    policy: Policy,
    base: Base | None,
    sources: Sources,
    now: datetime,
    memory: Memory | None,
    extras: Extras = NO_EXTRAS,
) -> Report:
    """Return one masked report for plans that are already read, with the evidence that `sources` give."""
    if sources.live not in (None, "aws") and stack_plans[1:]:
        raise GateError("--live FILE is for one plan. Check each stack in a job of its own, or use --live aws.")
    siblings = Siblings(plans, Catalog(policy.catalog))
    approved = (entry.id for record in (memory.acceptances.values() if memory else ()) for entry in record.items)
    policy = replace(policy, accepted_ids=policy.accepted_ids.union(filter(None, approved)))
    borrowed = marked_in(stack_plans, plans) if stack_plans[1:] else None
    reports, inquiries = [], []
    for stack_plan in stack_plans:
        plan = plans[stack_plan.stack]
        remembered = list(memory.kept.get(stack_plan.stack, {}).values()) if memory else None
        held = memory.held.get(stack_plan.stack) if memory else None
        context = BeyondPlan(borrowed, memory is not None and _has_objects(memory, stack_plan.stack), held, extras)
        with reading(stack_plan.plan):
            code = _sources(stack_plan, plan, base)
            report, asked = find(stack_plan.stack, plan, policy, siblings, *code, now.date(), remembered, context)
        reports.append(report)
        if sources.audit_log:
            inquiries += asked
    report = merged(reports)
    return trimmed(_with_evidence(plans, report, inquiries, policy, sources, now) if any(sources) else report, policy)


def marked_in(stack_plans: Sequence[StackPlan], plans: dict[str, Plan]) -> KnownSecrets:
    """Collect what any plan marks as sensitive, so that it is masked in the others too."""
    together = KnownSecrets()
    for stack_plan in stack_plans:
        with reading(stack_plan.plan):
            together.add(Secrets(plans[stack_plan.stack]).marked)
    return together


def _has_objects(memory: Memory, stack: str) -> bool:
    """Return whether the ledger knows the stack to have resources."""
    applied = memory.applied.get(stack)
    went_through = applied is not None and applied.outcome in ("reconciled", "absorbed")
    return went_through or bool(memory.kept.get(stack) or memory.episodes.going_on.get(stack))


def _with_evidence(
    plans: dict[str, Plan],
    report: Report,
    inquiries: Sequence[Inquiry],
    policy: Policy,
    sources: Sources,
    now: datetime,
) -> Report:
    # Imported here, because a check without evidence needs none of it.
    from gate.app.plans.evidence import Evidence

    evidence = Evidence(plans, report, policy, now)
    if sources.live == "aws":
        evidence.compare_with_aws()
    elif sources.live:
        with reading(Path(sources.live)):
            live = read_plan_file(Path(sources.live))
            try:
                evidence.compare_with_file(next(iter(plans)), live)
            except GateError as error:
                raise GateError(f"--live {sources.live} cannot be compared: {error}") from None
    if sources.audit_log:
        evidence.attribute(inquiries, sources.audit_log)
    return evidence.report()


def _sources(stack_plan: StackPlan, plan: Plan, base: Base | None) -> tuple[Source, Source | None]:
    if stack_plan.source is None:
        return NoSource(), None
    head = SourceTree(stack_plan.source, stack_plan.root, plan.module_sources, tofu=plan.reads_tofu_files)
    if base is None:
        return head, None
    diff, read_base = base
    changed = None if diff.blind else diff.paths
    return head, SourceTree(
        stack_plan.source, stack_plan.root, plan.module_sources, changed, read_base, tofu=plan.reads_tofu_files
    )
