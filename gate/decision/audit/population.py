"""One row for each change that reached the branch, from what the forge shows and what the ledger recorded.

Rules:

1. The forge says which changes there are, and when they came. A change that an apply recorded and that the branch no
   longer has, as after a force push, is added.
2. A comment or a review can be changed after the merge, and a record cannot. So where an apply recorded who reviewed a
   change and what the gate had said, that account counts.
3. Otherwise, where no comment can be believed, the decisions that were recorded before the merge count.
4. An apply counts whenever it happened, even after the period.
5. A change is from before the gate only if there is no earlier sign of the gate.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from gate.decision.audit.history import History
from gate.decision.standing.changes import Progress
from gate.model.audit import AuditedChange, Consent, Period, Sample, change_id
from gate.model.change import Change, GateState, best_accounts
from gate.model.record import Record
from gate.model.release import Standing
from gate.model.standing import Apply

ADVISORY = "advisory mode"


class Seen(Struct, frozen=True):
    """A change as the forge shows it."""

    change: Change
    # The approvals that the gate's comments say counted.
    counted: tuple[Consent, ...] = ()
    # The decisions that those comments say were recorded.
    recorded: tuple[str, ...] = ()


class Population:
    """The changes of one period. `line` has every change from the branch's tip back to the start of the period."""

    def __init__(self, history: History, branch: str, line: Sequence[Change], known_stacks: Collection[str]) -> None:
        self._history, self._branch, self._line = history, branch, line
        self._progress, self._known_stacks = Progress(history.stacks), {*known_stacks} or history.stacks.names
        self.on_the_branch = {change_id(change) for change in line}

    def rows(self, seen: Iterable[Seen], period: Period, adopted_at: datetime | None) -> list[AuditedChange]:
        """Return the rows, oldest first. `seen` comes newest first."""
        found = {change_id(shown.change): replace(shown, change=self._best_account(shown.change)) for shown in seen}
        commits = {change.tip for change in self._line}
        for change, _ in self._history.arrivals.values():
            if change.merged_at in period and not (change_id(change) in self.on_the_branch or change.tip in commits):
                found[change_id(change)] = Seen(change)
        line = (found.get(change_id(change), Seen(change)).change for change in self._line)
        reached = {change_id(change): applies for change, applies in self._progress.along(line)}
        rows = [self._row(shown, reached.get(id), adopted_at) for id, shown in reversed(found.items())]
        return sorted(rows, key=lambda row: row.change.merged_at or period.since)

    def undated(self, pushes: Iterable[Change], period: Period, adopted_at: datetime | None) -> Iterator[str]:
        """Yield those of the last pushes before the period that may have come in it. They come newest first."""
        for push in pushes:
            if self._history.first_met.get(push.commit, period.since) < period.since:
                return
            if not (adopted_at and push.merged_at and push.merged_at <= adopted_at):
                yield push.commit

    def _best_account(self, change: Change) -> Change:
        recorded, by = self._history.arrivals.get(change.pull_request or change.commit, (None, ""))
        if recorded and by not in self._history.withdrawals:
            [best] = best_accounts((recorded, change))
            change = replace(best, merged_at=change.merged_at, merge_commit=change.merge_commit)
        if change.gate not in ("not_run", "unreadable") or change.decisions:
            return change
        last = {record.key: record for record in self._decisions_before_the_merge(change)}
        if not last or any((record.commit, record.base) != (change.commit, self._branch) for record in last.values()):
            return change
        standing = {review.login.lower() for review in change.reviews if review.verdict == "approved"}
        # On GitLab, revoking an approval starts no pipeline, so no record tells of it.
        revoked = any(consent.login.lower() not in standing for consent in _counted_in(last.values()))
        return replace(
            change,
            gate="pending" if revoked else _state_of(last.values()),
            waiting_for=("an approval that counted no longer stands",) if revoked else (),
            decisions=tuple(record.id for record in last.values()),
            decided_at=max(record.time for record in last.values()),
        )

    def _decisions_before_the_merge(self, change: Change) -> Iterator[Record]:
        for id in self._history.of_pull.get(change.pull_request or 0, ()):
            record = self._history.records[id]
            in_time = change.merged_at is not None and record.time <= change.merged_at
            if record.kind == "decision" and in_time and id not in self._history.withdrawals:
                yield record

    def _row(self, seen: Seen, reached: Mapping[str, Apply] | None, adopted_at: datetime | None) -> AuditedChange:
        change, history = seen.change, self._history
        decisions = [history.records[id] for id in change.decisions if id in history]
        if change.stacks is None and decisions and len(decisions) == len(change.decisions):
            planned = {entry.stack for record in decisions for entry in record.items if entry.kind == "change"}
            change = replace(change, stacks=tuple(sorted(planned)))
        own = self._progress.own(change)
        early = bool(adopted_at and change.merged_at and change.merged_at <= adopted_at)
        before_the_gate = early and change.gate in ("not_run", "pushed")
        # What came before the gate was most likely applied without it too, and not by the first apply on record.
        applies = own if reached is None or before_the_gate else reached
        # A change that the gate did not decide on may touch any stack.
        any_stack = {*applies, *(() if before_the_gate else self._known_stacks)}
        names = any_stack if change.stacks is None else set(change.stacks)
        names |= {name for name, apply in own.items() if apply.stage != "confirmed"}
        stacks = tuple(
            Standing(stack=name, stage=applies[name].stage if name in applies else "merged", apply=applies.get(name))
            for name in sorted(names)
        )
        return AuditedChange(
            change=change,
            approvals=_approvals(change, (*seen.counted, *_counted_in(decisions))),
            apply_approvals=tuple(self._apply_approvals(change)),
            stacks=stacks,
            tickets=tuple(dict.fromkeys(ticket for record in decisions for ticket in record.tickets)),
            before_the_gate=before_the_gate,
            records=self._story(change, stacks),
        )

    def _apply_approvals(self, change: Change) -> Iterable[Consent]:
        history = self._history
        ids = (id for commit in dict.fromkeys((change.commit, change.tip)) for id in history.applies_of.get(commit, ()))
        intents = (history.records[id] for id in ids if id not in history.withdrawals)
        return dict.fromkeys(by for intent in intents if intent.outcome != "refused" for by in approved_by_code(intent))

    def _story(self, change: Change, stacks: Iterable[Standing]) -> tuple[str, ...]:
        """Return the change's own records, the applies that took it in, and the exemptions that it relied on."""
        history = self._history
        own = [*history.of_pull.get(change.pull_request or 0, ())]
        own += (id for commit in {change.commit, change.tip} for id in history.applies_of.get(commit, ()))
        exemptions = (
            entry.basis
            for id in own
            for entry in history.records[id].items
            if entry.basis and entry.outcome in ("authorized", "accepted")
        )
        _, account = history.arrivals.get(change.pull_request or change.commit, (None, ""))
        later = (standing.apply.id for standing in stacks if standing.apply)
        return history.with_sequels((*own, *exemptions, *later, account))


