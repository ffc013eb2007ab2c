"""What a scan concludes from its decision: what is open, what should halt a release, and what to do about each."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from gate.catalog.catalog import Catalog
from gate.decision.rulings import owner_of
from gate.decision.scan.beyond_retention import unexplained
from gate.decision.scan.cadence import cadence
from gate.decision.scan.halts import halts, is_exposure, is_open, unapplied, unfinished
from gate.decision.scan.left_open import left_open
from gate.decision.scan.remedies import remedies
from gate.model.decision import Decision
from gate.model.inventory import Inventory
from gate.model.memory import Memory
from gate.model.policy import Policy
from gate.model.record import LeftOpen
from gate.model.scan import LooseEnd, RecurrenceSummary, Scan, ScanOutcome, Setup, Unread


class Observed(Struct, frozen=True, kw_only=True):
    """What a scan has learned besides its decision."""

    setup: Setup
    unread: tuple[Unread, ...]
    # What earlier scans left open, in stacks and cloud locations that this one did not read.
    not_rechecked: tuple[LooseEnd, ...]
    # The stacks whose plans are refresh-only.
    refresh_only: frozenset[str]
    # The stacks whose plans were made against an empty state.
    empty_states: frozenset[str]
    inventory: Inventory | None
    recurrences: RecurrenceSummary | None
    # Given a stack and an address, the addresses that the resource refers to.
    references: Callable[[str, str], Sequence[str]]
    # How often scans are meant to run.
    every: timedelta | None


def conclude(
    decision: Decision, policy: Policy, memory: Memory | None, observed: Observed
) -> tuple[Scan, tuple[LeftOpen, ...]]:
    """Return the scan's result, and what its record hands on to the next scan. `memory` is from before that record."""
    findings, inventory, known = decision.report.findings, observed.inventory, memory or Memory()
    still_open = frozenset(
        finding.id for finding in findings if is_open(finding.kind, decision.rulings[finding.id].status)
    )
    own_loose_ends = (*unfinished(known.applied, decision, policy), *unapplied(decision, observed.empty_states))
    loose_ends = (*own_loose_ends, *observed.not_rechecked)
    catalog = Catalog(policy.catalog)
    exposures = frozenset(finding.id for finding in findings if is_exposure(finding, catalog))
    exposures |= {resource.finding for resource in (inventory.unmanaged if inventory else ()) if resource.exposure}
    has_open = bool(still_open) or any(loose_end.open for loose_end in loose_ends)
    outcome: ScanOutcome = (
        "incomplete" if observed.unread else "blocked" if decision.blocks else "open" if has_open else "clear"
    )
    scan = Scan(
        outcome=outcome,
        decision=decision,
        setup=observed.setup,
        open=still_open,
        loose_ends=loose_ends,
        unread=observed.unread,
        halts=halts(decision, exposures, loose_ends, observed.unread),
        exposures=exposures,
        remedies=remedies(
            decision,
            observed.references,
            inventory.adoptions if inventory else (),
            observed.recurrences.recurrences if observed.recurrences else (),
            observed.refresh_only,
        ),
        unexplained=tuple(unexplained(decision.report, known.episodes)),
        cadence=cadence(memory.scans if memory else None, decision.run.time, observed.every),
        repeats=observed.recurrences,
        inventory=inventory,
        refresh_only=observed.refresh_only,
        owner=owner_of((), policy),
    )
    return scan, left_open(decision, still_open, own_loose_ends, inventory, observed.refresh_only)


def incomplete(scan: Scan, fault: Unread) -> Scan:
    """Return the scan as it is once its record or its issue could not be written."""
    unread = (*scan.unread, fault)
    reasons = halts(scan.decision, scan.exposures, scan.loose_ends, unread)
    return replace(scan, outcome="incomplete", unread=unread, halts=reasons)
