"""One record of the ledger. docs/ledger-format.md explains each field.

Stored records must open in every later release, so a new field needs a default.
"""

from collections.abc import Collection
from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from gate.model.change import Change, StandingReview, Time
from gate.model.known import Known
from gate.model.report import Attribution, Kept
from gate.model.review import ForgeName
from gate.model.standing import StackHalt
from gate.model.terms import GLOBAL, Action, Effect, Severity

RecordKind = Literal[
    "init", "checkpoint", "decision", "acceptance", "apply", "outcome", "authorization", "correction", "scan"
]
Sha256 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


class Head(Struct, frozen=True):
    """A record's place in the chain, and the SHA-256 of its file."""

    number: int
    digest: str

    def __str__(self) -> str:
        return f"{self.number}:{self.digest}"


class Link(Struct, frozen=True):
    """Another record, and the SHA-256 of its file."""

    id: str
    digest: Sha256


class Provenance(Struct, frozen=True, kw_only=True):
    """The job that made a record, as its runner describes it. Outside a pipeline, only the defaults."""

    forge: ForgeName | None = None
    workflow: str | None = None
    name: str | None = None
    event: str | None = None
    url: str | None = None
    ref: str | None = None
    started_by: str | None = None
    default_branch_code: bool = False


class Versioned(Struct, frozen=True):
    """A rule or a policy, with a digest of what it said."""

    name: str
    version: str


class Approver(Struct, frozen=True, kw_only=True):
    """A person whose approval counted, with the rule and the group for which it did."""

    login: str
    time: Time
    reason: str = ""
    rule: str = ""
    group: str = ""


class Value(Struct, frozen=True, kw_only=True):
    """One attribute, masked. For a collection, the values hold only the entries that differ."""

    path: str
    summary: str = ""
    recorded: Any = None
    live: Any = None
    # What the apply leaves.
    declared: Any = None
    effect: Effect | None = None
    evidence: Attribution | None = None


class Entry(Struct, frozen=True, kw_only=True):
    """What a record says about one finding, one planned change or one authorized resource."""

    stack: str
    resource: str
    type: str = ""
    # A kind of finding, `change` or `emergency`.
    kind: str
    # A finding's id.
    id: str | None = None
    digest: str = ""
    # A keyed digest of a finding's hidden values.
    seal: str | None = None
    cloud_ids: tuple[str, ...] = ()
    severity: Severity | None = None
    summary: str = ""
    effect: Effect | None = None
    planned: Action | None = None
    # The change is to a deposed object, and not to the one at this address.
    deposed: bool = False
    values: tuple[Value, ...] = ()
    evidence: Attribution | None = None
    rules: tuple[Versioned, ...] = ()
    options: tuple[str, ...] = ()
    # The option that was taken, or for a planned change, what it does.
    action: str | None = None
    approvers: tuple[Approver, ...] = ()
    escalated_to: tuple[str, ...] = ()
    owner: str | None = None
    outcome: str
    # The reason, the last day and the origin of an acceptance.
    reason: str | None = None
    accepted_until: date | None = None
    accepted_by: Literal["approval", "file"] | None = None
    # The record on which this rests, and its pull request.
    basis: str | None = None
    basis_pull_request: int | None = None


class Planned(Struct, frozen=True, kw_only=True):
    """The plan of one stack."""

    name: str
    plan_digest: Sha256
    planned_at: Time | None = None
    partial: bool = False


class Window(Struct, frozen=True):
    """The time for which an authorization is in force."""

    start: Time
    end: Time
    # By the authorizer's own word, the change had already been made.
    after_the_change: bool = False


class Listed(Struct, frozen=True, kw_only=True):
    """A scan's inventory. A place is an account and a region, with a space between them."""

    # Every type was read in every place, and held against every stack.
    complete: bool
    # The places of which that is true.
    places: tuple[str, ...] = ()
    # The place of each unmanaged resource, by the id of its finding.
    found: dict[str, str] = {}


class Scope(Struct, frozen=True):
    """What the policy said that a scan is to cover. An empty list rules nothing out."""

    stacks: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()

    def leaves_out(self, stack: str, place: str) -> bool:
        """Return whether the policy excludes this stack or place from the scan. Either may be empty."""
        account, _, region = place.partition(" ")
        asked = (stack, self.stacks), (account, self.accounts), ("" if region == GLOBAL else region, self.regions)
        return any(name and listed and name not in listed for name, listed in asked)


