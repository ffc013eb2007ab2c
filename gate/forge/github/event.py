"""Finds the pull request or the merge group from the variables that GitHub Actions sets."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gate.forge.github.runner import run_url
from gate.forge.github.shapes import Pull, Settings
from gate.forge.interface import (
    ForgeError,
    GitServer,
    Job,
    OutageError,
    PullJob,
    QueueJob,
    Repository,
    UnknownPullError,
    UnknownPullOutageError,
)
from gate.model.review import PullRequest

TOKEN, REPOSITORY = "GITHUB_TOKEN", "GITHUB_REPOSITORY"
GIT = GitServer("GITHUB_SERVER_URL", "https://github.com", "x-access-token")

# Other events can name a pull request too, as pull_request_target does, but they check out another branch.
_CHECK_OUT_THE_PULL = {"pull_request", "pull_request_review", "pull_request_review_comment"}
_QUEUE_BRANCH = re.compile(r"(?:refs/heads/)?gh-readonly-queue/(.+)/pr-\d+-[0-9a-f]+")


class _Number(Struct):
    number: int
    pull_request: dict[str, object] | None = None


class _Group(Struct):
    head_sha: str
    base_ref: str


class _Run(Struct):
    event: str
    head_sha: str
    head_branch: str | None = None


class _Event(Struct):
    repository: Settings | None = None
    pull_request: Pull | None = None
    issue: _Number | None = None
    merge_group: _Group | None = None
    workflow_run: _Run | None = None


def find_job(environ: Mapping[str, str]) -> PullJob | QueueJob | None:
    """Return the job that the workflow's event is for, or None unless it is for a pull request or merge group."""
    if environ.get("GITHUB_ACTIONS") != "true" or not environ.get("GITHUB_EVENT_PATH"):
        return None
    try:
        event = msgspec.json.decode(Path(environ["GITHUB_EVENT_PATH"]).read_bytes(), type=_Event)
        name = environ[REPOSITORY]
        run, attempt = int(environ.get("GITHUB_RUN_ID") or 0), int(environ.get("GITHUB_RUN_ATTEMPT") or 1)
    except (OSError, KeyError, ValueError):
        raise ForgeError(
            "GITHUB_ACTIONS is set, but the event in GITHUB_EVENT_PATH or the run's variables cannot be read. "
            "In a container, pass the GITHUB_ variables and mount that file."
        ) from None
    commented = event.issue if event.issue and event.issue.pull_request is not None else None
    earlier = event.workflow_run
    earlier = earlier if earlier and earlier.event.startswith(("pull_request", "merge_group")) else None
    if not (event.pull_request or commented or event.merge_group or earlier):
        return None
    repository = open_repository(environ, name)
    url = run_url(environ) or ""
    if event.merge_group:
        return _queue_job(environ, repository, event.merge_group, url, has_its_code=True)
    if earlier and earlier.event == "merge_group" and (branch := _QUEUE_BRANCH.fullmatch(earlier.head_branch or "")):
        return _queue_job(environ, repository, _Group(earlier.head_sha, branch[1]), url, has_its_code=False)
    if event.pull_request:
        pull = event.pull_request.in_repository(name)
        if not event.repository or event.pull_request.base.ref != event.repository.default_branch:
            pull = _with_its_stack(repository, event.pull_request, url)
    elif commented:
        pull = repository.history.pull(commented.number)
    else:
        # The event names no pull request when it comes from a fork.
        head = earlier.head_sha if earlier else ""
        try:
            pulls = [open_pull for open_pull in repository.history.open_pulls() if open_pull.head == head]
        except ForgeError as error:
            raise UnknownPullError(str(error), Job(repository=repository, head=head, base="", url=url)) from None
        if len(pulls) != 1:
            raise ForgeError(
                f"{len(pulls)} open pull requests have the commit of the run that ended, so nothing was published. "
                "After a newer push that is as it should be. Otherwise, close all but one."
            )
        pull = pulls[0]
    return PullJob(
        repository=repository,
        head=pull.head,
        base=pull.base,
        url=url,
        number=pull.number,
        workflow=environ.get("GITHUB_WORKFLOW_REF", "").partition("@")[0],
        run=run,
        attempt=attempt,
        rerun=attempt > 1,
        layer_below=pull.layer_below,
        has_its_code=event.pull_request is not None and environ.get("GITHUB_EVENT_NAME") in _CHECK_OUT_THE_PULL,
    )


def _with_its_stack(repository: Repository, named: Pull, url: str) -> PullRequest:
    """Return the pull request with the base branch of the stack of pull requests that it is in, if any.

    A pull request joins its stack after it is opened, so the event need not name the stack.
    """
    pull = named.in_repository(repository.name)
    try:
        now = repository.history.pull(named.number)
    except ForgeError as error:
        unknown = UnknownPullOutageError if isinstance(error, OutageError) else UnknownPullError
        raise unknown(str(error), Job(repository=repository, head=pull.head, base="", url=url)) from None
    return replace(pull, base=now.base, layer_below=now.layer_below) if now.layer_below == named.base.ref else pull


def _queue_job(
    environ: Mapping[str, str], repository: Repository, group: _Group, url: str, *, has_its_code: bool
) -> QueueJob:
    from gate.forge.github.queue import queued_numbers
    from gate.forge.github.repository import connect

    api, base = connect(environ, TOKEN), group.base_ref.removeprefix("refs/heads/")
    return QueueJob(
        repository=repository,
        head=group.head_sha,
        base=base,
        url=url,
        members=lambda: list(map(repository.history.pull, queued_numbers(api, repository.name, base, group.head_sha))),
        has_its_code=has_its_code,
    )


def open_repository(environ: Mapping[str, str], name: str) -> Repository:
    if not environ.get(TOKEN, "").strip():
        raise ForgeError(
            "GITHUB_TOKEN is not set, and in a pull request the gate needs it to read the base branch's policy. "
            "Add `GITHUB_TOKEN: ${{ github.token }}` to the step's env."
        )
    from gate.forge.github.repository import github_repository

    return github_repository(environ, name)
