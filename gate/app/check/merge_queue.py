"""The second step of a check, in a merge queue or train: every item must be covered by a member's passing decision."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from gate.app.check.commit_status import Published, set_error_status, set_status, status_of
from gate.app.check.publisher import Decided
from gate.app.ledger.records import new_run
from gate.app.policy.in_force import PolicyInForce
from gate.app.pulls.last_decision import read_last_decision
from gate.app.run_context import RunContext
from gate.decision.decide import decide
from gate.decision.merge_queue import blocking_only, hold_to_members
from gate.forge.interface import Code, QueueJob
from gate.model.decision import Decision, Summary
from gate.model.errors import GateError
from gate.model.memory import Memory
from gate.model.policy import Policy
from gate.model.report import Report
from gate.model.review import Diff, PullRequest
from gate.render import words

_MOST_COMMITS_BACK = 30


class _GroupCode:
    """The changes of all the queued pull requests, taken together."""

    def __init__(self, members: Sequence[Code]) -> None:
        self._members = members
        self.codeowners, self.contributors = members[0].codeowners, members[0].contributors

    def diff(self, watched: Sequence[str]) -> Diff:
        diffs = [member.diff(watched) for member in self._members]
        files = tuple(file for diff in diffs for file in diff.files)
        return Diff(files, all(diff.complete for diff in diffs), any(diff.blind for diff in diffs))

    def read_base(self, path: str, most: int | None = None) -> bytes | None:
        return self._members[0].read_base(path, most)

    def read_head(self, path: str, most: int | None = None) -> bytes | None:
        changers = [member for member in self._members if path in member.diff([path]).paths]
        return changers[-1].read_head(path, most) if changers else self.read_base(path, most)


class QueuePublisher:
    """The gate's status on the commit that a merge queue or train has built."""

    def __init__(self, job: QueueJob, key: str, context: RunContext) -> None:
        self._job, self._key, self._context = job, key, context

    def code(self) -> Code:
        return _GroupCode([self._job.repository.code(member) for member in self._members])

    def last_position(self) -> None:
        """Return None, because a queue has no comment."""

    def decide(self, report: Report, in_force: PolicyInForce, memory: Memory | None, kept: str) -> Decided:
        return Decided(self._held_to_members(report, in_force, memory), self._publish)

    def _held_to_members(self, report: Report, in_force: PolicyInForce, memory: Memory | None) -> Decision:
        policy, acceptances, run = in_force.policy, in_force.acceptances, new_run(self._job, self._key)
        due = {
            requirement.rule for requirement in decide(report, policy, acceptances, None, run, (), memory).requirements
        }
        # A revert of an authorized change is among what is due, and nobody could approve it here.
        memory = replace(memory, authorizations={}) if memory else None
        decision = decide(report, blocking_only(policy), acceptances, None, run, in_force.notices, memory)
        passed, not_passed = self._last_decisions(self._members, policy)
        held = hold_to_members(decision, passed, not_passed, due)
        if held.blocks == decision.blocks:
            return held
        return hold_to_members(
            decision, self._last_decisions(self._merged_meanwhile(), policy)[0] | passed, not_passed, due
        )

    def _last_decisions(self, pulls: Iterable[PullRequest], policy: Policy) -> tuple[dict[str, Summary], list[str]]:
        """Sort pull requests into those that passed, by label, and those that did not, each with the reason."""
        repository, signer = self._job.repository, self._context.signer()
        passed, not_passed = {}, []
        for pull in pulls:
            label = words.pull_label(repository.forge, pull.number)
            found = read_last_decision(repository, pull, self._key, [repository.account()], signer)
            if found.summary and found.passed and (found.summary.enforced == "pass" or policy.mode == "advisory"):
                passed[label] = found.summary
            else:
                not_passed.append(f"{label} ({found.problem or 'not passed'})")
        return passed, not_passed

    def _merged_meanwhile(self) -> Iterator[PullRequest]:
        """Yield the pull requests that were ahead when this commit was built, and have been merged since."""
        history = self._job.repository.history
        commit = built = history.commit(self._job.head)
        for _ in range(_MOST_COMMITS_BACK):
            if not commit.parents:
                return
            commit = history.commit(commit.parents[0])
            for pull in history.pulls_with(commit.id):
                if pull.merged_at and built.time and pull.base == self._job.base:
                    if pull.merged_at < built.time:
                        return
                    yield pull

    def _publish(self, decision: Decision) -> Published:
        return set_status(self._job, self._key, *status_of(decision))

    def publish_failure(self, error: GateError) -> None:
        set_error_status(self._job, self._key, error)

    @cached_property
    def _members(self) -> list[PullRequest]:
        return self._job.members()
