"""`gate scan`: read every stack, decide as a check does, record, write the files, and keep the tracking issue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gate.app.ledger.records import new_run, record_of
from gate.app.plans.examine import Sources
from gate.app.policy.in_force import load_rulebook
from gate.app.run_context import RunContext
from gate.app.scan.issue import ScanContext, find_venue, publish
from gate.app.scan.ledger import ScanLedger
from gate.app.scan.plans import Plans
from gate.app.scan.recurrence import RecurrenceFinder
from gate.app.workspace import write
from gate.catalog.catalog import Catalog
from gate.decision.acceptances import Acceptances
from gate.decision.authorizations.matching import Authorizations
from gate.decision.decide import decide
from gate.decision.entries import entry_of
from gate.decision.rulings import owner_of
from gate.decision.scan.beyond_retention import unexplained
from gate.decision.scan.cadence import cadence
from gate.decision.scan.halts import halts, is_exposure, is_open, unapplied, unfinished
from gate.decision.scan.left_open import given_up, left_open, not_rechecked, passed_over, scope_of
from gate.decision.scan.remedies import remedies
from gate.findings.scan_facts import Outline
from gate.forge.interface import ForgeError, ReadOnlyError
from gate.model.decision import Decision, Run
from gate.model.episodes import Episodes
from gate.model.errors import GateError
from gate.model.inventory import NEW_STACK, Inventory
from gate.model.policy import Policy
from gate.model.record import Entry
from gate.model.report import Report, merged
from gate.model.scan import Scan, ScanOutcome, Setup, Unread, short_of_a_plan
from gate.model.urls import without_url_secrets
from gate.render.scan import issue
from gate.render.scan.documents import DOCUMENTS

_UNMATCHED_FOR = timedelta(days=8)
_SUMMARY_BYTES = 200_000
_TOKEN = "GITHUB_TOKEN with issues: write and pull-requests: read, or GITLAB_TOKEN with the api scope."


class ScanRequest(Struct, frozen=True, kw_only=True):
    inputs: tuple[Path, ...]
    out: Path
    policy: Path | None = None
    source: Path | None = None
    stack: str | None = None
    audit_log: str | None = None
    live: str | None = None
    ledger: str | None = None
    inventory: str | None = None
    expected: tuple[str, ...] | None = None
    every: timedelta | None = None
    pipeline_roles: tuple[str, ...] = ()
    publish: bool = True


def scan(request: ScanRequest, context: RunContext) -> tuple[Scan, list[str]]:
    """Returns what the job's log should say about the issue, too."""
    where, plans = find_venue(context), Plans(request.inputs, request.source, request.stack, context)
    if {(request.out / name).resolve() for name in DOCUMENTS} & {plan.plan.resolve() for plan in plans.targets}:
        raise GateError("--out would overwrite a plan. Choose another folder.")
    try:
        # Before anything is recorded.
        request.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GateError(f"--out {request.out} cannot be written: {error.strerror}. Choose another folder.") from None
    result, policy = _evaluate(request, context, where, plans)
    _write_files(result, request.out)
    notes = []
    try:
        if where.repository and not result.setup.not_published:
            notes = publish(result, policy, where.repository.tracker)
    except ForgeError as error:
        result = _unpublished(result, error)
        _write_files(result, request.out)
    if request.publish and context.on_github_actions and context.environ.get("GITHUB_STEP_SUMMARY"):
        write(Path(context.environ["GITHUB_STEP_SUMMARY"]), issue.render(result, _SUMMARY_BYTES).encode(), append=True)
    return result, notes


