"""`gate status`: finds the changes that a question is about, and reads the branch back as far as the oldest of them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gate.app import clock
from gate.app.pulls.branch import Branch
from gate.app.pulls.branch_policy import branch_policy
from gate.app.pulls.changes import Changes, Gated, Landing, dated
from gate.app.run_context import RunContext
from gate.app.status.answer import Answer
from gate.app.status.sources import Sources
from gate.decision.standing.changes import Progress
from gate.model.change import Change
from gate.model.errors import GateError
from gate.model.release import Release
from gate.model.review import PullRequest

# Without a ledger, how far back `--unapplied` looks.
_LOOKS_BACK = timedelta(days=90)
# How many of the latest changes are read at least, for the applies that their comments note.
_LATEST = 20


class StatusRequest(Struct, frozen=True, kw_only=True):
    """The options of `gate status` that hold for every question."""

    branch: str | None = None
    repo: str | None = None
    forge: str | None = None
    accounts: tuple[str, ...] = ()
    key: str = ""
    environment: str | None = None
    ledger: str | None = None
    policy: Path | None = None


class StatusReader:
    """Answers "can this ship?" for a pull request, a commit, a range, all that is open, or all that is not applied."""

    def __init__(self, request: StatusRequest, context: RunContext) -> None:
        repository = context.open_repository(request.repo, request.forge)
        self._request, self._history = request, repository.history
        self._branch = Branch(repository, request.branch or self._history.default_branch())
        self._policy = branch_policy(self._branch, request.policy, context)
        self._changes = Changes(self._branch, request.accounts, context.signer(self._policy), request.key)
        if request.environment and request.environment not in self._policy.environments:
            names = ", ".join(self._policy.environments) or "none"
            raise GateError(f"the policy has no environment {request.environment!r}. It has {names}.")
        self._sources = Sources(repository, self._policy, request.ledger, context)

    def of_pull(self, number: int) -> Release:
        release = self._release("", self._of_pulls([self._history.pull(number)]))
        return replace(release, question=release.changes[0].label)

    def of_open_pulls(self) -> Release:
        pulls = [pull for pull in self._history.open_pulls() if self._request.branch in (None, pull.base)]
        return self._release("all that is open", self._of_pulls(pulls))

    def of_commit(self, ref: str) -> Release:
        commit = self._history.commit(ref)
        pulls = self._history.pulls_with(commit.id)
        merged = [pull for pull in pulls if (pull.state, pull.base) == ("merged", self._branch.name)]
        waiting = [pull for pull in pulls if pull.state == "open" and self._request.branch in (None, pull.base)]
        found = self._of_pulls(merged or waiting)
        return self._release(ref, found or self._described([Landing(commit, None)], commit.id))

    def between(self, start: str, end: str) -> Release:
        first, last = (self._history.commit(ref).id for ref in (start, end))
        commits = {commit.id for commit in self._history.commits_between(first, last)}
        if not commits and first != last:
            raise GateError(f"{end} has nothing that {start} lacks. Give the older ref first.")
        landings = list(self._changes.landings(last, commits))
        return self._release(f"{start}..{end}", self._described(landings, last))

    def unapplied(self) -> Release:
        recorded = self._sources.recorded
        since = recorded.started_at if recorded else clock.now() - _LOOKS_BACK
        if not recorded:
            self._sources.not_known.append(f"What was merged over {_LOOKS_BACK.days} days ago was not read.")
        landings = dated(list(self._until_all_is_confirmed(self._changes.back_to(since))))
        line = list(self._changes.described([landing for landing in landings if _is_since(landing, since)]))
        return self._answer(line, line).unapplied(f"merged into {self._branch.name} and not yet applied")

    def _until_all_is_confirmed(self, landings: Iterable[Landing]) -> Iterator[Landing]:
        """Yield the landings up to the point from which the ledger has a confirmed apply of each stack."""
        recorded = self._sources.recorded
        live = Progress(recorded.stacks).live() if recorded else {}
        left = {live.get(name) for name in (*recorded.stacks.names, *self._policy.stacks)} if recorded else set()
        for landing in landings:
            yield landing
            if left == {landing.commit.id}:
                return
            left.discard(landing.commit.id)

    def _described(self, landings: Sequence[Landing], newest: str) -> list[Gated]:
        """Describe what lies behind a commit. Any commit can be asked about, so the branch need not have all of it."""
        found = list(self._changes.described(landings))
        if all(gated.pull for gated in found):
            return found
        absent = {commit.id for commit in self._history.commits_between(self._branch.tip, newest)}
        why = f"it is not on {self._branch.name}, and has no pull request into it"
        return [
            Gated(replace(gated.change, merged_at=None, waiting_for=(why,)))
            if gated.change.commit in absent and not gated.pull
            else gated
            for gated in found
        ]

    def _of_pulls(self, pulls: Sequence[PullRequest]) -> list[Gated]:
        self._branch.expect(pull.number for pull in pulls)
        return [self._changes.of_pull(pull, self._problem(pull)) for pull in pulls]

    def _problem(self, pull: PullRequest) -> str | None:
        if pull.state == "closed":
            return "it was closed without being merged"
        if pull.base == self._branch.name or (pull.state == "open" and not self._request.branch):
            return None
        return f"it is for {pull.base}: to ask about that branch, give --branch {pull.base}"

    def _release(self, question: str, asked: Sequence[Gated]) -> Release:
        return self._answer(asked, self._line(asked)).release(question)

    def _line(self, asked: Sequence[Gated]) -> list[Gated]:
        """Return the branch's changes from its tip back to the oldest that is asked about, for their applies."""
        if asked and all(gated.pull and gated.pull.base != self._branch.name for gated in asked):
            return []
        oldest = min(filter(None, (gated.change.merged_at for gated in asked)), default=None)
        landings = list(self._changes.back_to(oldest)) if oldest else []
        if len(landings) < _LATEST:
            landings = self._changes.latest(_LATEST)
        # A ledger has the older applies, so only the order of their commits is needed.
        read = _LATEST if self._sources.recorded else len(landings)
        return [*self._changes.described(landings[:read]), *map(Gated, map(_placeholder, landings[read:]))]

    def _answer(self, asked: Sequence[Gated], line: Sequence[Gated]) -> Answer:
        stacks = self._sources.stacks([*asked, *line], self._changes.appliers)
        return Answer(
            asked=asked,
            line=[gated.change for gated in line],
            stacks=stacks,
            policy=self._policy,
            forge=self._branch.repository.forge,
            key=self._request.key,
            environment=self._request.environment,
            not_known=tuple(self._sources.not_known),
            has_ledger=self._sources.recorded is not None,
        )


def _is_since(landing: Landing, since: datetime) -> bool:
    return landing.time is None or landing.time >= since


def _placeholder(landing: Landing) -> Change:
    commit, pull = landing
    return Change(pull_request=pull.number if pull else None, commit=commit.id, title="", author="")
