"""Puts one change's reviews, merge and records in order, as the steps of its story."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from gate.model.audit import AuditedChange
from gate.model.phrases import some
from gate.model.record import Entry, Record
from gate.render import words
from gate.render.audit import wording
from gate.render.overview.wording import Phrase, of_record

_RECORDS: dict[tuple[str, str], Phrase] = {
    ("decision", "pass"): ("The gate passed it", "good"),
    ("decision", "needs_approval"): ("The gate asked for an approval", "warn"),
    ("decision", "block"): ("The gate blocked it", "bad"),
    ("acceptance", "accepted"): ("Acceptance recorded", "info"),
    ("outcome", "reconciled"): ("Apply confirmed", "good"),
    ("outcome", "absorbed"): ("Apply confirmed, with drift absorbed", "warn"),
    ("outcome", "not_reconciled"): ("Apply failed", "bad"),
}


class Step(Struct, frozen=True, kw_only=True):
    """One event in a story."""

    time: datetime | None
    said: Phrase
    text: str = ""
    quote: str | None = None
    record: Record | None = None
    # The items that are shown with their values.
    items: Sequence[Entry] = ()
    withdrawn: bool = False


def steps(audited: AuditedChange, records: Mapping[str, Record]) -> list[Step]:
    change = audited.change
    told = [records[id] for id in audited.records]
    found = [*_reviews(audited), *_recorded(audited, told)]
    if change.decided_at and not any(id in audited.records for id in change.decisions):
        said = "The gate's last decision", "calm"
        found.append(Step(time=change.decided_at, said=said, text="Only the gate's comment tells of it."))
    tone = "bad" if change.ungated and not audited.before_the_gate else "info"
    if change.pull_request:
        by = f"By {change.merged_by or 'an unknown account'}, as {change.tip[:12]}."
        found.append(Step(time=change.merged_at, said=("Merged", tone), text=by))
    else:
        claim = "The time and the author are the commit's own claim. Who pushed it was not looked up."
        found.append(Step(time=change.merged_at, said=("Pushed directly", tone), text=claim))
    found += (
        Step(time=apply.time, said=(f"Apply: {said[0]}", said[1]), text=f"In {apply.stack}, by the gate's comment.")
        for standing in audited.stacks
        if (apply := standing.apply) and apply.id not in audited.records
        for said in [wording.OUTCOMES[apply.stage]]
    )
    return sorted(found, key=lambda step: step.time.timestamp() if step.time else 0)


def before_and_after(entry: Entry) -> Iterator[tuple[str, list[str] | None, list[str], list[str]]]:
    """Yield each attribute's path, with its lines in the state if that had drifted, before the apply, and after it."""
    for value in entry.values:
        drifted = entry.kind in ("drift", "absorbed", "orphaned")
        recorded = words.value(value.recorded) if drifted else None
        yield value.path, recorded, words.value(value.live), words.value(value.declared)


def _reviews(audited: AuditedChange) -> Iterator[Step]:
    for by in audited.approvals:
        counted = " It counted for a rule." if by.counted else ""
        yield Step(time=by.time, said=("Approved", "info"), text=f"By {by.login}.{counted}", quote=by.reason)
    for review in audited.change.reviews:
        if review.verdict == "changes_requested" or not review.person:
            said = ("Changes requested", "warn") if review.verdict != "approved" else ("Approved by a bot", "calm")
            yield Step(time=review.time, said=said, text=f"By {review.login}.", quote=review.reason)


def _recorded(audited: AuditedChange, told: Sequence[Record]) -> Iterator[Step]:
    change = audited.change
    withdrawn = {record.refers_to for record in told if (record.kind, record.outcome) == ("correction", "withdrawn")}
    decided = {entry.digest for record in told if record.id in change.decisions for entry in record.items}
    for record in told:
        items: Sequence[Entry] = ()
        text = ""
        if record.id in change.decisions:
            items, text = record.items, "This was its last decision before the merge."
        elif record.kind == "decision" and record.commit != change.commit:
            text = f"On an earlier commit, {(record.commit or '')[:12]}."
        elif record.kind == "apply":
            own = record.commit in (change.commit, change.tip)
            text = f"In {_stacks(record)}" + ("." if own else f", at the later commit {(record.commit or '')[:12]}.")
            # What a decision on another change covered belongs to that change's story.
            items = [
                entry
                for entry in record.items
                if (own or not change.decisions)
                and not entry.basis
                and (entry.approvers or entry.digest not in decided)
            ]
        elif record.kind == "outcome":
            left = [entry.resource for entry in record.items if entry.outcome == "not_cleared"]
            text = f"In {_stacks(record)}." + (f" Not cleared: {some(left, str, 10)}." if left else "")
        elif record.kind == "authorization":
            text = f"By {record.account}, for {record.items[0].resource}."
        yield Step(
            time=record.time,
            said=_RECORDS.get((record.kind, record.outcome)) or of_record(record),
            text=text,
            quote=record.reason,
            record=record,
            items=items,
            withdrawn=record.id in withdrawn,
        )


def _stacks(record: Record) -> str:
    return ", ".join("the root stack" if planned.name == "." else planned.name for planned in record.stacks)
