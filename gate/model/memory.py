"""What a check needs from the ledger, folded from its records. Checkpoints store it."""

import zlib
from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime, timedelta
from typing import Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from gate.model.episodes import Episodes, marks_of
from gate.model.known import Known
from gate.model.record import Entry, LeftOpen, Record, Scope
from gate.model.report import Kept
from gate.model.review import PullRequest

RECALL = timedelta(days=30)
UNSIGNED = "unsigned"
_MOST_LEFT_OUT = 1000
_MOST_WITHDRAWN = 1000
_MOST_EARLIER = 50


class KeptDriftRecord(Struct, frozen=True):
    kept: Kept
    record: str
    time: datetime


class Waiting(Struct, frozen=True):
    """With the scan that left it."""

    left: LeftOpen
    record: str
    time: datetime


class Applied(Struct, frozen=True):
    """The last apply of one stack."""

    intent: Record
    outcome: str | None = None
    # The record that says so.
    confirmed_by: str | None = None
    # Of the latest applies, this one included: when they drew on each pull request, and their commits.
    pull_requests: dict[int, datetime] = {}
    commits: tuple[str, ...] = ()
    # The number of each earlier intent for the same commit that has no outcome, by its id.
    tries: dict[str, int] = {}

    @property
    def reopened(self) -> bool:
        return self.outcome is None and self.confirmed_by is not None

    def took_in(self, pull: PullRequest) -> bool:
        """All of a merged pull request: one that was applied while it was open may have gained commits since."""
        time = self.pull_requests.get(pull.number)
        return time is not None and (pull.head in self.commits or (pull.merged_at or time) <= time)

    def with_outcome(self, record: Record, *, withdrawn: bool) -> "Applied":
        """Where the last try is withdrawn, the outcome of an earlier one speaks for the apply."""
        decides = record.refers_to == self.intent.id or (withdrawn and record.refers_to in self.tries)
        failed = decides and record.outcome == "not_reconciled"
        tries = {id: number for id, number in self.tries.items() if failed or id != record.refers_to}
        if not decides:
            return replace(self, tries=tries)
        # The items are of use only to the next apply, for which what is left undone stays covered.
        left = tuple(entry for entry in record.items if failed and entry.basis_pull_request)
        intent = replace(self.intent, items=left)
        return replace(self, intent=intent, outcome=record.outcome, confirmed_by=record.id, tries=tries)

    def followed_by(self, intent: Record) -> "Applied":
        # An acceptance is honoured whether or not its pull request has been merged.
        bases = (entry.basis_pull_request for entry in intent.items if entry.outcome != "accepted")
        drawn_on = self.pull_requests | dict.fromkeys(filter(None, (intent.pull_request, *bases)), intent.time)
        tries = self.tries | ({} if self.outcome or intent is self.intent else {self.intent.id: self.intent.number})
        return Applied(
            intent,
            pull_requests=dict(list(drawn_on.items())[-_MOST_EARLIER:]),
            commits=tuple(filter(None, (*self.commits, intent.commit)))[-_MOST_EARLIER:],
            tries=tries if intent.commit and intent.commit == self.intent.commit else {},
        )

    def is_unfinished(self, commit: str) -> bool:
        """With no outcome it may have gone through, so then only a retry of the same commit may take it up."""
        return self.outcome in ("not_reconciled", "withdrawn") or (not self.outcome and self.intent.commit == commit)


