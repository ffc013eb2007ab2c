"""Lists the changes that reached a branch, each with its people and with what the gate had said of it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice, takewhile
from typing import NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from gate.app import clock
from gate.app.pulls.branch import Branch
from gate.app.pulls.last_decision import LastDecision, read_last_decision
from gate.forge.apply_notes import APART, read_notes
from gate.forge.interface import Commit
from gate.forge.state import Signer, key_of, marker
from gate.model.change import Change, GateState, change_of
from gate.model.review import PullRequest
from gate.model.standing import Apply

# A pushed commit has whatever date its maker gave it, so one old date does not end a period.
_OLD_PUSHES_IN_A_ROW = 100


class Landing(NamedTuple):
    """A pull request with the commit that merged it, or a commit that came without one."""

    commit: Commit
    pull: PullRequest | None

    @property
    def time(self) -> datetime | None:
        return self.pull.merged_at if self.pull else self.commit.time


class Gated(Struct, frozen=True):
    """A change, with all that the gate's comments on it hold."""

    change: Change
    pull: PullRequest | None = None
    # By the gate's key, the worst first.
    decisions: dict[str, LastDecision] = {}
    applies: tuple[Apply, ...] = ()
    # The accounts that have noted applies, and are not believed.
    other_appliers: tuple[str, ...] = ()


