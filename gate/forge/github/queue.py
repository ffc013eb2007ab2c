"""Finds the pull requests that a merge group holds."""

import re

from msgspec import Struct

from gate.forge.calls import in_path
from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import Sha
from gate.forge.interface import ForgeError, RefusedError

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


class _Branch(Struct):
    ref: str
    object: Sha


class _Comparison(Struct):
    ahead_by: int


def queued_numbers(api: GitHubApi, repository: str, base: str, head: str) -> list[int]:
    """Return the numbers of the pull request that `head` was built for and of those ahead of it, in order."""
    try:
        numbers = _from_entries(api, repository, base, head)
    except RefusedError:
        # The entries need an App's permission for merge queues, which a workflow cannot ask for.
        numbers = _from_branches(api, f"/repos/{repository}", base, head)
    if not numbers:
        raise ForgeError(f"this commit is no longer in the merge queue of {base}. Queue the pull request again.")
    return numbers


def _from_entries(api: GitHubApi, repository: str, base: str, head: str) -> list[int]:
    owner, _, name = repository.partition("/")
    queue = api.query(_QUERY, _Reply, owner=owner, name=name, branch=base).repository.merge_queue
    entries = sorted(queue.entries.nodes if queue else (), key=lambda entry: entry.position)
    for index, entry in enumerate(entries):
        if entry.head_commit and entry.head_commit.oid == head:
            return [queued.pull_request.number for queued in entries[: index + 1]]
    return []


def _from_branches(api: GitHubApi, path: str, base: str, head: str) -> list[int]:
    """Follow the queue's branches, each named for its pull request and for the commit that it is built on."""
    start = f"heads/gh-readonly-queue/{base}/"
    names = {
        branch.object.sha: re.fullmatch(r"pr-(\d+)-([0-9a-f]+)", branch.ref.removeprefix(f"refs/{start}"))
        for branch in api.get(f"{path}/git/matching-refs/{in_path(start)}", list[_Branch])
    }
    numbers: list[int] = []
    while named := names.pop(head, None):
        numbers, head = [int(named[1]), *numbers], named[2]
    # Unless the line ends on the base branch, an entry that is part of this commit has lost its own branch.
    is_whole = numbers and not api.get(f"{path}/compare/{in_path(base)}...{head}", _Comparison, per_page="1").ahead_by
    return numbers if is_whole else []
