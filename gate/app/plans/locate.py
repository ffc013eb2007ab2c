"""From the plans, folders and patterns on a command line to named stacks."""

import glob
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from gate.app.plans.folders import SCHEMA_SUFFIX, TERRAGRUNT_FILE, is_stack, plans_in
from gate.app.run_context import RunContext
from gate.app.workspace import absolute, files_under, read_optional
from gate.model.errors import GateError
from gate.model.paths import stack_name
from gate.plan.source import holds_code

STANDARD_INPUT = Path("-")
# `gate plan` marks its tree with this list of the stacks that it set out to plan.
PLANNED_LIST = "drift-gate-stacks.txt"

# What `gate plan` and `terragrunt run --all --json-out-dir` call every plan, in a folder with its stack's name.
TREE_PLAN = "tfplan.json"
_USUAL_NAMES = ("plan.json", TREE_PLAN)


class StackPlan(Struct, frozen=True):
    """A plan file, with its stack's name, the folder of its code if that is known, and the repository's root."""

    plan: Path
    stack: str
    source: Path | None
    root: Path


class _Found(NamedTuple):
    plan: Path
    folder: Path
    # A folder or a pattern led to it, so others may stand beside it another time.
    among_others: bool
    # In a tree of plans, the last part of the name of a stack that shares its folder, or else "".
    variant: str | None = None


def locate_plans(given: Sequence[Path], source: Path | None, stack: str | None, context: RunContext) -> list[StackPlan]:
    """Turns the plans, folders and patterns that were given into one plan for each stack, sorted by name."""
    plans = {absolute(located.plan): located for path in given for located in _plans(path, context)}.values()
    if given and not plans:
        raise GateError(f"{given[0]} is a schema, which the gate finds by itself. Name the plan beside it.")
    if stack and len(plans) > 1:
        raise GateError("--stack can only describe one plan. Leave it out, and each is named by its folder or file.")
    if source and not holds_code(source):
        raise GateError(f"--source {source} holds no .tf files. Give the folder in which terraform plan ran.")
    sharing = Counter(absolute(source or located.folder) for located in plans)
    found: dict[str, StackPlan] = {}
    for plan, found_in, among_others, variant in plans:
        folder = absolute(source or found_in)
        root = context.checkout_of(folder) or Path.cwd()
        # As in plans/prod.json, or with several workspaces of one folder.
        by_file = sharing[folder] > 1 or (among_others and plan.name not in _USUAL_NAMES and not is_stack(folder))
        named = folder / (_label(plan, source) if variant is None else variant) if by_file or variant else folder
        name = stack_name(stack or Path(os.path.relpath(named, root)).as_posix())
        if name in found:
            raise GateError(f"{found[name].plan} and {plan} are both the stack {name!r}. Give only one of them.")
        found[name] = StackPlan(plan, name, folder if holds_code(folder) else None, root)
    return sorted(found.values(), key=lambda stack_plan: stack_plan.stack)


def nothing_to_plan(given: Sequence[Path]) -> bool:
    """Says whether these are only trees in which `gate plan` found no stack to be affected."""
    return all(read_optional(path / PLANNED_LIST, 1 << 20) == b"" and not plans_in(path) for path in given)


def is_unmade(plan: Path) -> bool:
    """Says whether this is the empty file that `gate plan` leaves until a stack's plan is made."""
    is_empty = plan.name == TREE_PLAN and plan.is_file() and not plan.stat().st_size
    return is_empty and any((folder / PLANNED_LIST).exists() for folder in plan.parents)


def expand(path: Path) -> list[Path]:
    """Lists the files that match a pattern which the shell left alone, as in quotes or in an action's input."""
    if path.exists() or not glob.has_magic(str(path)):
        return [path]
    return sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207


def schema_file(plan: Path) -> Path:
    """Gives the path at which the output of `terraform providers schema -json` for a plan is looked for."""
    return plan.parent / (plan.name.removesuffix(".json") + SCHEMA_SUFFIX)


def _plans(path: Path, context: RunContext) -> Iterator[_Found]:
    matches = expand(path)
    if not matches:
        raise GateError(f"no file matches {path}. Check the pattern, and that the plans were written.")
    for match in matches:
        if match.name.endswith(SCHEMA_SUFFIX) and _plan_of(match).exists():
            continue
        if match == STANDARD_INPUT or not match.is_dir():
            yield _Found(match, match.parent, match != path)
            continue
        plans = plans_in(match)
        if not plans:
            raise GateError(f"the folder {match} holds no plan. Write each with `terraform show -json` as plan.json.")
        for plan in plans:
            if plan.name == TREE_PLAN and not is_stack(plan.parent):
                folder, variant = _unit(plan.parent.relative_to(match), match, context)
                yield _Found(plan, folder, True, variant)
            else:
                yield _Found(plan, plan.parent, True)


def _label(plan: Path, source: Path | None) -> str:
    """What tells a plan from the others of its folder: prod, for prod.json, and with --source for prod/plan.json."""
    is_apart = source and plan.name in _USUAL_NAMES and absolute(plan.parent) != absolute(source)
    return absolute(plan).parent.name if is_apart else plan.name.removesuffix(".json")


def _plan_of(schema: Path) -> Path:
    return schema.with_name(schema.name.removesuffix(SCHEMA_SUFFIX) + ".json")


def _unit(path: Path, tree: Path, context: RunContext) -> tuple[Path, str]:
    """The folder of the stack at this path in a tree of plans, and the rest of its name if it shares that folder.

    Terragrunt repeats each unit's path from where it ran: here, above its output, or elsewhere in the repository.
    """
    root = context.checkout_of(Path.cwd())
    starts = (Path.cwd(), *absolute(tree).parents)
    if (tree / PLANNED_LIST).exists():
        starts = (root or Path.cwd(),)
        if not is_stack(starts[0] / path):
            return starts[0] / path.parent, path.name
    if near := next((start / path for start in starts if is_stack(start / path)), None):
        return near, ""
    units = [unit for unit in (_units(root) if root else ()) if unit.parts[-len(path.parts) :] == path.parts]
    if units[1:]:
        raise GateError(f"the plan of {path} could be for {units[0]} or {units[1]}. Run the gate where Terragrunt ran.")
    return units[0] if units else path, ""


@cache
def _units(root: Path) -> list[Path]:
    return [file.parent for file in files_under(root) if file.name == TERRAGRUNT_FILE]
