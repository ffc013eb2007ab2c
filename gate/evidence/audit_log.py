"""The terms in which any cloud's audit log is asked who made a change.

The code for one cloud fills in each `Question` and returns a `Search`. attribution.py then gives the answers.
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any, Literal, NamedTuple, Protocol

from gate.findings.drift.differences import Difference
from gate.findings.inquiry import Inquiry
from gate.model.report import Sighting

# `makes`: the event leads to the live value.
# `includes`: it sets a whole list or policy that has this difference, but is not the live one.
# `omits`: the live value is empty, and the event leaves the field out of something that it seems to replace.
# `may`: it can have changed the attribute, but its value cannot be compared.
# `perhaps`: it seems to be about something else, but that is not certain. It counts only if no other event does.
# `undoes`: it leaves the attribute without this difference.
EffectKind = Literal["makes", "includes", "omits", "may", "perhaps", "undoes"]

# How far before its maker a log is read, where reading is slow, for an event that the maker only repeated.
_LOOK_BACK = timedelta(days=7)


class EventEffect(NamedTuple):
    """What one audit event did to one difference."""

    kind: EffectKind
    # The value that the event set, if that is a single value and neither the recorded nor the live one.
    third_value: Any = None
    # The call fails if its work is already done, so a second one shows that something undid the first.
    only_once: bool = False
    # The call has to send this value along with others, whether or not it changes it.
    sent_along: bool = False
    # All else that the call sent is as the state has it, so it had nothing else to change.
    alone: bool = False
    # The call would have failed if the difference had been there already, so no older event can be the cause.
    is_origin: bool = False


MAKES, INCLUDES, OMITS = EventEffect("makes"), EventEffect("includes"), EventEffect("omits")
MAY, PERHAPS, UNDOES = EventEffect("may"), EventEffect("perhaps"), EventEffect("undoes")


class Query(NamedTuple):
    """A request for a part of an audit log. Many questions can share it.

    On AWS it is for all events of one name in one cloud location. On Azure it has a subscription and a resource group,
    and on Google Cloud a project and, in place of the event, a resource's name.
    """

    account: str
    region: str
    event: str


class Question:
    """The question of who did one thing, with the events found for it so far.

    `before` is the last moment at which an event counts, and `window` is how far back from then one does.
    """

    def __init__(self, before: datetime | None, window: timedelta | None) -> None:
        self.before, self.since = before, before - window if before and window else None
        self.queries: list[Query] = []
        # Why no event could answer it, whatever the log holds.
        self.hopeless: str | None = None
        # By event id, because a log can deliver an event twice.
        self.seen: dict[object, tuple[Sighting, EventEffect]] = {}
        # Each principal's newest `perhaps` event. Questions that have the same such events can share this.
        self.long_shots: dict[str, Sighting] = {}

    def note(self, sighting: Sighting, effect: EventEffect) -> None:
        """Keep an event. Of several effects that one event has, the last definite one counts."""
        key = sighting.event_id or sighting
        if self.since and sighting.time < self.since:
            return
        if effect.kind == "perhaps":
            known = self.long_shots.get(sighting.principal, sighting)
            if self.before and known.time <= sighting.time <= self.before:
                self.long_shots[sighting.principal] = sighting
        elif key not in self.seen or effect.kind != "may":
            self.seen[key] = sighting, effect

    def is_proven(self, read_from: datetime) -> bool:
        """Return whether the events since `read_from` show that no older one can have made the change."""
        return any(
            time >= read_from and (effect.kind == "undoes" or effect.is_origin) for time, effect in self._events()
        )

    def is_settled(self, read_from: datetime) -> bool:
        """Return whether the events since `read_from` are enough for an answer, if there is no time to read older ones.

        They are if they prove it, or if the oldest of them made the change and nothing preceded it for a week.
        """
        if self.is_proven(read_from):
            return True
        events = self._events()
        time, effect = min(events, key=lambda event: event[0], default=(read_from, MAY))
        on_purpose = not effect.sent_along or (effect.alone and len(events) == 1)
        return effect.kind == "makes" and on_purpose and time - read_from >= _LOOK_BACK

    def _events(self) -> list[tuple[datetime, EventEffect]]:
        return [(seen.time, effect) for seen, effect in self.seen.values() if self.before and seen.time <= self.before]


class DriftQuestion(Question):
    """The question of who made one difference or, without a difference, of who deleted the resource."""

    def __init__(
        self, inquiry: Inquiry, difference: Difference | None, before: datetime | None, window: timedelta | None
    ) -> None:
        super().__init__(before, window)
        self.inquiry, self.difference = inquiry, difference


class Search(NamedTuple):
    """How far the audit log was read."""

    # What was searched, in words for the user.
    window: str
    # What went wrong, and the way out, for each query that did not finish.
    failures: Mapping[Query, str]
    first_day: date | None = None
    # What was passed over, in sentences for the user.
    remarks: tuple[str, ...] = ()
    # If a log was read newest first until it failed, the time from which it was read in full.
    read_from: datetime | None = None
    # An export shows that it lacks events of its period.
    is_cut: bool = False

    def failure(self, question: Question) -> str | None:
        """Return why the search cannot answer the question, or None if it can."""
        if self.read_from and question.is_settled(self.read_from):
            return None
        return next(filter(None, map(self.failures.get, question.queries)), None)


def together(searches: Sequence[Search]) -> Search:
    """Return the searches of several sources of one log as one."""
    failed = [search for search in searches if search.failures]
    return Search(
        " and ".join(search.window for search in searches),
        {query: failure for search in reversed(failed) for query, failure in search.failures.items()},
        min(filter(None, (search.first_day for search in searches)), default=None),
        tuple(remark for search in searches for remark in search.remarks),
        failed[0].read_from if len(failed) == 1 else None,
        any(search.is_cut for search in searches),
    )


class AuditLog(Protocol):
    """One cloud's audit log."""

    def ask(self, questions: Sequence[DriftQuestion]) -> None:
        """Take the questions about one resource. Give the worst resource's first."""

    def search(self) -> Search:
        """Read the log, note its events on the questions, and return how far the search got."""
