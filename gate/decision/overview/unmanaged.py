"""Which unmanaged resources are still there. Only a scan that listed its place in full shows that one is not."""

from typing import NamedTuple

from msgspec.structs import replace

from gate.model.episodes import Episodes
from gate.model.record import Entry, Listed, Record


class _Known(NamedTuple):
    stack: str
    resource: str
    # None where the record does not say.
    place: str | None


class UnmanagedResources:
    """Follows unmanaged resources from scan to scan, by the ids of their findings."""

    def __init__(self, episodes: Episodes) -> None:
        self._episodes = episodes
        # By the id of the finding.
        self._known: dict[str, _Known] = {}
        # The stack and address of each.
        self.present: set[tuple[str, str]] = set()

    def follow(self, record: Record) -> Record:
        """Note what a scan found and no longer finds, and return its record with steady addresses.

        Each unmanaged resource keeps the address first proposed for it: a later proposal does not make it another
        resource.
        """
        if record.kind != "scan":
            return record
        listed, ids = record.inventory or Listed(complete=False), {entry.id or entry.resource for entry in record.items}
        for id, known in list(self._known.items()):
            if id not in ids and (known.place in listed.places if known.place else listed.complete):
                self.present.remove(self._known.pop(id)[:2])
                self._episodes.of(known.stack, "unmanaged", known.resource)[-1].ended = record.time
        items = (self._steady(entry, listed) if entry.kind == "unmanaged" else entry for entry in record.items)
        return replace(record, items=tuple(items))

    def place_of(self, entry: Entry) -> str:
        """Return the resource's account and region, or an empty string if no record says."""
        known = self._known.get(entry.id or entry.resource)
        return (known and known.place) or ""

    def _steady(self, entry: Entry, listed: Listed) -> Entry:
        id = entry.id or entry.resource
        suffix = f"_{id}" if (entry.stack, entry.resource) in self.present else ""
        known = self._known.get(id) or _Known(entry.stack, entry.resource + suffix, None)
        self._known[id] = known._replace(place=listed.found.get(id, known.place))
        self.present.add(known[:2])
        return replace(entry, stack=known.stack, resource=known.resource)
