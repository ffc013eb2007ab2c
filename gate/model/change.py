"""A change to a branch: who made it, who reviewed it, and what the gate had said when it was merged."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from gate.model.review import PullRequest, Review

# The worst comes first. `pushed` had no pull request, and an `unreadable` comment cannot be believed.
GateState = Literal["pushed", "blocked", "pending", "unreadable", "error", "not_run", "advisory", "passed"]
Time = Annotated[datetime, Meta(tz=True)]

_LONGEST_REASON = 2000


class StandingReview(Struct, frozen=True, kw_only=True):
    """One reviewer's last word on a pull request, whether or not a rule asked for it."""

    login: str
    verdict: Literal["approved", "changes_requested"]
    time: Time
    reason: str = ""
    # False for a bot.
    person: bool = True


class Change(Struct, frozen=True, kw_only=True):
    """A pull request, or a commit that reached the branch without one."""

    pull_request: int | None = None
    # The pull request's last commit, or the one that was pushed.
    commit: str
    title: str
    # A login. For a pushed commit, it is only the name that the commit gives.
    author: str
    reviews: tuple[StandingReview, ...] = ()
    merged_at: Time | None = None
    merged_by: str | None = None
    merge_commit: str | None = None
    # None in the record of a decision, which is itself the gate's word.
    gate: GateState | None = None
    waiting_for: tuple[str, ...] = ()
    # The ids of its last decisions, one for each gate, and the time of the latest.
    decisions: tuple[str, ...] = ()
    decided_at: Time | None = None
    # The stacks in which those decisions planned a change. None if that is not known.
    stacks: tuple[str, ...] | None = None

    @property
    def tip(self) -> str:
        """The commit with which the branch had all of this change."""
        return self.merge_commit or self.commit

    @property
    def ungated(self) -> bool:
        """Whether it reached the branch without a passing gate."""
        return self.gate == "pushed" or (self.merged_at is not None and self.gate not in (None, "advisory", "passed"))

    @property
    def approvers(self) -> tuple[str, ...]:
        """The people other than the author whose approval stands."""
        return tuple(
            review.login
            for review in self.reviews
            if review.verdict == "approved" and review.person and review.login.lower() != self.author.lower()
        )


def best_accounts(accounts: Iterable[Change]) -> list[Change]:
    """Return one account of each change that reached the branch. Give the recorded ones first, oldest first.

    A comment or a review can be changed after the merge, so the first account counts. But a job that could not read the
    gate's comment, or did not find a commit's pull request, gives way to an account that could.
    """
    best: dict[int | str, Change] = {}
    for change in accounts:
        first = best.setdefault(id := change.pull_request or change.commit, change)
        if first.gate == "unreadable" and change.gate != "not_run":
            best[id] = change
    merges = {change.tip for change in best.values() if change.pull_request}
    return [change for change in best.values() if change.pull_request or change.commit not in merges]


def change_of(pull: PullRequest, reviews: Iterable[Review]) -> Change:
    """Describe a pull request with the reviews that stand, or that stood at its merge."""
    heard = (review for review in reviews if not (review.by_comment or (pull.merged_at or review.time) < review.time))
    latest = {review.login.lower(): review for review in sorted(heard, key=lambda review: review.time)}
    return Change(
        pull_request=pull.number,
        commit=pull.head,
        title=pull.title,
        author=pull.author,
        reviews=tuple(
            StandingReview(
                login=review.login,
                verdict="approved" if review.verdict == "approved" else "changes_requested",
                time=review.time,
                reason=review.reason[:_LONGEST_REASON],
                person=review.person,
            )
            for review in latest.values()
            if review.verdict in ("approved", "changes_requested")
        ),
        merged_at=pull.merged_at,
        merged_by=pull.merged_by,
        merge_commit=pull.merge_commit,
    )