def _evaluate(request: ScanRequest, context: RunContext, where: ScanContext, plans: Plans) -> tuple[Scan, Policy]:
    run, root = _run(where, context), context.root(plans.targets[0].root if plans.targets else None)
    in_force = load_rulebook(root, request.policy, None, "", (), run.time.date())
    policy = in_force.policy
    expected = request.expected if request.expected is not None else tuple(policy.stacks) or None
    ledger = ScanLedger(request.ledger, policy, root, context)

    report = plans.examine(policy, Sources(request.audit_log, request.live), run.time, ledger.memory)
    plans.expect(expected or ())
    scope, tried = scope_of(policy), {*plans.read, *short_of_a_plan(plans.unread)}
    earlier = list(ledger.memory.waiting.values()) if ledger.memory else []
    left_out = [
        loose_end.stack for loose_end in not_rechecked(passed_over(earlier, tried, None), scope) if loose_end.stack
    ]
    inventory = _inventory(plans, policy, left_out) if request.inventory else None
    report = merged([in_force.completed(report, run.time.date()), _unmanaged(inventory)])
    memory, notices = ledger.standing(report, where)
    refresh_only = frozenset(stack for stack, plan in plans.read.items() if plan.refresh_only)
    waiting = passed_over(earlier, tried, inventory, refresh_only)
    if memory:
        # The decision tells of the latest in these stacks. A scan speaks for all stacks, and may run only weekly.
        authorizations = Authorizations(memory, report, run)
        notices += (one for _, one in authorizations.unmatched(_UNMATCHED_FOR) if one not in authorizations.notices)
    notices += (*plans.notices, *given_up(waiting, scope))
    episodes = memory.episodes if memory else Episodes()
    outlines = {stack: Outline(plan, policy) for stack, plan in plans.read.items()}
    recurrences = RecurrenceFinder(episodes, outlines, policy, run)
    report = recurrences.found_in(report)
    decision = recurrences.with_owners(decide(report, policy, in_force.acceptances, None, run, notices, memory))
    # Advisory mode is about holding merges, and a scan holds none.
    decision = replace(decision, outcome=decision.enforced, explanation=())

    findings, catalog = decision.report.findings, Catalog(policy.catalog)
    still_open = frozenset(
        finding.id for finding in findings if is_open(finding.kind, decision.rulings[finding.id].status)
    )
    loose_ends = (*unfinished(memory.applied if memory else {}, decision, policy), *unapplied(decision))
    left = left_open(decision, still_open, loose_ends, inventory, refresh_only)
    loose_ends += tuple(not_rechecked(waiting, scope))
    unread = [*plans.unread, *_unlisted(inventory)]
    unread += [Unread("forge", (), str(where.fault), _TOKEN)] if where.fault and request.publish else []
    is_clear = not (
        still_open or any(loose_end.open for loose_end in loose_ends) or unread or ledger.unread or decision.blocks
    )
    record = record_of(decision, "scan", "clear" if is_clear else "open", context, memory)
    record = replace(record, items=(*record.items, *_at_rest(report, decision, in_force.acceptances)))
    # Appending changes the memory, so all that reads it comes first.
    repeats = recurrences.counted(decision, record, request.pipeline_roles) if memory else None
    older = tuple(unexplained(decision.report, episodes))
    rhythm = cadence(memory.scans if memory else None, run.time, request.every)
    if not where.aside:
        listed = inventory.for_the_record() if inventory else None
        record = replace(
            record,
            refresh_only=tuple(sorted(refresh_only)),
            inventory=listed,
            unread=_by_source([*unread, *ledger.unread]),
        )
        decision = replace(decision, ledger=ledger.append(replace(record, scope=scope, left_open=left)))
    unread += ledger.unread

    exposures = frozenset(finding.id for finding in findings if is_exposure(finding, catalog))
    exposures |= {resource.finding for resource in (inventory.unmanaged if inventory else ()) if resource.exposure}
    outcome: ScanOutcome = "incomplete" if unread else "blocked" if decision.blocks else "clear" if is_clear else "open"
    result = Scan(
        outcome=outcome,
        decision=decision,
        setup=_setup(request, expected, where, ledger, decision),
        open=still_open,
        loose_ends=loose_ends,
        unread=tuple(unread),
        halts=halts(decision, exposures, loose_ends, unread),
        exposures=exposures,
        remedies=remedies(
            decision,
            lambda stack, address: outlines[stack].references(address) if stack in outlines else (),
            inventory.adoptions if inventory else (),
            repeats.recurrences if repeats else (),
            refresh_only,
        ),
        unexplained=older,
        cadence=rhythm,
        repeats=repeats,
        inventory=inventory,
        refresh_only=refresh_only,
        owner=owner_of((), policy),
    )
    return result, policy


def _at_rest(report: Report, decision: Decision, acceptances: Acceptances) -> Iterator[Entry]:
    """Accepted drift that the decision leaves out. `gate report` learns from these when each acceptance ends."""
    for finding in report.findings:
        if finding.id not in decision.rulings and (given := acceptances.in_force(finding)):
            entry = entry_of(finding, "accepted")
            yield replace(entry, action="accept", owner=given.owner, reason=given.reason, accepted_until=given.until)


def _run(where: ScanContext, context: RunContext) -> Run:
    job, commit = context.provenance, context.commit
    name = where.repository.name if where.repository else context.repository_name
    return replace(new_run(None, ""), forge=job.forge, repository=name, commit=commit, url=job.url)


def _inventory(plans: Plans, policy: Policy, left_out: Sequence[str]) -> Inventory:
    # Imported here, because a scan without --inventory needs none of it.
    from gate.app.scan.inventory import take_inventory

    return take_inventory(plans.read, policy, [*short_of_a_plan(plans.unread), *left_out], plans.note)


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
    for one in unread:
        stacks[one.source].update(one.scope if one.source != "inventory" else ())
    return {source: tuple(sorted(names)) for source, names in stacks.items()}


def _unpublished(result: Scan, error: ForgeError) -> Scan:
    lacks = "The token lacks " if isinstance(error, ReadOnlyError) else ""
    unread = (*result.unread, Unread("forge", (), f"The tracking issue is out of date. {lacks}{error}", _TOKEN))
    return replace(
        result,
        outcome="incomplete",
        unread=unread,
        halts=halts(result.decision, result.exposures, result.loose_ends, unread),
        setup=replace(result.setup, not_published="the forge could not be written"),
    )


def _setup(
    request: ScanRequest, expected: tuple[str, ...] | None, where: ScanContext, ledger: ScanLedger, decision: Decision
) -> Setup:
    reasons = {
        "--no-publish was given": not request.publish,
        "it ran outside a pipeline": where.is_local,
        where.aside: where.aside,
        "the forge could not be reached": where.fault,
        "a scan is recorded before it is published, and this one could not be": ledger.failed,
    }
    unrecorded = "the ledger could not be reached" if ledger.failed else where.aside or "no ledger was read"
    return Setup(
        expected=expected,
        audit_log=request.audit_log and without_url_secrets(request.audit_log),
        live=request.live and without_url_secrets(request.live),
        ledger=ledger.name,
        out=request.out.as_posix(),
        not_recorded=None if decision.ledger else unrecorded,
        not_published=next((why for why, holds in reasons.items() if holds), None),
    )


def _write_files(result: Scan, folder: Path) -> None:
    for name, render in DOCUMENTS.items():
        if (text := render(result)) is not None:
            write(folder / name, text.encode())
            continue
        try:
            (folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise GateError(f"{folder / name} is out of date, and cannot be removed: {error.strerror}.") from None
