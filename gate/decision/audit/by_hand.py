"""The exceptions that only a ledger knows: changes by hand, emergencies, expired acceptances and corrections."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta

from msgspec import Struct

from gate.decision.audit.history import History
from gate.decision.overview.figures import overview
from gate.model.audit import AuditException, Period
from gate.model.overview import Fate, FindingEpisode, TimelineStep
from gate.model.phrases import some
from gate.model.record import Entry, Record
from gate.model.report import Attribution
from gate.model.terms import BY_HAND, DRIFT_KINDS
from gate.model.times import in_utc

# A stack and a resource.
_Key = tuple[str, str]

_FATES: dict[Fate, str] = {
    "open": "The last plan still showed it.",
    "accepted": "It is still live, under an acceptance.",
    "reconciled": "An apply settled it, and the next plan confirmed that.",
    "cleared": "An apply cleared it.",
    "absorbed": "An apply wrote it into the state. It is still live, and the code does not declare it.",
    "not_cleared": "An apply did not clear it.",
    "remains": "It remained after the apply.",
    "unconfirmed": "An apply took it up, and has no outcome.",
    "retired": "Its stack is no longer scanned, so it may still be live.",
}
_GONE = "Later plans no longer show it in this form, and no apply confirmed a fix."
_UNSETTLED = ("open", "not_cleared", "unconfirmed", "retired")


class _Accepted(Struct):
    """One acceptance, with what the runs after it saw."""

    entry: Entry
    record: str
    # When another acceptance of the resource was first recorded.
    replaced_at: datetime | None = None
    last_seen: datetime | None = None
    # The first full plan since then that did not show the finding.
    gone_at: datetime | None = None


class ByHand:
    """Follows the records once, and then yields the exceptions of a period, with what is known of them `now`."""

    def __init__(self, history: History, now: datetime) -> None:
        self._history, self._now = history, now
        self._accepted: dict[str, dict[str, list[_Accepted]]] = defaultdict(dict)
        # By the id of an authorization: the resources whose drift it covered.
        self._covered: dict[str, dict[str, None]] = defaultdict(dict)
        figures = overview(map(self._follow, history), now, 1)
        self._episodes = figures.cases[::-1]
        self._open = {(item.latest.entry.stack, item.latest.entry.resource) for item in figures.open_items}

    def within(self, period: Period) -> Iterator[AuditException]:
        drifted: set[_Key] = set()
        for episode in self._episodes:
            entry = episode.entry
            # Absorbed drift is no news if the ledger saw it while it was drift.
            is_news = entry.kind in BY_HAND or (entry.kind == "absorbed" and _key(entry) not in drifted)
            if is_news and self._overlaps(episode, period):
                yield self._change_by_hand(episode, period)
            drifted.update([_key(entry)] if entry.kind in DRIFT_KINDS else ())
        for by_resource in self._accepted.values():
            for acceptances in by_resource.values():
                yield from filter(None, (self._expired(accepted, period) for accepted in acceptances))
        for brief in self._history.briefs:
            if brief.kind == "authorization":
                record = self._history.records[brief.id]
                if record.window and record.window.start < period.before and record.window.end > period.since:
                    yield self._emergency(record, record.window.end, late=record.window.after_the_change)
            elif brief.kind == "correction" and (corrected := self._history.records.get(brief.refers_to or "")):
                ends_an_emergency = (corrected.kind, brief.outcome) == ("authorization", "withdrawn")
                if (brief.time in period or corrected.time in period) and not ends_an_emergency:
                    yield _correction(self._history.records[brief.id], corrected)

    def _follow(self, record: Record) -> Record:
        if record.id in self._history.withdrawals or record.kind == "correction":
            return record
        findings = [entry for entry in record.items if entry.kind != "change" and entry.outcome != "cleared"]
        for entry in findings:
            if entry.outcome == "authorized" and entry.basis:
                self._covered[entry.basis][entry.resource] = None
            if record.kind == "acceptance" and entry.accepted_until:
                known = self._accepted[entry.stack].setdefault(entry.resource, [])
                for earlier in known[-1:]:
                    earlier.replaced_at = record.time
                known.append(_Accepted(entry, record.id))
        shown = set(map(_key, findings))
        for planned in record.stacks:
            for resource, known in self._accepted.get(planned.name, {}).items():
                if (planned.name, resource) in shown:
                    known[-1].last_seen, known[-1].gone_at = record.time, None
                elif not planned.partial:
                    known[-1].gone_at = known[-1].gone_at or record.time
        return record

    def _overlaps(self, episode: FindingEpisode, period: Period) -> bool:
        """Return whether the change was made in the period, or was live at some time in it."""
        if any(evidence.time in period for evidence in _evidence(episode.entry) if evidence.status == "attributed"):
            return True
        still_live = episode.fate in ("open", "accepted", "absorbed", "retired")
        return episode.first_seen < period.before and (episode.lasted_until >= period.since or still_live)

    def _change_by_hand(self, episode: FindingEpisode, period: Period) -> AuditException:
        entry, decisions = episode.entry, episode.decisions
        values = some([value.summary or value.path for value in entry.values], str, 5) or entry.summary or entry.kind
        edge = "before" if episode.first_seen < period.since else "after" if episode.first_seen >= period.before else ""
        undecided = "The policy's safe list passed it." if entry.outcome == "safe" else "No person decided on it."
        decided = " ".join(dict.fromkeys(map(_decided, decisions))) or undecided
        cited = [id for step in decisions for id in (step.record.id, step.entry.basis) if id]
        return AuditException(
            kind="by_hand",
            time=episode.first_seen,
            stack=entry.stack,
            resource=entry.resource,
            what=f"{(entry.severity or 'unrated').capitalize()}: {values}."
            + (f" It was first seen {edge} the period." if edge else ""),
            who="; ".join(dict.fromkeys(_makers(entry))),
            settled=f"{decided} {_FATES.get(episode.fate, _GONE)}",
            is_open=episode.fate in _UNSETTLED or (episode.fate == "absorbed" and _key(entry) in self._open),
            records=self._history.with_sequels((*episode.records, *cited)),
        )

    def _expired(self, accepted: _Accepted, period: Period) -> AuditException | None:
        """Return an exception if the acceptance ran out in the period, unless it was renewed or not needed by then."""
        entry = accepted.entry
        if entry.accepted_until is None or entry.accepted_until >= self._now.date():
            return None
        ended = datetime.combine(entry.accepted_until + timedelta(days=1), time.min, UTC)
        is_open = accepted.replaced_at is None and _key(entry) in self._open
        # A scan does not list absorbed drift while it is accepted, so only what is not open now can have gone.
        over_at = None if is_open else accepted.gone_at or accepted.replaced_at
        lapsed_in_period = ended < period.before and (over_at is None or over_at >= period.since)
        if not lapsed_in_period or (over_at and over_at < ended):
            return None
        if is_open or over_at is None:
            last_seen = f" A plan last showed it at {in_utc(accepted.last_seen)}." if accepted.last_seen else ""
            settled = f"It was not renewed, and no run has found it fixed.{last_seen}"
        elif accepted.gone_at:
            settled = f"The plan of {in_utc(over_at)} was the first that no longer showed it."
        else:
            settled = f"It was accepted again at {in_utc(over_at)}."
        people = ", ".join(dict.fromkeys(by.login for by in entry.approvers))
        reason = entry.reason or next((by.reason for by in entry.approvers if by.reason), None)
        return AuditException(
            kind="expired_acceptance",
            time=ended,
            stack=entry.stack,
            resource=entry.resource,
            what=f"Accepted until {entry.accepted_until}: {entry.summary}." + _because(reason),
            who=f"Accepted by {people}" if people else f"Owned by {entry.owner}",
            settled=settled,
            is_open=over_at is None,
            records=self._history.with_sequels([accepted.record]),
        )

    def _emergency(self, record: Record, end: datetime, *, late: bool) -> AuditException:
        entry, covered = record.items[0], list(self._covered.get(record.id, ()))
        withdrawal = self._history.records.get(self._history.withdrawals.get(record.id, ""))
        stated = f" ({'; '.join(record.stated)})" if record.stated else ""
        used = f"It covered a change to {some(covered, str, 5)}." if covered else "No run saw a change that it covered."
        return AuditException(
            kind="emergency",
            time=record.time,
            stack=entry.stack,
            resource=entry.resource,
            what=f"A {entry.summary}{stated} was authorized {'after it was made, ' if late else ''}"
            f"until {in_utc(end)}, with the ticket {', '.join(record.tickets)}.{_because(record.reason)}",
            who=f"Authorized by {record.account}",
            settled=used + (f" It was withdrawn at {in_utc(withdrawal.time)}." if withdrawal else ""),
            is_open=withdrawal is None and end > self._now,
            records=self._history.with_sequels([record.id]),
        )


def _correction(record: Record, corrected: Record) -> AuditException:
    by = record.account or record.job.started_by
    return AuditException(
        kind="correction",
        time=record.time,
        change=str(corrected.pull_request) if corrected.pull_request else None,
        what=f"Record {corrected.number} ({corrected.kind}: {corrected.outcome}) was {record.outcome}."
        + _because(record.reason),
        who=f"The job was started by {by}" if by else "Not known: it was not done in a pipeline",
        records=(corrected.id, record.id),
    )


def _key(entry: Entry) -> _Key:
    return entry.stack, entry.resource


def _evidence(entry: Entry) -> list[Attribution]:
    return [value.evidence or Attribution() for value in entry.values] or [entry.evidence or Attribution()]


def _makers(entry: Entry) -> Iterator[str]:
    """Yield who made each difference. Where the makers differ, a name stands only beside what it changed."""
    said = list(map(_maker, _evidence(entry)))
    if len(set(said)) == 1:
        yield said[0]
    else:
        yield from (f"{value.path}: {maker}" for value, maker in zip(entry.values, said, strict=True))


def _maker(evidence: Attribution) -> str:
    if evidence.status != "attributed":
        return f"Not known. {evidence.reason or ''}".strip()
    claim = " (the session name is the caller's own claim)" if "session name" in evidence.claims else ""
    when = f" at {in_utc(evidence.time)}" if evidence.time else ""
    return f"{evidence.principal}{claim}{when}, by the audit event {evidence.event_id}"


def _decided(step: TimelineStep) -> str:
    entry, pull = step.entry, step.entry.basis_pull_request or step.record.pull_request
    people = ", ".join(dict.fromkeys(by.login for by in entry.approvers))
    who = f" by {people}" if people else f" in the name of {entry.owner}" if entry.owner else ""
    who += f" in pull request {pull}" if pull and people and entry.outcome != "authorized" else ""
    choice = f", to {entry.action} it" if entry.outcome == "approved" and entry.action else ""
    until = f" until {entry.accepted_until}" if entry.accepted_until else ""
    return f"{entry.outcome.capitalize()}{who}{choice}{until}."


def _because(reason: str | None) -> str:
    return f' The reason given: "{" ".join(reason.split())}"' if reason else ""
