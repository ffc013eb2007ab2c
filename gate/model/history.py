"""A question to `gate log`, and the records that answer it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from msgspec import Struct

from gate.model.change import Change
from gate.model.paths import matches
from gate.model.record import Entry, Record

# `unchecked` is a signature that holds, where no key is trusted.
Trust = Literal["trusted", "unchecked", "unsigned", "untrusted_key", "bad_signature"]
# The kind under which `gate log` lists a change that reached the branch.
MERGE = "merge"
INTENTS = ("intended", "overridden")


class LogFilter(Struct, frozen=True, kw_only=True):
    """What `gate log` is asked for. A record must meet every field that is set, and the first five are patterns."""

    resource: str | None = None
    stack: str | None = None
    rule: str | None = None
    principal: str | None = None
    approver: str | None = None
    pull_request: int | None = None
    kind: str | None = None
    id: str | None = None
    since: datetime | None = None
    before: datetime | None = None
    open: bool = False

    @property
    def wants_changes(self) -> bool:
        """Whether a change that reached the branch can match. It has no resources or rules of its own."""
        return self.kind in (None, MERGE) and not (self.resource or self.rule or self.principal or self.id or self.open)

    def selects(self, change: Change) -> bool:
        """Return whether a change matches. One whose stacks are not known may be of any."""
        stacks, time = change.stacks, change.merged_at
        return (
            self.pull_request in (None, change.pull_request)
            and (not self.stack or stacks is None or any(matches(stack, [self.stack]) for stack in stacks))
            and (not self.approver or any(matches(by.lower(), [self.approver.lower()]) for by in change.approvers))
            and not (time and self.since and time < self.since)
            and not (time and self.before and time >= self.before)
        )


class Sequel(Struct, frozen=True):
    """A later outcome or correction, which is believed and not itself withdrawn."""

    id: str
    kind: str
    outcome: str


class Logged(Struct, frozen=True):
    """A record as `gate log` shows it, with how far it is trusted and what later records say about it."""

    # It holds only the items that were asked for.
    record: Record
    digest: str
    trust: Trust
    sequels: tuple[Sequel, ...]

    @property
    def result(self) -> str | None:
        """What came of an apply."""
        return next((sequel.outcome for sequel in reversed(self.sequels) if sequel.kind == "outcome"), None)

    @property
    def marks(self) -> list[str]:
        """The words that flag the record in a listing, such as `open` or `withdrawn`."""
        record, corrections = self.record, {sequel.outcome for sequel in self.sequels if sequel.kind == "correction"}
        intent = record.kind == "apply" and record.outcome in INTENTS
        change = record.change_of()
        marks = {
            "ungated": change and change.ungated,
            "open": intent and not self.result and "withdrawn" not in corrections,
            "withdrawn": "withdrawn" in corrections,
            "corrected": "corrected" in corrections,
            self.trust: self.trust not in ("trusted", "unchecked"),
            "override": record.outcome == "overridden",
            "after_the_change": record.window and record.window.after_the_change,
            "not_default_branch_code": not record.job.default_branch_code,
        }
        return [name for name, holds in marks.items() if holds]


class Listing(Struct, frozen=True):
    """What `gate log` has found. Both the records and the changes come oldest first."""

    records: Iterable[Logged]
    changes: tuple[Change, ...]
    # A limit has left older ones out.
    more: bool
    # Set if the forge was asked for changes.
    forge: str | None


def entries(record: Record) -> tuple[Entry, ...]:
    """Return one entry for each row of the listing. A record without items has one row, which names its stacks."""
    stacks = ", ".join(planned.name for planned in record.stacks)
    return record.items or (Entry(stack=stacks, resource="", kind="", outcome=""),)


def principals(entry: Entry) -> list[str]:
    """Return the principals to whom an audit event attributes the change."""
    evidence = [entry.evidence, *(value.evidence for value in entry.values)]
    return list(
        dict.fromkeys(attribution.principal for attribution in evidence if attribution and attribution.principal)
    )
