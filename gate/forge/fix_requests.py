"""Keeps one pull request for each stack, on any forge.

1. The branch holds one commit, whose subject has a digest of all that it writes. A branch that holds anything else has
   a person's work on it, whatever name its commits bear, and is never moved, closed or deleted.
2. Nothing is written while the files and the description would stay the same.
3. A pull request that a person closed is not opened again with the same files.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gate.forge.interface import BranchPull, Code, NewFile, Repository
from gate.model.digest import digest
from gate.model.review import PullRequest

_PREFIX = "drift-gate-fix/"
_MARKER = re.compile(r"<!-- drift-gate-fix (\w+) (\w+) -->")
_SUBJECT = re.compile(r".* \[([0-9a-f]{12})\]")
_WITHDRAWN = "<!-- drift-gate-fix none none -->"
# For the marker, and for the line that a closed pull request gets.
RESERVED_BYTES = 300


class FixRequest(NamedTuple):
    """What a stack's pull request should hold. The title also becomes the commit's subject."""

    title: str
    description: str
    files: Sequence[NewFile]
    # False if some evidence could not be read today, so that an earlier description of the same files is better.
    is_complete: bool = True


class FixRequests:
    """The scan's pull requests into one base branch. Each method returns what the job's log should say."""

    def __init__(self, repository: Repository, base: str) -> None:
        self._repository, self._branches, self._base = repository, repository.branches, base
        self._open = {found.branch: found for found in self._branches.open_pulls() if found.branch.startswith(_PREFIX)}

    def read_base(self, path: str) -> bytes | None:
        """Return a file as the commit has it on which new commits are made."""
        return self._code_at(self._base_tip).read_head(path)

    def keep(self, stack: str, request: FixRequest) -> str:
        """Open the stack's pull request, or bring it up to date."""
        branch = self._branch(stack)
        content = _content({file.path: file.text.encode() for file in request.files})
        marker = f"<!-- drift-gate-fix {content} {digest(request.title, request.description)[:12]} -->"
        last = self._open.get(branch) or self._branches.last_pull(branch)
        is_open, earlier = branch in self._open, _MARKER.match(last.pull.description) if last else None
        if last and last.pull.state == "closed" and earlier and earlier[1] == content:
            return f"{last.url} was closed with this same fix, so it is not opened again."
        tip = self._branches.tip(branch)
        is_spent = tip is None or bool(last and last.pull.state == "merged" and last.pull.head == tip)
        written = self._written_by_scan(tip) if tip and not is_spent else None
        if not (is_spent or written) or (last and is_open and last.pull.base != self._base):
            return _taken_over(branch, last if is_open else None)
        if written != content:
            message = f"{request.title} [{content}]\n\nThe scheduled scan of Drift Gate wrote this.\n"
            if not self._branches.put(branch, tip, self._base_tip, message, request.files):
                return _taken_over(branch, last if is_open else None)
        description = f"{marker}\n{request.description}"
        if not (last and is_open):
            return self._started("Opened", self._branches.open(branch, self._base, request.title, description))
        if earlier and written == content == earlier[1] and (earlier[0] == marker or not request.is_complete):
            return f"{last.url} is up to date."
        self._branches.edit(last.pull.number, request.title, description)
        return f"Updated the description of {last.url}." if written == content else self._started("Updated", last)

    def withdraw(self, stack: str, why: str) -> str | None:
        """Close the stack's pull request, if it has one, and delete the branch. `why` goes above the description."""
        found = self._open.get(self._branch(stack))
        return self._close(found, why) if found else None

    def withdraw_retired(self, scanned: Collection[str], listed: Collection[str], why: str) -> Iterator[str]:
        """Close the pull requests of the stacks that are no more.

        That a stack was not scanned proves nothing, as another job may scan it. It must be missing from the `listed`
        stacks, if there are any, or a file that its pull request edits must be gone.
        """
        in_use = set(map(self._branch, (*scanned, *listed)))
        for branch, found in self._open.items():
            is_ours = found.pull.base == self._base and _MARKER.match(found.pull.description)
            if is_ours and branch not in in_use and (listed or self._edits_what_is_gone(branch)):
                yield self._close(found, why)

    def _edits_what_is_gone(self, branch: str) -> bool:
        if not (tip := self._branches.tip(branch)) or not self._written_by_scan(tip):
            return False
        commit = self._repository.history.commit(tip)
        before = self._code_at(commit.parents[0])
        missing = (path for path in self._branches.changed_by(commit) if self.read_base(path) is None)
        return any(before.read_head(path) is not None for path in missing)

    def _close(self, found: BranchPull, why: str) -> str:
        branch = found.branch
        tip = self._branches.tip(branch)
        if tip and not self._written_by_scan(tip):
            return f"{why} {_taken_over(branch, found)}"
        earlier = _MARKER.sub("", found.pull.description, count=1)
        self._branches.edit(found.pull.number, found.pull.title, f"{_WITHDRAWN}\n> {why}\n{earlier}", close=True)
        if tip and not self._branches.delete(branch, tip):
            return f"Closed {found.url}. {why} {_taken_over(branch, None)}"
        return f"Closed {found.url}. {why}"

    def _started(self, done: str, found: BranchPull) -> str:
        return f"{done} {found.url}. {self._branches.start_advice()}".rstrip()

    def _branch(self, stack: str) -> str:
        readable = re.sub(r"[^A-Za-z0-9]+", "-", stack).strip("-")[-60:] or "root"
        return f"{_PREFIX}{readable}-{digest(self._base, stack)[:8]}"

    def _written_by_scan(self, tip: str) -> str | None:
        """Return the digest of the branch's files, if it is one commit that is still as a scan wrote it."""
        history = self._repository.history
        commit = history.commit(tip)
        claimed = _SUBJECT.fullmatch(commit.subject)
        if not claimed or len(commit.parents) != 1 or history.commits_between(self._base_tip, commit.parents[0]):
            return None
        code = self._code_at(tip)
        found = _content({path: code.read_head(path) for path in self._branches.changed_by(commit)})
        return found if found == claimed[1] else None

    def _code_at(self, commit: str) -> Code:
        return self._repository.code(PullRequest(self._repository.name, 0, "", self._base, commit))

    @cached_property
    def _base_tip(self) -> str:
        return self._repository.history.commit(f"refs/heads/{self._base}").id


def _content(files: Mapping[str, bytes | None]) -> str:
    # Whoever sees this digest can read the files too.
    return digest(sorted(files.items()))[:12]


def _taken_over(branch: str, found: BranchPull | None) -> str:
    if found:
        return f"Someone has worked on {found.url}, so the scan leaves it alone."
    return f"The branch {branch} has someone's work on it, so the scan leaves it alone. Delete it to get a new one."
