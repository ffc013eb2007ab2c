"""Which apply brought each change to each stack.

An apply takes in its own commit and all that came before it on the branch. So a change is confirmed in a stack once an
apply of a later commit is, whatever became of its own. Until then, the latest news of those applies counts.

A later try at a commit that is confirmed does not undo it. The apply of an older commit does, as in a rollback.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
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
        # What went wrong at any commit that a merged pull request put on the branch, by its number.
        self._trouble: dict[int | None, dict[str, _Ranked]] = defaultdict(dict)
        self._by_stack = {
            stack: [_Ranked(*pair) for pair in enumerate(applies.values())] for stack, applies in stacks.applies.items()
        }
        for stack, applies in self._by_stack.items():
            for ranked in applies:
                apply, earlier = ranked.apply, self._by_commit[ranked.apply.commit].get(stack)
                if earlier is None or earlier.apply.stage != "confirmed":
                    self._by_commit[apply.commit][stack] = ranked
                if apply.pull_request and apply.on_branch and apply.stage != "confirmed":
                    self._trouble[apply.pull_request][stack] = ranked
                elif apply.stage == "confirmed":
                    self._trouble[apply.pull_request].pop(stack, None)

    def own(self, change: Change) -> dict[str, Apply]:
        """Return the last apply of the change's own commits, by stack. One may have come before the merge."""
        return {stack: found.apply for stack, found in self._own(change).items()}

    def live(self) -> dict[str, str]:
        """Return the commit of each stack's last confirmed apply of merged code."""
        return {
            stack: apply.commit
            for stack, applies in self._by_stack.items()
            for _, apply in applies
            if apply.stage == "confirmed" and apply.on_branch is not False
        }

    def refusals(self, changes: Sequence[Change]) -> dict[str, Apply]:
        """Return the refusal of each stack whose newest commit that was tried was refused. It is in the next apply too.

        `changes` are the branch's latest, from its tip back.
        """
        places = {name: place for place, change in enumerate(changes) for name in _names(change)}
        found = {}
        for stack, applies in self._by_stack.items():
            tried = (apply for _, apply in reversed(applies) if apply.on_branch or _is_at(apply, places))
            newest = min(
                tried, key=lambda apply: places.get(apply.pull_request or apply.commit, len(changes)), default=None
            )
            if newest and newest.stage == "refused":
                found[stack] = newest
        return found

    def along(self, changes: Iterable[Change]) -> Iterator[tuple[Change, dict[str, Apply]]]:
        """Yield each change with the apply that first took it to each stack, or else with the last try at that.

        `changes` are those of the branch from its tip back, with none left out.
        """
        for change, found in self._along(changes):
            yield change, {stack: ranked.apply for stack, ranked in found.items()}

    def now_along(self, changes: Iterable[Change]) -> Iterator[tuple[Change, dict[str, Apply]]]:
        """Yield as `along` does, but only applies that no apply of an older commit has undone since."""
        passed: set[int | str] = set()
        older = {
            stack: [ranked for ranked in applies if ranked.apply.on_branch and ranked.apply.stage != "refused"]
            for stack, applies in self._by_stack.items()
        }
        for change, found in self._along(changes):
            passed.update(_names(change))
            standing = {}
            for stack, ranked in found.items():
                while older[stack] and _is_at(older[stack][-1].apply, passed):
                    older[stack].pop()
                undone_at = older[stack][-1].rank if older[stack] else -1
                if ranked.rank > undone_at:
                    standing[stack] = ranked.apply
                elif again := [apply for _, apply in self._by_stack[stack][undone_at:] if _is_at(apply, passed)]:
                    standing[stack] = next((apply for apply in again if apply.stage == "confirmed"), again[-1])
            yield change, standing

    def _along(self, changes: Iterable[Change]) -> Iterator[tuple[Change, dict[str, _Ranked]]]:
        later: dict[str, _Ranked] = {}
        for change in changes:
            yield change, _joined(later, self._own(change))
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
        return self._trouble.get(change.pull_request, {}) | found


def _names(change: Change) -> tuple[int | str, ...]:
    return (change.tip, change.pull_request) if change.pull_request else (change.tip,)


def _is_at(apply: Apply, names: Container[int | str]) -> bool:
    """Return whether the apply was of one of the named changes, once it was merged."""
    return apply.pull_request in names if apply.on_branch and apply.pull_request else apply.commit in names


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
