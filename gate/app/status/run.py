"""`gate status`: finds the changes that a question is about, and reads the branch back as far as the oldest of them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gate.app import clock
from gate.app.pulls.branch import Branch
from gate.app.pulls.branch_policy import branch_policy
from gate.app.pulls.changes import Changes, Gated, Landing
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
# Without a ledger, how many of the latest changes are read at least, for the last apply of each stack.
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
        self._changes = Changes(self._branch, request.accounts, context.signer(), request.key)
        self._policy = branch_policy(self._branch, request.policy, context)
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
        return self._release(ref, found or list(self._changes.described([Landing(commit, None)])))

    def between(self, start: str, end: str) -> Release:
        first, last = (self._history.commit(ref).id for ref in (start, end))
        commits = {commit.id for commit in self._history.commits_between(first, last)}
        if not commits and first != last:
            raise GateError(f"{end} has nothing that {start} lacks. Give the older ref first.")
        landings = list(self._changes.landings(last, commits))
        return self._release(f"{start}..{end}", list(self._changes.described(landings)))

    def unapplied(self) -> Release:
        recorded = self._sources.recorded
        since = recorded.started_at if recorded else clock.now() - _LOOKS_BACK
        if not recorded:
            self._sources.not_known.append(f"What was merged over {_LOOKS_BACK.days} days ago was not read.")
        landings = self._until_all_is_confirmed(self._changes.back_to(since))
        line = list(self._changes.described([landing for landing in landings if _is_since(landing, since)]))
        return self._answer(line, line).unapplied(f"merged into {self._branch.name} and not yet applied")

    def _until_all_is_confirmed(self, landings: Iterable[Landing]) -> Iterator[Landing]:
        """Yield the landings up to the point from which the ledger has a confirmed apply of each stack."""
        recorded = self._sources.recorded
        progress = Progress(recorded.stacks) if recorded else None
        left = {*recorded.stacks.names, *self._policy.stacks} if recorded else set()
        for landing in landings:
            yield landing
            if progress and left:
                left -= {apply.stack for apply in progress.at(landing.commit.id) if apply.stage == "confirmed"}
                if not left:
                    return

    def _of_pulls(self, pulls: Sequence[PullRequest]) -> list[Gated]:
        self._branch.expect(pull.number for pull in pulls)
        return [self._changes.of_pull(pull, self._problem(pull)) for pull in pulls]

    def _problem(self, pull: PullRequest) -> str | None:
        if pull.state == "closed":
            return "it was closed without being merged"
        return None if self._request.branch in (None, pull.base) else f"it is for {pull.base}"

    def _release(self, question: str, asked: Sequence[Gated]) -> Release:
        return self._answer(asked, self._line(asked)).release(question)

    def _line(self, asked: Sequence[Gated]) -> list[Gated]:
        """Return the branch's changes from its tip back to the oldest that is asked about, for their applies."""
        if asked and all(gated.pull and gated.pull.base != self._branch.name for gated in asked):
            return []
        oldest = min(filter(None, (gated.change.merged_at for gated in asked)), default=None)
        landings = list(self._changes.back_to(oldest)) if oldest else []
        if self._sources.recorded:
            # The ledger has the applies, so only the order of the commits is needed.
            return [Gated(_placeholder(landing)) for landing in landings]
        if len(landings) < _LATEST:
            landings = self._changes.latest(_LATEST)
        return list(self._changes.described(landings))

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
        )


def _is_since(landing: Landing, since: datetime) -> bool:
    return landing.time is None or landing.time >= since


def _placeholder(landing: Landing) -> Change:
    commit, pull = landing
    return Change(pull_request=pull.number if pull else None, commit=commit.id, title="", author="")
