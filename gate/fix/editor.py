"""Takes a goal's steps one at a time, and keeps an edit only if tracing shows that it does that step and no more."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from gate.findings.compare.values import embedded_json
from gate.fix import side_effects
from gate.fix.draft import Draft
from gate.fix.goals import Goal
from gate.fix.layout import merged
from gate.fix.likeness import fits, outline
from gate.fix.origins import Origins, Proposal
from gate.fix.references import Declared
from gate.fix.refusal import RefusedError
from gate.fix.steps import Into, Step
from gate.fix.uses import Uses
from gate.model.holes import has_hole
from gate.model.plan import BlockName, Row
from gate.model.source import Location
from gate.plan.hcl import UnreadableError
from gate.plan.trace.inspector import Inspector

_MANY = 10


class _Attempt(NamedTuple):
    goal: Goal
    step: Step
    coded: Any
    proposal: Proposal


class Editor:
    """Edits drafts towards goals.

    `goals` are those of all the findings that are being fixed: one edit may serve several. `is_hidden` says whether a
    step would write a hidden value.
    """

    def __init__(
        self, uses: Uses, declared: Declared, goals: Sequence[Goal], is_hidden: Callable[[Goal, Step], bool]
    ) -> None:
        self._uses, self._declared, self._is_hidden = uses, declared, is_hidden
        self._goals = {(goal.resource.address, goal.name): goal for goal in goals}

    def reach(self, draft: Draft, goals: Sequence[Goal]) -> Draft:
        """Return a draft in which the code gives the goals of one resource. Raise RefusedError if there is none."""
        for goal in goals:
            try:
                draft = self._reach(draft, goal)
            except RefusedError as error:
                if not _is_in_variables(draft, goal):
                    refusal = error.refusal
                    raise RefusedError(
                        refusal.reason, refusal.location or place_of(draft, goal.resource.row, goal.name)
                    ) from None
        return self._with_live_values(draft, [goal for goal in goals if not (goal.kept or goal.reverting)])

    def reach_together(self, draft: Draft, goals: Sequence[Goal]) -> Draft:
        """Return a draft with the goals that take one step each in a piece which many of them share.

        This only saves time: a large map is parsed and traced once, and not once for each entry. Each goal must be all
        that its finding needs.
        """
        origins, by_piece = Origins(draft, self._declared), defaultdict(list)
        for goal in goals:
            with suppress(RefusedError, UnreadableError):
                coded, row = _coded(draft, draft.inspector, goal), goal.resource.row
                steps = list(goal.steps(coded))
                if (
                    len(steps) != 1
                    or self._is_hidden(goal, steps[0])
                    or any(self._uses.referring(row.block, goal.name))
                ):
                    continue
                if proposal := next(self._proposals(origins, row, steps[0], []), None):
                    by_piece[proposal.piece].append(_Attempt(goal, steps[0], coded, proposal))
        for piece, attempts in by_piece.items():
            if len(attempts) >= _MANY and (text := merged(piece.text, [each.proposal.text for each in attempts])):
                edited = draft.with_text(piece, text)
                with suppress(RefusedError, UnreadableError):
                    if all(_does(*each[:3], _coded(edited, edited.inspector, each.goal)) for each in attempts):
                        self._check(draft, edited, attempts[0].proposal, attempts[0].goal)
                        draft = edited
        return draft

    def _reach(self, draft: Draft, goal: Goal) -> Draft:
        seen: set[str] = set()
        most_steps = goal.most_steps()
        while step := next(goal.steps(coded := _coded(draft, draft.inspector, goal)), None):
            # The steps may go round in a circle, or add to the code for ever.
            if repr(coded) in seen or len(seen) > most_steps:
                raise RefusedError(f"The gate found no way to write the value of {goal.name}.")
            if self._is_hidden(goal, step):
                raise RefusedError(f"The value of {goal.name} is hidden, and a hidden value is never written.")
            seen.add(repr(coded))
            draft = self._take(draft, goal, step, coded)
        return draft

    def _take(self, draft: Draft, goal: Goal, step: Step, coded: Any) -> Draft:
        refusals: list[RefusedError] = []
        row, tried = goal.resource.row, set()
        # An exception for one instance is the last resort.
        every = (Origins(draft, self._declared, exceptions=exceptions) for exceptions in (False, True))
        for proposal in (proposal for origins in every for proposal in self._proposals(origins, row, step, refusals)):
            if proposal in tried:
                continue
            tried.add(proposal)
            edited = draft.with_text(proposal.piece, proposal.text)
            try:
                if _does(goal, step, coded, _coded(edited, edited.inspector, goal)):
                    self._check(draft, edited, proposal, goal)
                    return edited
            except UnreadableError:
                continue
            except RefusedError as error:
                refusals.append(RefusedError(error.refusal.reason, error.refusal.location or proposal.location))
        raise next(
            iter(refusals), RefusedError(f"The gate cannot follow {goal.name} to a place where it can write the value.")
        )

    def _proposals(self, origins: Origins, row: Row, step: Step, refusals: list[RefusedError]) -> Iterator[Proposal]:
        """Yield the proposals, with those in the stack's own folder first: a module's argument before its code."""
        in_modules = []
        try:
            for proposal in origins.of_block(row.module_address, row.type, row.name, row.index, step):
                if self._uses.modules_with(proposal.piece.file) in ([], [()]):
                    yield proposal
                else:
                    in_modules.append(proposal)
        except RefusedError as error:
            refusals.insert(0, error)
            return
        yield from in_modules

    def _check(self, draft: Draft, edited: Draft, proposal: Proposal, goal: Goal) -> None:
        def allowed(row: Row, name: str, old: Any, new: Any) -> bool:
            other = self._goals.get((row.address, name))
            with suppress(RefusedError):
                return other is not None and any(_does(other, step, old, new) for step in other.steps(old))
            return False

        if "/.terraform/" in f"/{proposal.piece.file}":
            reason = f"A downloaded module sets {goal.name}, and the gate found no argument of its call that does."
            raise RefusedError(reason, place_of(draft, goal.resource.row, goal.name))
        draft.check_unlocked(proposal.piece.file, proposal.location)
        changed = side_effects.edited_parts(self._uses, proposal.piece, edited.current(proposal.piece))
        side_effects.check(self._uses, draft, edited, changed, allowed, f"The code that gives {goal.name}")

    def _with_live_values(self, draft: Draft, goals: Sequence[Goal]) -> Draft:
        """Check what refers to the attributes, which will now get their live values and not the planned ones."""
        if not goals:
            return draft
        row, live = goals[0].resource.row, goals[0].resource.live
        values = {goal.name: live.get(goal.name) for goal in goals if any(self._uses.referring(row.block, goal.name))}
        if not values:
            return draft
        after = replace(draft, kept={**draft.kept, row.address: values})
        for name in values:
            try:
                users = self._uses.referring(row.block, name)
                side_effects.check(self._uses, draft, after, users, _is_live, f"The resource's {name}")
            except RefusedError as error:
                raise RefusedError(error.refusal.reason, place_of(draft, row, name)) from None
        return after


def place_of(draft: Draft, row: Row, name: str = "") -> Location | None:
    """Return where a person would start to edit an attribute. In a downloaded module, that is the user's own call."""
    source, calls = draft.code.source, row.block.calls
    blocks = [row.block, *(BlockName(calls[:depth], "module", calls[depth]) for depth in reversed(range(len(calls))))]
    bodies = [body for block in blocks if (body := source.definition(block))]
    nested = [block.location for body in bodies[:1] for type, block in body.blocks if type == name]
    origin = draft.code.first.origin(row, name)
    places = [*([origin.location] if origin else nested), *(body.location for body in bodies)]
    return next((place for place in places if "/.terraform/" not in f"/{place.file}"), None)


