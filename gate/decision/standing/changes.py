"""Which apply brought each change to each stack.

An apply takes in its own commit and all that came before it on the branch. So a change is confirmed in a stack once an
apply of a later commit is, whatever became of its own. Until then, the latest news of those applies counts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gate.decision.standing.stacks import Stacks
from gate.model.change import Change
from gate.model.standing import Apply


class _Ranked(NamedTuple):
    # Higher for later news of the same stack.
    rank: int
    apply: Apply


class Progress:
    """The applies of every stack, by the commit that they were of."""

    def __init__(self, stacks: Stacks) -> None:
        self._by_commit: dict[str, dict[str, _Ranked]] = defaultdict(dict)
        for stack, applies in stacks.applies.items():
            for rank, apply in enumerate(applies.values()):
                self._by_commit[apply.commit][stack] = _Ranked(rank, apply)

    def own(self, change: Change) -> dict[str, Apply]:
        """Return the last apply of the change's own commits, by stack. One may have come before the merge."""
        return {stack: found.apply for stack, found in self._own(change).items()}

    def at(self, commit: str) -> Iterator[Apply]:
        """Yield each stack's last apply of this very commit."""
        return (found.apply for found in self._by_commit.get(commit, {}).values())

    def along(self, changes: Iterable[Change]) -> Iterator[tuple[Change, dict[str, Apply]]]:
        """Yield each change with the apply that says where it stands, by stack.

        `changes` are those of the branch from its tip back, with none left out.
        """
        later: dict[str, _Ranked] = {}
        for change in changes:
            found = _joined(later, self._own(change))
            yield change, {stack: ranked.apply for stack, ranked in found.items()}
            # What was applied before its merge need not have held the changes that were merged meanwhile.
            later = _joined(later, self._by_commit.get(change.tip, {}))

    def _own(self, change: Change) -> dict[str, _Ranked]:
        found: dict[str, _Ranked] = {}
        for commit in (change.commit, change.tip):
            for stack, ranked in self._by_commit.get(commit, {}).items():
                # The gate has decided again since it refused to apply the open pull request.
                outdated = (
                    ranked.apply.stage == "refused" and (change.decided_at or ranked.apply.time) > ranked.apply.time
                )
                if not outdated and (stack not in found or ranked.rank > found[stack].rank):
                    found[stack] = ranked
        return found


def _joined(later: dict[str, _Ranked], earlier: dict[str, _Ranked]) -> dict[str, _Ranked]:
    """Return, by stack, the earliest confirmed apply, or else the one with the latest news."""
    found = dict(later)
    for stack, ranked in earlier.items():
        other = found.get(stack)
        if (
            not other
            or ranked.apply.stage == "confirmed"
            or (other.apply.stage != "confirmed" and ranked.rank > other.rank)
        ):
            found[stack] = ranked
    return found
