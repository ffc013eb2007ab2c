"""The parts of GitHub's JSON that both events and replies hold."""

from datetime import datetime

from msgspec import Struct

from gate.model.review import PullRequest


class Account(Struct):
    login: str
    type: str = "User"


class Sha(Struct):
    sha: str


class Ref(Struct):
    object: Sha


class Settings(Struct):
    """A repository's settings."""

    default_branch: str


class _Repository(Struct):
    full_name: str = ""


class _Branch(Struct):
    ref: str
    sha: str
    repo: _Repository | None = None


class DiffEntry(Struct):
    """One changed file of a pull request or a comparison."""

    filename: str
    status: str
    sha: str | None = None
    patch: str | None = None
    previous_filename: str | None = None


class _Trunk(Struct):
    ref: str


class _Stack(Struct):
    base: _Trunk
    position: int | None = None


class Pull(Struct):
    number: int
    head: _Branch
    base: _Branch
    user: Account | None = None
    title: str = ""
    body: str | None = None
    state: str = "open"
    merged_at: datetime | None = None
    commits: int = 0
    changed_files: int = 0
    stack: _Stack | None = None
    # Lists of pull requests leave this out.
    merged_by: Account | None = None
    # Until the merge, this is a test merge.
    merge_commit_sha: str | None = None

    @property
    def trunk(self) -> str:
        """The branch whose rules GitHub holds the pull request to. In a stack, `base` is only the layer below."""
        return self.stack.base.ref if self.stack else self.base.ref

    @property
    def layer_below(self) -> str | None:
        """The branch of the pull request below this one in a stack, or None if there is none."""
        return self.base.ref if self.base.ref != self.trunk else None

    def in_repository(self, repository: str) -> PullRequest:
        """Return this in the form that the gate uses for every forge."""
        return PullRequest(
            repository,
            self.number,
            self.user.login if self.user else "",
            self.trunk,
            self.head.sha,
            "merged" if self.merged_at else "open" if self.state == "open" else "closed",
            self.title,
            self.merged_at,
            self.body or "",
            (self.stack.position or 0) if self.stack else 0,
            self.layer_below,
            self.merged_by.login if self.merged_by else None,
            self.merge_commit_sha if self.merged_at else None,
        )
