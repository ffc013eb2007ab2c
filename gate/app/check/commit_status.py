"""The commit status, and what to say when something could not be written."""

from contextlib import suppress

from msgspec import Struct

from gate.forge.interface import Job, ReadOnlyError, StatusState
from gate.model.decision import Decision
from gate.model.errors import GateError
from gate.model.terms import Outcome
from gate.render import words
from gate.render.safe import plain

STATES: dict[Outcome, StatusState] = {"pass": "success", "needs_approval": "pending", "block": "failure"}


class Published(Struct, frozen=True):
    """What a run wrote to the forge, and why it left anything out."""

    comment_url: str | None = None
    status_set: bool = False
    # Why something was not written.
    note: str | None = None
    superseded: bool = False


def status_of(decision: Decision) -> tuple[StatusState, str]:
    return STATES[decision.outcome], words.status_line(decision)


def set_status(
    job: Job, key: str, state: StatusState, text: str, comment_url: str | None = None, comment_lacks: str | None = None
) -> Published:
    """Set the gate's commit status. `comment_lacks` is the permission for want of which no comment was written."""
    lacking = {"comment": comment_lacks} if comment_lacks else {}
    if write := job.repository.set_status:
        try:
            write(job.head, f"gate/{key}" if key else "gate", state, plain(text), comment_url or job.url)
        except ReadOnlyError as permission:
            lacking["status"] = str(permission)
    note = (
        f"No {' or '.join(lacking)} was written{', so no new approval can count' if comment_lacks else ''}: "
        f"the token lacks {' and '.join(lacking.values())}. {job.repository.read_only_advice}"
    )
    return Published(comment_url, write is not None and "status" not in lacking, note if lacking else None)


def set_error_status(job: Job, key: str, error: GateError) -> None:
    """Set an error status as far as the forge allows, so that an earlier green one does not stay."""
    with suppress(GateError):
        set_status(job, key, "error", f"Could not evaluate: {error}")
