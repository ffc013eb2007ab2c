"""Joins the changes that `gate status` was asked about with what is known of their stacks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from gate.app.pulls.changes import Gated
from gate.decision.globs import stack_matches
from gate.decision.standing.changes import Progress
from gate.decision.standing.stacks import Stacks
from gate.forge.ordering import stack_mark
from gate.model.change import Change, best_accounts
from gate.model.policy import Policy
from gate.model.release import Release, ReleaseState, Shipment, Stage, Standing
from gate.model.review import ForgeName
from gate.model.standing import Apply
from gate.render import words

_VERDICTS: tuple[ReleaseState, ...] = get_args(ReleaseState)
_STAGES: tuple[Stage, ...] = get_args(Stage)


class Answer(Struct, frozen=True, kw_only=True):
    """All that has been read for one question."""

    asked: Sequence[Gated]
    # The branch's changes, from its tip back to the oldest of those.
    line: Sequence[Change]
    stacks: Stacks
    policy: Policy
    forge: ForgeName
    key: str
    environment: str | None
    not_known: tuple[str, ...]
    has_ledger: bool

    def release(self, question: str) -> Release:
        shipments = sorted(self._shipments(), key=_urgency)
        concerned = {name for gated in self.asked for name in self._concerned(gated)}
        return self._with_holds(question, shipments, concerned if self.asked else self._selected(self._known))

    def unapplied(self, question: str) -> Release:
        """Return only what has not been confirmed in a stack, by environment. A stack that is in none is its own."""
        shipments = []
        places: dict[str, dict[str, None]] = defaultdict(dict)
        places |= {name: {} for name in self.policy.environments if self.environment in (None, name)}
        for shipment in self._shipments():
            left = tuple(standing for standing in shipment.stacks if standing.stage != "confirmed")
            shipments += [replace(shipment, stacks=left)] if left else []
            for standing in left:
                for place in standing.environments or (standing.stack,):
                    places[place][shipment.label] = None
        release = self._with_holds(question, shipments, self._selected(self._known))
        return replace(release, unapplied={place: tuple(labels) for place, labels in places.items()})

    @property
    def _known(self) -> set[str]:
        """The stacks that the policy lists, or else all that anything has named."""
        return set(self.policy.stacks) or self.stacks.names

    def _with_holds(self, question: str, shipments: Sequence[Shipment], concerned: Collection[str]) -> Release:
        shown = {standing.apply for shipment in shipments for standing in shipment.stacks}
        halts = self.stacks.scanned.halts if self.stacks.scanned else ()
        refusals = Progress(self.stacks).refusals(self.line)
        unfinished = filter(
            None, (apply for name in sorted(concerned) for apply in (self.stacks.unfinished(name), refusals.get(name)))
        )
        return Release(
            question=question + (f", for {self.environment}" if self.environment and question else ""),
            changes=tuple(shipments),
            halts=tuple(halt for halt in halts if not halt.stack or halt.stack in concerned),
            drift=tuple(drift for name in sorted(concerned) for drift in self.stacks.drift.get(name, {}).values()),
            unfinished=tuple(apply for apply in unfinished if apply not in shown),
            not_known=self.not_known,
        )

    def _shipments(self) -> Iterator[Shipment]:
        progress = Progress(self.stacks)
        wanted = {gated.change.pull_request or gated.change.commit: gated.change for gated in self.asked}
        # On the line, a pull request has the commit that merged it, which not every list of them gives.
        line = (
            replace(wanted.get(change.pull_request or change.commit, change), merge_commit=change.tip)
            for change in self.line
        )
        found = {
            id: applies
            for change, applies in progress.now_along(line)
            if (id := change.pull_request or change.commit) in wanted
        }
        # A record tells of all of a pull request's gates together, and only of those on this branch.
        recorded = {change.pull_request: change for change in best_accounts(self.stacks.arrivals) if not self.key}
        for gated in self.asked:
            id, own = gated.change.pull_request or gated.change.commit, progress.own(gated.change)
            account = recorded.get(gated.change.pull_request) if gated.pull and id in found else None
            [change] = best_accounts(filter(None, (account, gated.change)))
            yield self._shipment(gated, change, own, found.get(id, own))

    def _shipment(
        self, gated: Gated, change: Change, own: Mapping[str, Apply], applies: Mapping[str, Apply]
    ) -> Shipment:
        """`change` is the best account of it, which may be an earlier one than the forge gives now."""
        pull = gated.pull
        summaries = [last.summary for last in gated.decisions.values() if last.summary]
        worst = next(iter(gated.decisions.values())).summary if gated.decisions else None
        verdict, waiting_for = _verdict(gated, change), change.waiting_for
        unapplied: Stage = "merged" if change.merged_at else "waiting"
        if pull and pull.state != "merged":
            unapplied = "closed" if pull.state == "closed" else "approved" if verdict == "pass" else "waiting"
        # An apply of its own commit that had nothing to do in a stack is no news.
        troubled = {name for name, apply in own.items() if apply.stage != "confirmed" and self.key in ("", apply.key)}
        changed = self._changed(gated) if change.stacks is None else change.stacks
        names = self._selected({*(self._touched(gated) if changed is None else changed), *troubled})
        standings = tuple(
            Standing(
                stack=name,
                environments=self._environments(name),
                stage=applies[name].stage if name in applies else unapplied,
                apply=applies.get(name),
            )
            for name in sorted(names)
        )
        if changed is None and not (names and _is_decided(gated)):
            standings += tuple(self._unnamed(names, unapplied))
        stage = min((standing.stage for standing in standings), key=_STAGES.index, default=unapplied)
        if verdict == "pass" and stage != "confirmed" and any(id in self.stacks.withdrawn for id in change.decisions):
            verdict, waiting_for = "undecided", ("its decision was withdrawn",)
        return Shipment(
            label=words.pull_label(self.forge, pull.number) if pull else change.commit[:12],
            title=change.title,
            verdict=verdict,
            commit=change.commit,
            pull_request=change.pull_request,
            state=pull.state if pull else None,
            decision=worst.outcome if worst else None,
            enforced_decision=worst.enforced if worst else None,
            waiting_for=waiting_for,
            doubts=tuple(self._doubts(gated)) if verdict == "pass" and stage != "confirmed" and standings else (),
            approved_by=tuple(sorted({login for summary in summaries for login in summary.approvers})),
            record=worst.record if worst else None,
            decided_at=worst.time if worst else None,
            author=change.author,
            reviews=change.reviews,
            merged_at=change.merged_at,
            merged_by=change.merged_by,
            merge_commit=change.merge_commit,
            stage=stage,
            stacks=standings,
        )

    def _unnamed(self, names: Collection[str], stage: Stage) -> Iterator[Standing]:
        """Yield a standing for the stacks that nothing has named yet, if there must be some."""
        named = {environment for name in names for environment in self._environments(name)}
        left = tuple(
            name for name in self.policy.environments if self.environment in (None, name) and name not in named
        )
        if not self.policy.stacks and (left or not names):
            yield Standing(stack="", environments=left, stage=stage)

    def _doubts(self, gated: Gated) -> Iterator[str]:
        if gated.change.ungated:
            yield f"it passed before its merge, but an apply now finds: {'; '.join(gated.change.waiting_for)}"
        for login in () if self.has_ledger else gated.other_appliers:
            yield f"{login} noted an apply: if that is the apply job's account, give --account for it too"

    def _touched(self, gated: Gated) -> set[str]:
        """Return the stacks that a change may alter. A stack that only unmerged code has is none of them."""
        if self.policy.stacks or _is_decided(gated):
            return self._concerned(gated)
        merged = {name for change in self.line for name in change.stacks or ()}
        return (self.stacks.in_use | merged) or self.stacks.names

    def _changed(self, gated: Gated) -> Collection[str] | None:
        """Return the stacks in which the change has something to apply, or None if that is not known."""
        change, recorded = gated.change, self.stacks.changed
        decided = change.decisions and len(change.decisions) == len(gated.decisions)
        if change.stacks is None and decided and all(id in recorded for id in change.decisions):
            return {name for id in change.decisions for name in recorded[id]}
        return change.stacks

    def _concerned(self, gated: Gated) -> set[str]:
        """Return the stacks that were planned for a change. One that the gate did not decide on may touch any."""
        if not _is_decided(gated):
            return self._selected(self._known)
        marks = {mark for last in gated.decisions.values() if last.state for mark in last.state.writer.stacks}
        named = {*self.policy.stacks, *self.stacks.names}
        return self._selected({*(name for name in named if stack_mark(name) in marks), *(self._changed(gated) or ())})

    def _selected(self, names: Collection[str]) -> set[str]:
        return {name for name in names if not self.environment or self._environments(name)}

    def _environments(self, stack: str) -> tuple[str, ...]:
        return tuple(
            name
            for name, patterns in self.policy.environments.items()
            if self.environment in (None, name) and stack and stack_matches(stack, patterns)
        )


def _is_decided(gated: Gated) -> bool:
    return bool(gated.decisions) and all(last.summary for last in gated.decisions.values())


def _verdict(gated: Gated, change: Change) -> ReleaseState:
    if change.ungated or change.merged_at:
        return "ungated" if change.ungated else "pass"
    verdicts: list[ReleaseState] = [
        last.summary.outcome if last.summary and not last.problem else "undecided" for last in gated.decisions.values()
    ]
    return min(verdicts, key=_VERDICTS.index)


def _urgency(shipment: Shipment) -> tuple[int, int]:
    return ("block", "needs_approval", "pass").index(shipment.outcome), _VERDICTS.index(shipment.verdict)
