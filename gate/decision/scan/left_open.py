"""Carries open items from one scan to the next.

What a scan leaves open stays so until a later one looks there again, or the policy no longer lists that place.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from gate.model.decision import Decision
from gate.model.inventory import Inventory
from gate.model.memory import Waiting
from gate.model.phrases import count
from gate.model.policy import Policy
from gate.model.record import LeftOpen, Scope
from gate.model.scan import LooseEnd


def scope_of(policy: Policy) -> Scope:
    return Scope(tuple(policy.stacks), policy.inventory.accounts, policy.inventory.regions)


def left_open(
    decision: Decision,
    still_open: Collection[str],
    loose_ends: Sequence[LooseEnd],
    inventory: Inventory | None,
    refresh_only: Collection[str],
) -> tuple[LeftOpen, ...]:
    """Count what this scan leaves to a person, for each stack and place."""
    places = inventory.for_the_record().found if inventory else {}
    # An unmanaged resource's stack is only a proposal.
    items = [
        (("", places[finding.id]) if finding.id in places else (finding.stack, ""), decision.rulings[finding.id].owner)
        for finding in decision.report.findings
        if finding.id in still_open
    ]
    items += [((loose_end.stack, ""), loose_end.owner) for loose_end in loose_ends if loose_end.open]
    # The worst finding comes first, and so gives the owner.
    owners = dict(reversed(items))
    return tuple(
        LeftOpen(stack=stack, place=place, count=number, owner=owners[stack, place], refresh_only=stack in refresh_only)
        for (stack, place), number in Counter(where for where, _ in items).items()
        if stack or place
    )


def passed_over(
    earlier: Iterable[Waiting], stacks: Collection[str], inventory: Inventory | None, refresh_only: Collection[str] = ()
) -> list[Waiting]:
    """Return what earlier scans left open where this one did not look again.

    `stacks` are all that the scan tried. What it tried and could not read makes it incomplete anyway.
    """
    places = {coverage.place for coverage in inventory.coverage} if inventory else set()
    return [waiting for waiting in earlier if not waiting.left.is_rechecked({*stacks, *places}, refresh_only)]


def not_rechecked(waiting: Iterable[Waiting], scope: Scope) -> Iterator[LooseEnd]:
    """Yield a loose end for each stack or place that was passed over and is still in the policy's scope."""
    for earlier in waiting:
        if scope.leaves_out(earlier.left.stack, earlier.left.place):
            continue
        stack, place, scan = earlier.left.stack, earlier.left.place, f"The scan of {earlier.time:%Y-%m-%d}"
        detail = (
            f"{scan} found {count(earlier.left.count, 'unmanaged resource')} in {place}, which this one did not list. "
            "Scan with --inventory, or leave that place out of the policy's inventory.accounts or inventory.regions."
            if place
            else f"{scan} left {count(earlier.left.count, 'item')} open in this stack, of which this one had no full "
            "plan. Scan it. If it is retired, list the others under stacks in the policy."
        )
        yield LooseEnd(
            kind="not_rechecked", stack=stack, detail=detail, owner=earlier.left.owner, record=earlier.record
        )


def given_up(waiting: Iterable[Waiting], scope: Scope) -> Iterator[str]:
    """Yield a notice for each stack or place whose open items lapse, because the policy no longer lists it."""
    for left in (earlier.left for earlier in waiting if scope.leaves_out(earlier.left.stack, earlier.left.place)):
        yield f"The policy does not list {left.stack or left.place}, so {count(left.count, 'open item')} there lapsed."