class Memory(Struct):
    # A checkpoint of another version is passed over, and the records are read instead.
    version: Literal[3] = 3
    # The public keys whose records were believed, and how many records of each other key were left out.
    believed: set[str] = set()
    left_out: dict[str, int] = {}
    # The key of each of the first few, by record id, so that a withdrawal can take it off the count.
    left_out_by: dict[str, str] = {}
    # Some were believed without a look at their signatures.
    unchecked: bool = False
    episodes: Episodes = msgspec.field(default_factory=Episodes)
    # By record id.
    acceptances: dict[str, Record] = {}
    authorizations: dict[str, Record] = {}
    # For each authorization that has met a change, the differences that it covers.
    matched: dict[str, tuple[str, ...]] = {}
    # By stack.
    known: dict[str, Known] = {}
    # The acceptances that were withdrawn, so that a rerun does not record them anew.
    ended: dict[str, Record] = {}
    # The ids of the latest records that were withdrawn.
    withdrawn: list[str] = []
    # By stack, then by key.
    kept: dict[str, dict[str, KeptDriftRecord]] = {}
    applied: dict[str, Applied] = {}
    # By entry of the safe list: the day on which each resource of each pull request first passed by it.
    safe: dict[str, dict[str, date]] = {}
    # When each scan ran.
    scans: list[datetime] = []
    # By stack or place.
    waiting: dict[str, Waiting] = {}

    def packed(self) -> Raw:
        """Most of it is names that repeat, and a checkpoint is stored for ever."""
        return Raw(msgspec.json.encode(zlib.compress(msgspec.json.encode(self))))

    @staticmethod
    def stored(data: Raw) -> "Memory | None":
        try:
            return msgspec.json.decode(zlib.decompress(msgspec.json.decode(data, type=bytes)), type=Memory)
        except (msgspec.DecodeError, zlib.error):
            return None

    def fits(self, trusted: Collection[str]) -> bool:
        """Whether a reader who trusts these keys would have believed the same records."""
        if not trusted:
            return True
        return not self.unchecked and self.believed <= set(trusted) and self.left_out.keys().isdisjoint(trusted)

    def leave_out(self, record: Record, key: str | None) -> None:
        """`key` is the one that signed it, if any did."""
        if record.kind not in ("init", "checkpoint"):
            self.left_out[key or UNSIGNED] = self.left_out.get(key or UNSIGNED, 0) + 1
            if len(self.left_out_by) < _MOST_LEFT_OUT:
                self.left_out_by[record.id] = key or UNSIGNED

    def add(self, record: Record, *, checked: bool = False) -> None:
        if record.kind in ("init", "checkpoint"):
            return
        self.believed.add(record.public_key or UNSIGNED)
        self.unchecked |= not checked
        self.episodes.add(record)
        self._remember_matches(record)
        for stack, names in record.known.items():
            self.known[stack] = self.known.get(stack, Known()).including(names)
        if record.outcome == "refused":
            return
        self._remember_kept(record)
        if record.kind == "acceptance":
            self.acceptances[record.id] = record
        elif record.kind == "authorization":
            self.authorizations[record.id] = record
        elif record.kind == "scan":
            self._remember_scan(record)
        elif record.kind in ("apply", "outcome"):
            self._remember_apply(record)
        elif record.kind == "correction" and record.outcome == "withdrawn":
            self._withdraw(record.refers_to or "")
        if record.outcome in _PASSED:
            self._count_safe(record)

    def new_in(self, known: Mapping[str, Known]) -> dict[str, Known]:
        new = {stack: names.beyond(self.known.get(stack, Known())) for stack, names in known.items()}
        return {stack: names for stack, names in new.items() if names != Known()}

    def unchanged_for(self, record: Record) -> Callable[["Memory"], bool]:
        """A test of whether a later memory could lead to another decision than this record's."""
        entries = {entry.rules[-1].name for entry in record.items if entry.outcome == "safe"}
        bases = {entry.basis for entry in record.items}

        def grounds(memory: Memory) -> object:
            uses = [dict(memory.safe.get(name, {})) for name in sorted(entries)]
            return uses, set(memory.authorizations), dict(memory.matched), bases & memory.acceptances.keys()

        before = grounds(self)
        return lambda memory: grounds(memory) == before

    def forget_before(self, now: datetime) -> None:
        start = now - RECALL
        self.episodes.forget_before(start)
        self.scans = since_the_last_before(start, self.scans)
        self.acceptances, self.ended = (
            {id: record for id, record in records.items() if _last_day(record.items) >= start.date()}
            for records in (self.acceptances, self.ended)
        )
        self.authorizations = {
            id: record for id, record in self.authorizations.items() if record.window and record.window.end > start
        }
        self.matched = {id: marks for id, marks in self.matched.items() if id in self.authorizations}
        self.safe = {
            name: {use: day for use, day in uses.items() if day >= start.date()} for name, uses in self.safe.items()
        }

    def _remember_matches(self, record: Record) -> None:
        matched = record.matched
        if matched is None:
            # The first release noted only on which authorization an item rested.
            matched = {}
            for entry in (item for item in record.items if item.basis and item.outcome == "authorized"):
                matched[entry.basis or ""] = (*matched.get(entry.basis or "", ()), *marks_of(entry))
        for id in matched.keys() & self.authorizations.keys():
            self.matched[id] = tuple(dict.fromkeys((*self.matched.get(id, ()), *matched[id])))

    def _count_safe(self, record: Record) -> None:
        for entry in record.items:
            if entry.outcome == "safe":
                use = safe_use(entry.basis_pull_request or record.pull_request, entry.stack, entry.resource)
                uses = self.safe.setdefault(entry.rules[-1].name, {})
                if use not in uses or record.pull_request is None:
                    uses[use] = record.time.date()

    def _remember_kept(self, record: Record) -> None:
        # Any plan can add to this. Only one of merged code, as it has been applied, can take away.
        final = record.kind in ("outcome", "scan") and (record.job.default_branch_code or not record.job.forge)
        for stack in record.stacks if final else ():
            for key in record.settled:
                self.kept.get(stack.name, {}).pop(key, None)
        for kept in record.kept:
            # No later plan can show that a hidden value was put back, so only an apply is reason to remember one.
            kept = kept if record.kind == "apply" else replace(kept, hidden=(), undoing=())
            self._keep(KeptDriftRecord(kept, record.id, record.time))

    def _keep(self, kept: KeptDriftRecord) -> None:
        if kept.kept.differences or kept.kept.hidden:
            self.kept.setdefault(kept.kept.stack, {}).setdefault(kept.kept.key, kept)

    def _remember_scan(self, record: Record) -> None:
        self.scans.append(record.time)
        in_full = {planned.name for planned in record.stacks if not planned.partial}.difference(
            record.unread.get("plan", ())
        )
        in_full.update(record.inventory.places if record.inventory else ())
        scope = record.scope or Scope()
        still = {
            key: waiting
            for key, waiting in self.waiting.items()
            if not waiting.left.is_rechecked(in_full, record.refresh_only)
            and not scope.leaves_out(waiting.left.stack, waiting.left.place)
        }
        new = {
            left_open.stack or left_open.place: Waiting(left_open, record.id, record.time)
            for left_open in record.left_open
        }
        self.waiting = still | {
            key: waiting for key, waiting in new.items() if not (waiting.left.refresh_only and key in still)
        }

    def _remember_apply(self, record: Record) -> None:
        for stack in record.stacks:
            last = self.applied.get(stack.name)
            if record.kind == "outcome":
                if last:
                    self.applied[stack.name] = last.with_outcome(record, withdrawn=last.intent.id in self.withdrawn)
            elif last is None or last.intent.time <= record.time:
                intent = replace(record, kept=(), settled=(), known={}, identities={})
                self.applied[stack.name] = (last or Applied(intent)).followed_by(intent)

    def _withdraw(self, id: str) -> None:
        self.withdrawn = [*self.withdrawn, id][-_MOST_WITHDRAWN:]
        if id in self.acceptances:
            self.ended[id] = self.acceptances.pop(id)
        self.authorizations.pop(id, None)
        if key := self.left_out_by.pop(id, None):
            self.left_out[key] -= 1
        for episode in self.episodes:
            episode.settlements = [settlement for settlement in episode.settlements if settlement.record != id]
        for stack, last in self.applied.items():
            if last.intent.id == id:
                self.applied[stack] = replace(last, outcome="withdrawn")
            elif last.confirmed_by == id and last.outcome != "withdrawn":
                self.applied[stack] = replace(last, outcome=None)
        # Each plan shows whether visible drift is still there. Only a person can say that a hidden value is not.
        for kept in self.kept.values():
            for key in [key for key, one in kept.items() if one.record == id and one.kept.hidden]:
                one = kept.pop(key)
                self._keep(replace(one, kept=replace(one.kept, hidden=(), undoing=())))


_PASSED = ("pass", "intended")


def safe_use(pull: int | None, stack: str, address: str) -> str:
    return f"{pull} {stack} {address}"


def since_the_last_before(start: datetime, times: list[datetime]) -> list[datetime]:
    first = max((time for time in times if time < start), default=start)
    return [time for time in times if time >= first]


def _last_day(entries: tuple[Entry, ...]) -> date:
    return max((entry.accepted_until for entry in entries if entry.accepted_until), default=date.min)
