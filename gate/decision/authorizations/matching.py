"""Changes by hand that someone authorized.

Within its window, an authorization lets one change be kept or codified: the one that it states, or else the first that
is seen. It covers nothing critical that it does not state. It guards the whole attribute against a routine revert.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from gate.decision.authorizations.stated_values import Unit, units_of
from gate.decision.history import known_since
from gate.decision.rules import Item
from gate.model.decision import Authorization, Run
from gate.model.memory import Memory
from gate.model.paths import parse_names
from gate.model.phrases import some
from gate.model.policy import Group, Policy, Selector
from gate.model.record import Record
from gate.model.report import Attribute, Finding, PlannedChange, Report
from gate.model.terms import DRIFT_KINDS, LEFT_IN_PLACE, Effect

REVERT_RULE = "emergency-revert"
# How long after a change it can still be authorized.
JUST_AFTER = timedelta(hours=24)

ADDRESS = re.compile(r"(module\.|[a-z0-9]+_\w+\.)[\w-]+([.\[].*)?", re.IGNORECASE)

_UNIQUE_ID = re.compile(
    r"arn:|https://|/subscriptions/|projects/|([a-z]+-)+[0-9a-f]{4,}$|[0-9a-f-]{36}$", re.IGNORECASE
)


class _Part(NamedTuple):
    """An attribute, or a whole object that is gone."""

    path: str
    effect: Effect | None
    authorizations: list[Authorization]
    # These and the authorizers of a change that is too old for them: a guard errs on the strict side.
    guardians: list[str]


class Authorizations:
    """The authorizations in force, matched with the findings and planned changes of one report."""

    def __init__(self, memory: Memory, report: Report, run: Run) -> None:
        self._episodes = memory.episodes
        self._planned_at = {stack.name: stack.planned_at for stack in report.stacks}
        self._parts: dict[str, list[_Part]] = {}
        self.notices: list[str] = []
        self._memory, self._report, self._run = memory, report, run
        # By authorization, the differences that it covers in this report.
        self.matched: dict[str, tuple[str, ...]] = {}
        in_force = [
            record
            for record in memory.authorizations.values()
            if record.window and run.time < record.window.end and record.is_about(run.repository)
        ]
        self._in_force = in_force
        named = {record.id: [finding for finding in report.findings if _names(record, finding)] for record in in_force}
        unclear = {record.id for record in in_force if _is_unclear(record, named[record.id])}
        for id in sorted(unclear):
            self.notices.append(f"The authorization {id} fits several resources. Authorize each by its ARN or address.")
        self.notices += (
            f"The plan changes {change.address}, where {authorization.by} authorized a change by hand "
            f"({', '.join(authorization.tickets)}, record {authorization.record}). That change may be in the state by "
            "now, and this may undo it."
            for change in report.changes
            for authorization in self.against(change)
        )
        about = {finding.id: finding for findings in named.values() for finding in findings}.values()
        # New drift comes first, and so has the first claim to an authorization that states nothing.
        for finding in sorted(about, key=lambda finding: finding.kind == "absorbed"):
            records = [record for record in in_force if _names(record, finding)]
            parts: Sequence[Attribute | Finding] = finding.attributes or [finding]
            self._parts[finding.id] = [self._part(finding, part, records, unclear) for part in parts]
        stacks = {"", *self._planned_at}
        self.notices += (notice for stack, notice in self.unmatched(JUST_AFTER) if stack in stacks)

    def unmatched(self, ended_within: timedelta) -> Iterator[tuple[str, str]]:
        """Yields the stack of each authorization that has met no change, and what to say about it."""
        guarding = {authorization.record for change in self._report.changes for authorization in self.against(change)}
        met = {*self.matched, *self._memory.matched, *guarding}
        for record in self._memory.authorizations.values():
            entry, window = record.items[0], record.window
            recent = window and self._run.time < window.end + ended_within and record.is_about(self._run.repository)
            if window and recent and record.id not in met:
                advice = (
                    "Check its names, its value and when the change was made."
                    if self._run.time < window.end
                    else "It has ended."
                )
                stated = f" ({'; '.join(record.stated)})" if record.stated else ""
                place = f" in {entry.stack}" if entry.stack else ""
                said = (
                    f"The authorization {record.id} by {entry.approvers[0].login} ({', '.join(record.tickets)}) has "
                    f"matched nothing. {advice} It is for {entry.resource}{place}, "
                    f"{', '.join(value.path for value in entry.values)}{stated}."
                )
                yield entry.stack, said

    def of(self, finding: Finding) -> tuple[Authorization, ...]:
        """Gives the authorizations that cover a finding, or some of its attributes."""
        if not (parts := self._parts.get(finding.id)):
            return ()
        paths: dict[Authorization, list[str]] = defaultdict(list)
        for part in parts:
            for authorization in part.authorizations:
                paths[authorization].append(part.path)
        return tuple(
            authorization if len(own) == len(parts) else replace(authorization, only=tuple(dict.fromkeys(own)))
            for authorization, own in paths.items()
        )

    def let_stand(self, finding: Finding) -> bool:
        """Says whether all of a finding is authorized, and the apply leaves all of it in place."""
        parts = self._parts.get(finding.id, [])
        return bool(parts) and all(part.authorizations and part.effect in LEFT_IN_PLACE for part in parts)

    def against(self, change: PlannedChange) -> tuple[Authorization, ...]:
        """Gives the authorizations that a planned change may undo: once a fix is in the state, it shows no drift."""
        if not self._in_force:
            return ()
        covering = (
            record
            for record in self._in_force
            if _is_about(record, change)
            and any(_covers(record, path) or (not path and change.action != "create") for path in change.paths)
            # Then the finding is guarded.
            and not any(_covers(record, path) for path in change.undoes)
        )
        return tuple(filter(None, (_authorization(record, None, None) for record in covering)))

    def undone(self, item: Item) -> tuple[str, ...]:
        """Names who authorized what this apply takes back."""
        if isinstance(item, PlannedChange):
            return tuple(sorted({authorization.by for authorization in self.against(item)}))
        parts = self._parts.get(item.id, []) if item.kind != "risky_suppression" else []
        return tuple(sorted({login for part in parts if part.effect not in LEFT_IN_PLACE for login in part.guardians}))

    def _part(self, finding: Finding, part: Attribute | Finding, records: list[Record], unclear: set[str]) -> _Part:
        path, changed_at = part.path if isinstance(part, Attribute) else "", part.attribution.time
        covering = [record for record in records if _covers(record, path)]
        seen = [changed_at or known_since(finding, path, self._episodes), self._planned_at.get(finding.stack)]
        earliest = min(filter(None, seen), default=None)
        in_time = [
            (record, given)
            for record in covering
            if record.id not in unclear and (given := _authorization(record, earliest, changed_at))
        ]
        left, used = self._share_out(finding, part, [record for record, _ in in_time])
        if left and in_time and part.effect in LEFT_IN_PLACE:
            texts = [text for unit in left for text in unit.texts]
            advice = f"state it as the value: {some(texts, str, 3)}" if texts else "have it approved, as it is hidden"
            self.notices.append(
                f"An authorization covers one change, and a critical one only if it states it. Some of the change to "
                f"{path or 'all'} of {finding.address} is not covered. If that is meant too, {advice}."
            )
        authorizations = [given for record, given in in_time if record.id in used and not left]
        return _Part(path, part.effect, authorizations, [record.items[0].approvers[0].login for record in covering])

    def _share_out(
        self, finding: Finding, part: Attribute | Finding, records: Sequence[Record]
    ) -> tuple[list[Unit], set[str]]:
        """The differences that none of the authorizations covers, and the ids of those that cover some."""
        units = units_of(finding, part)
        left, used = list(units), set()

        def take(record: Record, own: Sequence[Unit]) -> None:
            if own:
                used.add(record.id)
                marks = (*self.matched.get(record.id, ()), *(unit.marks[0] for unit in own))
                self.matched[record.id] = tuple(dict.fromkeys(marks))
                left[:] = [unit for unit in left if unit not in own]

        def bound(record: Record) -> set[str]:
            return {*self._memory.matched.get(record.id, ()), *self.matched.get(record.id, ())}

        for record in records:
            for unit in (unit for unit in units if unit.is_stated(record.stated or ())):
                # The same words can fit a second rule, such as one in the other direction.
                if not unit.is_rule or len(bound(record)) < len(record.stated or ()):
                    take(record, [unit])
        unstated = part.severity == "critical" and not any(
            unit.is_stated(record.stated or ()) for unit in units for record in records
        )
        for record in records:
            marks = bound(record)
            take(record, [unit for unit in units if not marks.isdisjoint(unit.marks)])
        for record in records:
            spent = record.id in self._memory.matched or (finding.kind == "absorbed" and record.id in self.matched)
            if record.stated is None:
                # It is from before a value could be stated.
                take(record, [] if spent else list(left))
            elif not spent and part.severity != "critical":
                own = [unit for unit in left if not record.stated or unit.fits(record.stated)]
                most = max(1, len(record.stated))
                # Of several new entries it is not known which was meant, unless one event made them all.
                if max(Counter(unit.lost for unit in own).values(), default=0) <= most or part.attribution.event_id:
                    take(record, own)
        # What was covered when it was harmless may have become critical since.
        if unstated and all(record.stated is not None for record in records):
            return units, set()
        return left, used


def _authorization(record: Record, earliest: datetime | None, changed_at: datetime | None) -> Authorization | None:
    """`earliest` is when the change is first known to have been there."""
    entry, window = record.items[0], record.window
    if not window or (earliest and earliest < window.start - JUST_AFTER):
        return None
    after = window.after_the_change or (earliest and earliest < window.start.replace(microsecond=0))
    return Authorization(
        record=record.id,
        by=entry.approvers[0].login,
        reason=record.reason or "",
        tickets=record.tickets,
        attributes=tuple(value.path for value in entry.values),
        start=window.start,
        end=window.end,
        given="after" if after else "before" if changed_at else "unknown",
    )


def may_revert(authorizers: Sequence[str], owner: str, policy: Policy) -> Group:
    """Gives the group that may approve a revert. Admins stand in for an owner who is anyone with write access."""
    group = policy.groups.get(owner)
    if owner == "writers" or (group and group.permission == "write"):
        group = replace(group or Group(owner), permission="admin")
    # A name that is no group is taken for a login or a team, which then needs write access.
    group = group or Group(owner, owners=(owner.removeprefix("@"),) if " " not in owner else ())
    return replace(group, name="the authorizer or the owner", users=tuple(dict.fromkeys((*authorizers, *group.users))))


def is_bare_name(resource: str) -> bool:
    """Says whether several things can have this name, unlike an address, an ARN, a URL or a generated id."""
    return not (ADDRESS.fullmatch(resource) or _UNIQUE_ID.match(resource))


def _names(record: Record, finding: Finding) -> bool:
    hides_drift = finding.kind == "risky_suppression" and finding.attributes and "added" not in finding.traits
    return bool(hides_drift or finding.kind in DRIFT_KINDS) and _is_about(record, finding)


def _is_about(record: Record, item: Item) -> bool:
    entry = record.items[0]
    # A phone puts the first letter in upper case.
    typed = [entry.resource, entry.resource[:1].lower() + entry.resource[1:]]
    # The parts of a bucket know it only by its name.
    typed += re.findall(r"^arn:[^:]+:s3:::(.+)", typed[1]) if item.type.startswith("aws_s3_") else []
    return entry.stack in ("", item.stack) and any(name in (item.address, *item.cloud_ids) for name in typed)


def _covers(record: Record, path: str) -> bool:
    """Only `*` covers the loss of the whole object, whose path is empty."""
    return any(value.path == "*" or Selector(value.path).covers(parse_names(path)) for value in record.items[0].values)


def _is_unclear(record: Record, findings: Sequence[Finding]) -> bool:
    fitting = [finding for finding in findings if any(_covers(record, part.path) for part in finding.attributes)]
    services = {(finding.stack, *finding.type.split("_")[:2]) for finding in fitting}
    # Several parts of one object can name it. Several of one type that go by that name are in different regions.
    own = (
        finding
        for finding in fitting
        if _is_about(record, replace(finding, cloud_ids=finding.cloud_ids[:1])) or _has_arn(finding)
    )
    namesakes = Counter(type for type, _ in {(finding.type, finding.address) for finding in own})
    return is_bare_name(record.items[0].resource) and (len(services) > 1 or any(n > 1 for n in namesakes.values()))


def _has_arn(finding: Finding) -> bool:
    return any(cloud_id.startswith("arn:") for cloud_id in finding.cloud_ids[:2])
