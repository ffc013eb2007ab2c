"""A repository's pull requests and commits."""

from datetime import datetime

from msgspec import Struct

from gate.forge.calls import in_path
from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import Pull, Settings, Sha
from gate.forge.interface import Commit, ForgeError, if_found, no_such_ref
from gate.model.review import PullRequest


class _Signature(Struct):
    date: datetime | None = None
    name: str = ""


class _Message(Struct):
    message: str
    committer: _Signature | None = None
    author: _Signature | None = None


class _Commit(Struct):
    sha: str
    commit: _Message
    parents: list[Sha]

    def summary(self) -> Commit:
        time = self.commit.committer.date if self.commit.committer else None
        parents, author = tuple(parent.sha for parent in self.parents), self.commit.author
        return Commit(self.sha, self.commit.message.partition("\n")[0], parents, time, author.name if author else "")


class GitHubHistory:
    def __init__(self, api: GitHubApi, name: str) -> None:
        self._api, self._name, self._path = api, name, f"/repos/{name}"

    def default_branch(self) -> str:
        return self._api.get(self._path, Settings).default_branch

    def pull(self, number: int) -> PullRequest:
        pull = self._api.find(f"{self._path}/pulls/{number}", Pull)
        if pull is None:
            raise ForgeError(f"{self._name} has no pull request {number} that the token can read. Check both.")
        return pull.in_repository(self._name)

    def open_pulls(self) -> list[PullRequest]:
        return [pull.in_repository(self._name) for pull in self._api.pages(f"{self._path}/pulls", Pull, state="open")]

    def pulls_with(self, commit: str) -> list[PullRequest]:
        pulls = if_found(lambda: self._api.pages(f"{self._path}/commits/{in_path(commit)}/pulls", Pull))
        return [pull.in_repository(self._name) for pull in pulls or ()]

    def commit(self, ref: str) -> Commit:
        found = self._api.find(f"{self._path}/commits/{in_path(ref)}", _Commit)
        if found is None:
            raise no_such_ref(self._name, ref)
        return found.summary()

    def has_commit(self, id: str) -> bool:
        return self._api.find(f"{self._path}/commits/{in_path(id)}", _Commit) is not None

    def commits_between(self, start: str, end: str) -> list[Commit]:
        # Without paging, a comparison stops at 250 commits.
        return [
            commit.summary() for commit in self._api.pages(f"{self._path}/compare/{start}...{end}", _Commit, "commits")
        ]
