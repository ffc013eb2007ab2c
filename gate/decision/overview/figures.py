"""Computes the overview. Drift and unmanaged resources count by episode, in the week in which each was first seen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from statistics import median

from msgspec import Raw
from msgspec.structs import replace

from gate.decision.acceptances import WARNING
from gate.decision.overview.applies import Applies
from gate.decision.overview.episodes import FindingEpisodes
from gate.decision.overview.held import HeldItems
from gate.decision.overview.open_findings import Key, OpenFindings, key_of
from gate.decision.overview.timelines import Timelines
from gate.decision.overview.unmanaged import UnmanagedResources
from gate.decision.scan.cadence import cadence
from gate.model.memory import Memory
from gate.model.overview import (
    EPISODE_KINDS,
    FindingEpisode,
    OpenItem,
    Overview,
    RecordedAcceptance,
    RecurringFinding,
    TimelineStep,
    Week,
)
from gate.model.record import Listed, Record, Scope
from gate.model.terms import SEVERITIES


def overview(
    records: Iterable[Record], now: datetime, weeks: int, since: datetime | None = None, before: datetime | None = None
) -> Overview:
    """Fold the ledger's records into the overview of the time from `since`, or else of the last `weeks` weeks.

    `records` are the believed ones, in order, and `now` is in UTC. With `before`, the overview is as it was just then.
    """
    is_past = False
    if before and before <= now:
        is_past, now = True, before - timedelta(microseconds=1)
        records = (record for record in records if record.time < before)
    memory = Memory()
    unmanaged, held = UnmanagedResources(memory.episodes), HeldItems()
    open_findings, episodes = OpenFindings(memory, unmanaged), FindingEpisodes(memory.episodes)
    applies, timelines = Applies(), Timelines()
    bare_records: list[Record] = []
    exceptions: list[Record] = []
    for record in map(unmanaged.follow, records):
        if record.kind in ("init", "checkpoint"):
            continue
        # A decoded Raw keeps its whole file in memory.
        bare = replace(
            record, items=(), files={}, kept=(), settled=(), inventory=_brief(record.inventory), memory=Raw()
        )
        bare_records.append(bare)
        if _is_exception(record):
            exceptions.append(record)
        open_findings.remember(record)
        applies.add(bare)
        held.add(bare, record.items)
        timelines.add(bare, record.items)
        for entry in record.items if record.kind in ("decision", "scan", "apply", "outcome") else ():
            if entry.kind != "change" and (began := episodes.see(step := TimelineStep(bare, entry))):
                open_findings.see(step, began)

    today = now.date()
    withdrawn = frozenset(
        record.refers_to or ""
        for record in bare_records
        if (record.kind, record.outcome) == ("correction", "withdrawn")
    )
    present, open_applies = held.items | dict(open_findings.present(now, withdrawn)), tuple(applies.open(withdrawn))
    unconfirmed = frozenset(open_apply.record.id for open_apply in open_applies if not open_apply.not_reconciled)
    scans = [record for record in bare_records if record.kind == "scan"]
    retired = set(_retired(present, scans, unmanaged))
    watched = [item for key, item in present.items() if key not in retired]
    every_episode = tuple(episodes.all(present, retired, unconfirmed, withdrawn))
    first_record = min((record.time for record in bare_records), default=None)
    if since:
        weeks = max((_monday(now) - _monday(max(since, first_record or now))).days // 7, 0) + 1
    start = since or datetime.min.replace(tzinfo=UTC)
    mondays = [_monday(now) - timedelta(weeks=back) for back in reversed(range(weeks))]
    counted = [
        episode
        for episode in every_episode
        if episode.entry.kind in EPISODE_KINDS
        and _monday(episode.first_seen) >= mondays[0]
        and episode.first_seen >= start
    ]
    waits = [episode.waited.total_seconds() for episode in counted if episode.waited]
    open_items = sorted((item for item in watched if isinstance(item, OpenItem)), key=_urgency)
    accepted = sorted(
        (item for item in watched if isinstance(item, RecordedAcceptance)), key=lambda acceptance: acceptance.until
    )
    return Overview(
        now=now,
        is_past=is_past,
        since=since,
        records=len(bare_records),
        first_record=first_record,
        last_record=max((record.time for record in bare_records), default=None),
        last_scan=scans[-1] if scans else None,
        scan_overdue=any(gap.end == now for gap in cadence(memory.scans, now, None).gaps),
        repositories=tuple(sorted({record.repository for record in bare_records if record.repository})),
        weeks=tuple(_weeks(counted, mondays, [record for record in bare_records if record.time >= start])),
        repeats=_repeats(counted),
        median_wait=timedelta(seconds=median(waits)) if waits else None,
        waits=len(waits),
        undecided=sum(episode.handling == "escalated" and not episode.decision for episode in counted),
        open_items=tuple(open_items),
        retired=len(retired),
        open_applies=open_applies,
        expiring=tuple(acceptance for acceptance in accepted if acceptance.until <= today + WARNING),
        accepted=tuple(acceptance for acceptance in accepted if acceptance.until > today + WARNING),
        exceptions=tuple(record for record in reversed(exceptions) if record.time >= start),
        cases=tuple(
            episode
            for episode in every_episode
            if episode.lasted_until >= start or episode.fate in ("open", "accepted")
        ),
        timelines=timelines.all(present, start),
        withdrawn=withdrawn,
        unconfirmed=unconfirmed,
    )


def _retired(
    present: Mapping[Key, OpenItem | RecordedAcceptance], scans: Sequence[Record], unmanaged: UnmanagedResources
) -> Iterator[Key]:
    """Yield the keys of the items in stacks and places that the policy has since taken out of the scan.

    A stack that only pull requests see was never the scan's, and one that is seen again is not retired.
    """
    scanned = {stack.name for scan in scans for stack in scan.stacks}
    scanned -= {stack.name for scan in scans[-1:] for stack in scan.stacks}
    scope = (scans[-1].scope if scans else None) or Scope()
    for key, item in present.items():
        step = item.latest if isinstance(item, OpenItem) else item.step
        stack, place = ("", unmanaged.place_of(step.entry)) if key[1] == "unmanaged" else (key[0], "")
        if scope.leaves_out(stack, place) and (place or stack in scanned) and step.record.number < scans[-1].number:
            yield key


def _brief(listed: Listed | None) -> Listed | None:
    return Listed(complete=listed.complete) if listed else None


def _is_exception(record: Record) -> bool:
    return record.kind in ("authorization", "correction") or record.outcome == "overridden"


def _monday(time: datetime) -> date:
    day = time.astimezone(UTC).date()
    return day - timedelta(days=day.weekday())


def _weeks(episodes: Sequence[FindingEpisode], mondays: Sequence[date], records: Sequence[Record]) -> Iterator[Week]:
    # A runner's clock may be ahead of this one.
    counts = Counter((min(_monday(episode.first_seen), mondays[-1]), episode.handling) for episode in episodes)
    ran = {min(_monday(record.time), mondays[-1]) for record in records if record.stacks or record.kind == "scan"}
    for day in mondays:
        yield Week(day, counts[day, "passed"], counts[day, "answered"], counts[day, "escalated"], day in ran)


def _repeats(episodes: Sequence[FindingEpisode]) -> tuple[RecurringFinding, ...]:
    alike: dict[Key, list[FindingEpisode]] = defaultdict(list)
    for episode in episodes:
        if episode.repeat:
            alike[key_of(episode.entry)].append(episode)
    return tuple(
        sorted(
            (RecurringFinding(group[0], len(group)) for group in alike.values()), key=lambda recurring: -recurring.times
        )
    )


def _urgency(item: OpenItem) -> tuple[int, datetime]:
    return SEVERITIES.index(item.latest.entry.severity or "medium"), item.since
