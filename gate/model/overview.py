"""What `gate report` says about a ledger. docs/report.md defines each figure."""

from datetime import date, datetime, timedelta
from typing import Literal

from msgspec import Struct

from gate.model.record import Entry, Record
from gate.model.terms import BY_HAND

# The kinds whose episodes the figures count. Absorbed drift is not among them: it was counted while it was drift.
EPISODE_KINDS = (*BY_HAND, "unmanaged")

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
    # When a plan no longer showed it, or else when it was last seen.
    lasted_until: datetime
    handling: Handling
    # True if the previous episode was last seen at most 30 days before this one began.
    repeat: bool
    # The first decision by a person that is still in force, and how long after the first sighting it came.
    decision: TimelineStep | None
    waited: timedelta | None
    # Every decision that is in force, oldest first, with one for each pull request.
    decisions: tuple[TimelineStep, ...]
    fate: Fate
    # The ids of the records that first saw it, that `entry` is from, and of its last apply.
    records: tuple[str, ...]


class RecordedAcceptance(Struct, frozen=True):
    """An acceptance, with the step that recorded it and its last day."""

    step: TimelineStep
    until: date


class OpenItem(Struct, frozen=True):
    """A finding that is still there, and that no acceptance covers."""

    kind: str
    since: datetime
    latest: TimelineStep
    acceptance_ended: date | None = None
    authorization_ended: bool = False


class OpenApply(Struct, frozen=True):
    """An apply that has no outcome, or that did not reconcile."""

    record: Record
    stacks: tuple[str, ...]
    # False where it has no outcome at all.
    not_reconciled: bool


class Week(Struct, frozen=True):
    """How many episodes began in one week, by how they were handled."""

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
    """A finding that came back: its latest such episode, and how many of them there were."""

    latest: FindingEpisode
    times: int


class Timeline(Struct, frozen=True):
    """What the records say about one resource, oldest first."""

    stack: str
    resource: str
    steps: tuple[TimelineStep, ...]
    # How many earlier steps are not kept.
    left_out: int
    # True if its last step is a finding that later plans or scans no longer show.
    gone: bool


class Overview(Struct, frozen=True, kw_only=True):
    """Every figure and list that `gate report` shows."""

    # The end of the chosen period, if that has passed.
    now: datetime
    # Whether it has passed, and its start if one was chosen.
    is_past: bool
    since: datetime | None
    # These three are about the believed records, other than the first and the checkpoints.
    records: int
    first_record: datetime | None
    last_record: datetime | None
    last_scan: Record | None
    # True if a scan is late, going by how often the earlier ones ran.
    scan_overdue: bool
    repositories: tuple[str, ...]
    # These are about the chosen period.
    weeks: tuple[Week, ...]
    repeats: tuple[RecurringFinding, ...]
    median_wait: timedelta | None
    waits: int
    undecided: int
    # These are about the ledger up to `now`, each with the most pressing or the newest first.
    open_items: tuple[OpenItem, ...]
    # How many more were open or accepted, where the policy has since told the scan not to look.
    retired: int
    open_applies: tuple[OpenApply, ...]
    expiring: tuple[RecordedAcceptance, ...]
    accepted: tuple[RecordedAcceptance, ...]
    # These three leave out what was over before `since`. The authorizations, corrections and overridden applies.
    exceptions: tuple[Record, ...]
    # Every episode of every finding.
    cases: tuple[FindingEpisode, ...]
    timelines: tuple[Timeline, ...]
    withdrawn: frozenset[str]
    # The applies that have no outcome.
    unconfirmed: frozenset[str]
