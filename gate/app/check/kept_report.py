"""Keeps a check's report, so that a review can be counted without a new plan.

The file lies where other jobs can write, so it is used only if the gate's comment vouches for it.
"""

from datetime import timedelta
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gate.app import clock
from gate.app.check.request import Vouched
from gate.app.plans.affected import Reach, is_code, with_dropped
from gate.app.plans.listed import git_output
from gate.app.policy.in_force import PolicyInForce, read_policy_in_force
from gate.app.pulls.last_decision import read_last_decision
from gate.app.run_context import RunContext
from gate.app.workspace import read_optional, write
from gate.forge.interface import PullJob
from gate.model.digest import digest
from gate.model.errors import GateError
from gate.model.policy import StackSettings
from gate.model.report import Report

_MOST_BYTES = 256 << 20
# Where the policy has no max_plan_age.
_USUAL_AGE = timedelta(hours=24)
# So that a plan does not pass its age between here and the decision, which would be an error.
_MARGIN = timedelta(minutes=1)


class _Kept(Struct, frozen=True):
    # A digest of the policy and the code that the report was made from.
    made_from: str | None
    report: Report


def keep(file: Path, report: Report, in_force: PolicyInForce, root: Path) -> str:
    """Write the masked report that is about to be decided on. Return the digest by which the comment vouches for it."""
    kept = _Kept(_made_from(report, in_force, root), report)
    write(file, msgspec.json.encode(kept))
    return digest(kept)


def kept_report(file: Path, policy: Path | None, key: str, context: RunContext) -> Vouched:
    """Return the kept report, or raise if it is not the one that the gate last published on, or a new plan is due."""
    job, root = context.job, context.root()
    if not isinstance(job, PullJob):
        raise GateError("a review is counted only in a pull request. Run this on the event pull_request_review.")
    kept, repository, pull = _read(file), job.repository, job.bare_pull()
    state = read_last_decision(repository, pull, key, [repository.account()], context.signer()).state
    if not state or (state.head, state.base, state.report) != (job.head, job.base, digest(kept)):
        raise GateError("the kept report is not the one that the gate last published for this commit.")
    in_force = read_policy_in_force(root, policy, repository.code(pull), job.head, (), clock.now().date())
    if kept.made_from is None or kept.made_from != _made_from(kept.report, in_force, root):
        raise GateError("the policy, or the code of a planned stack, has changed on the base branch.")
    earliest = clock.now() - (in_force.policy.max_plan_age or _USUAL_AGE) + _MARGIN
    if any(not stack.planned_at or stack.planned_at < earliest for stack in kept.report.stacks):
        raise GateError("the plan has passed its maximum age.")
    # What the pull request does to the gate's own files is found again, from the forge.
    findings = tuple(finding for finding in kept.report.findings if finding.stack)
    return Vouched(replace(kept.report, findings=findings), state.report)


def _read(file: Path) -> _Kept:
    try:
        return msgspec.json.decode(read_optional(file, _MOST_BYTES) or b"", type=_Kept)
    except (GateError, msgspec.DecodeError, UnicodeError, RecursionError):
        raise GateError("no report of this commit was kept.") from None


def _made_from(report: Report, in_force: PolicyInForce, root: Path) -> str | None:
    """A digest that changes when the base branch moves in a way that bears on the report. None if git cannot tell."""
    listing = git_output(root, "ls-tree", "-r", "-z", "HEAD")
    if listing is None:
        return None
    planned = [stack.name for stack in report.stacks]
    listed = with_dropped(root, in_force.policy.stacks, in_force.listed, in_force.diff)
    reach = Reach(root, {name: StackSettings(name) for name in planned} | listed)
    entries = (entry.partition("\t") for entry in listing.decode(errors="replace").split("\0") if entry)
    contents = {path: content for content, _, path in entries}
    by_stack = reach.files_by_stack(contents)
    # Where a stack's name does not lead to its code, any file could be part of it.
    is_known = all(any(map(is_code, by_stack.get(name, ()))) for name in planned)
    files = {path: contents[path] for name in planned for path in by_stack[name]} if is_known else contents
    affected = reach.affected(in_force.diff.paths) if in_force.diff else []
    return digest(in_force.policy.digest, sorted(in_force.policy.accepted_ids), affected, files)
