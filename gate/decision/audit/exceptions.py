"""The exceptions among the changes and the applies.

An apply belongs to the audit if it was in the period, or if it is of a change that was merged in the period.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from gate.decision.audit.history import History
from gate.decision.audit.population import ADVISORY, Seen, approved_by_code
from gate.model.audit import AuditedChange, AuditException, Period, change_id
from gate.model.change import GateState
from gate.model.phrases import count
from gate.model.record import Record
from gate.model.standing import Apply
from gate.model.times import in_utc

_HOW_IT_CAME: dict[GateState | None, str] = {
    "pushed": "Pushed without a pull request",
    "blocked": "Merged although the gate blocked it",
    "pending": "Merged while the gate waited for an approval",
    "unreadable": "Merged with no decision that can be believed",
    "error": "Merged although the gate could not evaluate it",
    "not_run": "Merged with no decision on its last commit",
    "advisory": "Passed only because the policy was in advisory mode",
}


def of_changes(
    changes: Iterable[AuditedChange], history: History, on_the_branch: Collection[str]
) -> Iterator[AuditException]:
    """Yield what was unusual about the way in which each change reached the branch."""
    for audited in changes:
        change = audited.change
        about = partial(
            AuditException,
            time=change.merged_at,
            change=change_id(change),
            who=_people(audited),
            settled=_how_far(audited),
            records=history.with_sequels((*change.decisions, *(apply.id for apply in _applies(audited)))),
        )
        why = f": {'; '.join(change.waiting_for)}" if change.waiting_for and change.pull_request else ""
        if audited.before_the_gate:
            yield about(kind="before_the_gate", what="It reached the branch before any sign of the gate.", records=())
        elif change.ungated or change.gate == "advisory":
            yield about(kind="ungated" if change.ungated else "advisory", what=f"{_HOW_IT_CAME[change.gate]}{why}.")
        if change_id(change) not in on_the_branch:
            what = "An apply recorded it on the branch, which no longer has it. Its history may have been rewritten."
            yield about(kind="left_the_branch", what=what, records=audited.records)
        for approval in audited.approvals:
            if approval.login.lower() == change.author.lower():
                others = audited.separation == "yes"
                yield about(
                    kind="self_approval",
                    what=f"The author approved it, and that {'counted' if approval.counted else 'did not count'} "
                    f"for a rule.{_quoted(approval.reason)}",
                    who=approval.login,
                    settled="Another person approved it too." if others else "Nobody else approved it.",
                )


def unrecorded(seen: Iterable[Seen], history: History) -> Iterator[AuditException]:
    """Yield the changes whose comment names a record that the ledger does not have."""
    for shown in seen:
        if missing := [id for id in shown.recorded if id not in history]:
            yield AuditException(
                kind="unrecorded",
                time=shown.change.merged_at,
                change=change_id(shown.change),
                what=f"Its comment names the record {', '.join(missing)}, which is not among this ledger's believed "
                "records.",
                is_open=True,
            )


class ApplyExceptions:
    """The applies that were overridden, failed, have no outcome, or had no proper decision."""

    def __init__(
        self, history: History, changes: Sequence[AuditedChange], branch: str, on_the_branch: Collection[str]
    ) -> None:
        self._history, self._branch, self._on_the_branch = history, branch, on_the_branch
        # Of a stack of pull requests that one commit merged, the top one comes last.
        self._by_commit = {
            commit: change_id(audited.change)
            for audited in changes
            for commit in (audited.change.commit, audited.change.tip)
        }

    def within(self, period: Period) -> Iterator[AuditException]:
        for applies in self._history.stacks.applies.values():
            # Going back in time, this is the first confirmed apply after the one at hand.
            confirmed: Apply | None = None
            for apply in reversed(applies.values()):
                intent = self._history.records.get(apply.id)
                belongs = (intent or apply).time in period or apply.commit in self._by_commit
                if belongs and apply.stage != "refused":
                    yield from self._of(apply, intent, confirmed)
                confirmed = apply if apply.stage == "confirmed" else confirmed

    def unrecorded(self, noted: Iterable[Apply], period: Period) -> Iterator[AuditException]:
        """Yield the applies that only a comment notes, although there is a ledger."""
        for apply in noted:
            if apply.time in period or apply.commit in self._by_commit:
                # The history has the others, so `within` tells of those.
                yield from self._of(apply, None, None) if apply.stage == "confirmed" else ()
                yield AuditException(
                    kind="unrecorded",
                    time=apply.time,
                    change=self._by_commit.get(apply.commit),
                    stack=apply.stack,
                    what=f"A comment notes an apply of {apply.commit[:12]} that {_STAGES[apply.stage]}. Its record "
                    f"{apply.id} is not among this ledger's believed records.",
                    is_open=True,
                )

    def _of(self, apply: Apply, intent: Record | None, confirmed: Apply | None) -> Iterator[AuditException]:
        started_by, records = intent.job.started_by if intent else None, self._history.with_sequels([apply.id])
        about = partial(
            AuditException,
            time=(intent or apply).time,
            change=self._by_commit.get(apply.commit),
            stack=apply.stack,
            who=f"The job was started by {started_by}" if started_by else "",
            settled=f"The apply {_STAGES[apply.stage]}.",
            records=records,
        )
        name = f"The apply of {apply.commit[:12]}"
        if apply.overridden:
            outage = f" Out of reach: {intent.outage}" if intent and intent.outage else ""
            reason = _quoted(intent.reason if intent else None)
            yield about(kind="override", what=f"{name} was let through by an override.{reason}{outage}")
        if apply.stage != "confirmed":
            left = f"{count(apply.left, 'item')} had not cleared" if apply.left else "the stack was not reconciled"
            yield about(
                kind="failed_apply" if apply.stage == "failed" else "no_outcome",
                what=f"{name} failed: {left}."
                if apply.stage == "failed"
                else f"{name} was let through, with no outcome.",
                settled=f"A later apply of the stack was confirmed at {in_utc(confirmed.time)}."
                if confirmed
                else "No later apply of the stack is confirmed.",
                is_open=confirmed is None,
                records=(*records, *self._history.with_sequels([confirmed.id] if confirmed else ())),
            )
        if intent is None:
            return
        if (intent.reason or "").startswith(ADVISORY) and not apply.overridden:
            yield about(kind="advisory", what=f"{name} was let through only because the policy was in advisory mode.")
        if (pull := intent.change_of()) and pull.pull_request and intent.base == self._branch:
            if pull.merged_at is None and change_id(pull) not in self._on_the_branch:
                what = f"{name} was of pull request {pull.pull_request}, which has not reached the branch since."
                yield about(kind="unmerged_apply", what=what, is_open=True)
            for by in approved_by_code(intent):
                if by.login.lower() == pull.author.lower():
                    what = f"The author approved what no decision covered in the apply.{_quoted(by.reason)}"
                    yield about(kind="self_approval", what=what, who=by.login)


_STAGES = {"confirmed": "was confirmed", "failed": "failed", "applied": "has no outcome", "refused": "was refused"}


def _people(audited: AuditedChange) -> str:
    change = audited.change
    if change.pull_request is None:
        return f"The commit names {change.author} as its author" if change.author else ""
    return f"Opened by {change.author or 'an unknown account'}, merged by {change.merged_by or 'an unknown account'}"


def _applies(audited: AuditedChange) -> list[Apply]:
    return [standing.apply for standing in audited.stacks if standing.apply]


def _how_far(audited: AuditedChange) -> str:
    if audited.change.stacks == () and not audited.stacks:
        return "It had nothing to apply."
    applies = _applies(audited)
    said = [f"In {_named(apply.stack)}, {_whose(apply, audited)} {_STAGES[apply.stage]}." for apply in applies]
    said += (f"{by.login} approved what no decision covered.{_quoted(by.reason)}" for by in audited.apply_approvals)
    return " ".join(said) or "No apply of it is known."


def _whose(apply: Apply, audited: AuditedChange) -> str:
    own = apply.commit in (audited.change.commit, audited.change.tip)
    return "its apply" if own else "a later apply that takes it in"


def _named(stack: str) -> str:
    return "the root stack" if stack == "." else stack


def _quoted(reason: str | None) -> str:
    return f' They wrote: "{" ".join(reason.split())}"' if reason else ""