class Changes:
    """The changes of one branch. Without a `key`, every gate that has commented on a pull request must have passed."""

    def __init__(self, branch: Branch, accounts: Sequence[str], signer: Signer | None, key: str = "") -> None:
        """`accounts` are those whose comments are believed. With none, they are the usual ones and the token's."""
        self.branch, self._repository, self._signer, self._key = branch, branch.repository, signer, key
        usual = tuple(filter(None, (*self._repository.usual_accounts, self._repository.account())))
        self.accounts = tuple(dict.fromkeys(accounts or usual))
        # The apply job need not run as the account that decides.
        self.appliers = tuple(dict.fromkeys((*self.accounts, *usual)))

    def in_period(
        self, since: datetime, before: datetime | None = None, progress: Callable[[int, int], None] | None = None
    ) -> list[Gated]:
        """Return the changes that reached the branch from `since` until just `before`, newest first.

        `progress` is told how many have been read, and how many there are.
        """
        landings = [
            landing
            for landing in dated(list(self.back_to(since)))
            if landing.time is None or (since <= landing.time and (before is None or landing.time < before))
        ]
        found = []
        for gated in self.described(landings):
            found.append(gated)
            if progress:
                progress(len(found), len(landings))
        return found

    def back_to(self, since: datetime) -> Iterator[Landing]:
        """Yield what has landed, from the branch's tip back to the first that is known to be from before `since`."""
        old_pushes = 0
        for landing in self.landings(self.branch.tip):
            yield landing
            is_old = landing.time is not None and landing.time < since
            old_pushes = old_pushes + 1 if is_old else 0
            if is_old and (landing.pull or old_pushes == _OLD_PUSHES_IN_A_ROW):
                return

    def latest(self, count: int) -> list[Landing]:
        return list(islice(self.landings(self.branch.tip), count))

    def landings(self, start: str, within: Collection[str] | None = None) -> Iterator[Landing]:
        """Yield each pull request once, and each other commit, from `start` back as far as the commits are `within`."""
        seen: set[int] = set()
        for landing in self._each_commit(start, within):
            if landing.pull is None or landing.pull.number not in seen:
                yield landing
            seen.update([landing.pull.number] if landing.pull else ())

    def described(self, landings: Sequence[Landing]) -> Iterator[Gated]:
        self.branch.expect(landing.pull.number for landing in landings if landing.pull)
        for commit, pull in landings:
            if pull:
                # A list of merge requests does not name the commit that a rebase at the merge made.
                merged = pull.merge_commit if pull.merge_commit not in (None, pull.head) else commit.id
                yield self.of_pull(replace(pull, merge_commit=merged) if pull.state == "merged" else pull)
            else:
                yield Gated(self._pushed(commit))

    def of_pull(self, pull: PullRequest, problem: str | None = None) -> Gated:
        """Describe a pull request by its worst gate. A `problem` keeps every gate's pass from counting."""
        if pull.state == "merged" and pull.merged_by is None:
            # GitHub's lists of pull requests leave this out.
            pull = replace(pull, merged_by=self._repository.history.pull(pull.number).merged_by)
        thread = self.branch.thread(pull.number)
        comments = thread.comments()
        gates = [(login, key) for login, text in comments if (key := key_of(text)) is not None]
        ours = sorted({key for login, key in gates if login in self.accounts})
        if gates and not ours and not problem:
            problem = f"its gate comment is by {gates[0][0]}: if that is the gate's account, give --account"
        found = {}
        for key in [self._key] if self._key else ours or [""]:
            last = read_last_decision(self._repository, pull, key, self.accounts, self._signer, thread=thread)
            found[key] = replace(last, problem=problem or last.problem)
        states = {key: _state(last, commented=key in ours or bool(gates and not ours)) for key, last in found.items()}
        ordered = sorted(found, key=lambda key: get_args(GateState).index(states[key]))
        summaries = [last.summary for last in found.values() if last.summary]
        known = len(summaries) == len(found) and all(summary.changed is not None for summary in summaries)
        change = replace(
            change_of(pull, found[ordered[0]].reviews),
            gate=states[ordered[0]],
            waiting_for=tuple(
                f"{key}: {text}" if key else text for key, last in found.items() for text in _waits(last)
            ),
            decisions=tuple(summary.record for summary in summaries),
            decided_at=max((summary.time for summary in summaries), default=None),
            stacks=tuple(sorted({name for summary in summaries for name in summary.changed or ()})) if known else None,
        )
        holders = [(marker(key), self.accounts) for key in ours]
        apart = dict.fromkeys(login for login, text in comments if text.startswith(APART))
        holders += [(APART, (login,)) for login in apart if login in self.appliers]
        applies = (
            apply
            for start, accounts in holders
            for apply in read_notes(
                thread.comment(start, accounts), pull.repository, pull.number, self._signer
            ).values()
        )
        others = tuple(login for login in apart if login not in self.appliers)
        return Gated(change, pull, {key: found[key] for key in ordered}, tuple(applies), others)

    def _each_commit(self, start: str, within: Collection[str] | None) -> Iterator[Landing]:
        line = self.branch.first_parents(start)
        for arrival in takewhile(lambda arrival: within is None or arrival.commit.id in within, line):
            commit, pulls = arrival.commit, self.branch.merged_with(arrival.commit.id)
            yield from (Landing(commit, pull) for pull in pulls or (None,))
            # After `git pull` and a push, what had been merged until then hangs on a second parent.
            for other in commit.parents[1:] if not pulls else ():
                side = {found.id for found in self._repository.history.commits_between(commit.parents[0], other)}
                side = side if within is None else side.intersection(within)
                yield from (landing for landing in self._each_commit(other, side) if landing.pull)

    def _pushed(self, commit: Commit) -> Change:
        return Change(
            commit=commit.id,
            title=commit.subject,
            author=commit.author,
            merged_at=commit.time,
            gate="pushed",
            waiting_for=(f"came to {self.branch.name} without a merged pull request",),
        )


def _state(last: LastDecision, *, commented: bool) -> GateState:
    pull, state, summary = last.pull, last.state, last.summary
    if state is None:
        return "unreadable" if commented else "not_run"
    if summary is None:
        return "error" if (state.head, state.base) == (pull.head, pull.base) else "not_run"
    if last.passed:
        return "passed" if summary.enforced == "pass" else "advisory"
    return "blocked" if summary.outcome == "block" else "pending"


def _waits(last: LastDecision) -> Iterable[str]:
    return (last.problem,) if last.problem else last.summary.waits if last.summary else ()


def dated(landings: list[Landing]) -> list[Landing]:
    """Move the time of each pushed commit to between the merges around it, whose times are the forge's own.

    The landings start at the branch's tip, and nothing there is later than now.
    """
    for bound, places in ((min, range(len(landings))), (max, reversed(range(len(landings))))):
        merged_at = clock.now() if bound is min else None
        for place in places:
            commit, pull = landings[place]
            if pull:
                merged_at = pull.merged_at
            elif merged_at:
                landings[place] = Landing(replace(commit, time=bound(commit.time or merged_at, merged_at)), None)
    return landings
