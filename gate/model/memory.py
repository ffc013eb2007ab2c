"""The memory: what a run needs from the ledger, folded from its records in order.

A checkpoint stores the memory, so that a run reads only the records that follow it.

Terms:

- A record is *believed* if the reader trusts it. The ledger decides that, and calls `add` or `leave_out`.
- An *intent* is the record that `gate verify` writes before an apply. `gate confirm` records its *outcome*.
- *Kept drift* is drift that an apply writes into the state, after which Terraform no longer reports it.
- A *withdrawal* is a correction that takes an earlier record back.

Rules:

1. Only believed records change what is remembered. The others are counted, by the key that signed them.
2. A refused apply counts for the episodes, the known names and what authorizations have matched, and for nothing else.
3. Each stack has one last apply. A newer intent takes its place, and an outcome closes it.
4. Any plan can add kept drift. Only an outcome or a scan can settle it, and in a pipeline only if the job ran the
   default branch's code.
5. A withdrawal ends an acceptance or an authorization, marks an intent as withdrawn, or reopens the apply that an
   outcome closed. It also drops the record's settlements, and the hidden part of the drift that the record kept.
6. `forget_before` drops what has been over for 30 days. It never drops kept drift, a stack's last apply, or what a scan
   left open.

Example, for one stack and the commits `abc` and `def`:

    Record                          applied[stack].outcome   Who may reuse the apply's decisions
    1. An intent for `abc`          None                     Only a retry of `abc`
    2. Its outcome, `reconciled`    "reconciled"             Nobody
    3. A withdrawal of record 2     None                     Only a retry of `abc`
    4. Outcome `not_reconciled`     "not_reconciled"         `abc` or `def`
"""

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
# Of the objects by which later plans are known to be of a stack. Every checkpoint repeats them.
MOST_HELD = 10


class KeptDriftRecord(Struct, frozen=True):
    """Kept drift, with the id and the time of the record that first had it."""

    kept: Kept
    record: str
    time: datetime


class Waiting(Struct, frozen=True):
    """What a scan left open in one stack or place, with the id and the time of that scan's record."""

    left: LeftOpen
    record: str
    time: datetime


class Applied(Struct, frozen=True):
    """The last apply of one stack."""

    # The record that `gate verify` wrote before the apply.
    intent: Record
    outcome: str | None = None
    # The id of the record that gave the outcome.
    confirmed_by: str | None = None
    # When the latest applies, this one included, drew on each pull request, and which commits they applied.
    pull_requests: dict[int, datetime] = {}
    commits: tuple[str, ...] = ()
    # The number of each earlier intent for the same commit that has no outcome, by its id.
    tries: dict[str, int] = {}

    @property
    def reopened(self) -> bool:
        """Whether the apply had an outcome that has since been withdrawn."""
        return self.outcome is None and self.confirmed_by is not None

    def took_in(self, pull: PullRequest) -> bool:
        """Return whether the latest applies took in all of a merged pull request.

        One that was applied while it was open may have gained commits since.
        """
        time = self.pull_requests.get(pull.number)
        return time is not None and (pull.head in self.commits or (pull.merged_at or time) <= time)

    def with_outcome(self, record: Record, *, withdrawn: bool) -> "Applied":
        """Return the apply after an outcome has been recorded.

        The outcome of the last try counts for the apply. If that try is `withdrawn`, so does the outcome of an earlier
        one.
        """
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
        """Return the stack's last apply once `intent` has taken this one's place."""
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
        """Return whether an apply of `commit` may reuse the decisions that covered this apply.

        It may if this apply did not reconcile, or was withdrawn. If no outcome was recorded, the apply may have
        succeeded, so only a retry of the same commit may.
        """
        return self.outcome in ("not_reconciled", "withdrawn") or (not self.outcome and self.intent.commit == commit)