def draw(changes: Iterable[AuditedChange], size: int, seed: str) -> Sample:
    """Draw the changes for which the SHA-256 of `SEED:ID` is lowest, so that anyone can repeat it without the gate."""
    ids = (change_id(audited.change) for audited in changes)
    return Sample(seed, frozenset(sorted(ids, key=lambda id: hashlib.sha256(f"{seed}:{id}".encode()).digest())[:size]))


def approved_by_code(intent: Record) -> Iterable[Consent]:
    """Return the approvals that were given in a comment, after `gate verify` had refused the items."""
    own = (entry for entry in intent.items if entry.outcome == "approved" and not entry.basis)
    return {
        by.login: Consent(login=by.login, time=by.time, reason=by.reason, counted=True)
        for entry in own
        for by in entry.approvers
    }.values()


def _state_of(decisions: Collection[Record]) -> GateState:
    outcomes = {record.outcome for record in decisions}
    if outcomes != {"pass"}:
        return "blocked" if "block" in outcomes else "pending"
    return "advisory" if any((record.reason or "").startswith(ADVISORY) for record in decisions) else "passed"


def _counted_in(decisions: Iterable[Record]) -> Iterator[Consent]:
    """Yield the approvals that were given in these very pull requests, which leaves out those of exemptions."""
    for record in decisions:
        for entry in record.items:
            if entry.outcome != "authorized" and entry.basis_pull_request is None:
                yield from (
                    Consent(login=by.login, time=by.time, reason=by.reason, counted=True) for by in entry.approvers
                )


def _approvals(change: Change, counted: Sequence[Consent]) -> tuple[Consent, ...]:
    reviews = (
        Consent(login=review.login, time=review.time, reason=review.reason, counted=False)
        for review in change.reviews
        if review.verdict == "approved" and review.person
    )
    found = {consent.login.lower(): consent for consent in reviews}
    # The gate may have counted an approval that was taken back before the merge, and the change then did not pass.
    found |= {
        consent.login.lower(): consent for consent in counted if consent.login.lower() in found or not change.ungated
    }
    return tuple(sorted(found.values(), key=lambda consent: consent.time))
