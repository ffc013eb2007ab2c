"""A ledger's records, arranged for the questions of an audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from gate.decision.standing.stacks import Stacks
from gate.model.change import Change, best_accounts
from gate.model.record import Record, RecordKind


class Brief(NamedTuple):
    """Enough of a record to tell whether it is wanted."""

    id: str
    kind: RecordKind
    time: datetime
    outcome: str
    refers_to: str | None


class History:
    """The believed records of one repository. It keeps only their ids, so `records` may read each on demand."""

    def __init__(self, records: Mapping[str, Record], repository: str, branch: str) -> None:
        self.records = records
        self.briefs: list[Brief] = []
        # The corrections that withdrew a record, by its id.
        self.withdrawals: dict[str, str] = {}
        # Each account that an apply gave of a change's arrival, with the ids of those applies.
        self._accounts: dict[Change, list[str]] = defaultdict(list)
        # By commit: when a job on the branch first recorded something at it.
        self.first_met: dict[str, datetime] = {}
        self.of_pull: dict[int, list[str]] = defaultdict(list)
        self.applies_of: dict[str, list[str]] = defaultdict(list)
        self._sequels: dict[str, list[str]] = defaultdict(list)
        self._places: dict[str, int] = {}
        for record in records.values():
            if record.is_about(repository) and record.kind not in ("init", "checkpoint"):
                self._add(record, branch)
        in_force = {
            change: id
            for change, ids in self._accounts.items()
            if (id := next((id for id in ids if id not in self.withdrawals), None))
        }
        # By a pull request's number or a pushed commit: the best of those accounts, and the apply that gave it.
        self.arrivals = {
            change.pull_request or change.commit: (change, in_force.get(change) or self._accounts[change][0])
            for change in best_accounts((*in_force, *self._accounts))
        }
        self.stacks = Stacks(self.withdrawals)
        for record in self:
            self.stacks.add(record)

    def __iter__(self) -> Iterator[Record]:
        return (self.records[brief.id] for brief in self.briefs)

    def __contains__(self, id: object) -> bool:
        return id in self._places

    def with_sequels(self, ids: Iterable[str]) -> tuple[str, ...]:
        """Return those of the ids that the ledger has, with those of their outcomes and corrections, in order."""
        found, waiting = set(), [id for id in ids if id in self]
        while waiting:
            if (id := waiting.pop()) not in found:
                found.add(id)
                waiting += self._sequels.get(id, ())
        return tuple(sorted(found, key=self._places.__getitem__))

    def _add(self, record: Record, branch: str) -> None:
        self._places[record.id] = len(self.briefs)
        self.briefs.append(Brief(record.id, record.kind, record.time, record.outcome, record.refers_to))
        if record.refers_to:
            self._sequels[record.refers_to].append(record.id)
            if (record.kind, record.outcome) == ("correction", "withdrawn"):
                self.withdrawals[record.refers_to] = record.id
        if record.pull_request:
            self.of_pull[record.pull_request].append(record.id)
        if record.commit and record.kind in ("scan", "apply"):
            self.first_met.setdefault(record.commit, record.time)
        if record.kind == "apply":
            self.applies_of[record.commit or ""].append(record.id)
            for change in record.changes if record.base == branch else ():
                if change.merged_at and change.gate:
                    self._accounts[change].append(record.id)