def _coded(draft: Draft, inspector: Inspector, goal: Goal) -> Any:
    row = goal.resource.row
    body = draft.definition(row.block)
    if body is None:
        raise RefusedError("Its code was not found, or cannot be read. Run the gate where terraform init ran.")
    return inspector.value(row.module_address, body, row.index, goal.name)


def _does(goal: Goal, step: Step, old: Any, new: Any) -> bool:
    """Return whether the code's value went from `old` to `new` by this step, or by all that set the same value.

    One variable can give several fields, as a port does both ends of a range.
    """
    if _is_result([step], old, new):
        return True
    alike = [other for other in goal.steps(old) if other.kind == step.kind == "set" and other.value == step.value]
    return len(alike) > 1 and _is_result(alike, old, new)


def _is_result(steps: Sequence[Step], old: Any, new: Any) -> bool:
    wanted = old
    for step in steps:
        wanted = step.at(*step.path[1:]).applied(wanted)
    if Into.DOCUMENT in step.path and '"Statement"' in str(old):
        wanted, new = _as_lists(wanted), _as_lists(new)
    return bool(outline(wanted, step.ordered) == outline(new, step.ordered))


def _as_lists(value: Any, key: str = "") -> Any:
    """Return a policy in one spelling, in which a lone value stands in a list."""
    if isinstance(value, str) and (document := embedded_json(value)):
        return _as_lists(document)
    if key == "Principal" and value == "*":
        value = {"AWS": value}
    if isinstance(value, dict):
        return {name: _as_lists(item, name) for name, item in value.items() if item != "" or name != "Sid"}
    if isinstance(value, list):
        return [_as_lists(item) if isinstance(item, dict) else item for item in value]
    return value if value is None else [value]


def _is_live(row: Row, name: str, old: Any, new: Any) -> bool:
    return new is not None and not has_hole(str(new)) and fits(new, (row.before() or {}).get(name))


def _is_in_variables(draft: Draft, goal: Goal) -> bool:
    """Return whether the files of variables, or the defaults that the plan used, were given the goal's value since."""
    plan = draft.code.plan
    with suppress(RefusedError):
        written = {
            name: draft.written_variable(name)
            for name, value in plan.variables.items()
            if (piece := draft.variable_piece(name)) and (piece.type == "variables" or value == plan.defaults.get(name))
        }
        if written and not draft.code.files.unlisted:
            return next(goal.steps(_coded(draft, draft.inspect(written), goal)), None) is None
    return False
