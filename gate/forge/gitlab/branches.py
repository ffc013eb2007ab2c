"""The branches and merge requests that a scan keeps.

GitLab cannot force or delete a branch only if it is still at a given commit. So the branch is read just before such a
write. Afterwards the project's events tell which commit the write displaced, and a person's is put on a branch again.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from time import sleep
from types import NoneType

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi, segment
from gate.forge.gitlab.issues import without_quick_actions
from gate.forge.gitlab.shapes import GitCommit, MergeRequest
from gate.forge.interface import BranchPull, Commit, ForgeError, NewFile, ReadOnlyError, needs

_PERMISSION = "the api scope, or the Developer role"
# GitLab looks for these words in the raw description, code included, and closes the issue that follows at the merge.
_CLOSES = re.compile(r"(?i)\b(clos|fix|resolv|implement)(e[sd]?|s|ing)?(?=:? +(?:issues? +)?\S{0,200}?[#/-]\d)")
# A background job writes the events, so they come a little after the write.
_EVENT_WAITS_SECONDS = (0, 1, 2, 4, 8, 15)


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


class _Push(Struct):
    ref: str | None = None
    commit_from: str | None = None
    commit_to: str | None = None


class _Event(Struct):
    push_data: _Push | None = None


class GitLabBranches:
    """The `Branches` of GitLab. A commit names no author, so GitLab gives it to the token's user."""

    description_limit = 200_000

    def __init__(self, api: GitLabApi, name: str, project: str) -> None:
        self._api, self._name, self._events = api, name, f"{project}/events"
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
        if self.tip(branch) != seen:
            return False
        with needs(_PERMISSION):
            made = self._api.send("POST", f"{self._repository}/commits", commit | {"force": bool(seen)}, GitCommit)
        if seen and (displaced := self._displaced(branch, made.id)) != seen:
            kept = f"{branch}-kept-{displaced[:8]}"
            self._create(kept, displaced)
            raise ForgeError(
                f"Someone pushed to {branch} just as the scan replaced its commit. Their work is on the branch {kept}."
            )
        return True

    def delete(self, branch: str, seen: str) -> bool:
        if (tip := self.tip(branch)) != seen:
            return tip is None
        with needs(_PERMISSION):
            self._api.send("DELETE", f"{self._repository}/branches/{segment(branch)}", None, NoneType)
        if (displaced := self._displaced(branch, None)) != seen:
            self._create(branch, displaced)
        return displaced == seen

    def open(self, branch: str, base: str, title: str, description: str) -> BranchPull:
        branches = {"source_branch": branch, "target_branch": base, "remove_source_branch": True}
        return self._send("POST", "", title, description, branches)

    def edit(self, number: int, title: str, description: str, *, close: bool = False) -> None:
        self._send("PUT", f"/{number}", title, description, {"state_event": "close"} if close else {})

    def _displaced(self, branch: str, commit: str | None) -> str:
        """Return where the branch was when it was just now forced to `commit`, or deleted."""
        for seconds in _EVENT_WAITS_SECONDS:
            sleep(seconds)
            events = self._api.get(self._events, list[_Event], action="pushed", per_page="100")
            pushes = [push for event in events if (push := event.push_data) and push.ref == branch]
            # A branch of this name may have been deleted before, so only the newest event can be this deletion.
            for push in pushes if commit else pushes[:1]:
                if push.commit_to == commit and push.commit_from:
                    return push.commit_from
        raise ForgeError(
            f"GitLab does not yet list the scan's write to {branch}, so the scan cannot tell whether someone pushed "
            "at the same moment. Look at the project's activity."
        )

    def _create(self, branch: str, commit: str) -> None:
        self._api.send("POST", f"{self._repository}/branches", {"branch": branch, "ref": commit}, _Branch)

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
