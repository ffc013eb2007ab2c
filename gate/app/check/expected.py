"""Makes sure that a check has a plan of every stack that it should."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gate.app.check.request import Request
from gate.app.plans.affected import Reach, is_code, replanned, with_dropped
from gate.app.plans.locate import StackPlan, is_unmade, nothing_to_plan
from gate.app.plans.roots import unplanned_roots
from gate.app.policy.in_force import PolicyInForce
from gate.decision.completeness import check_complete
from gate.forge.interface import Code
from gate.model.errors import GateError
from gate.model.phrases import some
from gate.model.policy import StackSettings
from gate.model.report import Report
from gate.model.review import Diff


def check_stacks(request: Request, report: Report, in_force: PolicyInForce, root: Path, code: Code | None) -> None:
    """Raises unless every stack that should report has done so."""
    expected, diff = request.expected, in_force.diff
    stacks = with_dropped(root, in_force.policy.stacks, in_force.listed, diff)
    # A job that only writes its report is one of several, and a keyed gate has stacks of its own.
    if (request.stored or request.publish) and not request.key and stacks and diff and code:
        if expected is None:
            expected = _expected(in_force.policy.stacks, stacks, diff, root)
        _check_claimed(stacks, report, diff, root, code)
    elif expected is None and stacks and not request.stored and nothing_to_plan(request.inputs):
        expected = ()
    check_complete(report, expected)


def check_roots(request: Request, plans: Sequence[StackPlan], in_force: PolicyInForce, root: Path) -> None:
    """Raises if `gate plan` left a plan unmade, or, where nothing says what to expect, a root module has no plan."""
    if failed := [plan.stack for plan in plans if is_unmade(plan.plan)]:
        raise GateError(f"these stacks could not be planned: {some(failed, str, 10)}. The job's log has the cause.")
    diff = in_force.diff
    if request.expected is not None or request.key or (diff and in_force.listed):
        return
    for name in unplanned_roots(request.inputs, plans):
        if not diff or diff.blind or not diff.complete or Reach(root, {name: StackSettings(name)}).expected(diff.paths):
            raise GateError(
                f"{name} is a root module, and has no plan. Plan it, or say which stacks to expect: with --expect, or "
                "under `stacks` in the policy."
            )


def _expected(
    before: dict[str, StackSettings], stacks: dict[str, StackSettings], diff: Diff, root: Path
) -> tuple[str, ...]:
    # A token that cannot list the changed files cannot rule out any stack.
    if diff.blind or not diff.complete:
        return tuple(stacks)
    return (*Reach(root, stacks).expected(diff.paths), *replanned(before, stacks))


def _check_claimed(stacks: dict[str, StackSettings], report: Report, diff: Diff, root: Path, code: Code) -> None:
    unlisted = Reach(
        root, {stack.name: StackSettings(stack.name) for stack in report.stacks if stack.name not in stacks}
    )
    left = set(Reach(root, stacks).unclaimed(diff)) - unlisted.claimed(diff.paths)
    if not left:
        return
    # The job that decides may have checked out the base branch, where nothing calls a new module yet.
    newer = {path: partial(code.read_head, path) for path in diff.paths if is_code(path)}
    for path in sorted(left.intersection(Reach(root, stacks, newer).unclaimed(diff))):
        raise GateError(
            f"No stack claims {path}, so no plan covers it. Under `stacks` in the policy, list its folder as a "
            "stack, or among the paths of one."
        )
