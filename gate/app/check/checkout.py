"""Makes sure that the code that was planned is the pull request's."""

import re
import subprocess
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gate.forge.interface import Job, PullJob, if_found
from gate.model.errors import GateError

_TIMEOUT_SECONDS = 20


class _Head(NamedTuple):
    id: str
    parents: tuple[str, ...]


def check_checkouts(job: Job, roots: Iterable[Path]) -> None:
    """Raise unless each checkout is at the job's commit, or at a merge of it with the base branch.

    Where a checkout does not tell, what counts is whether the event checks that commit out by itself.
    """
    for root in sorted(set(roots)):
        head = _head_of(root)
        if head and head.id in (job.head, job.merged_result):
            continue
        if head and job.head in head.parents and (job.has_its_code or len(head.parents) == 2):
            _check_base(job, [parent for parent in head.parents if parent != job.head])
        elif not job.has_its_code:
            raise GateError(
                "this event checks out the default branch, so the plan may not be the pull request's. Run `gate check` "
                f"in the pull request's own pipeline, check out its commit {job.head[:12]} before the plan, or run "
                "`gate decide` here on its stored reports."
            )
        # A commit that the forge does not know was made by the job itself, or is another repository's.
        elif head and job.repository.history.has_commit(head.id):
            raise GateError(
                f"the checkout is at {head.id[:12]}, which is neither the pull request's commit {job.head[:12]} nor a "
                "merge of it, so the plan is of other code. Check out no other ref before the plan. If the pull "
                "request has conflicts, resolve them."
            )


def _check_base(job: Job, merged_into: Iterable[str]) -> None:
    """Raise if the test merge is with another branch. After a change of base, GitHub can still offer the old one."""
    # A layer of a stack is merged into the test merge of the layer below, which is on no branch.
    if not isinstance(job, PullJob) or job.layer_below:
        return
    history = job.repository.history
    for commit in merged_into:
        tip = history.commit(f"refs/heads/{job.base}").id
        unmerged = None if commit == tip else if_found(partial(history.commits_between, tip, commit))
        if unmerged:
            raise GateError(
                f"the checkout merges the pull request into {commit[:12]}, which is not on its base branch {job.base}. "
                "Push a commit, or close and reopen the pull request, so that it is merged and planned again."
            )


def _head_of(root: Path) -> _Head | None:
    """Return the commit that is checked out, or None if there is no git or no commit."""
    # Naming the folder lets git read a checkout that another user owns, as in a container. Unlike the log, the commit
    # itself names its parents in a shallow clone too.
    command = ["git", f"--git-dir={root / '.git'}", "cat-file", "--batch"]
    try:
        done = subprocess.run(command, input=b"HEAD\n", capture_output=True, timeout=_TIMEOUT_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return None
    header = done.stdout.partition(b"\n\n")[0].decode(errors="replace")
    found = re.match(r"([0-9a-f]+) commit ", header)
    return _Head(found[1], tuple(re.findall(r"^parent ([0-9a-f]+)$", header, re.MULTILINE))) if found else None
