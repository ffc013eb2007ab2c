"""From the records that saw a finding to the times that it happened.

Drift that many runs see is one episode. It ends when a full plan no longer shows it, and the next sighting starts
another, as does another live value or a new entry in a list. To undo a part of it starts none, and nor does a pull
request that is run again on the same drift.

A pull request has code and options of its own, so a check ends nothing that a scan saw.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from gate.model.digest import digest
from gate.model.record import Entry, Record
from gate.model.report import Attribution
from gate.model.terms import BY_HAND, DRIFT_KINDS

# The outcomes of an item that nothing holds any longer, and that someone or something has answered for.
SETTLED = ("approved", "accepted", "authorized", "safe")
_MOST_RECORDS = 5
_MOST_EVENTS = 20


class Settlement(Struct, frozen=True):
    outcome: str
    action: str | None
    by: tuple[str, ...]
    time: datetime
    pull_request: int | None
    record: str


class Maker(Struct, frozen=True):
    principal: str
    actor: str | None
    event: str | None
    # The session name in the principal is the caller's own word.
    claimed: bool


class Setting(Struct):
    """One attribute's part in an episode. The path is empty where the whole object is meant."""

    # The differences that were new in this episode.
    marks: set[str] = set()
    # By id, the audit events that made those.
    makers: dict[str, Maker] = {}


class DriftedValue(NamedTuple):
    """One value, or one entry of a list: each can have a maker of its own."""

    path: str
    mark: str
    # Only where it is attributed.
    evidence: Attribution | None


class Episode(Struct, kw_only=True):
    stack: str
    kind: str
    resource: str
    type: str
    finding: str
    first_seen: datetime
    last_seen: datetime
    ended: datetime | None = None
    ended_by: str | None = None
    # The path and the mark of each difference that a scan saw.
    scanned: set[tuple[str, str]] = set()
    # Those that this episode changed. What an earlier, unended one had already changed is not among them.
    settings: dict[str, Setting] = {}
    rules: list[str] = []
    pull_requests: list[int] = []
    # The first few.
    records: list[str] = []
    escalated: datetime | None = None
    settlements: list[Settlement] = []
    # By attribute, the differences last seen, each with the ids of the events that made it.
    values: dict[str, dict[str, list[str]]] = {}
    # Since when each has been there, without a break.
    since: dict[str, dict[str, datetime]] = {}


class Episodes(Struct):
    # By stack, then by kind and resource, oldest first.
    known: dict[str, dict[str, list[Episode]]] = {}
    # By stack, the keys of the drift that is going on, and the time of the newest plan.
    going_on: dict[str, list[str]] = {}
    planned_at: dict[str, datetime] = {}

    def __iter__(self) -> Iterator[Episode]:
        return (episode for stack in self.known.values() for episodes in stack.values() for episode in episodes)

    def of(self, stack: str, kind: str, resource: str) -> list[Episode]:
        return self.known.get(stack, {}).get(f"{kind} {resource}", [])

    def is_outdated(self, stack: str, planned_at: datetime | None) -> bool:
        """A stored report can be decided again long after a newer plan was seen."""
        return planned_at is not None and planned_at < self.planned_at.get(stack, planned_at)

    def add(self, record: Record) -> None:
        if record.kind not in ("decision", "scan", "apply", "outcome"):
            return
        outdated = {planned.name for planned in record.stacks if self.is_outdated(planned.name, planned.planned_at)}
        seen: dict[str, list[str]] = {}
        for entry in record.items:
            if entry.kind != "change" and (record.kind != "outcome" or entry.outcome == "not_cleared"):
                if record.kind != "outcome":
                    self._see(record, entry, outdated=entry.stack in outdated)
                if entry.kind in BY_HAND:
                    seen.setdefault(entry.stack, []).append(f"{entry.kind} {entry.resource}")
        for stack in record.stacks:
            if stack.name not in outdated:
                self._end_all_but(stack.name, seen.get(stack.name, []), record, stack.partial)
                self.planned_at |= {stack.name: stack.planned_at} if stack.planned_at else {}

    def forget_before(self, start: datetime) -> None:
        self.known = {
            stack: recent
            for stack, objects in self.known.items()
            if (recent := {key: kept for key, all in objects.items() if (kept := _since(all, start))})
        }

    def _see(self, record: Record, entry: Entry, *, outdated: bool) -> None:
        episodes = self.known.setdefault(entry.stack, {}).setdefault(f"{entry.kind} {entry.resource}", [])
        # An apply is part of the pull request that decided on the item.
        decided_in = entry.basis_pull_request or record.pull_request
        pull = decided_in if record.kind == "apply" else record.pull_request
        episode = continued(episodes, entry, pull, outdated=outdated)
        if episode is None:
            before = episodes[-1] if episodes and not episodes[-1].ended and entry.kind in BY_HAND else None
            episode = Episode(
                stack=entry.stack,
                kind=entry.kind,
                resource=entry.resource,
                type=entry.type,
                finding=entry.id or "",
                first_seen=record.time,
                last_seen=record.time,
                values=dict(before.values) if before else {},
                since=dict(before.since) if before else {},
            )
            if before:
                before.ended = record.time
            episodes.append(episode)
        elif not outdated and episode is episodes[-1] and episode.ended:
            episode.ended, episode.ended_by, episode.since = None, None, {}
        if record.kind == "scan":
            episode.scanned.update((drifted.path, drifted.mark) for drifted in differences(entry))
        _note_differences(episode, entry, record.time)
        episode.last_seen = max(episode.last_seen, record.time)
        episode.rules = list(dict.fromkeys((*episode.rules, *(rule.name for rule in entry.rules))))
        episode.records += [record.id] if len(episode.records) < _MOST_RECORDS else []
        if pull and pull not in episode.pull_requests:
            episode.pull_requests.append(pull)
        if entry.outcome in ("needs_approval", "blocked"):
            episode.escalated = episode.escalated or record.time
        by = tuple(dict.fromkeys(approver.login for approver in entry.approvers))
        settles = entry.outcome in SETTLED and bool(by or record.kind == "decision" or not episode.settlements)
        if record.kind == "decision" or settles:
            # A pull request's latest word replaces its earlier one: an approval can be withdrawn.
            episode.settlements = [
                settlement for settlement in episode.settlements if settlement.pull_request not in (pull, decided_in)
            ]
        if settles:
            time = max((approver.time for approver in entry.approvers), default=record.time)
            episode.settlements.append(Settlement(entry.outcome, entry.action, by, time, decided_in, record.id))

    def _end_all_but(self, stack: str, seen: list[str], record: Record, partial: bool) -> None:
        still = []
        for key in sorted(set(self.going_on.get(stack, ())).difference(seen)):
            last = self.known.get(stack, {}).get(key, [])[-1:]
            if partial or (record.kind == "decision" and any(episode.scanned for episode in last)):
                still.append(key)
            elif last and not last[0].ended:
                last[0].ended, last[0].ended_by = record.time, record.kind
        self.going_on[stack] = [*seen, *still]


