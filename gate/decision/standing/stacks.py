"""Folds records, or what comments and the tracking issue hold, into what is known of each stack.

Rules:

1. A withdrawn record says nothing, and nor does the outcome of a withdrawn apply.
2. A scan replaces the halts and the drift of the stacks that it read.
3. A later confirmed apply ends the halts that a plan had shown. If it absorbed drift, it ends only those about the
   next apply, because the drift is still live.
4. Any plan can add drift. A pull request's plan has code of its own, so it cannot end what the merged code showed.
5. An apply that was recorded late takes its place by its own time, and ends nothing that was seen after it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime

from msgspec.structs import replace

from gate.decision.standing.events import after_scan, apply_of, open_drift, scanned_in, with_outcome
from gate.model.change import Change
from gate.model.record import Record, Scope
from gate.model.standing import Apply, OpenDrift, Scanned

_ABOUT_THE_NEXT_APPLY = ("destructive_action", "release_integrity", "source_conflict")


class Stacks:
    """The applies, the open drift and the halts of every stack. Add things in the order in which they happened."""

    def __init__(self, withdrawn: Collection[str] = ()) -> None:
        self.withdrawn = withdrawn
        # By stack and then by id. The one of which there is the latest news comes last.
        self.applies: dict[str, dict[str, Apply]] = defaultdict(dict)
        # By stack and then by resource.
        self.drift: dict[str, dict[str, OpenDrift]] = defaultdict(dict)
        self.scanned: Scanned | None = None
        # By the id of a decision: the stacks in which it planned a change.
        self.changed: dict[str, tuple[str, ...]] = {}
        # Every stack that anything has named, and those that an apply or a scan has.
        self.names: set[str] = set()
        self.in_use: set[str] = set()
        # What applies recorded of the changes that had reached the branch, oldest first, with each account once.
        self.arrivals: dict[Change, None] = {}
        # The time of the last scan's record, even if that is withdrawn.
        self.scan_recorded_at: datetime | None = None

    def add(self, record: Record) -> None:
        """Fold in the next believed record."""
        late = record.recorded_at is not None
        self.scan_recorded_at = record.time if record.kind == "scan" else self.scan_recorded_at
        if record.id in self.withdrawn:
            return
        if record.kind == "scan":
            self.add_scan(scanned_in(record), record.scope or Scope())
        elif record.kind == "decision":
            self.changed[record.id] = tuple(sorted({entry.stack for entry in record.items if entry.kind == "change"}))
            self.names.update(planned.name for planned in record.stacks if record.pull_request)
            self._see_drift(record, on_branch=False)
        elif record.kind == "apply" and record.stacks:
            intent = apply_of(record)
            self.add_apply(intent, late=late)
            self.arrivals |= {change: None for change in record.changes if change.merged_at}
            if next(reversed(self.applies[intent.stack])) == intent.id:
                self._see_drift(record, on_branch=intent.on_branch is not False)
        elif record.kind == "outcome":
            for planned in record.stacks:
                if apply := self.applies.get(planned.name, {}).get(record.refers_to or ""):
                    self.add_apply(with_outcome(apply, record), late=late)

    def add_apply(self, apply: Apply, *, late: bool = False) -> None:
        """Add the news of an apply. It is `late` if what happened after it may have been added already."""
        self.names.add(apply.stack)
        self.in_use.add(apply.stack)
        applies = self.applies[apply.stack]
        later = [other for other in applies.values() if other.time > apply.time] if late else []
        for moved in (apply, *later):
            applies.pop(moved.id, None)
            applies[moved.id] = moved
        if apply.stage != "confirmed":
            return
        if not apply.absorbed:
            seen = self.drift[apply.stack].values() if late else ()
            self.drift[apply.stack] = {drift.resource: drift for drift in seen if drift.seen_at > apply.time}
        if self.scanned and not (late and self.scanned.time > apply.time):
            halts = tuple(
                halt
                for halt in self.scanned.halts
                if not (halt.stack == apply.stack and halt.ends_with_apply)
                or (apply.absorbed and halt.reason not in _ABOUT_THE_NEXT_APPLY)
            )
            self.scanned = replace(self.scanned, halts=halts)

    def add_scan(self, scanned: Scanned, scope: Scope) -> None:
        self.names.update(scanned.stacks, (halt.stack for halt in scanned.halts if halt.stack))
        self.in_use.update(scanned.stacks)
        self._replace_drift(scanned.stacks, scanned.drift, on_branch=True)
        self.scanned = after_scan(self.scanned, replace(scanned, drift=()), scope)

    def lacks(self, noted: Iterable[Apply]) -> list[Apply]:
        """Return the latest news of each apply that comments note and that no record has told of, oldest first."""
        missing = {
            apply.id: apply
            for apply in sorted(noted, key=lambda apply: apply.time)
            if not (apply.id in self.withdrawn or apply.id in self.applies.get(apply.stack, ()))
        }
        # `gate verify` gives its time in whole seconds.
        return sorted(missing.values(), key=lambda apply: apply.time.replace(microsecond=0))

    def unfinished(self, stack: str) -> Apply | None:
        """Return the last apply that went ahead in the stack, if it failed or has no outcome."""
        started = (apply for apply in reversed(self.applies.get(stack, {}).values()) if apply.stage != "refused")
        last = next(started, None)
        return last if last and last.stage != "confirmed" else None

    def _see_drift(self, record: Record, *, on_branch: bool) -> None:
        whole = [planned.name for planned in record.stacks if not planned.partial]
        self._replace_drift(whole, open_drift(record.items, record.time, on_branch=on_branch), on_branch=on_branch)

    def _replace_drift(self, stacks: Iterable[str], found: Iterable[OpenDrift], *, on_branch: bool) -> None:
        for stack in stacks:
            earlier = () if on_branch else self.drift[stack].values()
            self.drift[stack] = {drift.resource: drift for drift in earlier if drift.on_branch}
        for drift in found:
            self.drift[drift.stack].setdefault(drift.resource, drift)
