"""What `gate audit` says about one period of one branch. docs/audit.md explains each part."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from gate.model.change import Change, Time
from gate.model.ledger_audit import LedgerAudit
from gate.model.record import Head
from gate.model.release import Standing
from gate.model.review import ForgeName

# In the order in which they are shown.
ExceptionKind = Literal[
    "ungated",
    "left_the_branch",
    "unmerged_apply",
    "override",
    "emergency",
    "self_approval",
    "advisory",
    "expired_acceptance",
    "no_outcome",
    "failed_apply",
    "by_hand",
    "unrecorded",
    "correction",
    "before_the_gate",
]
# Whether the author and an approver are different people.
Separation = Literal["yes", "no", "no approver"]


class Period(Struct, frozen=True):
    """The time from `since` until just before `before`."""

    since: Time
    before: Time

    def __contains__(self, time: datetime | None) -> bool:
        return time is not None and self.since <= time < self.before


class Consent(Struct, frozen=True, kw_only=True):
    """A person's approval of a change, as it stood at the merge."""

    login: str
    time: datetime
    reason: str
    # A rule asked for it, and the gate found that it met the rule.
    counted: bool


class AuditedChange(Struct, frozen=True, kw_only=True):
    """One row of the population."""

    change: Change
    approvals: tuple[Consent, ...] = ()
    # Those who approved, at its own apply, what no decision had covered.
    apply_approvals: tuple[Consent, ...] = ()
    stacks: tuple[Standing, ...] = ()
    tickets: tuple[str, ...] = ()
    before_the_gate: bool = False
    # The ids of the records that tell its story, oldest first.
    records: tuple[str, ...] = ()

    @property
    def separation(self) -> Separation:
        if any(approval.login.lower() != self.change.author.lower() for approval in self.approvals):
            return "yes"
        return "no" if self.approvals else "no approver"


class AuditException(Struct, frozen=True, kw_only=True):
    """One thing that did not go the ordinary way."""

    kind: ExceptionKind
    time: datetime | None
    # The change that it belongs to, by `change_id`.
    change: str | None = None
    stack: str = ""
    resource: str = ""
    what: str
    who: str = ""
    # What became of it.
    settled: str = ""
    # None for what is a matter of the past, and that no later event can settle.
    is_open: bool | None = None
    records: tuple[str, ...] = ()


class Sample(Struct, frozen=True):
    """The changes that a seed draws from the population, by `change_id`."""

    seed: str
    drawn: frozenset[str]


class Audit(Struct, frozen=True, kw_only=True):
    """All that the folder says, apart from the records themselves."""

    forge: ForgeName
    repository: str
    branch: str
    tip: str
    period: Period
    made_at: datetime
    # The first sign of the gate, if there is any.
    adopted_at: datetime | None
    # Both are oldest first, the exceptions within each kind.
    changes: tuple[AuditedChange, ...]
    exceptions: tuple[AuditException, ...]
    sample: Sample | None
    # Pushed commits that are dated before the period, although nothing shows that the branch had them by then.
    undated: tuple[str, ...]
    # None without a ledger.
    ledger: LedgerAudit | None
    ledger_started_at: datetime | None
    # The scans in the period, and how many of them could not read a source.
    scans: int
    incomplete_scans: int

    @property
    def told(self) -> list[AuditedChange]:
        """The changes that get a story: all, or else those of the sample and those with an exception."""
        if self.sample is None:
            return list(self.changes)
        wanted = self.sample.drawn | {found.change for found in self.exceptions if found.kind != "before_the_gate"}
        return [audited for audited in self.changes if change_id(audited.change) in wanted]


class Manifest(Struct, frozen=True, kw_only=True):
    """What is signed about a folder, beside the list of its files. It is stored, so a new field needs a default."""

    version: Literal[1] = 1
    gate_version: str
    made_at: Time
    # The job that made the folder. None if it was made locally.
    made_by: str | None
    repository: str
    branch: str
    tip: str
    period: Period
    changes: int
    exceptions: int
    seed: str | None
    # Both are None without a ledger.
    ledger_head: Head | None
    ledger_faults: int | None


class FolderCheck(Struct, frozen=True, kw_only=True):
    """The answer of `gate audit verify`."""

    # None unless a trusted key signed it.
    manifest: Manifest | None
    faults: tuple[str, ...]
    files: int
    records: int


def change_id(change: Change) -> str:
    """Return a pull request's number, or the commit of a change that had none."""
    return str(change.pull_request or change.commit)
