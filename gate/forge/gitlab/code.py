"""A merge request's files and commits."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi, segment
from gate.forge.gitlab.shapes import GitCommit, MergeRequest, Note, User
from gate.forge.interface import CODEOWNERS_FILES, first_codeowners, if_found
from gate.forge.merges import Changes, Patch, same_changes
from gate.model.digest import digest
from gate.model.limits import MAX_DOCUMENT_BYTES, OversizedError
from gate.model.review import ChangedFile, Diff, PullRequest, changed_file, display_name

_PUSH = re.compile(r"added \d+ (?:new )?commits?\b")
_LISTED_COMMIT = re.compile(r"<li>([0-9a-f]{8,40})(\.\.\.[0-9a-f]+)? - (\d+ commits? from branch <code>)?")
_PRIVATE_EMAIL = re.compile(r"\d+-([^@]+)@users\.noreply\..+")


class _File(Struct):
    old_path: str
    new_path: str
    deleted_file: bool
    new_file: bool = False
    diff: str = ""
    b_mode: str | None = None
    # Older servers do not say when they withhold a patch.
    too_large: bool | None = None
    collapsed: bool | None = None

    def patch(self) -> Patch:
        shown = self.diff.startswith("@@") or (not self.diff and self.too_large is False and self.collapsed is False)
        return Patch(self.new_path, self.old_path, f"{self.b_mode}\n{self.diff}" if shown else None)


class _Comparison(Struct):
    commits: list[GitCommit]
    diffs: list[_File]
    # Also set when there are too many changes to list.
    compare_timeout: bool


class GitLabCode:
    def __init__(self, api: GitLabApi, project: str, pull: PullRequest) -> None:
        self._api, self._project, self._pull = api, project, pull
        self._path = f"{project}/merge_requests/{pull.number}"
        self._read = cache(self._read_at)
        self._commit = cache(self._read_commit)
        self._only_merges_base = cache(self._read_only_merges_base)

    def diff(self, watched: Sequence[str]) -> Diff:
        return Diff(tuple(self._compare(watched)), complete=True, blind=True) if self._api.limited else self._diff

    def read_base(self, path: str, most: int | None = None) -> bytes | None:
        # In a train, the target's commit in the variables is the car ahead, which is not merged yet.
        return self._read(path, self._commit(f"refs/heads/{self._pull.base}").id, most)

    def read_head(self, path: str, most: int | None = None) -> bytes | None:
        return self._read(path, self._pull.head, most)

    def codeowners(self) -> str:
        return first_codeowners(self, CODEOWNERS_FILES["gitlab"])

    def contributors(self) -> frozenset[str] | None:
        if self._api.limited:
            return None
        commits = self._api.pages(f"{self._path}/commits", GitCommit)
        return self.contributors_among(self._details.author, commits, self._api.pages(f"{self._path}/notes", Note))

    def contributors_among(
        self, author: User | None, commits: Sequence[GitCommit], notes: Sequence[Note]
    ) -> frozenset[str]:
        """Return the same as `contributors`, from the merge request's commits and notes."""
        own = frozenset(commit.id for commit in commits)
        found = set()
        # A commit has names and addresses, but no accounts. Only the parents of others' commits need reading.
        for commit in commits:
            people = [(commit.author_name, commit.author_email), (commit.committer_name, commit.committer_email)]
            names = {display_name(name) for name, _ in people if name}
            if not (author and names <= {display_name(author.name)}) and self._only_merges_base(commit.id, own):
                continue
            found |= names | {
                login[1].lower() for _, email in people if (login := _PRIVATE_EMAIL.fullmatch(email or ""))
            }
        for note in notes:
            if note.system and _PUSH.match(note.body) and not (author and note.author.id == author.id):
                pushed = [(sha, many) for sha, many, inherited in _LISTED_COMMIT.findall(note.body) if not inherited]
                if not pushed or any(many or not self._only_merges_base(sha, own) for sha, many in pushed):
                    found.add(note.author.username.lower())
        return frozenset(found)

    def _read_only_merges_base(self, sha: str, own: frozenset[str]) -> bool:
        # A merge request's own list of commits leaves their parents out.
        merge = self._api.find(f"{self._project}/repository/commits/{sha}", GitCommit)
        if merge is None or len(merge.parent_ids) != 2:
            return False
        branch, base = merge.parent_ids
        if merge.id in own:
            # A parent that the merge request does not list is on the target branch.
            of_base = branch in own and base not in own
        else:
            of_base = not self._comparison(self._commit(f"refs/heads/{self._pull.base}").id, base).commits
        if not of_base:
            return False
        start = if_found(
            lambda: self._api.get(f"{self._project}/repository/merge_base", GitCommit, **{"refs[]": [branch, base]})
        )
        return start is not None and same_changes(
            self._changes(start.id, branch, base), self._changes(base, merge.id, base), self._read
        )

    def _changes(self, start: str, end: str, base: str) -> Changes:
        found = self._comparison(base, end)
        return Changes(start, end, None if found.compare_timeout else [file.patch() for file in found.diffs])

    def _comparison(self, base: str, head: str) -> _Comparison:
        return self._api.get(f"{self._project}/repository/compare", _Comparison, **{"from": base, "to": head})

    @cached_property
    def _details(self) -> MergeRequest:
        return self._api.get(self._path, MergeRequest)

    @cached_property
    def _diff(self) -> Diff:
        # Older servers answer 500 to a larger page: https://gitlab.com/gitlab-org/gitlab/-/issues/427168
        files = self._api.pages(f"{self._path}/diffs", _File, per_page="30")
        count = self._details.changes_count or "0"
        return Diff(tuple(map(self._changed, files)), complete=count.isdecimal() and len(files) >= int(count))

    def _changed(self, file: _File) -> ChangedFile:
        # GitLab gives no id for a file's content, and withholds the patch of one that is large or binary.
        patch = file.diff if file.diff.startswith("@@") else None
        content = None if file.deleted_file else digest(patch or self._pull.head)
        previous = file.old_path if file.old_path != file.new_path else None
        return changed_file(file.new_path, previous, content, patch, added=file.new_file)

    def _compare(self, paths: Sequence[str]) -> Iterator[ChangedFile]:
        start = self._details.diff_refs.base_sha if self._details.diff_refs else None
        start = start or self._commit(f"refs/heads/{self._pull.base}").id
        for path in paths:
            before, after = self._content_id(path, start), self._content_id(path, self._pull.head)
            if before != after:
                yield changed_file(path, None, after, None, added=before is None)

    def _content_id(self, path: str, commit: str) -> str | None:
        try:
            data = self._read(path, commit, MAX_DOCUMENT_BYTES)
        except OversizedError:
            return commit
        return None if data is None else digest(data)

    def _read_commit(self, ref: str) -> GitCommit:
        return self._api.get(f"{self._project}/repository/commits/{segment(ref)}", GitCommit)

    def _read_at(self, path: str, commit: str, most: int | None) -> bytes | None:
        data = self._api.file(f"{self._project}/repository/files/{segment(path)}/raw", commit, most)
        if data and most is not None and len(data) > most:
            raise OversizedError(path, most)
        return data
