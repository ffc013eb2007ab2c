"""What is still there, and whether an acceptance covers it. The newest sighting has the last word."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from gate.decision.overview.unmanaged import UnmanagedResources
from gate.model.memory import Memory
from gate.model.overview import OpenItem, RecordedAcceptance, TimelineStep
from gate.model.record import Entry, Record
from gate.model.terms import ACCEPTABLE, BY_HAND

# Stack, kind and resource.
Key = tuple[str, str, str]


class _Item(Struct):
    since: datetime
    latest: TimelineStep
    acceptance: RecordedAcceptance | None = None


class OpenFindings:
    """Follows the records, and keeps the latest sighting and the acceptance of each finding."""

    def __init__(self, memory: Memory, unmanaged: UnmanagedResources) -> None:
        self._memory, self._unmanaged = memory, unmanaged
        self._items: dict[Key, _Item] = {}
        # By stack and address, the keys of the kept drift that the memory holds.
        self._kept: dict[tuple[str, str], set[str]] = {}
        self._absorbed: dict[str, set[Key]] = {}

    def see(self, step: TimelineStep, since: datetime) -> None:
        """Note one sighting of a finding, whose episode began at `since`."""
        record, entry = step.record, step.entry
        if entry.kind not in (*ACCEPTABLE, "unmanaged") or entry.outcome in ("cleared", "not_checked"):
            return
        known = self._items.get(key_of(entry))
        acceptance = RecordedAcceptance(step, entry.accepted_until) if entry.accepted_until else None
        # Only the record that gave an acceptance names its approvers.
        if known and known.acceptance and known.acceptance.until == entry.accepted_until and not entry.approvers:
            acceptance = known.acceptance
        # An outcome repeats what its apply said, and what became of the acceptance since then is newer.
        if known and record.kind == "outcome" and known.latest.entry.id == entry.id:
            acceptance = known.acceptance
        key = key_of(entry)
        if entry.outcome == "absorbed" and entry.kind != "absorbed":
            # To undo absorbed drift by hand is drift too, but it leaves nothing behind.
            if self._kept.get((entry.stack, entry.resource)) == set():
                return
            key = entry.stack, "absorbed", entry.resource
            # To accept this drift is not to accept what was absorbed before it.
            if earlier := self._items.get(key):
                since, acceptance = earlier.since, acceptance and earlier.acceptance
        elif known and entry.kind == "absorbed":
            since = known.since
        self._items[key] = _Item(since, step, acceptance)
        if key[1] == "absorbed":
            self._absorbed.setdefault(entry.stack, set()).add(key)

    def remember(self, record: Record) -> None:
        """Add the record to the memory, and drop what it settles or withdraws. Call this before `see`."""
        withdraws = record.refers_to if (record.kind, record.outcome) == ("correction", "withdrawn") else None
        if given := self._memory.acceptances.get(withdraws or ""):
            self._withdraw(given)
        before = [
            remembered.kept
            for stack in record.stacks
            for key in record.settled
            if (remembered := self._memory.kept.get(stack.name, {}).get(key))
        ]
        if withdraws:
            before += (
                remembered.kept
                for by_key in self._memory.kept.values()
                for remembered in by_key.values()
                if remembered.record == withdraws
            )
        self._memory.add(record)
        for kept in record.kept:
            self._kept.setdefault((kept.stack, kept.address), set()).add(kept.key)
        for kept in before:
            keys = self._kept.setdefault((kept.stack, kept.address), set())
            # A withdrawal leaves the visible part.
            keys.add(replace(kept, hidden=()).key)
            keys -= {key for key in keys if key not in self._memory.kept[kept.stack]}
            if not keys:
                self._items.pop((kept.stack, "absorbed", kept.address), None)
        if record.kind == "scan":
            self._drop_accepted_unseen(record)

    def present(self, now: datetime, withdrawn: frozenset[str]) -> Iterator[tuple[Key, OpenItem | RecordedAcceptance]]:
        """Yield each finding that is still there: as its acceptance if one is in force, or else as an open item."""
        going_on = {(stack, key) for stack, keys in self._memory.episodes.going_on.items() for key in keys}
        for key, item in self._items.items():
            stack, kind, resource = key
            if kind in BY_HAND and (stack, f"{kind} {resource}") not in going_on:
                continue
            if kind == "unmanaged" and (stack, resource) not in self._unmanaged.present:
                continue
            given = item.acceptance if item.acceptance and item.acceptance.step.record.id not in withdrawn else None
            if given and given.until >= now.date():
                yield key, given
            elif kind != "risky_suppression":
                yield (
                    key,
                    OpenItem(kind, item.since, item.latest, given.until if given else None, self._lapsed(item, now)),
                )

    def _drop_accepted_unseen(self, scan: Record) -> None:
        """Forget the absorbed drift that a full scan does not list, unless a recorded acceptance is in force.

        A scan leaves out absorbed drift while it is accepted, even by an entry that no record holds.
        """
        listed = {key_of(entry) for entry in scan.items}
        for keys in (self._absorbed.get(planned.name, set()) for planned in scan.stacks if not planned.partial):
            for key in keys - listed:
                item = self._items.get(key)
                if not (item and item.acceptance and item.acceptance.until >= scan.time.date()):
                    self._items.pop(key, None)
                    keys.remove(key)

    def _lapsed(self, item: _Item, now: datetime) -> bool:
        given = self._memory.authorizations.get(item.latest.entry.basis or "")
        return item.latest.entry.outcome == "authorized" and not (given and given.window and given.window.end > now)

    def _withdraw(self, acceptance: Record) -> None:
        for entry in acceptance.items:
            for kind in (entry.kind, "absorbed"):
                item = self._items.get((entry.stack, kind, entry.resource))
                if item and item.acceptance and item.acceptance.until == entry.accepted_until:
                    item.acceptance = None


def key_of(entry: Entry) -> Key:
    return entry.stack, entry.kind, entry.resource
