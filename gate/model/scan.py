"""What a scheduled scan concludes from a decision. docs/scanning.md explains each part."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Literal, get_args

from msgspec import Struct

from gate.model.decision import Decision, Disposition
from gate.model.inventory import Inventory
from gate.model.report import Finding
from gate.model.terms import DRIFT_KINDS, at_least

# `incomplete` outranks the others: something could not be read, so the rest is not the whole truth.
ScanOutcome = Literal["incomplete", "blocked", "open", "clear"]
HaltReason = Literal[
    "missing_approval",
    "destructive_action",
    "security_exposure",
    "source_conflict",
    "release_integrity",
    "unreachable_source",
]
HALT_REASONS: tuple[HaltReason, ...] = get_args(HaltReason)
# A stack, and an address in it.
ResourceKey = tuple[str, str]


class Unread(Struct, frozen=True):
    """Something that the scan should have read, and could not."""

    source: Literal["plan", "audit_log", "live", "inventory", "ledger", "forge"]
    # The stacks, or the accounts and regions, that it leaves in the dark.
    scope: tuple[str, ...]
    tried: str
    needs: str


def short_of_a_plan(unread: Iterable[Unread]) -> list[str]:
    """The stacks whose plan is missing, broken, partial or too old."""
    return list(dict.fromkeys(name for missed in unread if missed.source == "plan" for name in missed.scope))


class Halt(Struct, frozen=True):
    """One reason not to release."""

    reason: HaltReason
    stack: str
    address: str
    detail: str
    finding: str | None = None


class LooseEnd(Struct, frozen=True, kw_only=True):
    """A doubt that is no finding: an unapplied change, an apply that did not end well, or what an earlier scan left."""

    kind: Literal["unapplied", "blocked", "no_outcome", "failed", "override", "not_rechecked"]
    stack: str
    address: str = ""
    detail: str
    owner: str
    record: str | None = None
    # A change that no rule holds only waits for its apply, and not for a person.
    open: bool = True


class Guardrail(Struct, frozen=True, kw_only=True):
    """A proposal that would stop one attribute from drifting again."""

    kind: Literal["deny", "suppress", "variable"]
    why: str
    how: str
    # To be pasted. None where the gate does not know the cloud's actions.
    text: str | None = None
    language: Literal["json", "yaml", "hcl"] | None = None
    caveats: tuple[str, ...] = ()


class Recurrence(Struct, frozen=True, kw_only=True):
    """An attribute that had three or more episodes of drift in 30 days."""

    finding: str
    stack: str
    address: str
    # The attribute's path. It is empty where the whole resource was deleted.
    setting: str
    count: int
    window_start: datetime
    window_end: datetime
    # When the ledger first saw each episode.
    times: tuple[datetime, ...]
    # How many episodes an audit event attributes to each principal, and how many have no such event.
    principals: dict[str, int]
    unattributed: int
    # The principals whose session name is the caller's own word.
    claimed: tuple[str, ...]
    records: tuple[str, ...]
    # The day on which the count falls below the threshold, unless it drifts again.
    lapses_on: date
    owner: str
    guardrail: Guardrail


class Tally(Struct, frozen=True):
    """How many times one resource began to drift in one ISO week, under one rule or under none."""

    week: str
    stack: str
    address: str
    rule: str | None
    count: int


class RecurrenceSummary(Struct, frozen=True):
    """The recurrences that a scan found, and the weekly counts of recent drift."""

    recurrences: tuple[Recurrence, ...]
    tallies: tuple[Tally, ...]


class Gap(Struct, frozen=True):
    """Two scans in a row, and how many were due between them."""

    start: datetime
    end: datetime
    missed: int


class Cadence(Struct, frozen=True, kw_only=True):
    """How often the scan runs, and which runs were missed."""

    # How many ran in the last 30 days. None without a ledger.
    earlier_scans: int | None
    previous: datetime | None = None
    every_seconds: int | None = None
    # True if --every gave the interval. Otherwise it is the usual time between the recorded scans.
    stated: bool = False
    gaps: tuple[Gap, ...] = ()

    @property
    def every(self) -> timedelta | None:
        return timedelta(seconds=self.every_seconds) if self.every_seconds else None

    @property
    def missed(self) -> int:
        return sum(gap.missed for gap in self.gaps)


class Remedy(Struct, frozen=True, kw_only=True):
    """One finding's line in the reconciliation plan."""

    finding: str
    # None for a kind that is settled otherwise, as `why` then says.
    disposition: Disposition | None
    decided: bool
    why: str
    owner: str
    revert_breaks: tuple[str, ...]
    # Steps count from 1. What is in one step depends on nothing else in it.
    step: int = 1
    # The addresses to deal with first. One without an index stands for all its instances.
    after: tuple[str, ...] = ()


class Unexplained(Struct, frozen=True):
    """A change for which the part of the audit log that was searched has no event."""

    finding: str
    path: str
    searched_from: date | None
    known_since: datetime | None

    @property
    def certainly_older(self) -> bool:
        """Whether the ledger saw the change before the first day that was searched."""
        return bool(self.searched_from and self.known_since and self.known_since.date() < self.searched_from)


class Setup(Struct, frozen=True, kw_only=True):
    """What the scan was given, and where its results go."""

    expected: tuple[str, ...] | None
    audit_log: str | None
    live: str | None
    ledger: str | None
    out: str
    # Why it was not recorded, and why no issue is kept. None where it is.
    not_recorded: str | None
    not_published: str | None


class Scan(Struct, frozen=True, kw_only=True):
    """Everything that one run of `gate scan` concluded."""

    outcome: ScanOutcome
    decision: Decision
    setup: Setup
    # The ids of the findings that wait for a person.
    open: frozenset[str]
    loose_ends: tuple[LooseEnd, ...]
    unread: tuple[Unread, ...]
    halts: tuple[Halt, ...]
    # The ids of the findings in which a control is weaker than it was, decided or not.
    exposures: frozenset[str]
    remedies: tuple[Remedy, ...]
    unexplained: tuple[Unexplained, ...]
    cadence: Cadence
    # None without a ledger.
    repeats: RecurrenceSummary | None
    inventory: Inventory | None
    # The stacks whose plans say nothing of the code, or of what an apply would do.
    refresh_only: frozenset[str]
    # The owner of whatever has none of its own, from the policy.
    owner: str

    @property
    def still_live(self) -> list[Finding]:
        """Drift that waits for nobody, yet keeps the issue open: all but what is declared, or accepted and mild."""
        return [
            finding
            for finding in self.decision.report.findings
            if finding.kind in DRIFT_KINDS and finding.id not in self.open
            if any(part.effect != "codifies" for part in finding.attributes) or finding.effect != "codifies"
            if self.decision.rulings[finding.id].status != "accepted" or at_least(finding.severity, "high")
        ]

    @property
    def open_count(self) -> int:
        return len(self.open) + sum(loose_end.open for loose_end in self.loose_ends)
