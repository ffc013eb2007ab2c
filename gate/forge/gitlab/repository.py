"""Joins the parts of GitLab that the gate uses."""

from collections.abc import Mapping
from functools import cache, partial

from msgspec import Struct

from gate.forge.gitlab.api import NEEDED_TOKEN, GitLabApi, segment
from gate.forge.gitlab.batches import GitLabBatches
from gate.forge.gitlab.branches import GitLabBranches
from gate.forge.gitlab.code import GitLabCode
from gate.forge.gitlab.conversation import GitLabConversation
from gate.forge.gitlab.directory import GitLabDirectory
from gate.forge.gitlab.history import GitLabHistory
from gate.forge.gitlab.issues import GitLabIssues
from gate.forge.gitlab.shapes import User
from gate.forge.gitlab.starter import started_by
from gate.forge.interface import ForgeError, Repository
from gate.forge.tracking import IssueTracker


class _Number(Struct):
    iid: int


class _Car(Struct):
    id: int
    merge_request: _Number


def connect(environ: Mapping[str, str], variable: str = "GITLAB_TOKEN") -> GitLabApi:
    """Return a client that uses the token in this variable, or else CI_JOB_TOKEN."""
    server = (
        environ.get("CI_API_V4_URL", "").removesuffix("/api/v4") or environ.get("CI_SERVER_URL") or "https://gitlab.com"
    )
    job_token = environ.get("CI_JOB_TOKEN", "").strip()
    if not (token := environ.get(variable, "").strip() or job_token):
        raise ForgeError(f"there is no token with which to read the target branch's policy. {NEEDED_TOKEN}")
    return GitLabApi(server, token, job_token=token == job_token)


def gitlab_repository(environ: Mapping[str, str], name: str, id: str) -> Repository:
    """Open a project. `name` is its path, and `id` is the number or path by which the API is asked."""
    api, project = connect(environ), f"/projects/{segment(id)}"
    groups = connect(environ, "GATE_TEAM_TOKEN") if environ.get("GATE_TEAM_TOKEN", "").strip() else api
    account = cache(lambda: "" if api.limited else api.get("/user", User).username)
    directory, history = GitLabDirectory(api, groups, project), GitLabHistory(api, name, project)
    return Repository(
        forge="gitlab",
        name=name,
        account=account,
        usual_accounts=(),
        read_only_advice=f"{NEEDED_TOKEN} A protected variable does not reach a merge request's pipeline.",
        history=history,
        batches=GitLabBatches(api, name, project, history),
        directory=directory,
        tracker=IssueTracker(GitLabIssues(api, project, account, directory.member_id), directory.members),
        branches=GitLabBranches(api, name, project),
        code=cache(partial(GitLabCode, api, project)),
        conversation=partial(GitLabConversation, api, project, f"{api.server}/{name}", account),
        started_by=partial(started_by, api.server, environ.get("CI_JOB_TOKEN", "").strip(), name),
        # A commit status would become one more job of the pipeline, or start a pipeline of its own.
        set_status=None,
    )


def train_numbers(api: GitLabApi, project: str, base: str, number: int) -> list[int]:
    """Return the numbers of this merge request and of those ahead of it on the merge train, in order."""
    if api.limited:
        raise ForgeError(f"CI_JOB_TOKEN cannot read the merge train or its decisions. {NEEDED_TOKEN}")
    cars = api.pages(f"/projects/{segment(project)}/merge_trains/{segment(base)}", _Car, scope="active")
    numbers = [car.merge_request.iid for car in sorted(cars, key=lambda car: car.id)]
    if number not in numbers:
        raise ForgeError(f"this merge request is no longer on the merge train of {base}. Add it again.")
    return numbers[: numbers.index(number) + 1]
