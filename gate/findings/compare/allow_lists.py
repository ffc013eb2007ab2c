"""Judges a list of blocks, each of which lets some callers in or keeps them out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gate.findings.compare.edit import Edit, added, removed
from gate.findings.compare.ip_ranges import contains, joined, span
from gate.findings.compare.values import describe, elements, is_empty
from gate.model.catalog import Control
from gate.model.plan import UNKNOWN


class _Entry(NamedTuple):
    allow: bool
    caller: str
    # What else a request must have.
    headers: str
    priority: float

    def __str__(self) -> str:
        return (
            f"{'' if self.allow else 'deny '}{'anyone' if self.caller == '*' else self.caller} {self.headers}".strip()
        )


def allow_list_edits(control: Control, old: Any, new: Any) -> list[Edit]:
    """Return the edits that widen the list: callers who are newly allowed, or no longer denied."""
    before, after = list(_entries(control, old)), list(_entries(control, new))
    return [
        *(
            added(str(entry), entry[:3], "high")
            for entry in after
            if entry.allow and not _decided(entry, before, after)
        ),
        *(
            removed(str(entry), entry[:3], "high")
            for entry in before
            if not entry.allow and not _decided(entry, after, before)
        ),
    ]


def _entries(control: Control, blocks: Any) -> Iterator[_Entry]:
    found = [
        _Entry(
            not str(block.get("action")).lower().startswith("deny"),
            describe(block[field]),
            "" if is_empty(block.get("headers")) else describe(block["headers"]),
            priority if isinstance(priority := block.get("priority"), int) else 0,
        )
        for block in (item if item is not UNKNOWN else dict.fromkeys(control.fields, item) for item in elements(blocks))
        if isinstance(block, dict)
        for field in control.fields
        if block.get(field)
    ]
    yield from found
    # Where the block around the list is missing too, nothing is restricted at all.
    if not any(entry.allow for entry in found) and (control.open_when_empty or not isinstance(blocks, list)):
        yield _Entry(True, "*", "", float("inf"))


def _decided(entry: _Entry, others: list[_Entry], own: list[_Entry]) -> bool:
    """Whether the other list gives this entry's callers the same verdict, with no new entry in the way."""
    peer = span(entry.caller)
    alike = [other for other in others if other.allow == entry.allow and other.headers in ("", entry.headers)]
    same = [other for other in alike if other.caller in (entry.caller, "*") and entry.caller != UNKNOWN.value]
    spans = joined(found for other in alike if (found := span(other.caller)))
    if not same and not (peer and contains(spans, peer)):
        return False
    if entry.allow:
        return True
    # A deny holds only while no allow has come ahead of it.
    priority = min((other.priority for other in same or alike), default=0)
    ahead_before = {own_entry.caller for own_entry in own if own_entry.allow and own_entry.priority < entry.priority}
    return not any(
        other.allow and other.priority < priority and other.caller not in ahead_before and _meet(other, entry)
        for other in others
    )


def _meet(entry: _Entry, other: _Entry) -> bool:
    """Return whether two entries may match the same caller."""
    first, second = span(entry.caller), span(other.caller)
    return not first or not second or (first.low <= second.high and second.low <= first.high)
