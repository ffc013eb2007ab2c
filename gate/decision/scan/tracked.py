"""What the tracking issue is open for. The issue itself remembers it, so this holds without a ledger too."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from gate.model.digest import digest
from gate.model.record import LeftOpen, Scope
from gate.model.scan import Scan, short_of_a_plan
from gate.model.terms import DRIFT_KINDS

_MOST_OBJECTS = 300


class Tracked(Struct, frozen=True, omit_defaults=True):
    """One stack or place."""

    left: LeftOpen
    # Short digests of the addresses that had drift.
    drifted: tuple[str, ...] = ()


def tracked_in(scan: Scan) -> list[Tracked]:
    places = scan.inventory.for_the_record().found if scan.inventory else {}
    findings = [*(finding for finding in scan.decision.report.findings if finding.id in scan.open), *scan.still_live]
    drifted: dict[tuple[str, str], list[str]] = defaultdict(list)
    for number, one in enumerate(findings):
        marks = drifted[("", places[one.id]) if one.id in places else (one.stack, "")]
        marks += [_mark(one.address)] if one.kind in DRIFT_KINDS and number < _MOST_OBJECTS else []
    return [
        Tracked(
            LeftOpen(stack=stack, place=place, count=1, owner="", refresh_only=stack in scan.refresh_only), tuple(marks)
        )
        for (stack, place), marks in drifted.items()
        if stack or place
    ]


def not_seen_to_end(earlier: Sequence[Tracked], scan: Scan, scope: Scope) -> list[Tracked]:
    """What this scan did not look at in full, and drift that a refresh has only turned into something else."""
    decision = scan.decision
    read = {stack.name for stack in decision.report.stacks}.difference(short_of_a_plan(scan.unread))
    read.update(scan.inventory.for_the_record().places if scan.inventory else ())
    # Once it is in the state, drift is a change that the plan would make, or an entry that the code does not declare.
    traces = {(change.stack, _mark(change.address)) for change in decision.report.changes}
    traces |= {(finding.stack, _mark(finding.address)) for finding in decision.listed}
    traces -= {
        (finding.stack, _mark(finding.address)) for finding in decision.report.findings if finding.kind in DRIFT_KINDS
    }
    found = []
    for tracked in (one for one in earlier if not scope.leaves_out(one.left.stack, one.left.place)):
        if not tracked.left.is_rechecked(read, scan.refresh_only):
            found.append(tracked)
        elif still := tuple(mark for mark in tracked.drifted if (tracked.left.stack, mark) in traces):
            found.append(Tracked(tracked.left, still))
    return found


def joined(tracked: Sequence[Tracked]) -> list[Tracked]:
    marks: dict[LeftOpen, dict[str, None]] = defaultdict(dict)
    for one in tracked:
        marks[one.left] |= dict.fromkeys(one.drifted)
    return [Tracked(left, tuple(own)[:_MOST_OBJECTS]) for left, own in marks.items()]


def _mark(address: str) -> str:
    return digest(address)[:8]
