"""What `gate status` answers: can this ship?"""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from gate.model.terms import Outcome

# A change is `ungated` when it reached the branch without a passing gate, and `undecided` while it still could get one.
ReleaseState = Literal["ungated", "block", "needs_approval", "undecided", "pass"]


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
    approved_by: tuple[str, ...] = ()
    record: str | None = None
    decided_at: datetime | None = None


class Release(Struct, frozen=True):
    """The changes that `gate status` was asked about, each with its verdict."""

    question: str
    changes: tuple[Shipment, ...]

    @property
    def outcome(self) -> Outcome:
        verdicts = {change.verdict for change in self.changes}
        return "block" if verdicts & {"ungated", "block"} else "needs_approval" if verdicts - {"pass"} else "pass"
