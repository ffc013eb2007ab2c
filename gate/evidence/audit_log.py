"""The terms in which any cloud's audit log is asked who made a change.

The code for one cloud fills in each `Question` and returns a `Search`. attribution.py then gives the answers.
"""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any, Literal, NamedTuple

from gate.findings.drift.differences import Difference
from gate.findings.inquiry import Inquiry
from gate.model.report import Sighting

# `makes`: the event leads to the live value.
# `includes`: it sets a whole list or policy that has this difference, but is not the live one.
# `may`: it can have changed the attribute, but its value cannot be compared.
# `undoes`: it leaves the attribute without this difference.
EffectKind = Literal["makes", "includes", "may", "undoes"]


class EventEffect(NamedTuple):
    """What one audit event did to one difference."""

    kind: EffectKind
    # The value that the event set, if that is a single value and neither the recorded nor the live one.
    third_value: Any = None


class Query(NamedTuple):
    """A request for all events of one name in one cloud location. Many questions can share it."""

    account: str
    region: str
    event: str


class Question:
    """The question of who made one difference, with the events found for it so far.

    Without a difference, it asks who deleted the resource. `before` is the plan's timestamp, and `window` is how far
    back from then an event counts.
    """

    def __init__(
        self, inquiry: Inquiry, difference: Difference | None, before: datetime | None, window: timedelta | None
    ) -> None:
        self.inquiry, self.difference, self.before = inquiry, difference, before
        self.since = before - window if before and window else None
        self.queries: list[Query] = []
        # Why no event could answer it, whatever the log holds.
        self.hopeless: str | None = None
        # By event id, because a log can deliver an event twice.
        self.seen: dict[object, tuple[Sighting, EventEffect]] = {}


class Search(NamedTuple):
    """How far the audit log was read."""

    # What was searched, in words for the user.
    window: str
    # What went wrong, and the way out, for each query that did not finish.
    failures: Mapping[Query, str]
    first_day: date | None = None
