"""What is known of a stack: its applies, its open drift, and the reasons not to release to it.

Records, comments and the tracking issue store these, so a new field needs a default.
"""

from typing import Literal

from msgspec import Struct

from gate.model.change import Time
from gate.model.terms import Severity

# The worst comes first. `applied` means that `gate verify` let the apply go ahead, and it has no outcome yet.
ApplyStage = Literal["failed", "refused", "applied", "confirmed"]


class Apply(Struct, frozen=True, kw_only=True):
    """One try at applying a commit to a stack, as far as it has come."""

    # The id of the record that `gate verify` made.
    id: str
    stack: str
    commit: str
    stage: ApplyStage
    # When it reached that stage.
    time: Time
    key: str = ""
    url: str | None = None
    # How many items were not covered, or were not cleared.
    left: int = 0
    blocked: bool = False
    overridden: bool = False
    # The state has absorbed drift that the code does not declare.
    absorbed: bool = False
    pull_request: int | None = None
    # Whether the branch had the commit, which it has not in an apply before the merge. None if that is not known.
    on_branch: bool | None = None


class StackHalt(Struct, frozen=True, kw_only=True):
    """One reason not to release to a stack, or if `stack` is empty, to any."""

    # One of HALT_REASONS.
    reason: str
    stack: str
    resource: str = ""
    detail: str
    # It is about what a plan showed, so a later apply that reconciles the stack ends it.
    ends_with_apply: bool = False


class OpenDrift(Struct, frozen=True, kw_only=True):
    """Serious drift that waits for a person."""

    stack: str
    resource: str
    severity: Severity
    summary: str
    seen_at: Time
    # It was seen with the merged code, so a pull request's plan cannot show that it is gone.
    on_branch: bool = True


class Scanned(Struct, frozen=True, kw_only=True):
    """What a scan found that bears on a release."""

    time: Time
    stacks: tuple[str, ...]
    halts: tuple[StackHalt, ...]
    drift: tuple[OpenDrift, ...]
