"""The findings, other than drift and unmanaged resources, that the newest scan of their stack leaves to a person."""

from collections.abc import Sequence

from gate.decision.overview.open_findings import Key, key_of
from gate.decision.scan.halts import is_open
from gate.model.overview import EPISODE_KINDS, OpenItem, TimelineStep
from gate.model.record import Entry, Record


class HeldItems:
    """Follows the scans and the outcomes of applies, and keeps those findings in `items`."""

    def __init__(self) -> None:
        self.items: dict[Key, OpenItem] = {}

    def add(self, record: Record, entries: Sequence[Entry]) -> None:
        if record.kind == "outcome":
            for entry in entries:
                if entry.outcome == "cleared":
                    self.items.pop(key_of(entry), None)
        elif record.kind == "scan":
            # What is about the policy has no stack.
            before, read = self.items, {"", *(planned.name for planned in record.stacks if not planned.partial)}
            self.items = {key: item for key, item in before.items() if key[0] not in read}
            for entry in entries:
                if entry.kind not in (*EPISODE_KINDS, "absorbed", "change") and is_open(entry.kind, entry.outcome):
                    since = before[key].since if (key := key_of(entry)) in before else record.time
                    self.items[key] = OpenItem(entry.kind, since, TimelineStep(record, entry))
