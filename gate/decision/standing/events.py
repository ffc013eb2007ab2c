"""What a record or a scan says about a stack."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from gate.model.record import Entry, Record, Scope
from gate.model.scan import Scan
from gate.model.standing import Apply, OpenDrift, Scanned, StackHalt
from gate.model.terms import DRIFT_KINDS, at_least

_WAITING = ("blocked", "needs_approval", "not_covered")
# No plan shows these, so no apply can show that they are over.
_NOT_IN_A_PLAN = ("unmanaged", "recurrence")


def apply_of(intent: Record) -> Apply:
    """Return the apply that a record of `gate verify` starts or refuses."""
    outcomes, change = [entry.outcome for entry in intent.items], intent.change_of()
    return Apply(
        id=intent.id,
        stack=intent.stacks[0].name,
        commit=intent.commit or "",
        stage="refused" if intent.outcome == "refused" else "applied",
        time=intent.time,
        key=intent.key or "",
        url=intent.job.url,
        left=outcomes.count("not_covered"),
        blocked="blocked" in outcomes,
        overridden=intent.outcome == "overridden",
        pull_request=intent.pull_request,
        on_branch=change.merged_at is not None if change else None,
    )


def with_outcome(apply: Apply, outcome: Record) -> Apply:
    """Return the apply after a record of `gate confirm`."""
    return replace(
        apply,
        stage="failed" if outcome.outcome == "not_reconciled" else "confirmed",
        time=outcome.time,
        left=sum(entry.outcome == "not_cleared" for entry in outcome.items),
        absorbed=outcome.outcome == "absorbed",
    )


def open_drift(items: Iterable[Entry], time: datetime, *, on_branch: bool = True) -> Iterator[OpenDrift]:
    """Yield the drift among the items that is at least `high` and waits for a person."""
    for entry in items:
        if (
            entry.kind in DRIFT_KINDS
            and entry.outcome in _WAITING
            and entry.severity
            and at_least(entry.severity, "high")
        ):
            yield OpenDrift(
                stack=entry.stack,
                resource=entry.resource,
                severity=entry.severity,
                summary=entry.summary,
                seen_at=time,
                on_branch=on_branch,
            )


def halts_of(scan: Scan) -> tuple[StackHalt, ...]:
    """Return a scan's halts, stack by stack. Those that only repeat what earlier records tell are left out."""
    read = {"", *(stack.name for stack in scan.decision.report.stacks)}
    repeated = {
        (end.stack, end.detail)
        for end in scan.loose_ends
        if end.kind in ("no_outcome", "failed") or (end.kind == "not_rechecked" and end.stack not in read)
    }
    planned = {finding.id for finding in scan.decision.report.findings if finding.kind not in _NOT_IN_A_PLAN}
    unread = {
        (", ".join(missed.scope), missed.tried): missed.scope for missed in scan.unread if missed.source != "inventory"
    }
    places = {", ".join(missed.scope) for missed in scan.unread if missed.source == "inventory"}
    return tuple(
        StackHalt(
            reason=halt.reason,
            stack="" if stack in places else stack,
            resource=halt.address,
            detail=halt.detail,
            ends_with_apply=halt.finding in planned if halt.finding else bool(halt.address),
        )
        for halt in scan.halts
        if (halt.stack, halt.detail) not in repeated
        for stack in unread.get((halt.stack, halt.detail)) or (halt.stack,)
    )


def scanned_in(record: Record) -> Scanned:
    """Return what the record of a scan says."""
    return Scanned(
        time=record.time,
        stacks=tuple(planned.name for planned in record.stacks if not planned.partial),
        halts=tuple(_implied_halts(record)) if record.halts is None else record.halts,
        drift=tuple(open_drift(record.items, record.time)),
    )


def after_scan(earlier: Scanned | None, later: Scanned, scope: Scope) -> Scanned:
    """Return the later scan, with what the earlier one found in the stacks that it did not read."""
    if earlier is None:
        return later
    read, told = {"", *later.stacks}, {(halt.stack, halt.reason, halt.resource) for halt in later.halts}

    def still_holds(stack: str) -> bool:
        return stack not in read and not scope.leaves_out(stack, "")

    halts = (
        halt
        for halt in earlier.halts
        if still_holds(halt.stack) and (halt.stack, halt.reason, halt.resource) not in told
    )
    return replace(
        later,
        stacks=(*later.stacks, *filter(still_holds, earlier.stacks)),
        halts=(*later.halts, *halts),
        drift=(*later.drift, *(drift for drift in earlier.drift if still_holds(drift.stack))),
    )


def _implied_halts(scan: Record) -> Iterator[StackHalt]:
    """Yield the halts that the items of a scan show, for a record that does not list its halts."""
    for entry in scan.items:
        if entry.outcome in _WAITING:
            yield StackHalt(
                reason="missing_approval" if entry.outcome == "needs_approval" else "release_integrity",
                stack=entry.stack,
                resource=entry.resource,
                detail=entry.summary,
                ends_with_apply=entry.kind not in _NOT_IN_A_PLAN,
            )
    for source, stacks in scan.unread.items():
        for stack in stacks or ("",):
            detail = f"The scan could not read the {source.replace('_', ' ')}."
            yield StackHalt(reason="unreachable_source", stack=stack, detail=detail)
