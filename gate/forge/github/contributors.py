"""Finds who added something of their own to a pull request."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache

from msgspec import Struct

from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import Account, DiffEntry, Pull, Sha
from gate.forge.interface import RefusedError, if_found
from gate.forge.merges import Changes, Patch, Read, same_changes

# A comparison lists no more, and does not say when it has left some out.
_MOST_COMPARED_FILES = 300
# The committer of what is done on GitHub's own pages.
_GITHUB = "web-flow"


class Signatory(Account):
    # A commit that is linked to no account can have an empty object here.
    login: str = ""


class ListedCommit(Struct):
    sha: str
    parents: list[Sha]
    author: Signatory | None = None
    committer: Signatory | None = None


class _Push(Struct):
    before: str
    after: str
    timestamp: datetime
    activity_type: str = ""
    actor: Account | None = None


class _Comparison(Struct):
    merge_base_commit: Sha
    total_commits: int
    commits: list[ListedCommit]
    files: list[DiffEntry] | None = None


class Contributors:
    """A search of one pull request's commits and pushes for the accounts that added to it.

    Someone who could approve does not count for a merge of the base, or a rebase, that changes nothing else.
    """

    def __init__(self, api: GitHubApi, repository: str, pull: Pull, read: Read) -> None:
        self._api, self._name, self._pull, self._read = api, repository, pull, read
        self._path = f"/repos/{repository}"
        self._compare, self._only_merges = cache(self._read_comparison), cache(self._read_only_merges)
        self._commits: dict[str, ListedCommit] = {}
        # The branches of the layers below, as far as they are known.
        self._below = {pull.base.ref} if pull.layer_below else set()

    def logins(self, listed: list[ListedCommit] | None = None) -> frozenset[str] | None:
        """Return the contributors' logins in lower case, or None if GitHub does not list all the commits.

        Give the pull request's commits as `listed` if they have been read already.
        """
        if listed is None:
            listed = self._api.pages(f"{self._path}/pulls/{self._pull.number}/commits", ListedCommit)
        self._commits = {commit.sha: commit for commit in listed}
        if len(self._commits) < self._pull.commits:
            return None
        found: set[str] = set()
        # Looking inside a merge costs calls, so first come those who added something else.
        for account, merge in sorted(self._additions(), key=lambda addition: addition[1] is not None):
            if not (account and account.login) or account.login.lower() in found:
                continue
            if not (merge and self._could_approve(account) and self._only_merges(merge)):
                found.add(account.login.lower())
        return frozenset(found)

    def _additions(self) -> Iterator[tuple[Account | None, str | None]]:
        """Yield each account that made or pushed a commit, with its id if it is only a merge of the base."""
        commits, merged_at, head = self._commits, self._pull.merged_at, self._pull.head
        rebased_by: dict[str, str] = {}
        # A commit names whom it likes. Who pushed it is GitHub's own record.
        for push in self._pushes(head.repo.full_name if head.repo else self._name, head.ref):
            # Restoring the branch after the merge adds nothing.
            if push.after not in commits or (merged_at and push.timestamp > merged_at):
                continue
            if push.actor and (earlier := self._before_rebase(push)):
                rebased_by |= dict.fromkeys(self._line_to(push.after), push.actor.login)
                # Those who made the commits that it replaced still count.
                commits |= {replaced.sha: replaced for replaced in earlier}
            else:
                alone = self._merges_base(push.after) and commits[push.after].parents[0].sha == push.before
                yield push.actor, push.after if alone else None
        for sha, commit in commits.items():
            merge = sha if self._merges_base(sha) else None
            yield commit.author, merge
            if commit.committer and commit.committer.login != rebased_by.get(sha):
                yield commit.committer, merge

    def _could_approve(self, account: Account) -> bool:
        author = self._pull.user.login if self._pull.user else ""
        return account.type == "User" and account.login not in (author, _GITHUB)

    def _merges_base(self, sha: str) -> bool:
        # A commit that the pull request does not list is on the base branch.
        return [parent.sha in self._commits for parent in self._commits[sha].parents] == [True, False]

    def _read_only_merges(self, merge: str) -> bool:
        own, base = (parent.sha for parent in self._commits[merge].parents)
        return self._same(base, own, base, merge)

    def _before_rebase(self, push: _Push) -> list[ListedCommit]:
        """Return the commits that the push replaced, if it did nothing but rebase them."""
        line = self._line_to(push.after)
        if push.activity_type != "force_push" or not (line and push.actor and self._could_approve(push.actor)):
            return []
        start = self._commits[line[-1]].parents[0].sha
        old = self._compare(start, push.before)
        if old is None or len(old.commits) < old.total_commits:
            return []
        if self._same(start, push.before, start, push.after):
            return old.commits
        # In a stack, the commits of the layers below were replaced too.
        lower, own = old.commits[: -len(line)], old.commits[-len(line) :]
        if lower and self._was_layer_below(lower[-1].sha) and self._same(lower[-1].sha, push.before, start, push.after):
            return own
        return []

    def _line_to(self, sha: str) -> list[str]:
        """Return the pull request's commits up to this one, newest first, or none if one is a merge."""
        line: list[str] = []
        while sha in self._commits and sha not in line:
            if len(self._commits[sha].parents) != 1:
                return []
            line.append(sha)
            sha = self._commits[sha].parents[0].sha
        return line

    def _was_layer_below(self, sha: str) -> bool:
        pulls = if_found(lambda: self._api.pages(f"{self._path}/commits/{sha}/pulls", Pull)) or ()
        merged = {
            pull.head.ref for pull in pulls if pull.merged_at and (pull.head.sha, pull.trunk) == (sha, self._pull.trunk)
        }
        self._below |= merged
        return bool(merged) or any(
            push.after == sha for branch in self._below for push in self._pushes(self._name, branch)
        )

    def _same(self, old_base: str, old_head: str, base: str, head: str) -> bool:
        return same_changes(self._changes(old_base, old_head), self._changes(base, head), self._read)

    def _changes(self, base: str, head: str) -> Changes:
        found = self._compare(base, head)
        if found is None or found.files is None or len(found.files) >= _MOST_COMPARED_FILES:
            return Changes(base, head, None)
        return Changes(found.merge_base_commit.sha, head, list(map(_patch, found.files)))

    def _read_comparison(self, base: str, head: str) -> _Comparison | None:
        return self._api.find(f"{self._path}/compare/{base}...{head}", _Comparison)

    def _pushes(self, repository: str, branch: str) -> list[_Push]:
        """Return the pushes to a branch, newest first."""
        try:
            return self._api.pages(f"/repos/{repository}/activity", _Push, ref=f"refs/heads/{branch}")
        except RefusedError as error:
            # A private fork does not show its pushes, and an older server has no such list.
            if error.status != 404 and repository.lower() == self._name.lower():
                raise
            return []


def _patch(file: DiffEntry) -> Patch:
    # Where a whole file comes, goes or moves, the id of its content says what the change is.
    whole = f"{file.status} {file.sha}" if file.sha and file.status in ("added", "removed", "renamed") else None
    return Patch(file.filename, file.previous_filename or file.filename, file.patch or whole)
