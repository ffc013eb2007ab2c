"""The masked report: all that deciding and rendering know about a plan."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from gate.model.diff import Diff
from gate.model.digest import digest
from gate.model.fix import Offer
from gate.model.known import Known
from gate.model.source import Location
from gate.model.terms import KINDS, LEFT_IN_PLACE, Action, Actor, Effect, Kind, Noise, Severity, SourceName, Trait, rank

HIDDEN = "(hidden)"


class Sighting(Struct, frozen=True, kw_only=True):
    """One audit event."""

    principal: str
    actor: Actor
    time: datetime
    event_id: str
    event: str
    channel: str
    # Which of "session name" and "channel" are only the caller's own word.
    claims: tuple[str, ...]


class Attribution(Struct, frozen=True):
    """What the audit log says about who made a change."""

    status: Literal["attributed", "ambiguous", "unattributable", "unreachable", "not_checked"] = "not_checked"
    # These are set only when it is attributed, and the reason only when it is not.
    principal: str | None = None
    event_id: str | None = None
    time: datetime | None = None
    reason: str | None = "No audit log was read."
    actor: Actor | None = None
    event: str | None = None
    channel: str | None = None
    # Which of "session name" and "channel" are only the caller's own word.
    claims: tuple[str, ...] = ()
    candidates: tuple[Sighting, ...] = ()
    # The search was complete, from this day if that is known, and no event in it bears on the change.
    no_event: bool = False
    searched_from: date | None = None


class Attribute(Struct, frozen=True, kw_only=True):
    """One difference. For a collection, the three values hold only the entries that differ."""

    path: str
    summary: str
    severity: Severity
    effect: Effect | None = None
    recorded: Any = None
    live: Any = None
    planned: Any = None
    hidden: bool = False
    # The change by hand made things safer, and the apply takes that back.
    undoes_fix: bool = False
    # Some of the change weakens a control.
    weakens: bool = False
    forces_replacement: bool = False
    # In a source conflict, the value that the audit log's last write left.
    audit_log: Any = None
    attribution: Attribution = Attribution()
    # For JSON or YAML in a string, the paths inside it that differ.
    parts: tuple["Attribute", ...] = ()

    @property
    def order(self) -> tuple[object, ...]:
        """A sort key that puts the worst first."""
        return rank(self.severity, self.effect), self.path, self.hidden


class Finding(Struct, frozen=True, kw_only=True):
    """Something in a plan, or about it, that a rule can act on, such as drift or the loss of a resource."""

    id: str
    stack: str
    kind: Kind
    address: str
    type: str
    severity: Severity
    summary: str
    effect: Effect | None = None
    # What the plan does to the object.
    action: Action | None = None
    traits: tuple[Trait, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    location: Location | None = None
    # The file whose code owners answer for the object.
    owned_file: str | None = None
    # Drifted resources that bring this about, and resources that this drift changes.
    caused_by: tuple[str, ...] = ()
    affects: tuple[str, ...] = ()
    # Whether the id pins down the live value, so that an acceptance can be bound to it.
    acceptable: bool = False
    # True if a value is masked or not yet known, so that it could change while the digest stays the same.
    opaque: bool = False
    # What an approval of this finding is bound to.
    digest: str
    # What else an approval is bound to, where the digest cannot tell it: a keyed digest of the hidden values.
    seal: str | None = None
    attribution: Attribution = Attribution()
    # How the cloud names a drifted object, and what it belongs to.
    cloud_ids: tuple[str, ...] = ()
    # For each part of absorbed drift, the ids of the findings that had it.
    absorbs: tuple[tuple[str, ...], ...] = ()
    absorbed_since: Annotated[datetime, Meta(tz=True)] | None = None
    # The resources to which the code attaches this one, as a bucket is to its policy.
    parents: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        """The ids under which the finding may have been accepted: its own, and those of the drift that it absorbs."""
        return self.id, *(id for part in self.absorbs for id in part)

    @property
    def only_listed(self) -> bool:
        """Whether the finding is left out of the rules that do not name the trait `unconfirmed`.

        That is so if another stack or a controller may have made the change, unless the finding is critical.
        """
        return "unconfirmed" in self.traits and self.severity != "critical"

    @property
    def opens_critically(self) -> bool:
        """Whether some of it is a critical opening, such as port 22 to the world."""
        return any(attribute.weakens and attribute.severity == "critical" for attribute in self.attributes)

    @property
    def was_safer(self) -> bool:
        """Whether the change by hand made every attribute safer, and the apply takes that back."""
        return bool(self.attributes) and all(
            attribute.undoes_fix and not attribute.weakens for attribute in self.attributes
        )

    @property
    def can_be_accepted(self) -> bool:
        """Whether an acceptance can cover the finding.

        To accept a live value is to leave it as it is, so an apply that changes the value needs its own approval.
        """
        effects = {self.effect, *(attribute.effect for attribute in self.attributes)}
        return self.acceptable and effects <= {None, *LEFT_IN_PLACE}

    @property
    def order(self) -> tuple[object, ...]:
        """A sort key that puts the worst first."""
        severity, effect = rank(self.severity, self.effect)
        return severity, KINDS.index(self.kind), effect, self.stack, _naturally(self.address), self.address


class PlannedChange(Struct, frozen=True, kw_only=True):
    """What the plan does to one resource."""

    stack: str
    address: str
    type: str
    action: Action
    owned_file: str | None = None
    caused_by: tuple[str, ...] = ()
    # Filled only when the policy could read the values, or a record is to show them.
    attributes: tuple[Attribute, ...] = ()
    # True if a value is masked or not yet known, so that it could change while the digest stays the same.
    opaque: bool = False
    digest: str
    # A keyed digest of the hidden values, as in a finding.
    seal: str | None = None
    deposed: bool = False
    # It does nothing but take back what changed outside Terraform, reported or not.
    only_reverts: bool = False
    # The attributes that it changes, and those in which a finding says that it undoes drift. "" is the whole object.
    paths: tuple[str, ...] = ()
    undoes: tuple[str, ...] = ()
    cloud_ids: tuple[str, ...] = ()


class Kept(Struct, frozen=True, kw_only=True):
    """Drift that an apply writes into the state, if only by failing, and what a later plan needs to find it again."""

    stack: str
    address: str
    finding: str
    severity: Severity
    # The recorded values of the top-level attributes that differ, where all of a value may be shown.
    baseline: dict[str, Any] = {}
    # A digest of each difference within those.
    differences: tuple[str, ...] = ()
    # The other top-level attributes that differ.
    hidden: tuple[str, ...] = ()
    # Those of them that the apply was to put back.
    undoing: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The name under which the memory holds this drift, and by which a later record settles it."""
        return digest(
            self.address, self.finding, self.differences, self.hidden, *(self.undoing if self.hidden else ())
        )[:16]


