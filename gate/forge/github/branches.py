"""The branches and pull requests that a scan keeps."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from gate.forge.calls import in_path
from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import DiffEntry, Pull, Ref, Sha
from gate.forge.interface import BranchPull, Commit, ForgeError, NewFile, needs

_CONTENTS = "contents: write"
_PULLS = 'pull-requests: write, or the setting "Allow GitHub Actions to create and approve pull requests"'
# https://docs.github.com/en/actions/concepts/security/github_token#when-github_token-triggers-workflow-runs
_START = (
    "GitHub starts no workflow by itself for what a workflow's own token writes. To start the gate, choose "
    '"Approve workflows to run" on the pull request. Where there is no such button, close it and reopen it.'
)
# REST has no way to force or delete a ref only if it is still at a given commit.
# https://docs.github.com/en/graphql/reference/mutations#updaterefs
_MOVE = """
mutation($repository: ID!, $ref: GitRefname!, $before: GitObjectID!, $after: GitObjectID!) {
  updateRefs(
    input: {repositoryId: $repository, refUpdates: [{name: $ref, beforeOid: $before, afterOid: $after, force: true}]}
  ) { clientMutationId }
}
"""
_NO_COMMIT = "0" * 40


class _Repository(Struct):
    node_id: str


class _Moved(Struct, rename="camel"):
    update_refs: dict[str, str | None]


class _Pull(Pull, kw_only=True):
    html_url: str


class _GitCommit(Struct):
    tree: Sha


class _Comparison(Struct):
    files: list[DiffEntry]


class GitHubBranches:
    """The `Branches` of GitHub. A commit names no author, so GitHub gives it to the token's account."""

    # GitHub refuses more than 65,536 characters.
    description_limit = 65_000

    def __init__(self, api: GitHubApi, name: str, is_workflow_token: Callable[[], bool]) -> None:
        self._api, self._name, self._path, self._is_workflow_token = api, name, f"/repos/{name}", is_workflow_token

    def start_advice(self) -> str:
        return _START if self._is_workflow_token() else ""

    def open_pulls(self) -> list[BranchPull]:
        return list(self._pulls(state="open"))

    def last_pull(self, branch: str) -> BranchPull | None:
        head = f"{self._name.partition('/')[0]}:{branch}"
        return next(self._pulls(state="all", head=head, sort="created", direction="desc"), None)

    def tip(self, branch: str) -> str | None:
        found = self._api.find(f"{self._path}/git/ref/heads/{in_path(branch)}", Ref)
        return found.object.sha if found else None

    def changed_by(self, commit: Commit) -> list[str]:
        files = self._api.get(f"{self._path}/compare/{commit.parents[0]}...{commit.id}", _Comparison).files
        return [name for file in files for name in (file.filename, file.previous_filename) if name]

    def put(self, branch: str, seen: str | None, parent: str, message: str, files: Sequence[NewFile]) -> bool:
        git, send = f"{self._path}/git", self._api.send
        base_tree = self._api.get(f"{git}/commits/{parent}", _GitCommit).tree.sha
        entries = [
            {"path": file.path, "mode": "100755" if file.executable else "100644", "type": "blob", "content": file.text}
            for file in files
        ]
        with needs(_CONTENTS):
            tree = send("POST", f"{git}/trees", {"base_tree": base_tree, "tree": entries}, Sha).sha
            commit = send("POST", f"{git}/commits", {"message": message, "tree": tree, "parents": [parent]}, Sha).sha
            if seen is not None:
                return self._move(branch, seen, commit)
            if self.tip(branch):
                return False
            send("POST", f"{git}/refs", {"ref": f"refs/heads/{branch}", "sha": commit}, Ref, repeatable=False)
        return True

    def delete(self, branch: str, seen: str) -> bool:
        return self._move(branch, seen, None)

    def open(self, branch: str, base: str, title: str, description: str) -> BranchPull:
        body = {"head": branch, "base": base, "title": title, "body": description}
        with needs(_PULLS):
            return self._summary(self._api.send("POST", f"{self._path}/pulls", body, _Pull, repeatable=False))

    def edit(self, number: int, title: str, description: str, *, close: bool = False) -> None:
        change = {"title": title, "body": description} | ({"state": "closed"} if close else {})
        with needs(_PULLS):
            self._api.send("PATCH", f"{self._path}/pulls/{number}", change, _Pull)

    def _move(self, branch: str, seen: str, commit: str | None) -> bool:
        """Move the branch to `commit`, or delete it, in one step that fails unless it is at `seen`."""
        repository, ref = self._api.get(self._path, _Repository).node_id, f"refs/heads/{branch}"
        try:
            with needs(f"{_CONTENTS}, or access to the GraphQL API"):
                self._api.query(_MOVE, _Moved, repository=repository, ref=ref, before=seen, after=commit or _NO_COMMIT)
        except ForgeError:
            # No documented error says that the branch had moved. It may also be a first try that moved it.
            if (tip := self.tip(branch)) == seen:
                raise
            return tip == commit
        return True

    def _pulls(self, **query: str) -> Iterator[BranchPull]:
        for pull in self._api.each(f"{self._path}/pulls", _Pull, **query):
            if pull.head.repo and pull.head.repo.full_name.lower() == self._name.lower():
                yield self._summary(pull)

    def _summary(self, pull: _Pull) -> BranchPull:
        return BranchPull(pull.in_repository(self._name), pull.head.ref, pull.html_url)
