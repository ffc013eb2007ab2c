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
from gate.app.workspace import absolute, files_under
from gate.model.errors import GateError
from gate.model.paths import stack_name
from gate.plan.source import holds_code

STANDARD_INPUT = Path("-")

# What `terragrunt run --all --json-out-dir` calls every plan.
_TERRAGRUNT_PLAN = "tfplan.json"
_USUAL_NAMES = ("plan.json", _TERRAGRUNT_PLAN)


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


def locate_plans(given: Sequence[Path], source: Path | None, stack: str | None, context: RunContext) -> list[StackPlan]:
    """Turns the plans, folders and patterns that were given into one plan for each stack, sorted by name."""
    plans = {absolute(located.plan): located for path in given for located in _plans(path, context)}.values()
    if given and not plans:
        raise GateError(f"{given[0]} is a schema, which the gate finds by itself. Name the plan beside it.")
    if (source or stack) and len(plans) > 1:
        raise GateError("--source and --stack describe one plan. Keep each plan in its stack's folder instead.")
    if source and not holds_code(source):
        raise GateError(f"--source {source} holds no .tf files. Give the folder in which terraform plan ran.")
    sharing = Counter(absolute(located.folder) for located in plans)
    found: dict[str, StackPlan] = {}
    for plan, folder, among_others in plans:
        folder = absolute(source or folder)
        root = context.checkout_of(folder) or Path.cwd()
        # As in plans/prod.json, or with several workspaces of one folder.
        by_file = sharing[folder] > 1 or (among_others and plan.name not in _USUAL_NAMES and not is_stack(folder))
        named = folder / plan.name.removesuffix(".json") if by_file else folder
        name = stack_name(stack or Path(os.path.relpath(named, root)).as_posix())
        if name in found:
            raise GateError(f"{found[name].plan} and {plan} are both the stack {name!r}. Give only one of them.")
        found[name] = StackPlan(plan, name, folder if holds_code(folder) else None, root)
    return sorted(found.values(), key=lambda stack_plan: stack_plan.stack)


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
            in_tree = plan.name == _TERRAGRUNT_PLAN and not is_stack(plan.parent)
            yield _Found(plan, _unit(plan.parent.relative_to(match), match, context) if in_tree else plan.parent, True)


def _plan_of(schema: Path) -> Path:
    return schema.with_name(schema.name.removesuffix(SCHEMA_SUFFIX) + ".json")


def _unit(path: Path, tree: Path, context: RunContext) -> Path:
    """Terragrunt repeats each unit's path from where it ran: here, above its output, or elsewhere in the repository."""
    if near := next((start / path for start in (Path.cwd(), *absolute(tree).parents) if is_stack(start / path)), None):
        return near
    root = context.checkout_of(Path.cwd())
    units = [unit for unit in (_units(root) if root else ()) if unit.parts[-len(path.parts) :] == path.parts]
    if units[1:]:
        raise GateError(f"the plan of {path} could be for {units[0]} or {units[1]}. Run the gate where Terragrunt ran.")
    return units[0] if units else path


@cache
def _units(root: Path) -> list[Path]:
    return [file.parent for file in files_under(root) if file.name == TERRAGRUNT_FILE]