class LeftOpen(Struct, frozen=True, kw_only=True):
    """What a scan left to a person: in one stack, or for unmanaged resources, in one place."""

    stack: str = ""
    place: str = ""
    count: int
    owner: str
    # A refresh-only plan showed it, so another can show that it is gone.
    refresh_only: bool = False

    def is_rechecked(self, read: Collection[str], refresh_only: Collection[str]) -> bool:
        """Return whether a scan that read the stacks and places in `read` has looked at this again.

        A refresh-only plan cannot show that what a full plan found is gone.
        """
        return (self.stack or self.place) in read and (self.refresh_only or self.stack not in refresh_only)


class Record(Struct, frozen=True, kw_only=True):
    """One event in the ledger, such as a decision, an apply or a scan."""

    version: Literal[1] = 1
    id: str
    kind: RecordKind
    time: Time
    # These four are set each time that the record is offered to the chain.
    number: int = 0
    previous: Link | None = None
    signed: bool = False
    # DER, in base64.
    public_key: str | None = None

    gate_version: str
    job: Provenance = Provenance()
    account: str | None = None
    repository: str | None = None
    pull_request: int | None = None
    commit: str | None = None
    base: str | None = None
    # The key of the gate, where there are several.
    key: str | None = None
    # In a decision, its pull request. In an apply, also all that reached the branch since the stack's last apply.
    changes: tuple[Change, ...] = ()
    policy: Versioned | None = None
    outcome: str
    reason: str | None = None
    tickets: tuple[str, ...] = ()
    stacks: tuple[Planned, ...] = ()
    # The SHA-256 of each masked report that the job read, by name. The first release listed plan files too.
    files: dict[str, Sha256] = {}
    items: tuple[Entry, ...] = ()
    # The apply of an outcome, or what a correction corrects.
    refers_to: str | None = None
    window: Window | None = None
    # The values that an authorization states. None in one from before they could be stated.
    stated: tuple[str, ...] | None = None
    # By authorization, a digest of each difference that it covers in this record's plans.
    matched: dict[str, tuple[str, ...]] | None = None
    # By stack, the names in this record's plans that no earlier record has.
    known: dict[str, Known] = {}
    # In an apply or its outcome: by address and field, digests of what tells an object from its namesake elsewhere.
    identities: dict[str, dict[str, str]] = {}
    # In an apply that was let through unchecked or unrecorded: what could not be reached.
    outage: str | None = None
    # Set where the record had to wait for the ledger.
    recorded_at: Time | None = None
    kept: tuple[Kept, ...] = ()
    # The keys of kept drift that is now gone or declared.
    settled: tuple[str, ...] = ()
    # In a scan: None if it took no inventory, and each source that it could not read, with the stacks concerned.
    inventory: Listed | None = None
    unread: dict[str, tuple[str, ...]] = {}
    scope: Scope | None = None
    left_open: tuple[LeftOpen, ...] = ()
    # In a scan: its reasons not to release. None in one from before they were recorded.
    halts: tuple[StackHalt, ...] | None = None
    # In a scan: the stacks whose plans were refresh-only.
    refresh_only: tuple[str, ...] = ()
    # In a checkpoint: what a check needs from all earlier records.
    memory: Raw = Raw(b"null")

    def change_of(self, entry: Entry | None = None) -> Change | None:
        """Return the change whose decision covers an item, or else the one that the record is for.

        In an apply, an item that no decision covers comes without the change's reviews: no reviewer is known to have
        seen it.
        """
        number = (entry and entry.basis_pull_request) or self.pull_request
        own = (
            change
            for change in self.changes
            if (change.pull_request == number if number else change.tip == self.commit)
        )
        found = next(own, None)
        unseen = self.kind == "apply" and entry and entry.kind and not entry.basis_pull_request
        return replace(found, reviews=()) if found and unseen else found

    def other_reviews(self, entry: Entry) -> tuple[StandingReview, ...]:
        """Return the standing reviews of an item's change, apart from those that counted for a rule."""
        change, counted = self.change_of(entry), {approver.login for approver in entry.approvers}
        return tuple(review for review in change.reviews if review.login not in counted) if change else ()

    def is_about(self, repository: str | None) -> bool:
        """Return whether the record is for this repository. It is taken to be if either name is missing."""
        return not (repository and self.repository) or self.repository.lower() == repository.lower()
