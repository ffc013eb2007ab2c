"""`gate check` and `gate decide`: get a report, from plans or from storage, then decide and publish."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gate.app import clock
from gate.app.check.checkout import check_checkouts
from gate.app.check.commit_status import Published, set_error_status
from gate.app.check.job_summary import Runner
from gate.app.check.merge_queue import QueuePublisher
from gate.app.check.pull_request import PullPublisher
from gate.app.check.stored_reports import StoredReports
from gate.app.ledger.records import new_run
from gate.app.plans.examine import Sources, examine
from gate.app.plans.folders import unplanned_roots
from gate.app.plans.locate import StackPlan, targets
from gate.app.policy.in_force import PolicyInForce, load_rulebook
from gate.app.run_context import RunContext
from gate.app.workspace import write
from gate.decision.completeness import (
    affected_stacks,
    check_complete,
    check_fresh,
    check_sources,
    unclaimed_code,
    with_unread_logs,
)
from gate.decision.decide import decide
from gate.forge.interface import Code, PullJob, QueueJob, UnknownPullError
from gate.model.decision import Decision
from gate.model.errors import GateError, as_gate_error
from gate.model.memory import Memory
from gate.model.policy import Policy
from gate.model.report import Report
from gate.render.formats import BUNDLE, FORMATS

if TYPE_CHECKING:
    from gate.app.ledger.session import Witness

_Job = PullJob | QueueJob | None
_Publisher = PullPublisher | QueuePublisher | None


class Request(Struct, frozen=True, kw_only=True):
    # Plans, or with `stored`, reports.
    inputs: tuple[Path, ...]
    stored: bool = False
    policy: Path | None = None
    source: Path | None = None
    stack: str | None = None
    audit_log: str | None = None
    live: str | None = None
    key: str = ""
    # None when the caller does not say which stacks there should be.
    expected: tuple[str, ...] | None = None
    publish: bool = True
    # One job of many: it reads no reviews, which saves most of its calls.
    report_only: bool = False
    explain: bool = False
    outputs: tuple[tuple[str, Path], ...] = ()
    ledger: str | None = None


class _Found(NamedTuple):
    report: Report
    in_force: PolicyInForce
    # The stored reports that were read.
    files: Sequence[Path]
    witness: "Witness | None"


def check(request: Request, context: RunContext) -> tuple[Decision, Published]:
    runner = Runner(context) if request.publish and context.on_github_actions else None
    publisher: _Publisher = None
    try:
        job = context.job
        if isinstance(job, PullJob):
            publisher = PullPublisher(job, request.key, context)
        elif job:
            publisher = QueuePublisher(job, request.key, context)
        decision, bundle = _evaluate(request, context, job, publisher)
        for format, file in request.outputs:
            write(file, bundle if format == BUNDLE else FORMATS[format](decision).encode())
        published = publisher.publish(decision) if publisher and request.publish else Published()
        if runner:
            runner.show(decision, published)
    except Exception as fault:
        error = as_gate_error(fault)
        if publisher and request.publish:
            publisher.publish_failure(error)
        elif isinstance(error, UnknownPullError) and request.publish:
            set_error_status(error.job, request.key, error)
        if runner:
            with suppress(GateError):
                runner.show_failure(error)
        raise error from None
    return decision, published


def _evaluate(request: Request, context: RunContext, job: _Job, publisher: _Publisher) -> tuple[Decision, bytes]:
    """The decision, and its record if one was made."""
    if {file.resolve() for _, file in request.outputs} & {file.resolve() for file in request.inputs}:
        raise GateError("--output would overwrite an input. Choose another file.")
    code = publisher.code() if publisher else None
    report, in_force, files, witness = (_from_reports if request.stored else _from_plans)(request, context, job, code)
    report, policy = with_unread_logs(in_force.completed(report, clock.now().date())), in_force.policy
    _check_stacks(request, report, in_force)
    check_sources(report, policy)
    check_fresh(report, policy, clock.now())
    run = partial(new_run, job, request.key)

    def decided(memory: Memory | None, notices: Sequence[str]) -> Decision:
        noted = replace(in_force, notices=(*in_force.notices, *notices))
        if publisher and not request.report_only:
            decision = publisher.decide(report, noted, run, memory)
        else:
            decision = decide(report, policy, in_force.acceptances, None, run(), noted.notices, memory)
        return decision if request.explain else replace(decision, explanation=())

    if witness is None:
        return decided(None, ()), b""
    if isinstance(publisher, PullPublisher) and not request.report_only:
        witness.expect(publisher.last_witnessed())
    return witness.record(decided, report, files, job.repository if job and not request.report_only else None)


def _check_stacks(request: Request, report: Report, in_force: PolicyInForce) -> None:
    """Raises unless every stack that should report has done so."""
    expected, stacks, diff = request.expected, in_force.stacks, in_force.diff
    # A job that only writes its report is one of several, and a keyed gate has stacks of its own.
    if (request.stored or request.publish) and not request.key and stacks and diff:
        if expected is None:
            # A token that cannot list the changed files cannot rule out any stack.
            expected = tuple(stacks if diff.blind else affected_stacks(stacks, diff))
        known = dict.fromkeys((stack.name for stack in report.stacks), ()) | stacks
        for path in unclaimed_code(known, diff):
            raise GateError(
                f"No stack claims {path}, so no plan covers it. Under `stacks` in the policy, list its folder as a "
                "stack, or among the paths of one."
            )
    check_complete(report, expected)


def _from_plans(request: Request, context: RunContext, job: _Job, code: Code | None) -> _Found:
    if not request.inputs:
        raise GateError("no plan was given. Name the file that `terraform show -json` wrote.")
    today = clock.now().date()
    stacks = targets(request.inputs, request.source, request.stack, context)
    if job:
        check_checkouts(job, (plan.root for plan in stacks))
    root = context.root(stacks[0].root)
    in_force = load_rulebook(
        root, request.policy, code, job.head if job else "", [plan.stack for plan in stacks], today
    )
    if request.expected is None and not in_force.stacks and not request.key:
        _check_roots(request.inputs, stacks, in_force)
    base = (in_force.diff, code.read_base) if code and in_force.diff else None
    witness, sources = _witness(request, in_force.policy, root, context, job), Sources(request.audit_log, request.live)
    policy = replace(in_force.policy, shows_updates=witness is not None, seal_key=context.seal_key)
    report = examine(stacks, policy, base, sources, clock.now(), witness.memory() if witness else None)
    return _Found(report, in_force, (), witness)


def _check_roots(given: Sequence[Path], stacks: Sequence[StackPlan], in_force: PolicyInForce) -> None:
    """Where nothing says which stacks to expect, a root module in a given folder must have its plan."""
    diff = in_force.diff
    for name in unplanned_roots(given, stacks):
        if diff is None or diff.blind or affected_stacks({name: ()}, diff):
            raise GateError(
                f"{name} is a root module, and has no plan. Plan it, or say which stacks to expect: with --expect, or "
                "under `stacks` in the policy."
            )


def _from_reports(request: Request, context: RunContext, job: _Job, code: Code | None) -> _Found:
    stored = StoredReports(request.inputs)
    root = context.root()
    in_force = load_rulebook(root, request.policy, code, job.head if job else "", stored.stacks, clock.now().date())
    report, notices = stored.for_job(job, in_force.policy)
    in_force = replace(in_force, notices=(*in_force.notices, *notices))
    return _Found(report, in_force, stored.files, _witness(request, in_force.policy, root, context, job))


def _witness(request: Request, policy: Policy, root: Path, context: RunContext, job: _Job) -> "Witness | None":
    bundle = any(format == BUNDLE for format, _ in request.outputs)
    if not (request.ledger or policy.ledger.store or bundle):
        return None
    # Imported here, because most of what it needs is slow to load.
    from gate.app.ledger.session import Witness

    # In a pull request, a job that publishes nothing is one of several, and the one that decides makes the record.
    records = not request.report_only and bool(request.ledger or request.publish or job is None)
    return Witness(request.ledger, policy, root, context, records=records, bundle=bundle)
