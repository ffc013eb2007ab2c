"""Finds the pull requests that a merge group holds."""

from msgspec import Struct

from gate.forge.github.api import GitHubApi
from gate.forge.interface import ForgeError

# A queue builds at most 100 entries at once, and those are its first.
_QUERY = """
query($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    mergeQueue(branch: $branch) { entries(first: 100) { nodes { position headCommit { oid } pullRequest { number } } } }
  }
}"""


class _Object(Struct):
    oid: str


class _Pull(Struct):
    number: int


class _Entry(Struct, rename="camel"):
    position: int
    pull_request: _Pull
    head_commit: _Object | None = None


class _Entries(Struct):
    nodes: list[_Entry]


class _Queue(Struct):
    entries: _Entries


class _Repository(Struct, rename="camel"):
    merge_queue: _Queue | None = None


class _Reply(Struct):
    repository: _Repository


def queued_numbers(api: GitHubApi, repository: str, base: str, head: str) -> list[int]:
    """Return the numbers of the pull request that `head` was built for and of those ahead of it, in order."""
    owner, _, name = repository.partition("/")
    queue = api.query(_QUERY, _Reply, owner=owner, name=name, branch=base).repository.merge_queue
    entries = sorted(queue.entries.nodes if queue else (), key=lambda entry: entry.position)
    for index, entry in enumerate(entries):
        if entry.head_commit and entry.head_commit.oid == head:
            return [queued.pull_request.number for queued in entries[: index + 1]]
    raise ForgeError(f"this commit is no longer in the merge queue of {base}. Queue the pull request again.")
