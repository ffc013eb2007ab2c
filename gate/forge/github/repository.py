"""Joins the parts of GitHub that the gate uses."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial

from msgspec import Struct

from gate.forge.github.api import GitHubApi
from gate.forge.github.batches import GitHubBatches
from gate.forge.github.branches import GitHubBranches
from gate.forge.github.code import GitHubCode
from gate.forge.github.conversation import GitHubConversation
from gate.forge.github.directory import GitHubDirectory
from gate.forge.github.history import GitHubHistory
from gate.forge.github.issues import GitHubIssues
from gate.forge.github.shapes import Account
from gate.forge.github.starter import started_by
from gate.forge.interface import RefusedError, Repository, StatusState, needs
from gate.forge.tracking import IssueTracker

_WORKFLOW_ACCOUNT = "github-actions[bot]"


class _Viewer(Struct):
    viewer: Account


class _Status(Struct):
    state: str


def connect(environ: Mapping[str, str], variable: str) -> GitHubApi:
    """Return a client that uses the token in the variable with this name."""
    return GitHubApi(environ.get("GITHUB_API_URL") or "https://api.github.com", environ[variable].strip())


def github_repository(environ: Mapping[str, str], name: str) -> Repository:
    api = connect(environ, "GITHUB_TOKEN")
    teams = connect(environ, "GATE_TEAM_TOKEN") if environ.get("GATE_TEAM_TOKEN", "").strip() else api
    account = cache(partial(_account, api))
    directory, history = GitHubDirectory(api, teams, name), GitHubHistory(api, name)
    return Repository(
        forge="github",
        name=name,
        account=account,
        usual_accounts=(_WORKFLOW_ACCOUNT,),
        read_only_advice="Forks get such a token: the hardened layout serves them.",
        history=history,
        batches=GitHubBatches(api, name, history),
        directory=directory,
        tracker=IssueTracker(GitHubIssues(api, name, account), directory.members),
        branches=GitHubBranches(api, name, lambda: account() == _WORKFLOW_ACCOUNT),
        code=cache(partial(GitHubCode, api)),
        conversation=partial(GitHubConversation, api, name, account),
        started_by=partial(started_by, api, name, environ.get("GITHUB_RUN_ID", "")),
        set_status=partial(_set_status, api, name),
    )


def _account(api: GitHubApi) -> str:
    # /user refuses an app's token, and GraphQL can be closed to a token that /user accepts.
    with suppress(RefusedError):
        return api.query("query { viewer { login } }", _Viewer).viewer.login
    with suppress(RefusedError):
        return api.get("/user", Account).login
    return _WORKFLOW_ACCOUNT


def _set_status(
    api: GitHubApi, repository: str, commit: str, name: str, state: StatusState, text: str, url: str
) -> None:
    # GitHub refuses more than 140 characters, and any above U+FFFF.
    text = re.sub("[\U00010000-\U0010ffff]", "?", text)
    description = text if len(text) <= 140 else text[:139] + "…"
    status = {"state": state, "context": name, "description": description, "target_url": url}
    with needs("statuses: write"):
        api.send("POST", f"/repos/{repository}/statuses/{commit}", status, _Status)
