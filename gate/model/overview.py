"""What `gate report` says about a ledger. docs/report.md defines each figure."""

from datetime import date, datetime, timedelta
from typing import Literal

from msgspec import Struct

from gate.model.record import Entry, Record
from gate.model.terms import BY_HAND

# Absorbed drift is not among them: it was counted while it was drift.
DIVERGENCES = (*BY_HAND, "unmanaged")

Handling = Literal["escalated", "answered", "passed"]
Fate = Literal[
    "open",
    "accepted",
    "reconciled",
    "cleared",
    "absorbed",
    "not_cleared",
    "remains",
    "unconfirmed",
    "gone",
    "retired",
    "unapplied",
    "noted",
]


class TimelineStep(Struct, frozen=True):
    """What one record says about one item. The record is without its items."""

    record: Record
    entry: Entry
    # Later runs that said the same, with nothing else in between.
    repeated: int = 0
    last_repeated: datetime | None = None


class FindingEpisode(Struct, frozen=True, kw_only=True):
    """One episode of one finding."""

    entry: Entry
    first_seen: datetime
    handling: Handling
    repeat: bool
    # The first decision by a person that still stands, and how long after the first sighting it came.
    decision: TimelineStep | None
    waited: timedelta | None
    fate: Fate


class RecordedAcceptance(Struct, frozen=True):
    step: TimelineStep
    until: date


class OpenItem(Struct, frozen=True):
    kind: str
    since: datetime
    latest: TimelineStep
    acceptance_ended: date | None = None
    authorization_ended: bool = False


class OpenApply(Struct, frozen=True):
    record: Record
    stacks: tuple[str, ...]
    # False where it has no outcome at all.
    not_reconciled: bool


class Week(Struct, frozen=True):
    monday: date
    passed: int
    answered: int
    escalated: int
    # Without a run, a week's zero says nothing.
    had_a_run: bool

    @property
    def found(self) -> int:
        return self.passed + self.answered + self.escalated


class RecurringFinding(Struct, frozen=True):
    latest: FindingEpisode
    times: int


class Timeline(Struct, frozen=True):
    stack: str
    resource: str
    steps: tuple[TimelineStep, ...]
    left_out: int
    # Its last step is a divergence that later plans or scans no longer show.
    gone: bool


class Overview(Struct, frozen=True, kw_only=True):
    now: datetime
    # Of the believed records, other than the first and the checkpoints.
    records: int
    first_record: datetime | None
    last_record: datetime | None
    last_scan: Record | None
    # Going by how often the earlier ones ran.
    scan_overdue: bool
    repositories: tuple[str, ...]
    # These cover the period.
    weeks: tuple[Week, ...]
    repeats: tuple[RecurringFinding, ...]
    median_wait: timedelta | None
    waits: int
    undecided: int
    # These cover the whole ledger, each with the most pressing or the newest first.
    open_items: tuple[OpenItem, ...]
    # How many more were open or accepted, where the policy has since told the scan not to look.
    retired: int
    open_applies: tuple[OpenApply, ...]
    expiring: tuple[RecordedAcceptance, ...]
    accepted: tuple[RecordedAcceptance, ...]
    exceptions: tuple[Record, ...]
    cases: tuple[FindingEpisode, ...]
    timelines: tuple[Timeline, ...]
    withdrawn: frozenset[str]
    # The applies that have no outcome.
    unconfirmed: frozenset[str]
