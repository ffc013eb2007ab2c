"""Finds the pull requests whose decisions an apply may rely on. `decision/apply/verify.py` says what they cover.

Terms:

- An *earlier decision* is the passing decision in the gate's comment on a pull request.
- A commit is *ungated* if it reached the branch without a pull request that passed. A pull request that ran only
  gates with other keys, and passed them, counts as gated.
- A decision is *overtaken* when something later may have changed a hidden or unknown value that it approved.

Rules:

1. The search starts with the pull request that is applied, and then follows first parents for up to 50 commits.
2. It ends at the stack's last apply, so that an approval is used once. The ledger knows that apply. Without a ledger,
   a mark in a pull request's comment does. If the ledger cannot be read, only the applied pull request counts.
3. A pull request counts only if it is for this branch, passed on its last commit, still has its approvals, and its
   decision was not withdrawn.
4. After an apply that did not finish, the pull requests that it relied on count again, for the resources that are left.

Example: #1 is merged and applied. Then #2 is merged, someone pushes a commit directly, and #3 is merged. The apply of
#3's merge gets #3's decision, and then #2's, which the direct push has overtaken. It does not get #1's.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gate.app.pulls.branch import Branch
from gate.app.pulls.changes import Changes, Landing
from gate.app.pulls.last_decision import LastDecision, read_last_decision
from gate.decision.apply.verify import EarlierDecision, Overtaken
from gate.forge.interface import Commit, Repository
from gate.forge.ordering import stack_mark
from gate.forge.state import Signer, key_of
from gate.model.change import Change
from gate.model.decision import LedgerPosition
from gate.model.memory import Applied
from gate.model.policy import Policy
from gate.model.record import Entry
from gate.model.review import PullRequest
from gate.render import words

MOST_COMMITS_BACK = 50


class Applying(Struct, frozen=True, kw_only=True):
    """The stack and the commit that are being applied, and whose comments to trust."""

    repository: Repository
    stack: str
    commit: str
    # The branch whose policy and pull requests count.
    branch: str
    # Set where the apply comes before the merge.
    number: int | None
    key: str
    accounts: Sequence[str]
    signer: Signer | None


class StackHistory(NamedTuple):
    """What the ledger knows of the stack's applies. It is empty without a ledger."""

    last: Applied | None
    withdrawn: Collection[str]
    items_of: Callable[[LedgerPosition], tuple[Entry, ...]]
    # There is one, and it cannot be read.
    lost: bool


class _Candidate(NamedTuple):
    commit: str | None
    # None for a commit that came without one.
    pull: PullRequest | None
    only: frozenset[str] | None = None


