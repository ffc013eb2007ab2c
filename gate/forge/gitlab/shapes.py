"""The parts of GitLab's JSON that several calls share."""

from datetime import datetime

from msgspec import Struct

from gate.forge.interface import Commit
from gate.model.review import PullRequest


class User(Struct):
    id: int
    username: str
    name: str = ""


class Note(Struct):
    """A comment on a merge request. `system` marks one that GitLab wrote itself, to record an event."""

    id: int
    body: str
    author: User
    system: bool
    created_at: datetime
    updated_at: datetime
    # Not everyone who reads the merge request may read these.
    internal: bool | None = None
    confidential: bool | None = None


class GitCommit(Struct):
    id: str
    title: str = ""
    parent_ids: list[str] = []
    committed_date: datetime | None = None
    author_name: str | None = None
    author_email: str | None = None
    committer_name: str | None = None
    committer_email: str | None = None

    def summary(self) -> Commit:
        return Commit(self.id, self.title, tuple(self.parent_ids), self.committed_date, self.author_name or "")


class _DiffRefs(Struct):
    base_sha: str | None = None


class MergeRequest(Struct):
    iid: int
    state: str
    target_branch: str
    sha: str | None = None
    title: str = ""
    description: str | None = None
    author: User | None = None
    merged_at: datetime | None = None
    # A number as text, with a plus when the diff is too large to list.
    changes_count: str | None = None
    diff_refs: _DiffRefs | None = None
    updated_at: datetime | None = None
    merge_user: User | None = None
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None

    @property
    def landed_as(self) -> str | None:
        """The tip of the target branch right after the merge. A fast-forward makes no merge commit."""
        return self.merge_commit_sha or self.squash_commit_sha or self.sha if self.state == "merged" else None

    def in_project(self, project: str) -> PullRequest:
        """Return this in the form that the gate uses for every forge."""
        return PullRequest(
            project,
            self.iid,
            self.author.username if self.author else "",
            self.target_branch,
            self.sha or "",
            "merged" if self.state == "merged" else "closed" if self.state == "closed" else "open",
            self.title,
            self.merged_at,
            self.description or "",
            # Before the merge, this is whoever set it to merge by itself.
            merged_by=self.merge_user.username if self.merge_user and self.state == "merged" else None,
            merge_commit=self.landed_as,
        )
