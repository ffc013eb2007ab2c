"""Traces the code before and after an edit, to find what else the edit changes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gate.fix.draft import Draft
from gate.fix.likeness import outline
from gate.fix.refusal import RefusedError
from gate.fix.syntax import Piece
from gate.fix.uses import Use, Uses, texts
from gate.model.plan import BlockName, Row
from gate.model.source import Body
from gate.plan.trace.data_sources import DOCUMENTS
from gate.plan.trace.inspector import Inspector

# Says whether an attribute of a resource may go from one value in the code to another.
Allowed = Callable[[Row, str, Any, Any], bool]

# What these hold matters only where it arrives.
_CARRIERS = ("local", "variable", "module", "output", *DOCUMENTS)


def edited_parts(uses: Uses, old: Piece, new: Piece) -> list[Use]:
    """Return the attributes whose code differs between two versions of a piece, in every module call that has it."""
    if old.type == "document":
        return uses.readers_of_files()
    before, after = texts(old.body), texts(new.body)
    names = [name for name in before | after if before.get(name) != after.get(name)]
    if old.type == "variables":
        return [Use(BlockName((), "variable", name), "") for name in names]
    return [
        Use(BlockName(calls, old.type, old.name or name), name if old.name else "value")
        for calls in uses.modules_with(old.file)
        for name in names
    ]


def check(uses: Uses, before: Draft, after: Draft, changed: Iterable[Use], allowed: Allowed, subject: str) -> None:
    """Raise RefusedError if anything that follows from `changed` differs between two drafts, and is not allowed to.

    `subject` is how the reason names what has changed.
    """
    drafts = (before, before.inspect()), (after, after.inspect())
    for use in uses.reached(changed):
        bodies = [uses.providers.get(use.block) or draft.definition(use.block) for draft, _ in drafts]
        old, new = bodies
        if old is None or new is None:
            if use.block.type in ("variable", "output"):
                continue
            raise RefusedError(f"{subject} may also feed {_label(use.block)}, whose code cannot be read.")
        is_edit = before.kept is after.kept
        for module in drafts[0][1].modules(use.block.calls):
            if use.block.type == "variable":
                _check_validations(module, use.block.name, new, drafts[1][1])
            elif fed := next(
                _differences(use, module, (old, drafts[0][1]), (new, drafts[1][1]), allowed, is_edit), None
            ):
                raise RefusedError(f"{subject} also feeds {fed}, which would change too.")
    if drafts[0][1].doubts != drafts[1][1].doubts:
        raise RefusedError(f"{subject} also goes into an expression that the gate cannot work out.")


def _differences(
    use: Use, module: str, old: tuple[Body, Inspector], new: tuple[Body, Inspector], allowed: Allowed, is_edit: bool
) -> Iterator[str]:
    block, label = use.block, f"{module}.{_label(use.block)}".removeprefix(".")
    if use.name in ("count", "for_each"):
        if old[1].keys(module, old[0]) != new[1].keys(module, new[0]):
            yield f"the instances of {label}"
    elif block.type == "provider" or (block.type == "output" and not block.calls and is_edit):
        if len({repr(inspector.value(module, body, None, use.name)) for body, inspector in (old, new)}) > 1:
            yield label
    elif use.name == "lifecycle":
        _check_preconditions(module, label, *new)
    elif block.type not in _CARRIERS and use.name != "depends_on":
        rows = old[1].rows(module, block.type, block.name)
        # A plan made with -target has no row for what it leaves out.
        for key in {**rows, **dict.fromkeys(old[1].keys(module, old[0]) or ())}:
            was, now = (inspector.value(module, body, key, use.name) for body, inspector in (old, new))
            if outline(was, True) != outline(now, True) and not (
                key in rows and allowed(rows[key], use.name, was, now)
            ):
                yield f"{use.name} of {rows[key].address if key in rows else label}"


def _check_validations(module: str, name: str, body: Body, inspector: Inspector) -> None:
    # A condition that cannot be worked out is no side effect, so it leaves no doubt behind.
    checker = inspector.fresh()
    for type, block in body.blocks:
        if type == "validation" and checker.value(module, block, None, "condition") is False:
            raise RefusedError(f"The validation of var.{name} does not allow the value.", block.location)


def _check_preconditions(module: str, label: str, body: Body, inspector: Inspector) -> None:
    checker = inspector.fresh()
    for type, block in dict(body.blocks).get("lifecycle", body).blocks:
        for key in checker.keys(module, body) or () if type == "precondition" else ():
            if checker.worked_out(block.attributes["condition"], checker.scope(module, body, key)) is False:
                raise RefusedError(f"A precondition of {label} does not allow the value.", block.location)


def _label(block: BlockName) -> str:
    return f"{block.type}.{block.name.partition('.')[0]}"
