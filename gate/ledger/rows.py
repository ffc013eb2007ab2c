"""The index's tables: what a record adds to them, and the SQL that a query becomes."""

import re
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from gate.ledger.bundle import Sealed
from gate.model.history import INTENTS, LogFilter, entries, principals
from gate.model.paths import matches
from gate.model.record import Entry, Record

# Part of the file's name, so that two releases can share a cache.
LAYOUT = 3
UNSIGNED, BAD_SIGNATURE = "", "!"
TABLES = {
    "records": "(number INTEGER PRIMARY KEY, id, digest, kind, outcome, refers_to, signer)",
    "bodies": "(number INTEGER PRIMARY KEY, body)",
    # There is a row for each item, or one for a record with none. The last five columns are lists.
    "items": "(number INTEGER, place INTEGER, time, record_kind, kind, stack, resource, "
    "cloud_ids, rules, principals, approvers, pulls, PRIMARY KEY (number, place)) WITHOUT ROWID",
    # The merged and pushed changes that applies took in. Several records can hold the same one.
    "changes": "(number INTEGER, tip, time, ungated, body)",
}
INDEXES = {
    "by_id": "records (id)",
    "by_reference": "records (refers_to) WHERE refers_to IS NOT NULL",
    "by_gate": "changes (ungated, time)",
    "by_tip": "changes (tip)",
}

_SEPARATOR = "\x1f"


def believed(table: str) -> str:
    """Return the SQL condition that a record in `table` is believed.

    The connection's `trusted` table holds the trusted keys. If it is empty, only a bad signature is disbelieved.
    """
    return (
        f"({table}.signer IN trusted OR ({table}.signer != '{BAD_SIGNATURE}' AND NOT EXISTS (SELECT 1 FROM trusted)))"
    )


def _withdrawn(table: str) -> str:
    return (
        f"EXISTS (SELECT 1 FROM records w WHERE w.refers_to = {table}.id AND w.number > {table}.number "
        f"AND w.kind = 'correction' AND w.outcome = 'withdrawn' AND {believed('w')})"
    )


# The later records `s` that say something about `r`. As in a check, a withdrawal is never undone.
SEQUEL = (
    f"s.refers_to = r.id AND s.number > r.number AND s.kind IN ('outcome', 'correction') AND {believed('s')} "
    f"AND (s.outcome = 'withdrawn' OR NOT {_withdrawn('s')})"
)

# The accounts of changes in believed records, from a time on. The last parameter is 0 for all changes, and 1 for those
# that any account calls ungated.
CHANGES = (
    "SELECT c.body FROM changes c JOIN records r USING (number) "
    f"WHERE c.tip IN (SELECT tip FROM changes WHERE time >= ? AND ungated >= ?) AND {believed('r')} ORDER BY c.number"
)
# The believed records after a number, a page at a time.
BELIEVED = (
    "SELECT body FROM records r JOIN bodies USING (number) "
    f"WHERE number > ? AND kind != 'checkpoint' AND {believed('r')} ORDER BY number LIMIT ?"
)
WITHDRAWN = f"SELECT refers_to FROM records r WHERE kind = 'correction' AND outcome = 'withdrawn' AND {believed('r')}"
NOT_BELIEVED = (
    f"SELECT count(*) FROM records r WHERE kind NOT IN ('init', 'checkpoint') AND NOT {believed('r')} "
    f"AND NOT {_withdrawn('r')}"
)


def add(db: sqlite3.Connection, sealed: Sealed) -> None:
    """Write a record and its items into the index."""
    record = sealed.record
    signer = BAD_SIGNATURE if sealed.flaw() else record.public_key or UNSIGNED
    db.execute(
        "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)",
        (record.number, record.id, sealed.digest, record.kind, record.outcome, record.refers_to, signer),
    )
    # A checkpoint's memory is large, and only repeats the records before it.
    body = msgspec.json.encode(replace(record, memory=msgspec.Raw(b"null")))
    db.execute("INSERT INTO bodies VALUES (?, ?)", (record.number, zlib.compress(body, 1)))
    inherited, rows = _inherited(db, record), []
    for place, entry in enumerate(entries(record)):
        stacks = [entry.stack] if record.items else [planned.name for planned in record.stacks]
        lists = zip(
            _lists(record, entry),
            *inherited.get((entry.stack, entry.resource) if record.items else None, ()),
            strict=True,
        )
        columns = [_joined(value for part in parts for value in part) for parts in lists]
        time = record.time.timestamp()
        rows.append((record.number, place, time, record.kind, entry.kind, _joined(stacks), entry.resource, *columns))
    db.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    _name_authorizations(db, record)
    db.executemany(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?)",
        [
            (record.number, change.tip, change.merged_at.timestamp(), change.ungated, msgspec.json.encode(change))
            for change in record.changes
            if change.merged_at and record.kind == "apply"
        ],
    )