class Memory(Struct):
    """What the records so far add up to. Checkpoints store these fields under these names."""

    # A checkpoint of another version is passed over, and the records are read instead.
    version: Literal[3] = 3
    # The public keys whose records were believed, and how many records of each other key were left out.
    believed: set[str] = set()
    left_out: dict[str, int] = {}
    # The key of each of the first records left out, by record id, so that a withdrawal can take it off the count.
    left_out_by: dict[str, str] = {}
    # True if some records were believed without a look at their signatures.
    unchecked: bool = False
    episodes: Episodes = msgspec.field(default_factory=Episodes)
    # The acceptances and authorizations that are not withdrawn, by record id. Some may have run out.
    acceptances: dict[str, Record] = {}
    authorizations: dict[str, Record] = {}
    # For each authorization that has met a change, the differences that it covers.
    matched: dict[str, tuple[str, ...]] = {}
    # By stack, the addresses and the names of attributes that its plans have shown.
    known: dict[str, Known] = {}
    # The acceptances that were withdrawn, so that a rerun does not record them anew.
    ended: dict[str, Record] = {}
    # The ids of the latest records that were withdrawn.
    withdrawn: list[str] = []
    # The kept drift, by stack and then by its key.
    kept: dict[str, dict[str, KeptDriftRecord]] = {}
    # The last apply of each stack.
    applied: dict[str, Applied] = {}
    # By stack, the identities of some objects that its last confirmed apply left.
    held: dict[str, dict[str, dict[str, str]]] = {}
    # By entry of the safe list: the day on which each resource of each pull request first passed by it.
    safe: dict[str, dict[str, date]] = {}
    # When each scan ran.
    scans: list[datetime] = []
    # What scans have left open, by stack or place.
    waiting: dict[str, Waiting] = {}

    def packed(self) -> Raw:
        """Return the memory as a checkpoint stores it.

        It is compressed, because most of it is names that repeat, and a checkpoint is stored for ever.
        """
        return Raw(msgspec.json.encode(zlib.compress(msgspec.json.encode(self))))

    @staticmethod
    def stored(data: Raw) -> "Memory | None":
        """Unpack a checkpoint's memory, or return None if it is damaged or of another version."""
        try:
            return msgspec.json.decode(zlib.decompress(msgspec.json.decode(data, type=bytes)), type=Memory)
        except (msgspec.DecodeError, zlib.error):
            return None

    def fits(self, trusted: Collection[str]) -> bool:
        """Return whether a reader who trusts these keys may use this memory.

        They may if they would have believed the same records, or if they name no keys.
        """
        if not trusted:
            return True
        return not self.unchecked and self.believed <= set(trusted) and self.left_out.keys().isdisjoint(trusted)

    def leave_out(self, record: Record, key: str | None) -> None:
        """Count a record that is not believed. `key` is the one that signed it, if any did."""
        if record.kind not in ("init", "checkpoint"):
            self.left_out[key or UNSIGNED] = self.left_out.get(key or UNSIGNED, 0) + 1
            if len(self.left_out_by) < _MOST_LEFT_OUT:
                self.left_out_by[record.id] = key or UNSIGNED

    def add(self, record: Record, *, checked: bool = False) -> None:
        """Fold in the next believed record. `checked` says that its signature was verified with a trusted key."""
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
            self._remember_held(record)
        elif record.kind == "correction" and record.outcome == "withdrawn":
            self._withdraw(record.refers_to or "")
        if record.outcome in _PASSED:
            self._count_safe(record)

    def new_in(self, known: Mapping[str, Known]) -> dict[str, Known]:
        """Return, by stack, the names in `known` that no record has had yet."""
        new = {stack: names.beyond(self.known.get(stack, Known())) for stack, names in known.items()}
        return {stack: names for stack, names in new.items() if names != Known()}

    def unchanged_for(self, record: Record) -> Callable[["Memory"], bool]:
        """Return a test that a later memory passes if it still gives the same grounds for this record's decision.

        The grounds are the authorizations, and the acceptances and entries of the safe list that the record relies on.
        """
        entries = {entry.rules[-1].name for entry in record.items if entry.outcome == "safe"}
        bases = {entry.basis for entry in record.items}

        def grounds(memory: Memory) -> object:
            uses = [dict(memory.safe.get(name, {})) for name in sorted(entries)]
            return uses, set(memory.authorizations), dict(memory.matched), bases & memory.acceptances.keys()

        before = grounds(self)
        return lambda memory: grounds(memory) == before

    def forget_before(self, now: datetime) -> None:
        """Drop the episodes, scans, exemptions and uses of the safe list that were over 30 days before `now`."""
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
        new = {left.stack or left.place: Waiting(left, record.id, record.time) for left in record.left_open}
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
                intent = replace(record, kept=(), settled=(), known={}, identities={}, changes=())
                self.applied[stack.name] = (last or Applied(intent)).followed_by(intent)

    def _remember_held(self, record: Record) -> None:
        changes = {entry.resource: entry.planned for entry in record.items if entry.planned and not entry.deposed}
        for stack in record.stacks:
            held = self.held.get(stack.name, {})
            if record.kind == "apply":
                # It may never be confirmed, so only what holds both before and after it speaks for the stack.
                held = {
                    address: record.identities.get(address, {}) if address in changes else fields
                    for address, fields in held.items()
                    if changes.get(address, "update") == "update"
                }
            elif record.outcome != "not_reconciled":
                # The first release recorded no identities, but its items show some of the addresses.
                left = [address for address, action in changes.items() if action not in ("delete", "forget")]
                held = record.identities or held | {address: {} for address in left[: MOST_HELD - len(held)]}
            self.held[stack.name] = held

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
                self.held.pop(stack, None)
        # Each plan shows whether visible drift is still there. Only a person can say that a hidden value is not.
        for kept in self.kept.values():
            for key in [key for key, drift in kept.items() if drift.record == id and drift.kept.hidden]:
                drift = kept.pop(key)
                self._keep(replace(drift, kept=replace(drift.kept, hidden=(), undoing=())))


_PASSED = ("pass", "intended")


def safe_use(pull: int | None, stack: str, address: str) -> str:
    """Return the key under which one use of the safe list is counted."""
    return f"{pull} {stack} {address}"


def since_the_last_before(start: datetime, times: list[datetime]) -> list[datetime]:
    """Return the times from `start` on, and the last one before it, so that a gap across `start` can be seen."""
    first = max((time for time in times if time < start), default=start)
    return [time for time in times if time >= first]


def _last_day(entries: tuple[Entry, ...]) -> date:
    return max((entry.accepted_until for entry in entries if entry.accepted_until), default=date.min)
