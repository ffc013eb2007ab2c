"""`gate status`: what the gate last decided on each change, read back from its comments."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import get_args

from msgspec.structs import replace

from gate.app.pulls.last_decision import LastDecision, read_last_decision
from gate.app.run_context import RunContext
from gate.forge.interface import Commit, Repository
from gate.forge.state import key_of
from gate.model.errors import GateError
from gate.model.release import Release, ReleaseState, Shipment
from gate.model.review import PullRequest
from gate.render import words


class StatusReader:
    """Answers "can this ship?" for a pull request, a commit, a range of commits or all that is open."""

    def __init__(
        self, repository: Repository, key: str, accounts: Sequence[str], branch: str | None, context: RunContext
    ) -> None:
        self._repository, self._history, self._given_branch = repository, repository.history, branch
        self._key, self._signer = key, context.signer()
        self._trusted = accounts or (*repository.usual_accounts, repository.account())
        self._shipment = cache(self._worst_gate)

    def of_pull(self, number: int) -> Release:
        change = self._shipment(self._history.pull(number))
        return Release(change.label, (change,))

    def of_open_pulls(self) -> Release:
        pulls = [pull for pull in self._history.open_pulls() if self._given_branch in (None, pull.base)]
        return _release("all that is open", map(self._shipment, pulls))

    def of_commit(self, ref: str) -> Release:
        commit = self._history.commit(ref)
        pulls = self._history.pulls_with(commit.id)
        waiting = [pull for pull in pulls if pull.state == "open" and self._given_branch in (None, pull.base)]
        if waiting and not any(pull.state == "merged" and pull.base == self._branch for pull in pulls):
            return _release(ref, map(self._shipment, waiting))
        return _release(ref, [self._landed(commit)])

    def between(self, start: str, end: str) -> Release:
        first, last = (self._history.commit(ref).id for ref in (start, end))
        commits = self._history.commits_between(first, last)
        if not commits and first != last:
            raise GateError(f"{end} has nothing that {start} lacks. Give the older ref first.")
        return _release(f"{start}..{end}", map(self._landed, commits))

    @cached_property
    def _branch(self) -> str:
        return self._given_branch or self._history.default_branch()

    def _landed(self, commit: Commit) -> Shipment:
        # A pass for another branch was under that branch's policy.
        pulls = [
            pull for pull in self._history.pulls_with(commit.id) if (pull.state, pull.base) == ("merged", self._branch)
        ]
        if found := list(map(self._shipment, pulls)):
            return next((shipment for shipment in found if shipment.verdict == "pass"), found[0])
        why = f"came to {self._branch} without a merged pull request"
        return Shipment(
            label=commit.id[:12], title=commit.subject, verdict="ungated", commit=commit.id, waiting_for=(why,)
        )

    def _worst_gate(self, pull: PullRequest) -> Shipment:
        """Describe a pull request by its worst gate. Without a key, every gate that has commented must pass."""
        comments = self._repository.conversation(pull.number).comments()
        gates = [(login, key) for login, text in comments if (key := key_of(text)) is not None]
        keys = [self._key] if self._key else sorted({key for login, key in gates if login in self._trusted}) or [""]
        found = {key: read_last_decision(self._repository, pull, key, self._trusted, self._signer) for key in keys}
        problem = None
        if pull.state == "closed":
            problem = "it was closed without being merged"
        elif self._given_branch not in (None, pull.base):
            problem = f"it is for {pull.base}"
        elif gates and not any(login in self._trusted for login, _ in gates):
            problem = f"its gate comment is by {gates[0][0]}: if that is the gate's account, give --account"
        changes = {
            key: self._describe(replace(last_decision, problem=problem or last_decision.problem))
            for key, last_decision in found.items()
        }
        return replace(
            min(changes.values(), key=_urgency),
            waiting_for=tuple(
                f"{key}: {text}" if key else text for key, shipment in changes.items() for text in shipment.waiting_for
            ),
            approved_by=tuple(sorted({login for shipment in changes.values() for login in shipment.approved_by})),
        )

    def _describe(self, found: LastDecision) -> Shipment:
        pull, summary = found.pull, found.summary
        verdict: ReleaseState = summary.outcome if summary and not found.problem else "undecided"
        return Shipment(
            label=words.pull_label(self._repository.forge, pull.number),
            title=pull.title,
            verdict="ungated" if pull.state == "merged" and verdict != "pass" else verdict,
            commit=pull.head,
            pull_request=pull.number,
            state=pull.state,
            decision=summary.outcome if summary else None,
            enforced_decision=summary.enforced if summary else None,
            waiting_for=(found.problem,) if found.problem else summary.waits if summary else (),
            approved_by=summary.approvers if summary else (),
            record=summary.record if summary else None,
            decided_at=summary.time if summary else None,
        )


def _urgency(change: Shipment) -> int:
    return get_args(ReleaseState).index(change.verdict)


def _release(question: str, changes: Iterable[Shipment]) -> Release:
    return Release(question, tuple(sorted(dict.fromkeys(changes), key=_urgency)))
