"""Which applies are open. Only an outcome that is in force, for that apply and that stack, closes one."""

from collections.abc import Collection, Iterator

from gate.model.overview import OpenApply
from gate.model.record import Record


class Applies:
    """Collects each apply's intent with its outcomes."""

    def __init__(self) -> None:
        self._intents: dict[str, tuple[Record, list[Record]]] = {}

    def add(self, record: Record) -> None:
        if record.kind == "apply" and record.outcome != "refused":
            self._intents[record.id] = record, []
        elif record.kind == "outcome" and record.refers_to in self._intents:
            self._intents[record.refers_to][1].append(record)

    def open(self, withdrawn: Collection[str]) -> Iterator[OpenApply]:
        """Yield the open applies, newest first.

        One that did not reconcile stays open until a later apply of its stack takes its place.
        """
        applied_later: set[str] = set()
        for intent, outcomes in sorted(self._intents.values(), key=lambda apply: apply[0].time)[::-1]:
            if intent.id in withdrawn:
                continue
            stacks = [planned.name for planned in intent.stacks]
            in_force = [record for record in outcomes if record.id not in withdrawn]
            results = {
                name: record.outcome
                for record in in_force
                for name in [stack.name for stack in record.stacks] or stacks
            }
            waiting = tuple(name for name in stacks if name not in results)
            failed = tuple(
                name for name in stacks if results.get(name) == "not_reconciled" and name not in applied_later
            )
            if waiting or not in_force:
                yield OpenApply(intent, waiting, not_reconciled=False)
            if failed:
                yield OpenApply(intent, failed, not_reconciled=True)
            applied_later.update(stacks)
