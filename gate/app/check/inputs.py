"""The first step of a check: get a report from plans or from stored reports, and refuse one that is not whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from gate.app import clock
from gate.app.check.checkout import check_checkouts
from gate.app.check.expected import check_roots, check_stacks
from gate.app.check.offers import with_offers
from gate.app.check.request import Request
from gate.app.check.stored_reports import StoredReports
from gate.app.plans.examine import Sources, examine_plans, read_plans
from gate.app.plans.locate import locate_plans, nothing_to_plan
from gate.app.policy.in_force import PolicyInForce, read_policy_in_force
from gate.app.run_context import RunContext
from gate.decision.completeness import check_fresh, check_sources, with_unread_logs
from gate.findings.find import Extras
from gate.forge.interface import Code
from gate.model.errors import GateError
from gate.model.policy import Policy
from gate.model.report import Report

if TYPE_CHECKING:
    from gate.app.ledger.session import LedgerSession


class Inputs(NamedTuple):
    """All that a check decides from, apart from the reviews."""

    report: Report
    in_force: PolicyInForce
    # The stored reports that were read.
    files: Sequence[Path]
    ledger: "LedgerSession | None"
    # The digest of the file in which the report is kept for a review, if it is.
    kept: str = ""


def read_inputs(request: Request, context: RunContext, code: Code | None) -> Inputs:
    """Read the plans or reports, the policy and the ledger. Raise if a stack or a source is missing, or is stale."""
    inputs = (_from_reports if request.stored else _from_plans)(request, context, code)
    report = with_unread_logs(inputs.in_force.completed(inputs.report, clock.now().date()))
    check_stacks(request, report, inputs.in_force, context.root(), code)
    check_sources(report, inputs.in_force.policy)
    check_fresh(report, inputs.in_force.policy, clock.now())
    kept = request.kept.digest if request.kept else ""
    if request.keep:
        # Imported here, because only the action keeps a report.
        from gate.app.check.kept_report import keep

        kept = keep(request.keep, report, inputs.in_force, context.root())
    return inputs._replace(report=report, kept=kept)


def _from_plans(request: Request, context: RunContext, code: Code | None) -> Inputs:
    if not request.inputs:
        raise GateError("no plan was given. Name the file that `terraform show -json` wrote.")
    job, given = context.job, () if nothing_to_plan(request.inputs) else request.inputs
    plans = locate_plans(given, request.source, request.stack, context)
    if job:
        check_checkouts(job, (plan.root for plan in plans))
    root, stacks = context.root(plans[0].root if plans else None), [plan.stack for plan in plans]
    in_force = read_policy_in_force(root, request.policy, code, job.head if job else "", stacks, clock.now().date())
    check_roots(request, plans, in_force, root)
    base = (in_force.diff, code.read_base) if code and in_force.diff else None
    ledger = _open_session(request, in_force.policy, root, context)
    for_a_record = bool(request.ledger or in_force.policy.ledger.store or request.wants_bundle)
    extras = Extras(diffs=True, update_values=for_a_record, seal_key=context.seal_key)
    sources = Sources(request.audit_log, request.live)
    now, memory = clock.now(), ledger.memory() if ledger else None
    read = read_plans(plans)
    report = examine_plans(plans, read, in_force.policy, base, sources, now, memory, extras)
    return Inputs(with_offers(report, plans, read, in_force, request.policy, context), in_force, (), ledger)


def _from_reports(request: Request, context: RunContext, code: Code | None) -> Inputs:
    job, root, stored = context.job, context.root(), StoredReports(request.inputs)
    in_force = read_policy_in_force(
        root, request.policy, code, job.head if job else "", stored.stacks, clock.now().date()
    )
    report, notices = (request.kept.report, []) if request.kept else stored.for_job(job, in_force.policy)
    in_force = replace(in_force, notices=(*in_force.notices, *notices))
    return Inputs(report, in_force, stored.files, _open_session(request, in_force.policy, root, context))


def _open_session(request: Request, policy: Policy, root: Path, context: RunContext) -> "LedgerSession | None":
    if not (request.ledger or policy.ledger.store):
        return None
    # Imported here, because most of what they need is slow to load.
    from gate.app.ledger.open import ledger_in_reach
    from gate.app.ledger.session import LedgerSession

    ledger = ledger_in_reach(request.ledger, policy, root, context)
    return LedgerSession(ledger) if ledger else None
