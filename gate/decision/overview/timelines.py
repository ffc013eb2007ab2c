"""What the records say about each resource, in order."""

from collections import deque
from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from gate.decision.overview.open_findings import Key
from gate.model.overview import EPISODE_KINDS, Timeline, TimelineStep
from gate.model.record import Entry, Record
from gate.model.report import Attribution

MOST_STEPS = 40


class _Line(Struct):
    stack: str
    resource: str
    steps: deque[TimelineStep]
    count: int = 0
    has_findings: bool = False

    def add(self, step: TimelineStep) -> None:
        if self.steps and _says_the_same(last := self.steps[-1], step):
            self.steps[-1] = replace(last, repeated=last.repeated + 1, last_repeated=step.record.time)
        else:
            self.steps.append(step)
            self.count += 1


class Timelines:
    """Builds a timeline for each resource from the records, and keeps its newest steps."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], _Line] = {}
        self._by_record: dict[str, tuple[_Line, ...]] = {}
        self._authorizations: dict[str, TimelineStep] = {}

    def add(self, record: Record, entries: Collection[Entry]) -> None:
        touched: dict[tuple[str, str], _Line] = {}
        # A finding tells more than the planned change that goes with it.
        for entry in sorted(entries, key=lambda entry: entry.kind == "change"):
            key = entry.stack, entry.resource
            if entry.kind != "change" or key not in touched or _needs_its_own(entry):
                line = touched[key] = self._lines.get(key) or _Line(*key, deque(maxlen=MOST_STEPS))
                line.has_findings |= entry.kind != "change"
                self._add(line, TimelineStep(record, entry))
        for line in self._by_record.get(record.refers_to or "", ()) if record.kind == "correction" else ():
            touched[line.stack, line.resource] = line
            line.add(
                TimelineStep(record, Entry(stack=line.stack, resource=line.resource, kind="", outcome=record.outcome))
            )
        self._lines |= touched
        self._by_record[record.id] = tuple(touched.values())

    def _add(self, line: _Line, step: TimelineStep) -> None:
        """Add a step, after the authorization that it rests on if the timeline lacks that.

        An authorization may name only a cloud id, so it joins a resource's timeline once a finding rests on it.
        """
        if step.record.kind == "authorization":
            self._authorizations[step.record.id] = step
        elif given := self._authorizations.get(step.entry.basis or ""):
            named = self._by_record[given.record.id]
            if not any(other is line for other in named):
                line.add(given)
                self._by_record[given.record.id] = (*named, line)
        line.add(step)

    def all(self, present: Collection[Key], since: datetime) -> tuple[Timeline, ...]:
        """Return the timelines: those with something `present`, then those with findings, then the rest.

        Within each group the newest comes first. One of the last two is left out if it ended before `since`.
        """
        first = {(stack, resource) for stack, _, resource in present}
        lines = sorted(
            self._lines.values(),
            key=lambda line: ((line.stack, line.resource) in first, line.has_findings, line.steps[-1].record.time),
            reverse=True,
        )
        return tuple(
            Timeline(
                line.stack,
                line.resource,
                tuple(line.steps),
                left_out=line.count - len(line.steps),
                gone=_ends_with_a_sighting(line) and (line.stack, line.resource) not in first,
            )
            for line in lines
            if (line.stack, line.resource) in first
            or (line.steps[-1].last_repeated or line.steps[-1].record.time) >= since
        )


def _ends_with_a_sighting(line: _Line) -> bool:
    last = line.steps[-1]
    awaits_outcome = last.record.kind == "apply" and last.record.outcome != "refused"
    return last.entry.kind in (*EPISODE_KINDS, "absorbed") and last.entry.outcome != "cleared" and not awaits_outcome


def _needs_its_own(change: Entry) -> bool:
    return bool(change.approvers) or change.outcome in ("blocked", "needs_approval", "not_covered", "not_cleared")


def _says_the_same(earlier: TimelineStep, later: TimelineStep) -> bool:
    def run(step: TimelineStep) -> object:
        record = step.record
        return record.kind, record.pull_request, record.reason, record.other_reviews(step.entry)

    if later.record.kind not in ("decision", "scan") or run(earlier) != run(later):
        return False
    return earlier.entry == later.entry or _without_search(earlier.entry) == _without_search(later.entry)


def _without_search(entry: Entry) -> Entry:
    """Return the entry without the reason why nobody is named, as that gives days which move on with every search."""

    def brief(evidence: Attribution | None) -> Attribution | None:
        return replace(evidence, reason=None, searched_from=None) if evidence else None

    values = tuple(replace(value, evidence=brief(value.evidence)) for value in entry.values)
    return replace(entry, evidence=brief(entry.evidence), values=values)
