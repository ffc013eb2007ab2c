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
    """One stack or place for which the issue is open."""

    left: LeftOpen
    # Short digests of the addresses that had drift.
    drifted: tuple[str, ...] = ()


def tracked_in(scan: Scan) -> list[Tracked]:
    """Return the stacks and places in which this scan has open findings, or drift that is still live."""
    places = scan.inventory.for_the_record().found if scan.inventory else {}
    findings = [*(finding for finding in scan.decision.report.findings if finding.id in scan.open), *scan.still_live]
    drifted: dict[tuple[str, str], list[str]] = defaultdict(list)
    for number, finding in enumerate(findings):
        marks = drifted[("", places[finding.id]) if finding.id in places else (finding.stack, "")]
        if finding.kind in DRIFT_KINDS and number < _MOST_OBJECTS:
            marks.append(_mark(finding.address))
    return [
        Tracked(
            LeftOpen(stack=stack, place=place, count=1, owner="", refresh_only=stack in scan.refresh_only), tuple(marks)
        )
        for (stack, place), marks in drifted.items()
        if stack or place
    ]


def not_seen_to_end(earlier: Sequence[Tracked], scan: Scan, scope: Scope) -> list[Tracked]:
    """Return what the issue tracked earlier and this scan cannot show to be over.

    That is what the scan did not look at in full, and drift that a refresh has only turned into something else.
    """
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
    for tracked in earlier:
        if scope.leaves_out(tracked.left.stack, tracked.left.place):
            continue
        if not tracked.left.is_rechecked(read, scan.refresh_only):
            found.append(tracked)
        elif still := tuple(mark for mark in tracked.drifted if (tracked.left.stack, mark) in traces):
            found.append(Tracked(tracked.left, still))
    return found


def joined(tracked: Sequence[Tracked]) -> list[Tracked]:
    """Merge the entries that have the same `left`."""
    marks: dict[LeftOpen, dict[str, None]] = defaultdict(dict)
    for entry in tracked:
        marks[entry.left] |= dict.fromkeys(entry.drifted)
    return [Tracked(left, tuple(own)[:_MOST_OBJECTS]) for left, own in marks.items()]


def _mark(address: str) -> str:
    return digest(address)[:8]
