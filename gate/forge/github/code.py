"""A pull request's files and commits."""

import base64
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from gate.forge.github.api import GitHubApi
from gate.forge.github.contributors import Contributors, ListedCommit
from gate.forge.github.shapes import DiffEntry, Pull, Ref
from gate.forge.interface import CODEOWNERS_FILES, ForgeError, first_codeowners
from gate.model.limits import OversizedError
from gate.model.review import ChangedFile, Diff, PullRequest, changed_file


class _Content(Struct):
    sha: str
    size: int = 0
    content: str | None = None
    encoding: str | None = None


class _Blob(Struct):
    content: str


class GitHubCode:
    def __init__(self, api: GitHubApi, pull: PullRequest) -> None:
        self._api, self._pull = api, pull
        self._repository = f"/repos/{pull.repository}"
        self._path = f"{self._repository}/pulls/{pull.number}"
        self._read = cache(self._read_at)

    def diff(self, watched: Sequence[str]) -> Diff:
        return self._diff

    def read_base(self, path: str, most: int | None = None) -> bytes | None:
        return self._read(path, self._base_tip, most)

    def read_head(self, path: str, most: int | None = None) -> bytes | None:
        return self._read(path, self._pull.head, most)

    def codeowners(self) -> str:
        return first_codeowners(self, CODEOWNERS_FILES["github"])

    def contributors(self) -> frozenset[str] | None:
        return Contributors(self._api, self._pull.repository, self._details, self._read).logins()

    def contributors_among(self, details: Pull, commits: list[ListedCommit]) -> frozenset[str] | None:
        """Return the same as `contributors`, from what a batch has read."""
        return Contributors(self._api, self._pull.repository, details, self._read).logins(commits)

    @cached_property
    def _details(self) -> Pull:
        return self._api.get(self._path, Pull)

    @cached_property
    def _base_tip(self) -> str:
        # The event's base.sha can be old. Resolving the branch also proves that a later 404 means "no such file".
        return self._api.get(f"{self._repository}/git/ref/heads/{quote(self._pull.base)}", Ref).object.sha

    @cached_property
    def _diff(self) -> Diff:
        files = self._api.pages(f"{self._path}/files", DiffEntry)
        return Diff(tuple(map(self._changed, files)), complete=len(files) >= self._details.changed_files)

    def _changed(self, file: DiffEntry) -> ChangedFile:
        content = None if file.status == "removed" else file.sha or self._pull.head
        return changed_file(file.filename, file.previous_filename, content, file.patch, added=file.status == "added")

    def _read_at(self, path: str, commit: str, most: int | None) -> bytes | None:
        shape: Any = _Content | list[_Content]
        found = self._api.find(f"{self._repository}/contents/{quote(path)}", shape, ref=commit)
        if found is None:
            return None
        if isinstance(found, list) or found.content is None:
            raise ForgeError(f"{path} is a folder, a submodule or a link out of the repository. Make it a plain file.")
        if most is not None and found.size > most:
            raise OversizedError(path, most)
        # Over 1 MB, the content is left out.
        blob = (
            found if found.encoding == "base64" else self._api.get(f"{self._repository}/git/blobs/{found.sha}", _Blob)
        )
        try:
            return base64.b64decode("".join(blob.content.split()), validate=True)
        except ValueError:
            raise ForgeError(f"GitHub's copy of {path} was malformed. Run the job again.") from None
