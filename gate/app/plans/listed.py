"""Chooses among the policy's stacks: all of them, some by name, or those that a change affects."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from gate.app import clock
from gate.app.plans.affected import Reach, replanned, with_dropped
from gate.app.policy.files import policy_path, read_policy, working_policy
from gate.app.policy.in_force import read_policy_in_force
from gate.app.progress import progress
from gate.app.run_context import RunContext
from gate.forge.interface import PullJob
from gate.model.errors import GateError, InvalidFileError
from gate.model.paths import stack_name
from gate.model.policy import StackSettings


class Choice(Struct, frozen=True, kw_only=True):
    """The options by which `gate stacks` and `gate plan` choose stacks."""

    policy: Path | None = None
    names: Sequence[str] = ()
    since: str | None = None


def chosen_stacks(choice: Choice, context: RunContext) -> dict[str, StackSettings]:
    """Return the stacks that are named, or else those that the change affects. Without a change, return them all."""
    root = context.root()
    job = None if choice.names or choice.since is not None else context.job
    if job:
        pulls = [job.bare_pull()] if isinstance(job, PullJob) else job.members()
        views = [
            read_policy_in_force(root, choice.policy, job.repository.code(pull), job.head, (), clock.now().date())
            for pull in pulls
        ]
        # A queue's checkout holds the edits of all its pull requests.
        stacks = views[0].listed if isinstance(job, PullJob) else working_policy(root, choice.policy).stacks
        listed = set(stacks)
        for view in views:
            stacks = with_dropped(root, view.policy.stacks, stacks, view.diff)
        for name in sorted(stacks.keys() - listed):
            progress(
                f"The base branch lists {name}, and this pull request changes it. To take it off the list without a "
                "plan, do that in a pull request of its own."
            )
        diffs = [view.diff for view in views if view.diff and view.diff.complete and not view.diff.blind]
        # Without every changed file, no stack can be ruled out.
        is_known = bool(diffs) and len(diffs) == len(views)
        change = ({path for diff in diffs for path in diff.paths}, views[0].policy.stacks) if is_known else None
    else:
        policy = working_policy(root, choice.policy)
        if choice.names:
            names = map(stack_name, choice.names)
            return {name: policy.stacks.get(name) or StackSettings(name, tool=policy.tool) for name in names}
        stacks, change = policy.stacks, _change_since(choice.since, root, choice.policy) if choice.since else None
    if not stacks:
        raise GateError("the policy lists no stacks. List them under `stacks`, or let `gate init` do so.")
    if change is None:
        return stacks
    paths, before = change
    affected = {*Reach(root, stacks).affected(paths), *replanned(before, stacks)}
    return {name: stack for name, stack in stacks.items() if name in affected}


def git_output(root: Path, *arguments: str) -> bytes | None:
    """Return what a git command prints about the checkout, or None if it fails."""
    # Naming the folder lets git read a checkout that another user owns, as in a container.
    command = ["git", f"--git-dir={root / '.git'}", f"--work-tree={root}", *arguments]
    try:
        done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def _change_since(ref: str, root: Path, policy: Path | None) -> tuple[set[str], dict[str, StackSettings]] | None:
    """The files that differ from a commit, and the stacks that it listed. None if the checkout lacks the commit."""
    listing = git_output(root, "diff", "--name-only", "--no-renames", "-z", "--end-of-options", ref, "--")
    if listing is None:
        progress(f"The checkout does not have {ref}, so every stack counts as affected.")
        return None
    try:
        before = read_policy(lambda path, _: git_output(root, "show", f"{ref}:{path}"), policy_path(root, policy), ())
    except InvalidFileError:
        before = None
    return set(listing.decode(errors="replace").split("\0")) - {""}, before.stacks if before else {}