class SuppressionUse(Struct, frozen=True):
    """A suppression from the policy, and what it hid."""

    selects: str
    owner: str
    reason: str
    until: date | None
    expired: bool
    hid: tuple[str, ...]


class Stack(Struct, frozen=True, kw_only=True):
    """What a report says about one stack's plan as a whole."""

    name: str
    tool_version: str | None
    planned_at: Annotated[datetime, Meta(tz=True)] | None
    # A digest of the masked findings and changes. One of the file would let someone test a guess at a secret.
    plan_digest: str
    # A digest of the policy's settings that shaped this report.
    settings_digest: str
    resources: int
    types: tuple[str, ...]
    noise: dict[Noise, int]
    # What the comparison could not see in this plan, beyond what it never sees.
    gaps: tuple[str, ...]
    # The sources of evidence that were asked, each with why it could not be read, or None.
    sources: dict[SourceName, str | None] = {}
    partial: bool = False
    # True if the plan was compared with the kept drift in the ledger's memory.
    recalled: bool = False


class Report(Struct, frozen=True):
    """The masked findings and planned changes of one or more stacks."""

    stacks: tuple[Stack, ...] = ()
    findings: tuple[Finding, ...] = ()
    changes: tuple[PlannedChange, ...] = ()
    suppressions: tuple[SuppressionUse, ...] = ()
    # The next three fields are for the ledger. This is the drift that an apply would write into the state.
    kept: tuple[Kept, ...] = ()
    # The keys of kept drift that is now gone or declared.
    settled: tuple[str, ...] = ()
    # By stack, the names that its plan shows.
    known: dict[str, Known] = {}
    # Only a check has these. A change has none in a very large plan, or in a report of an earlier release.
    diffs: tuple[Diff, ...] = ()
    # Only a check has these too. Like the diffs, they are for people, and no decision reads them.
    offers: tuple[Offer, ...] = ()


def blind_digest(item: Finding | PlannedChange) -> str:
    """Return the digest of an item that holds another stack's secret.

    It rests on no value, so this stack's plan alone, in which nothing marks the value as secret, gives the same digest.
    """
    if isinstance(item, PlannedChange):
        return digest("blind", item.stack, item.address, item.action, item.deposed, item.paths)
    paths = sorted({(attribute.path, attribute.effect or "") for attribute in item.attributes})
    return digest("blind", item.stack, item.kind, item.address, item.action, item.severity, paths)


def sealed_digest(finding: Finding) -> str:
    """Return the digest and the seal that an apply must find again.

    A blind digest goes without its seal, because only the run that had both stacks could make that.
    """
    return finding.digest + (finding.seal if finding.seal and finding.digest != blind_digest(finding) else "")


def blinded(item: Finding | PlannedChange) -> Finding | PlannedChange:
    """Return the item without its values, for a run that has learnt that one of them is another stack's secret."""
    attributes = tuple(
        replace(
            attribute,
            summary=f"{attribute.path} changed (value hidden)",
            recorded=HIDDEN,
            live=HIDDEN,
            planned=HIDDEN,
            hidden=True,
            parts=(),
        )
        for attribute in item.attributes
    )
    if isinstance(item, Finding) and attributes:
        return replace(item, attributes=attributes, summary=attributes[0].summary)
    return replace(item, attributes=attributes)


def merged(reports: Sequence[Report]) -> Report:
    """Join the reports of several stacks into one, with the worst findings first."""
    hid: dict[SuppressionUse, tuple[str, ...]] = {}
    for use in (use for report in reports for use in report.suppressions):
        key = replace(use, hid=())
        hid[key] = hid.get(key, ()) + use.hid
    return Report(
        stacks=tuple(sorted((stack for report in reports for stack in report.stacks), key=lambda stack: stack.name)),
        findings=tuple(
            sorted((finding for report in reports for finding in report.findings), key=lambda finding: finding.order)
        ),
        changes=tuple(change for report in reports for change in report.changes),
        suppressions=tuple(replace(use, hid=addresses) for use, addresses in hid.items()),
        kept=tuple(kept for report in reports for kept in report.kept),
        settled=tuple(key for report in reports for key in report.settled),
        known={stack: names for report in reports for stack, names in report.known.items()},
        diffs=tuple(diff for report in reports for diff in report.diffs),
        offers=tuple(offer for report in reports for offer in report.offers),
    )


# Findings are sorted again whenever some are added.
@lru_cache(maxsize=16384)
def _naturally(address: str) -> str:
    """Return a sort key that puts [2] before [10]."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), address)
