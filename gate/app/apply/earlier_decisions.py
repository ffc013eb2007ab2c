"""Finds the pull requests whose decisions may cover an apply: this one, and those merged since the last apply."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gate.app.pulls.last_decision import LastDecision, standing
from gate.decision.apply.verify import EarlierDecision, Overtaken
from gate.forge.interface import Commit, Repository
from gate.forge.ordering import stack_mark
from gate.forge.state import Signer, key_of
from gate.model.decision import LedgerPosition
from gate.model.memory import Applied
from gate.model.policy import Policy
from gate.model.record import Entry
from gate.model.review import PullRequest
from gate.render import words

MOST_COMMITS_BACK = 50


class Applying(Struct, frozen=True, kw_only=True):
    """What is being applied."""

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
    """What the ledger adds, if there is one."""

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
    def __init__(self, applying: Applying, policy: Policy, recalled: StackHistory) -> None:
        self._applying, self._policy, self._last, self._recalled = applying, policy, recalled.last, recalled
        history = self._history = applying.repository.history
        self._commit, self._between = cache(history.commit), cache(history.commits_between)
        self._pulls_with = cache(history.pulls_with)
        self._standing, self._passed_others = cache(self._read_standing), cache(self._read_other_gates)
        self.notices: list[str] = []
        # The latest pull request that was looked at.
        self.newest: PullRequest | None = None

    @cached_property
    def this_pull(self) -> PullRequest | None:
        applying = self._applying
        if applying.number is None:
            return next(iter(self._merged_with(applying.commit)), None)
        pull = self._history.pull(applying.number)
        problem = None
        if pull.base != applying.branch:
            problem = f"it is for {pull.base}, not {applying.branch}"
        elif pull.state == "closed":
            problem = "it was closed without being merged"
        elif pull.head != applying.commit and pull not in self._merged_with(applying.commit):
            problem = "this job is for another commit"
        return self._pass_over(pull, problem) if problem else pull

    def each(self, *, opaque: bool) -> Iterator[tuple[EarlierDecision, LastDecision]]:
        """Newest first. Each costs several calls, so the caller stops once it has what it needs.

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
            recorded = self._recalled.items_of(found.state.ledger) if found.state.ledger else ()
            cover = EarlierDecision(
                pull_request=found.pull.number, summary=found.summary, recorded=recorded, only=candidate.only
            )
            missed = opaque and not overtaken and self._missed_an_ungated_commit(found.pull)
            yield replace(cover, overtaken="missed" if missed else overtaken), found
            if stack_mark(self._applying.stack) in found.state.writer.stacks:
                overtaken = overtaken or "planned"

    def _missed_an_ungated_commit(self, pull: PullRequest) -> bool:
        """One that landed while the pull request was open comes before its merge, yet may be after its decision."""
        missed = {commit.id for commit in self._history.commits_between(pull.head, self._applying.commit)}
        return bool(missed) and any(
            candidate.commit in missed and (found is None or self._is_ungated(found))
            for candidate, found in self._unapplied()
        )

    def _is_ungated(self, found: LastDecision) -> bool:
        return bool(self._problem(found)) and (found.state is not None or not self._passed_others(found.pull))

    def _read_other_gates(self, pull: PullRequest) -> bool:
        """Whether it passed other gates, and only those ran: one with a key runs only where it is concerned."""
        comments = self._applying.repository.conversation(pull.number).comments()
        found = (key_of(text) for author, text in comments if author in self._applying.accounts)
        keys = {key for key in found if key is not None}
        return bool(keys) and not any(self._problem(self._standing(pull, key)) for key in sorted(keys))

    def _unapplied(self) -> Iterator[tuple[_Candidate, LastDecision | None]]:
        """Each pull request once, and each commit without one. What the forge has said is not asked again."""
        seen = set()
        for candidate in self._candidates():
            if candidate.pull is None:
                yield candidate, None
            elif candidate.pull.number not in seen:
                seen.add(candidate.pull.number)
                found = self._standing(candidate.pull, self._applying.key)
                if self._last is None and candidate.pull != self.this_pull and found.was_applied(self._applying.stack):
                    return
                yield candidate, found

    def _candidates(self) -> Iterator[_Candidate]:
        this = self.this_pull
        yield _Candidate(self._applying.commit, this)
        if self._recalled.lost:
            self._say(
                "Without the ledger it is not known what was applied, so no earlier pull request covers anything."
            )
            return
        for commit in self._commits(self._applying.branch if this and this.state == "open" else self._applying.commit):
            for pull in self._merged_with(commit.id) or (None,):
                # Where applies come before merges, the last applied commit does not hold all that was applied.
                if not (pull and self._last and self._last.took_in(pull)):
                    yield _Candidate(commit.id, pull)
        if self._last and self._last.is_unfinished(self._applying.commit):
            left: dict[int, set[str]] = {}
            for entry in self._last.intent.items:
                if entry.basis_pull_request and entry.outcome not in ("cleared", "absorbed", "remains"):
                    left.setdefault(entry.basis_pull_request, set()).add(entry.resource)
            for number, resources in left.items():
                if (pull := self._history.pull(number)).state == "merged":
                    yield _Candidate(None, pull, frozenset(resources))

    def _commits(self, start: str) -> Iterator[Commit]:
        commit, since = self._commit(start), self._last.intent.commit if self._last else None
        unapplied = {one.id for one in self._between(since, commit.id)} if since else None
        for _ in range(MOST_COMMITS_BACK):
            if unapplied is not None and commit.id not in unapplied:
                return
            yield commit
            if not commit.parents:
                return
            commit = self._commit(commit.parents[0])
        self._say(f"Only the last {MOST_COMMITS_BACK} commits were searched for decisions.")

    def _merged_with(self, commit: str) -> list[PullRequest]:
        """One commit can land several layers of a stack. The top one comes first, as its plan holds them all."""
        # A pass for another branch was under that branch's policy.
        pulls = [
            pull for pull in self._pulls_with(commit) if (pull.state, pull.base) == ("merged", self._applying.branch)
        ]
        return sorted((pull for pull in pulls if pull.layer), key=lambda pull: -pull.layer) or pulls[:1]

    def _read_standing(self, pull: PullRequest, key: str) -> LastDecision:
        applying = self._applying
        return standing(applying.repository, pull, key, applying.accounts, applying.signer, until_now=True)

    def _problem(self, found: LastDecision) -> str:
        """Empty where its decision counts."""
        advisory = self._policy.mode == "advisory"
        if not (found.passed and found.summary and (advisory or found.summary.enforced == "pass")):
            return found.problem or "its gate did not pass"
        return "its decision was withdrawn" if found.summary.record in self._recalled.withdrawn else ""

    def _say(self, notice: str) -> None:
        self.notices += [notice] if notice not in self.notices else []

    def _pass_over(self, pull: PullRequest, problem: str) -> PullRequest | None:
        self._say(f"{words.pull_label(self._applying.repository.forge, pull.number)} covers nothing: {problem}.")
        return None