def continued(episodes: list[Episode], entry: Entry, pull: int | None, *, outdated: bool = False) -> Episode | None:
    """The episode of which this is one more sighting."""

    def has_news(episode: Episode) -> bool:
        return any(_is_new(drifted, episode.values) for drifted in differences(entry))

    rerun = next((one for one in reversed(episodes) if pull in one.pull_requests), None)
    came_back = rerun and rerun.ended_by == "scan" and not outdated
    if rerun and (entry.kind not in BY_HAND or not (came_back or has_news(rerun))):
        return rerun
    if not episodes or (entry.kind not in DRIFT_KINDS and pull is not None):
        return None
    last = episodes[-1]
    if outdated:
        return last
    return None if last.ended or has_news(last) else last


def differences(entry: Entry) -> Iterator[DriftedValue]:
    if not entry.values:
        # An unmanaged resource's address is only a proposal, and can pass to another one.
        yield DriftedValue("", entry.id or "" if entry.kind == "unmanaged" else "", _attributed(entry.evidence))
    for value in entry.values:
        parts: list[object] = [value.live]
        if isinstance(value.live, list):
            gone = value.recorded if isinstance(value.recorded, list) else []
            parts = [*value.live, *(("gone", part) for part in gone)] or parts
        yield from (DriftedValue(value.path, digest(repr(part))[:12], _attributed(value.evidence)) for part in parts)


def marks_of(entry: Entry) -> list[str]:
    """Each of the differences, as an authorization is bound to it."""
    return [digest(entry.stack, entry.resource, drifted.path, drifted.mark)[:16] for drifted in differences(entry)]


def _attributed(evidence: Attribution | None) -> Attribution | None:
    return evidence if evidence and evidence.status == "attributed" else None


def _is_new(difference: DriftedValue, values: dict[str, dict[str, list[str]]]) -> bool:
    """It was not there, or another event has made it again."""
    events = values.get(difference.path, {}).get(difference.mark)
    return events is None or bool(events and difference.evidence and difference.evidence.event_id not in events)


def _note_differences(episode: Episode, entry: Entry, time: datetime) -> None:
    before, since, episode.values, episode.since = episode.values, episode.since, {}, {}
    for difference in differences(entry):
        path, mark, evidence = difference
        if is_new := _is_new(difference, before):
            episode.settings.setdefault(path, Setting()).marks.add(mark)
        episode.since.setdefault(path, {})[mark] = time if is_new else since.get(path, {}).get(mark, time)
        events = episode.values.setdefault(path, {}).setdefault(mark, [*before.get(path, {}).get(mark, ())])
        if evidence and evidence.principal and (id := evidence.event_id):
            events += [] if id in events else [id]
            if path in episode.settings and mark in episode.settings[path].marks:
                maker = Maker(evidence.principal, evidence.actor, evidence.event, "session name" in evidence.claims)
                episode.settings[path].makers[id] = maker
    for events in (events for marks in episode.values.values() for events in marks.values()):
        del events[:-_MOST_EVENTS]


def _since(episodes: list[Episode], start: datetime) -> list[Episode]:
    return [episode for episode in episodes if episode.last_seen >= start]