class EarlierDecisions:
    """The search for passing decisions, back from the commit that is applied."""

    def __init__(self, applying: Applying, policy: Policy, stack_history: StackHistory) -> None:
        self._applying, self._policy, self._last, self._stack_history = (
            applying,
            policy,
            stack_history.last,
            stack_history,
        )
        history = self._history = applying.repository.history
        self._branch, self._between = Branch(applying.repository, applying.branch), cache(history.commits_between)
        self._last_decision, self._passed_others = cache(self._read_last_decision), cache(self._read_other_gates)
        self.notices: list[str] = []
        # The latest pull request that was looked at.
        self.newest: PullRequest | None = None
        # Whether the stack is known to have been applied before.
        self.met_last_apply = self._last is not None

    @cached_property
    def this_pull(self) -> PullRequest | None:
        """The pull request that is being applied, or whose merge is. It is None if that one cannot count."""
        applying = self._applying
        if applying.number is None:
            return next(iter(self._merged_with(applying.commit)), None)
        pull = self._history.pull(applying.number)
        problem = None
        if pull.base != applying.branch:
            problem = f"it is for {pull.base}, not {applying.branch}"
        elif pull.state == "closed":
            problem = "it was closed without being merged"
        elif pull.head != applying.commit and pull.number not in self._numbers_merged_with(applying.commit):
            problem = "this job is for another commit"
        return self._pass_over(pull, problem) if problem else pull

    def each(self, *, opaque: bool) -> Iterator[tuple[EarlierDecision, LastDecision]]:
        """Yield the passing decisions, newest first. They are read as they are needed, so stop once you have enough.

        `opaque` says that the plan has hidden or unknown values, which a commit can change unseen.
        """
        overtaken: Overtaken | None = None
        for candidate, found in self._unapplied():
            if found is None:
                overtaken = "ungated"
                continue
            self.newest = self.newest or (found.pull if found.state else None)
            if (problem := self._problem(found)) or not (found.summary and found.state):
                self._pass_over(found.pull, problem)
                overtaken = "ungated" if opaque and self._is_ungated(found) else overtaken
                continue
            recorded = self._stack_history.items_of(found.state.ledger) if found.state.ledger else ()
            earlier = EarlierDecision(
                pull_request=found.pull.number, summary=found.summary, recorded=recorded, only=candidate.only
            )
            planned = stack_mark(self._applying.stack) in found.state.writer.stacks
            missed = opaque and planned and not overtaken and self._missed_an_ungated_commit(found.pull)
            yield replace(earlier, overtaken="missed" if missed else overtaken), found
            if planned:
                overtaken = overtaken or "planned"

    def approved_pulls(self) -> Iterator[PullRequest]:
        """Yield the pull requests since the last apply on which an approval counted, newest first."""
        return (found.pull for _, found in self._unapplied() if found and found.summary and found.summary.approvers)

    def changes(self, since: datetime | None) -> tuple[Change, ...]:
        """Return the pull request that is applied, and all that reached the branch after the stack's last apply.

        `since` is when the ledger was started. What came before that without a gate is no bypass, and is left out.
        Without a ledger only the pull requests are wanted, for their comments.
        """
        landings = {
            candidate.pull.number if candidate.pull else candidate.commit: Landing(
                self._branch.arrival(candidate.commit).commit, candidate.pull
            )
            for candidate, _ in self._unapplied()
            if candidate.commit
        }
        found = Changes(self._branch, self._applying.accounts, self._applying.signer).described(list(landings.values()))
        this = self.this_pull.number if self.this_pull else 0

        def belongs(change: Change) -> bool:
            # What came after a recorded apply came after the ledger's start, whatever date its commit claims.
            recent = since is None or self._last is not None or (change.merged_at or since) > since
            if change.pull_request is None:
                return since is not None and recent and self._is_on_the_branch(change.commit)
            return recent or change.pull_request == this or not change.ungated

        return tuple(filter(belongs, (gated.change for gated in found)))

    def _is_on_the_branch(self, commit: str) -> bool:
        """Return whether the branch has a commit that the search came across. A job can run on any commit."""
        return self._branch_exists and commit not in self._off_the_branch

    @cached_property
    def _branch_exists(self) -> bool:
        return self._history.has_commit(self._applying.branch)

    @cached_property
    def _off_the_branch(self) -> set[str]:
        return {commit.id for commit in self._between(self._branch.tip, self._applying.commit)}

    def _missed_an_ungated_commit(self, pull: PullRequest) -> bool:
        """Return whether an ungated commit landed while the pull request was open, and has not been applied.

        Such a commit comes before the merge, yet it may be newer than the decision.
        """
        missed = {commit.id for commit in self._between(pull.head, self._applying.commit)}
        return bool(missed) and any(
            candidate.commit in missed and (found is None or self._is_ungated(found))
            for candidate, found in self._unapplied()
        )

    def _is_ungated(self, found: LastDecision) -> bool:
        return bool(self._problem(found)) and (found.state is not None or not self._passed_others(found.pull))

    def _read_other_gates(self, pull: PullRequest) -> bool:
        """Return whether the pull request ran only gates with other keys, and passed them all."""
        comments = self._branch.thread(pull.number).comments()
        found = (key_of(text) for author, text in comments if author in self._applying.accounts)
        keys = {key for key in found if key is not None}
        return bool(keys) and not any(self._problem(self._last_decision(pull, key)) for key in sorted(keys))

    def _unapplied(self) -> Iterator[tuple[_Candidate, LastDecision | None]]:
        """Yield each pull request since the last apply once, and each commit that came without one."""
        seen = set()
        for candidate in self._candidates():
            if candidate.pull is None:
                yield candidate, None
            elif candidate.pull.number not in seen:
                seen.add(candidate.pull.number)
                found = self._last_decision(candidate.pull, self._applying.key)
                if self._last is None and not self._is_this(candidate.pull) and found.was_applied(self._applying.stack):
                    self.met_last_apply = True
                    return
                yield candidate, found

    def _candidates(self) -> Iterator[_Candidate]:
        this = self.this_pull
        yield _Candidate(self._applying.commit, this)
        if self._stack_history.lost:
            self._say(
                "Without the ledger it is not known what was applied, so no earlier pull request covers anything."
            )
            return
        commits = self._commits(self._branch.tip if this and this.state == "open" else self._applying.commit)
        self._branch.expect(number for commit in commits for number in self._numbers_merged_with(commit.id))
        for commit in commits:
            for pull in self._merged_with(commit.id) or (None,):
                # Where applies come before merges, the last applied commit does not hold all that was applied.
                if not (pull and self._last and self._last.took_in(pull)):
                    yield _Candidate(commit.id, pull)
        if len(commits) == MOST_COMMITS_BACK and commits[-1].parents:
            self._say(f"Only the last {MOST_COMMITS_BACK} commits were searched for decisions.")
        if self._last and self._last.is_unfinished(self._applying.commit):
            left: dict[int, set[str]] = {}
            for entry in self._last.intent.items:
                if entry.basis_pull_request and entry.outcome not in ("cleared", "absorbed", "remains"):
                    left.setdefault(entry.basis_pull_request, set()).add(entry.resource)
            for number, resources in left.items():
                if (pull := self._history.pull(number)).state == "merged":
                    yield _Candidate(None, pull, frozenset(resources))

    def _commits(self, start: str) -> list[Commit]:
        since = self._last.intent.commit if self._last else None
        unapplied = {later.id for later in self._between(since, start)} if since else None
        line = (arrival.commit for arrival in self._branch.first_parents(start))
        return list(
            takewhile(lambda commit: unapplied is None or commit.id in unapplied, islice(line, MOST_COMMITS_BACK))
        )

    def _merged_with(self, commit: str) -> list[PullRequest]:
        """Return the layers of a stack of pull requests that a commit merged, or else the one pull request."""
        pulls = self._branch.merged_with(commit)
        return [pull for pull in pulls if pull.layer] or pulls[:1]

    def _numbers_merged_with(self, commit: str) -> list[int]:
        return [pull.number for pull in self._merged_with(commit)]

    def _is_this(self, pull: PullRequest) -> bool:
        return self.this_pull is not None and pull.number == self.this_pull.number

    def _read_last_decision(self, pull: PullRequest, key: str) -> LastDecision:
        applying, thread = self._applying, self._branch.thread(pull.number)
        return read_last_decision(
            applying.repository, pull, key, applying.accounts, applying.signer, until_now=True, thread=thread
        )

    def _problem(self, found: LastDecision) -> str:
        """Say why a pull request's decision does not count. The answer is empty if it does."""
        advisory = self._policy.mode == "advisory"
        if not (found.passed and found.summary and (advisory or found.summary.enforced == "pass")):
            return found.problem or "its gate did not pass"
        return "its decision was withdrawn" if found.summary.record in self._stack_history.withdrawn else ""

    def _say(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    def _pass_over(self, pull: PullRequest, problem: str) -> PullRequest | None:
        self._say(f"{words.pull_label(self._applying.repository.forge, pull.number)} covers nothing: {problem}.")
        return None
