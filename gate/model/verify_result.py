"""What `gate verify` answers: may this plan be applied?"""

from msgspec import Struct

from gate.model.decision import Blocked, Requirement, Run
from gate.model.record import Entry, Head
from gate.model.terms import Outcome


class VerifyResult(Struct, frozen=True, kw_only=True):
    """The answer of `gate verify`, with what became of each item."""

    outcome: Outcome
    # In advisory mode, what the outcome would otherwise be.
    enforced: Outcome
    stack: str
    run: Run
    items: tuple[Entry, ...]
    blocks: tuple[Blocked, ...]
    # What the items that nothing covers need, and the code by which a comment approves them.
    requirements: tuple[Requirement, ...] = ()
    code: str | None = None
    # What the earlier decisions recorded for the resources of those items.
    decided: tuple[Entry, ...] = ()
    notices: tuple[str, ...] = ()
    override: str | None = None
    head: Head | None = None
