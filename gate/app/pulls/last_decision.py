"""What the gate last published on a pull request."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gate.forge.interface import Repository, Thread
from gate.forge.state import Signer, State, is_signed, marker, read_state
from gate.model.decision import Summary
from gate.model.review import PullRequest, Review, latest_verdicts


class LastDecision(Struct, frozen=True):
    """What the gate's comment says about a pull request, held against its reviews as they are now."""

    pull: PullRequest
    # None unless the gate decided on this very head and base, and `problem` then says why.
    summary: Summary | None
    problem: str | None = None
    state: State | None = None
    reviews: tuple[Review, ...] = ()

    def was_applied(self, stack: str) -> bool:
        return self.state is not None and stack in self.state.applied

    @property
    def passed(self) -> bool:
        return self.summary is not None and self.summary.outcome == "pass" and not self.problem


def read_last_decision(
    repository: Repository,
    pull: PullRequest,
    key: str,
    accounts: Sequence[str],
    signer: Signer | None,
    *,
    until_now: bool = False,
    thread: Thread | None = None,
) -> LastDecision:
    """Read the gate's last decision on a pull request.

    Reviews that came after the merge change nothing about the merge, so they are left out. They do matter to an apply,
    which asks for them with `until_now`. A `thread` that is already read saves the calls.
    """
    comment, reviews = (thread or repository.conversation(pull.number)).read(marker(key), accounts)
    state = read_state(comment, pull.repository, pull.number, key, signer)
    if state is None:
        unsigned = comment and signer and not is_signed(comment)
        problem = "its comment was edited or is not signed" if comment else "the gate has not run"
        problem += ": give the job that decides the key too" if unsigned else ""
        return LastDecision(pull, None, problem, reviews=reviews)
    heard = [review for review in reviews if until_now or pull.merged_at is None or review.time <= pull.merged_at]
    return replace(_judged(pull, state, heard), state=state, reviews=reviews)


def _judged(pull: PullRequest, state: State, reviews: Sequence[Review]) -> LastDecision:
    if (state.head, state.base) != (pull.head, pull.base):
        return LastDecision(pull, None, "the gate has not run on its last commit and base branch")
    if state.summary is None:
        return LastDecision(pull, None, "the gate could not evaluate it")
    # On GitLab, revoking an approval starts no pipeline.
    verdicts = latest_verdicts(reviews)
    quorums = [
        (count, tuple(login for login in logins if verdicts.get(login.lower()) == "approved"))
        for count, logins in state.summary.quorums
    ]
    summary = replace(state.summary, quorums=tuple(quorums))
    if summary.enforced == "pass" and any(len(logins) < count for count, logins in quorums):
        gone = sorted(set(state.summary.approvers) - set(summary.approvers))
        return LastDecision(pull, summary, f"the approval by {', '.join(gone)} no longer stands")
    return LastDecision(pull, summary)
