"""Asks GitHub who started the workflow run."""

from urllib.parse import quote

from msgspec import Struct

from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import Account, Ref
from gate.forge.interface import ForgeError, RefusedError, Starter


class _Run(Struct):
    event: str
    status: str
    head_sha: str
    head_branch: str | None
    # After a re-run, `actor` is still whoever started the first attempt.
    triggering_actor: Account


class _Comparison(Struct):
    status: str


def started_by(api: GitHubApi, repository: str, run_id: str) -> Starter:
    if not run_id.isdecimal():
        raise ForgeError("GITHUB_RUN_ID names no workflow run, so nobody can be proven. Run this in a workflow.")
    try:
        run = api.get(f"/repos/{repository}/actions/runs/{run_id}", _Run, exclude_pull_requests="true")
    except RefusedError:
        raise ForgeError(
            f"GitHub does not show who started run {run_id} of {repository}. "
            "Give the workflow the permission actions: read."
        ) from None
    return Starter(
        login=run.triggering_actor.login,
        person=run.triggering_actor.type == "User",
        by_hand=run.event == "workflow_dispatch",
        branch=run.head_branch if _on_its_branch(api, f"/repos/{repository}", run) else None,
        # A run is `queued` or `waiting` while any of its jobs is.
        running=run.status != "completed",
    )


def _on_its_branch(api: GitHubApi, repository: str, run: _Run) -> bool:
    """Return whether the run's commit is on this repository's branch of the name in `head_branch`.

    That field can also hold the name of a tag, or of a fork's branch.
    """
    name = quote(run.head_branch or "")
    branch = api.find(f"{repository}/git/ref/heads/{name}", Ref) if name else None
    if branch is None or branch.object.sha == run.head_sha:
        return branch is not None
    if api.find(f"{repository}/git/ref/tags/{name}", Ref):
        return False
    since = api.get(f"{repository}/compare/{run.head_sha}...{branch.object.sha}", _Comparison, per_page="1")
    return since.status == "ahead"
