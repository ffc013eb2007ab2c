"""The branches and merge requests that a scan keeps."""

import base64
import re
from collections.abc import Iterator, Sequence
from types import NoneType

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi, segment
from gate.forge.gitlab.issues import without_quick_actions
from gate.forge.gitlab.shapes import GitCommit, MergeRequest
from gate.forge.interface import BranchPull, Commit, NewFile, ReadOnlyError, needs

_PERMISSION = "the api scope, or the Developer role"
# GitLab looks for these words in the raw description, code included, and closes the issue that follows at the merge.
_CLOSES = re.compile(r"(?i)\b(clos|fix|resolv|implement)(e[sd]?|s|ing)?(?=:? +(?:issues? +)?\S{0,200}?[#/-]\d)")


class _MergeRequest(MergeRequest, kw_only=True):
    web_url: str
    source_branch: str
    source_project_id: int | None
    target_project_id: int


class _Branch(Struct):
    commit: GitCommit


class _File(Struct):
    old_path: str
    new_path: str


class _Comparison(Struct):
    diffs: list[_File]


class GitLabBranches:
    """The `Branches` of GitLab. A commit names no author, so GitLab gives it to the token's user."""

    description_limit = 200_000

    def __init__(self, api: GitLabApi, name: str, project: str) -> None:
        self._api, self._name = api, name
        self._requests, self._repository = f"{project}/merge_requests", f"{project}/repository"

    def start_advice(self) -> str:
        # What an access token writes starts pipelines. A job token's push starts none, and it cannot open a request.
        return ""

    def open_pulls(self) -> list[BranchPull]:
        if self._api.limited:
            raise ReadOnlyError("the api scope, as CI_JOB_TOKEN does")
        return list(self._pulls(state="opened"))

    def last_pull(self, branch: str) -> BranchPull | None:
        return next(self._pulls(source_branch=branch, order_by="created_at", sort="desc"), None)

    def tip(self, branch: str) -> str | None:
        found = self._api.find(f"{self._repository}/branches/{segment(branch)}", _Branch)
        return found.commit.id if found else None

    def changed_by(self, commit: Commit) -> list[str]:
        ends = {"from": commit.parents[0], "to": commit.id}
        files = self._api.get(f"{self._repository}/compare", _Comparison, **ends).diffs
        return list(dict.fromkeys(name for file in files for name in (file.new_path, file.old_path)))

    def put(self, branch: str, seen: str | None, parent: str, message: str, files: Sequence[NewFile]) -> bool:
        actions = [
            {
                "action": "update" if file.exists else "create",
                "file_path": file.path,
                "content": base64.b64encode(file.text.encode()).decode(),
                "encoding": "base64",
            }
            for file in files
        ]
        commit = {"branch": branch, "start_sha": parent, "commit_message": message, "actions": actions}
        # A forced commit takes no condition, so the branch is read once more, as late as can be.
        if self.tip(branch) != seen:
            return False
        with needs(_PERMISSION):
            self._api.send("POST", f"{self._repository}/commits", commit | {"force": seen is not None}, GitCommit)
        return True

    def delete(self, branch: str) -> None:
        with needs(_PERMISSION):
            self._api.send("DELETE", f"{self._repository}/branches/{segment(branch)}", None, NoneType)

    def open(self, branch: str, base: str, title: str, description: str) -> BranchPull:
        branches = {"source_branch": branch, "target_branch": base, "remove_source_branch": True}
        return self._send("POST", "", title, description, branches)

    def edit(self, number: int, title: str, description: str, *, close: bool = False) -> None:
        self._send("PUT", f"/{number}", title, description, {"state_event": "close"} if close else {})

    def _send(self, method: str, path: str, title: str, description: str, others: dict[str, object]) -> BranchPull:
        text = _CLOSES.sub("\\g<0>\u2060", without_quick_actions(description))
        with needs(_PERMISSION):
            body = {"title": title, "description": text, **others}
            return self._summary(self._api.send(method, self._requests + path, body, _MergeRequest))

    def _pulls(self, **query: str) -> Iterator[BranchPull]:
        for request in self._api.each(self._requests, _MergeRequest, **query):
            if request.source_project_id == request.target_project_id:
                yield self._summary(request)

    def _summary(self, request: _MergeRequest) -> BranchPull:
        return BranchPull(request.in_project(self._name), request.source_branch, request.web_url)