def record_of(body: bytes) -> Record:
    """Decode a record from the `bodies` table."""
    return msgspec.json.decode(zlib.decompress(body), type=Record)


def any_matches(values: str, pattern: str) -> bool:
    """Return whether any value in a list column matches the pattern. SQL calls this function."""
    return any(matches(value, [pattern]) for value in _split(values))


def condition(query: LogFilter) -> tuple[str, list[Any]]:
    """Return the filter as a WHERE clause over the table `items`, and the values to bind to it."""
    parts: list[tuple[str, list[Any]]] = [
        ("? IN (record_kind, kind)", [query.kind]) if query.kind else ("1", []),
        ("1", []) if query.kind or query.id else ("record_kind != 'checkpoint'", []),
    ]
    patterns = {
        ("resource", "cloud_ids"): query.resource,
        ("stack",): query.stack,
        ("rules",): query.rule,
        ("principals",): query.principal,
        ("approvers",): query.approver and query.approver.lower(),
        ("pulls",): query.pull_request and str(query.pull_request),
    }
    for columns, pattern in patterns.items():
        if pattern:
            # SQLite looks for the pattern's longest plain part, so that Python sees few rows.
            plain = max(re.split(r"\\?\*", pattern), key=len)
            either = " OR ".join(f"(instr({column}, ?) AND any_matches({column}, ?))" for column in columns)
            parts.append((f"({either})", [plain, pattern] * len(columns)))
    if query.since:
        parts.append(("time >= ?", [query.since.timestamp()]))
    if query.before:
        parts.append(("time < ?", [query.before.timestamp()]))
    if query.id:
        parts.append(("number IN (SELECT number FROM records WHERE id = ?)", [query.id]))
    if query.open:
        settled = f"SELECT 1 FROM records s WHERE {SEQUEL} AND (s.kind = 'outcome' OR s.outcome = 'withdrawn')"
        intents = f"SELECT number FROM records r WHERE r.kind = 'apply' AND r.outcome IN {INTENTS}"
        parts.append((f"number IN ({intents} AND NOT EXISTS ({settled}))", []))
    return " AND ".join(sql for sql, _ in parts), [value for _, values in parts for value in values]


def _lists(record: Record, entry: Entry) -> list[Iterable[str]]:
    change = record.change_of(entry)
    approvers = [*(approver.login for approver in entry.approvers), *(change.approvers if change else ())]
    return [
        entry.cloud_ids,
        [versioned.name for versioned in entry.rules],
        principals(entry),
        [login.lower() for login in approvers],
        [str(number) for number in (record.pull_request, entry.basis_pull_request) if number],
    ]


def _inherited(db: sqlite3.Connection, record: Record) -> dict[tuple[str, str] | None, list[list[list[str]]]]:
    """Return the list columns of the records that this one rests on or refers to.

    With them, a filter that finds a decision also finds the apply that rests on it, and that apply's outcome.
    """
    found = defaultdict(list)
    if record.kind in ("apply", "outcome", "correction"):
        for id in {record.refers_to, *(entry.basis for entry in record.items)} - {None}:
            for stack, resource, *lists in db.execute(
                "SELECT stack, resource, cloud_ids, rules, principals, approvers, pulls FROM items "
                "WHERE number IN (SELECT number FROM records WHERE id = ?)",
                (id,),
            ):
                found[(stack, resource) if record.items else None].append([_split(column) for column in lists])
    return found


def _name_authorizations(db: sqlite3.Connection, record: Record) -> None:
    """Add each item's address and cloud ids to the authorization that it rests on.

    An authorization that gives only a cloud id can then be found by the address too.
    """
    for entry in (item for item in record.items if item.basis and not item.basis_pull_request):
        for number, place, names in db.execute(
            "SELECT number, place, cloud_ids FROM items "
            "WHERE number IN (SELECT number FROM records WHERE id = ? AND kind = 'authorization')",
            (entry.basis,),
        ).fetchall():
            names = _joined([*_split(names), entry.resource, *entry.cloud_ids])
            db.execute("UPDATE items SET cloud_ids = ? WHERE number = ? AND place = ?", (names, number, place))


def _joined(values: Iterable[str]) -> str:
    return _SEPARATOR.join(dict.fromkeys(values))


def _split(values: str) -> list[str]:
    return values.split(_SEPARATOR) if values else []
