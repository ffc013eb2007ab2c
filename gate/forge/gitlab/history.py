"""A project's merge requests and commits."""

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi, segment
from gate.forge.gitlab.shapes import GitCommit, MergeRequest
from gate.forge.interface import Commit, no_such_ref
from gate.model.review import PullRequest


class _Project(Struct):
    default_branch: str


class _Comparison(Struct):
    # Complete even when the comparison's diff times out.
    commits: list[GitCommit]


class GitLabHistory:
    def __init__(self, api: GitLabApi, name: str, path: str) -> None:
        self._api, self._name, self._path = api, name, path

    def default_branch(self) -> str:
        return self._api.get(self._path, _Project).default_branch

    def pull(self, number: int) -> PullRequest:
        return self._api.get(f"{self._path}/merge_requests/{number}", MergeRequest).in_project(self._name)

    def open_pulls(self) -> list[PullRequest]:
        return self._pulls(f"{self._path}/merge_requests", state="opened")

    def pulls_with(self, commit: str) -> list[PullRequest]:
        return self._pulls(f"{self._path}/repository/commits/{segment(commit)}/merge_requests")

    def commit(self, ref: str) -> Commit:
        found = self._api.find(f"{self._path}/repository/commits/{segment(ref)}", GitCommit)
        if found is None:
            raise no_such_ref(self._name, ref)
        return found.summary()

    def has_commit(self, id: str) -> bool:
        return self._api.find(f"{self._path}/repository/commits/{segment(id)}", GitCommit) is not None

    def commits_between(self, start: str, end: str) -> list[Commit]:
        comparison = self._api.get(f"{self._path}/repository/compare", _Comparison, **{"from": start, "to": end})
        return [commit.summary() for commit in comparison.commits]

    def _pulls(self, path: str, **query: str) -> list[PullRequest]:
        return [merge_request.in_project(self._name) for merge_request in self._api.pages(path, MergeRequest, **query)]
