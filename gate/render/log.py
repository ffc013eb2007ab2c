"""The answer of `gate log`, in its three formats. JSON and CSV come a record at a time."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from textwrap import indent

import msgspec

from gate.model import phrases
from gate.model.change import Change, GateState, StandingReview
from gate.model.history import MERGE, Listing, Logged, entries, principals
from gate.model.record import Approver, Entry, Record
from gate.render import words
from gate.render.layout import aligned, as_text
from gate.render.safe import csv_row, json_text, plain

_UNGATED = "NOT GATED"
_GATE: dict[GateState | None, str] = {
    "pushed": "pushed directly",
    "blocked": "past a block",
    "pending": "past a pending gate",
    "unreadable": "with no decision that can be believed",
    "error": "past a gate that could not evaluate",
    "not_run": "before the gate had run",
    "advisory": "passed only by advisory mode",
    "passed": "passed",
}
_MARKS = {
    "ungated": _UNGATED,
    "open": "open",
    "withdrawn": "WITHDRAWN",
    "corrected": "corrected",
    "unsigned": "unsigned",
    "untrusted_key": "KEY NOT TRUSTED",
    "bad_signature": "BAD SIGNATURE",
    "override": "OVERRIDE",
    "after_the_change": "after the change",
    "not_default_branch_code": "not the default branch's code",
}
_TITLES = ("Time (UTC)", "Id", "Record", "Change", "Stack", "Resource", "Item", "Marks", "Who and why")
COLUMNS = (
    *("time", "number", "id", "record", "record_outcome", "result", "marks", "repository", "pull_request", "commit"),
    *("account", "job", "reason", "tickets", "refers_to", "stack", "resource", "cloud_ids", "kind", "severity"),
    *("summary", "action", "outcome", "rules", "principals", "approvers", "escalated_to", "basis"),
    *("item_reason", "accepted_until"),
    *("author", "title", "reviews", "merged_by", "merge_commit", "gate"),
)


def _named(people: Iterable[Approver]) -> str:
    said = (approver.login + (f' ("{approver.reason}")' if approver.reason else "") for approver in people)
    return ", ".join(dict.fromkeys(said))


def _reviewed(reviews: Iterable[StandingReview]) -> str:
    return ", ".join(
        f"{review.login} ({review.verdict.replace('_', ' ')}" + (f': "{review.reason}")' if review.reason else ")")
        for review in reviews
    )


def _people(change: Change | None, reviews: Iterable[StandingReview]) -> list[str]:
    """Say who wrote and merged a change, and who gave these reviews of it."""
    if change is None:
        return []
    if change.pull_request is None:
        return [f"the commit names {change.author} as its author"] if change.author else []
    people = ("reviewed by", _reviewed(reviews)), ("opened by", change.author), ("merged by", change.merged_by)
    return [f"{lead} {who}" for lead, who in people if who]


def _who_and_why(record: Record, entry: Entry) -> str:
    authorizers = [
        approver for approver in entry.approvers if record.kind == "authorization" or approver.rule == "emergency"
    ]
    approvers = [approver for approver in entry.approvers if approver not in authorizers]
    waiting = entry.escalated_to if entry.outcome == "needs_approval" else ()
    said = [approver.reason for approver in entry.approvers]
    parts = [
        principals(entry) and f"changed by {', '.join(principals(entry))}",
        entry.rules and f"rule {', '.join(versioned.name for versioned in entry.rules)}",
        approvers and f"approved by {_named(approvers)}",
        authorizers and f"authorized by {_named(authorizers)}",
        *_people(record.change_of(entry), record.other_reviews(entry)),
        waiting and f"escalated to {', '.join(waiting)}",
        entry.accepted_until and f"accepted until {entry.accepted_until}",
        entry.reason not in (None, *said) and f'"{entry.reason}"',
        entry.basis and f"rests on {entry.basis}",
        record.kind == "correction" and f"of {record.refers_to}",
        record.job.started_by and record.kind in ("apply", "correction") and f"started by {record.job.started_by}",
        record.reason not in (None, entry.reason, *said) and f'"{record.reason}"',
        record.account and f"recorded by {record.account}",
    ]
    return "; ".join(part for part in parts if isinstance(part, str) and part)


def _cells(logged: Logged, entry: Entry) -> list[str]:
    record = logged.record
    pull = record.pull_request or entry.basis_pull_request
    item = entry.kind and f"{entry.kind}{f' ({entry.action})' if entry.action else ''}: {entry.outcome}"
    return [
        words.when(record.time).removesuffix(" UTC"),
        record.id,
        f"{record.kind}: {record.outcome}" + (f", then {logged.result}" if logged.result else ""),
        words.pull_label(record.job.forge or "github", pull) if pull else "",
        entry.stack,
        entry.resource,
        item,
        ", ".join(_MARKS[mark] for mark in logged.marks),
        _who_and_why(record, entry),
    ]


def _change_cells(change: Change, forge: str) -> list[str]:
    why = [f'"{change.title}"', *_people(change, change.reviews), *(change.waiting_for if change.pull_request else ())]
    return [
        words.when(change.merged_at).removesuffix(" UTC") if change.merged_at else "",
        change.tip[:12],
        f"{MERGE}: {_GATE[change.gate]}",
        words.pull_label(forge, change.pull_request) if change.pull_request else "",
        ", ".join(change.stacks or ()),
        "",
        "",
        _UNGATED if change.ungated else "",
        "; ".join(why),
    ]


def _in_order(records: Iterable[Logged], changes: Iterable[Change]) -> Iterator[Logged | Change]:
    def time(found: Logged | Change) -> float:
        moment = found.record.time if isinstance(found, Logged) else found.merged_at
        return moment.timestamp() if moment else 0

    return heapq.merge(changes, records, key=time)


def _table(listing: Listing) -> Iterator[str]:
    shown, more = list(listing.records), listing.more
    forge = listing.forge or next(filter(None, (logged.record.job.forge for logged in shown)), "github")
    rows = [
        [plain(cell) for cell in cells]
        for found in _in_order(shown, listing.changes)
        for cells in (
            [_change_cells(found, forge)]
            if isinstance(found, Change)
            else [_cells(found, entry) for entry in entries(found.record)]
        )
    ]
    if not rows:
        yield "No record matches.\n"
        return
    columns = [(title, *cells) for title, *cells in zip(_TITLES, *rows, strict=True) if any(cells)]
    # One long address must not widen every row.
    yield as_text(aligned(list(zip(*columns, strict=True)), widest=70))
    if more:
        newest = phrases.count(len(rows), "row")
        yield f"These are the newest {newest}. For older ones, raise --limit or give --until.\n"
    if any(logged.trust == "unchecked" for logged in shown):
        yield "Signers were not checked, as no key is trusted. List ledger.keys in the policy.\n"


def _json(listing: Listing) -> Iterator[str]:
    yield f'{{\n  "schema_version": 1,\n  "more": {"true" if listing.more else "false"},\n  "records": ['
    for index, logged in enumerate(listing.records):
        record = msgspec.json.decode(msgspec.json.encode(logged.record))
        added = {"digest": logged.digest, "trust": logged.trust, "marks": logged.marks, "sequels": logged.sequels}
        yield ("," if index else "") + "\n" + indent(json_text(record | added), "    ").rstrip()
    changes = [msgspec.to_builtins(change) | {"ungated": change.ungated} for change in listing.changes]
    yield f'\n  ],\n  "changes": {indent(json_text(changes), "  ").strip()}\n}}\n'


def _csv(listing: Listing) -> Iterator[str]:
    yield csv_row(COLUMNS)
    for logged in _in_order(listing.records, listing.changes):
        if isinstance(logged, Change):
            yield _change_row(logged)
            continue
        record = logged.record
        about_record = (
            *(record.time.isoformat(timespec="seconds"), record.number, record.id, record.kind, record.outcome),
            *(logged.result, logged.marks, record.repository, record.pull_request, record.commit, record.account),
            *(record.job.url, record.reason, record.tickets, record.refers_to),
        )
        for item in entries(record):
            rules = [f"{rule.name}@{rule.version}" for rule in item.rules]
            about_item = (
                *(item.stack, item.resource, item.cloud_ids, item.kind, item.severity, item.summary, item.action),
                *(item.outcome, rules, principals(item), _named(item.approvers), item.escalated_to, item.basis),
                *(item.reason, item.accepted_until),
            )
            yield csv_row((*about_record, *about_item, *_about(record.change_of(item))))


def _about(change: Change | None) -> tuple[str | None, ...]:
    if change is None:
        return (None,) * 6
    return change.author, change.title, _reviewed(change.reviews), change.merged_by, change.merge_commit, change.gate


def _change_row(change: Change) -> str:
    cells = {
        "time": change.merged_at and change.merged_at.isoformat(timespec="seconds"),
        "record": MERGE,
        "record_outcome": change.gate,
        "marks": "ungated" if change.ungated else "",
        "pull_request": change.pull_request,
        "commit": change.commit,
        "reason": "; ".join(change.waiting_for),
        "stack": change.stacks,
    }
    about = _about(change)
    return csv_row((*map(cells.get, COLUMNS[: -len(about)]), *about))


FORMATS: dict[str, Callable[[Listing], Iterator[str]]] = {"table": _table, "json": _json, "csv": _csv}
