"""The answer of `gate log`, in its three formats. JSON and CSV come a record at a time."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from textwrap import indent

import msgspec

from gate.model import phrases
from gate.model.history import Logged, entries, principals
from gate.model.record import Approver, Entry, Record
from gate.render import words
from gate.render.layout import aligned, as_text
from gate.render.safe import json_text, plain

_MARKS = {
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
)
# Some spreadsheets start a cell at a semicolon, and some take the full-width signs as a formula too.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def _named(people: Iterable[Approver]) -> str:
    said = (approver.login + (f' ("{approver.reason}")' if approver.reason else "") for approver in people)
    return ", ".join(dict.fromkeys(said))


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


def _table(found: Iterable[Logged], more: bool) -> Iterator[str]:
    shown = list(found)
    rows = [[plain(cell) for cell in _cells(logged, entry)] for logged in shown for entry in entries(logged.record)]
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


def _json(found: Iterable[Logged], more: bool) -> Iterator[str]:
    yield f'{{\n  "schema_version": 1,\n  "more": {"true" if more else "false"},\n  "records": ['
    for index, logged in enumerate(found):
        record = msgspec.json.decode(msgspec.json.encode(logged.record))
        added = {"digest": logged.digest, "trust": logged.trust, "marks": logged.marks, "sequels": logged.sequels}
        yield ("," if index else "") + "\n" + indent(json_text(record | added), "    ").rstrip()
    yield "\n  ]\n}\n"


def _csv(found: Iterable[Logged], more: bool) -> Iterator[str]:
    yield _csv_row(COLUMNS)
    for logged in found:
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
            yield _csv_row((*about_record, *about_item))


def _csv_row(values: Iterable[object]) -> str:
    line = io.StringIO()
    texts = (
        ", ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value) for value in values
    )
    # `plain` spells out control characters, so none can come before a formula.
    csv.writer(line).writerow(_FORMULA.sub(r"\1'", plain(text)) for text in texts)
    return line.getvalue()


FORMATS: dict[str, Callable[[Iterable[Logged], bool], Iterator[str]]] = {"table": _table, "json": _json, "csv": _csv}
