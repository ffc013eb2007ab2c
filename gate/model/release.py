"""What `gate status` answers: can this ship?"""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from gate.model.change import StandingReview
from gate.model.standing import Apply, OpenDrift, StackHalt
from gate.model.terms import Outcome

# A change is `ungated` when it reached the branch without a passing gate, and `undecided` while it still could get one.
ReleaseState = Literal["ungated", "block", "needs_approval", "undecided", "pass"]
# The one that is furthest from a release comes first.
Stage = Literal["failed", "refused", "closed", "waiting", "approved", "applied", "merged", "confirmed"]


class Standing(Struct, frozen=True, kw_only=True):
    """Where one change stands in one stack."""

    stack: str
    environments: tuple[str, ...] = ()
    stage: Stage
    # The apply that brought it there, which may be of a later commit.
    apply: Apply | None = None


class Shipment(Struct, frozen=True, kw_only=True):
    """A pull request, or a commit that came with none."""

    label: str
    title: str
    verdict: ReleaseState
    commit: str
    pull_request: int | None = None
    state: str | None = None
    # What the gate last decided, and what it would have outside advisory mode.
    decision: Outcome | None = None
    enforced_decision: Outcome | None = None
    waiting_for: tuple[str, ...] = ()
    # Why it is not known that a change which passed can be applied.
    doubts: tuple[str, ...] = ()
    approved_by: tuple[str, ...] = ()
    record: str | None = None
    decided_at: datetime | None = None
    author: str = ""
    reviews: tuple[StandingReview, ...] = ()
    merged_at: datetime | None = None
    merged_by: str | None = None
    merge_commit: str | None = None
    # That of the stack in which it has come least far.
    stage: Stage = "waiting"
    stacks: tuple[Standing, ...] = ()

    @property
    def outcome(self) -> Outcome:
        stages = {self.stage, *(standing.stage for standing in self.stacks)}
        if self.verdict in ("ungated", "block") or stages & {"failed", "refused"}:
            return "block"
        return "needs_approval" if self.verdict != "pass" or "applied" in stages or self.doubts else "pass"


class Release(Struct, frozen=True, kw_only=True):
    """The changes that `gate status` was asked about, and what else holds the stacks that they concern."""

    question: str
    changes: tuple[Shipment, ...]
    halts: tuple[StackHalt, ...] = ()
    drift: tuple[OpenDrift, ...] = ()
    # A stack's last apply if it failed or has no outcome, and its last refusal. Those in `changes` are left out.
    unfinished: tuple[Apply, ...] = ()
    not_known: tuple[str, ...] = ()
    # If the question is what is not yet applied: for each environment, the labels of those changes.
    unapplied: dict[str, tuple[str, ...]] | None = None

    @property
    def outcome(self) -> Outcome:
        outcomes = {change.outcome for change in self.changes}
        asked = {change.pull_request or change.commit for change in self.changes}
        stopped = (
            apply.stage == "failed" or (apply.stage == "refused" and (apply.pull_request or apply.commit) in asked)
            for apply in self.unfinished
        )
        if "block" in outcomes or self.halts or any(stopped):
            return "block"
        return "needs_approval" if "needs_approval" in outcomes or self.drift or self.unfinished else "pass"
