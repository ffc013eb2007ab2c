"""Groups the ledger's sightings of a finding into episodes, so that drift which many runs see counts once.

Terms:

- A *sighting* is a finding in the record of a decision, a scan or an apply.
- A *difference* is one live value of an attribute, or one entry that a list gained or lost. Its *mark* is a short
  digest of that value or entry.
- An *episode* is one stretch of one kind of finding on one resource, from first seen to ended.
- A plan is *outdated* if the ledger has already seen a newer plan of its stack.

Rules for drift and orphaned resources:

1. A sighting continues the resource's latest episode, unless that has ended or the sighting has a new difference. A
   difference is also new if another audit event has made it again. Undoing a part of the drift adds none.
2. Any other sighting starts an episode, and ends the one before it.
3. An episode also ends when a full plan of its stack no longer shows the finding. But a pull request has code and
   options of its own, so its plan ends no episode that a scan saw.
4. A pull request that is run again on the same drift continues the episode that it saw before, even one that has
   ended, unless a scan ended it.
5. An outdated plan ends nothing, and starts an episode only for a resource that has none.

Rule 3 does not apply to other kinds of finding. Those that are about a change, such as `destroy`, have one episode for
each pull request.

Example, for the open ports of one security group:

    Record                                   Result
    1. A scan sees port 22.                  Episode 1 starts.
    2. A pull request sees port 22.          Episode 1 continues.
    3. Another pull request sees no drift.   Episode 1 continues, because a scan saw it.
    4. A scan sees ports 22 and 80.          Episode 1 ends, and episode 2 starts.
    5. A scan sees only port 80.             Episode 2 continues.
    6. A scan sees no drift.                 Episode 2 ends.
    7. A scan sees port 80.                  Episode 3 starts.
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
    """How an episode's finding came to pass: by an approval, an acceptance, an authorization or the safe list."""

    outcome: str
    # What was chosen, such as `revert` or `codify`.
    action: str | None
    by: tuple[str, ...]
    time: datetime
    pull_request: int | None
    record: str


class Maker(Struct, frozen=True):
    """Who made a difference, according to one audit event."""

    principal: str
    actor: str | None
    event: str | None
    # The session name in the principal is the caller's own word.
    claimed: bool


class Setting(Struct):
    """One attribute's part in an episode. The path is empty where the whole object is meant."""

    # The marks of the differences that were new in this episode.
    marks: set[str] = set()
    # By id, the audit events that made those.
    makers: dict[str, Maker] = {}


class DriftedValue(NamedTuple):
    """One difference: a value, or one entry of a list. Each can have a maker of its own."""

    path: str
    mark: str
    # None unless the difference is attributed.
    evidence: Attribution | None


class Episode(Struct, kw_only=True):
    """One stretch of one finding on one resource, from when it was first seen to when it ended."""

    stack: str
    kind: str
    resource: str
    type: str
    # The finding's id at the first sighting.
    finding: str
    first_seen: datetime
    last_seen: datetime
    ended: datetime | None = None
    # The kind of the record that no longer showed it. None if it has not ended, or a new episode took its place.
    ended_by: str | None = None
    # The path and the mark of each difference that a scan saw.
    scanned: set[tuple[str, str]] = set()
    # By path, the attributes that this episode changed. What the episode that it replaced had changed is left out.
    settings: dict[str, Setting] = {}
    rules: list[str] = []
    pull_requests: list[int] = []
    # The ids of the first few records that saw it.
    records: list[str] = []
    # When it first needed approval or was blocked.
    escalated: datetime | None = None
    settlements: list[Settlement] = []
    # By path and then by mark, the differences last seen, each with the ids of the events that made it.
    values: dict[str, dict[str, list[str]]] = {}
    # By path and then by mark, since when each of them has been there without a break.
    since: dict[str, dict[str, datetime]] = {}


class Episodes(Struct):
    """The episodes of every stack."""

    # By stack and then by the key "KIND RESOURCE", oldest first.
    known: dict[str, dict[str, list[Episode]]] = {}
    # By stack, the keys of the drift and the orphaned resources that no plan has yet shown to be gone.
    going_on: dict[str, list[str]] = {}
    # By stack, the time of the newest plan.
    planned_at: dict[str, datetime] = {}

    def __iter__(self) -> Iterator[Episode]:
        return (episode for stack in self.known.values() for episodes in stack.values() for episode in episodes)

    def of(self, stack: str, kind: str, resource: str) -> list[Episode]:
        """Return the episodes of one kind on one resource, oldest first."""
        return self.known.get(stack, {}).get(f"{kind} {resource}", [])

    def is_outdated(self, stack: str, planned_at: datetime | None) -> bool:
        """Return whether a newer plan of the stack has been seen, as when a stored report is decided again."""
        return planned_at is not None and planned_at < self.planned_at.get(stack, planned_at)

    def add(self, record: Record) -> None:
        """Note the findings of the next record, and end the episodes that its plans no longer show."""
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
                if stack.planned_at:
                    self.planned_at[stack.name] = stack.planned_at

    def forget_before(self, start: datetime) -> None:
        """Drop the episodes that were last seen before `start`."""
        self.known = {
            stack: recent
            for stack, by_key in self.known.items()
            if (recent := {key: kept for key, episodes in by_key.items() if (kept := _since(episodes, start))})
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
        if len(episode.records) < _MOST_RECORDS:
            episode.records.append(record.id)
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
    """Return the episode of which this entry is one more sighting, or None if it starts a new one."""

    def has_news(episode: Episode) -> bool:
        return any(_is_new(drifted, episode.values) for drifted in differences(entry))

    rerun = next((episode for episode in reversed(episodes) if pull in episode.pull_requests), None)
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
    """Yield the differences of an entry. One without values has a single difference, whose path is empty."""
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
    """Return a digest of each difference and its resource, to which an authorization can be bound."""
    return [digest(entry.stack, entry.resource, drifted.path, drifted.mark)[:16] for drifted in differences(entry)]


def _attributed(evidence: Attribution | None) -> Attribution | None:
    return evidence if evidence and evidence.status == "attributed" else None


def _is_new(difference: DriftedValue, values: dict[str, dict[str, list[str]]]) -> bool:
    """Return whether the difference is not among `values`, or another event has made it again."""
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
            if id not in events:
                events.append(id)
            if path in episode.settings and mark in episode.settings[path].marks:
                maker = Maker(evidence.principal, evidence.actor, evidence.event, "session name" in evidence.claims)
                episode.settings[path].makers[id] = maker
    for events in (events for marks in episode.values.values() for events in marks.values()):
        del events[:-_MOST_EVENTS]


def _since(episodes: list[Episode], start: datetime) -> list[Episode]:
    return [episode for episode in episodes if episode.last_seen >= start]
