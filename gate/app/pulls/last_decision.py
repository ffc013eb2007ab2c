"""What the gate last published on a pull request."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from gate.forge.interface import Conversation, ForgeError, Repository
from gate.forge.state import Signer, State, is_signed, marker, read_state, write_state
from gate.model.decision import Summary
from gate.model.review import PullRequest, Review, latest_verdicts

_MOST_EDITS = 4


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
) -> LastDecision:
    """Read the gate's last decision on a pull request.

    Reviews that came after the merge change nothing about the merge, so they are left out. They do matter to an apply,
    which asks for them with `until_now`.
    """
    conversation: Conversation = repository.conversation(pull.number)
    comment, reviews = conversation.read(marker(key), accounts)
    state = read_state(comment, pull.repository, pull.number, key, signer)
    if state is None:
        unsigned = comment and signer and not is_signed(comment)
        problem = "its comment was edited or is not signed" if comment else "the gate has not run"
        return LastDecision(pull, None, f"{problem}: give the job that decides the key too" if unsigned else problem)
    heard = [review for review in reviews if until_now or pull.merged_at is None or review.time <= pull.merged_at]
    return replace(_judged(pull, state, heard), state=state, reviews=reviews)


def mark_applied(
    repository: Repository, pull: PullRequest, key: str, accounts: Sequence[str], signer: Signer | None, stack: str
) -> bool:
    """Note in the comment's state that a stack was applied, and return whether the state now says so."""
    conversation = repository.conversation(pull.number)
    # The jobs of other stacks edit the same comment, so each reads its own edit back.
    with suppress(ForgeError):
        for _ in range(_MOST_EDITS):
            # Anyone else's edit would void the comment.
            comment = conversation.comment(
                marker(key), [account for account in accounts if account == repository.account()]
            )
            state = read_state(comment, pull.repository, pull.number, key, signer)
            if comment is None or state is None or stack in state.applied:
                return state is not None
            if signer is None and is_signed(comment):
                return False
            line = write_state(replace(state, applied=state.applied | {stack}), signer)
            conversation.write_comment(marker(key), comment, line + "\n" + comment.body.partition("\n")[2])
    return False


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
