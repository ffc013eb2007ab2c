"""What the gate needs from a forge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Literal, Protocol, TypeVar

from msgspec import Struct

from gate.model.errors import GateError
from gate.model.review import Diff, Directory, ForgeName, PullRequest, Review

StatusState = Literal["success", "pending", "failure", "error"]

# Where each forge looks for the file, in order.
CODEOWNERS_FILES = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    "gitlab": ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
}

_Found = TypeVar("_Found")
# Gives what `Code.contributors` does, and makes any calls that this still takes.
FindContributors = Callable[[], frozenset[str] | None]


class ForgeError(GateError):
    """The forge could not be read or written."""


class OutageError(ForgeError):
    """The forge gave no answer, or none that could be used."""


class ReadOnlyError(ForgeError):
    """The token may not write this. The message names what it lacks."""


class RefusedError(ForgeError):
    """The forge understood, and said no: 403 or 404. It answers 404 for what a token may not see, too."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class UnknownPullError(ForgeError):
    """The job's pull request could not be looked up, so its commit is all that is known."""

    def __init__(self, message: str, job: "Job") -> None:
        super().__init__(message)
        self.job = job


class UnknownPullOutageError(UnknownPullError, OutageError):
    """The job's pull request could not be looked up, because the forge gave no answer."""


@contextmanager
def needs(permission: str) -> Iterator[None]:
    """Turn a refusal in the block into a ReadOnlyError that names this permission."""
    try:
        yield
    except RefusedError:
        raise ReadOnlyError(permission) from None


def if_found(read: Callable[[], _Found]) -> _Found | None:
    """Return what `read` returns, or None if the forge answers 404."""
    try:
        return read()
    except RefusedError as error:
        if error.status != 404:
            raise
        return None


def no_such_ref(repository: str, ref: str) -> ForgeError:
    return ForgeError(f"{repository} has no commit, branch or tag {ref!r}. Check the name, and that it was pushed.")


def first_codeowners(code: "Code", paths: Sequence[str]) -> str:
    """Return the text of the first of these files that the base branch has, or "" if it has none."""
    data = next((found for path in paths if (found := code.read_base(path)) is not None), b"")
    return data.decode("utf-8-sig", errors="replace")


class Comment(Struct, frozen=True):
    """The gate's own comment, which is recognised by its author and its marker."""

    id: int
    body: str
    updated_at: datetime
    edited_by_other: bool


class Commit(Struct, frozen=True):
    id: str
    subject: str
    parents: tuple[str, ...]
    time: datetime | None
    # The name that the commit gives, which its maker is free to choose.
    author: str = ""


class Arrival(Struct, frozen=True):
    """A commit of a branch, with the pull requests that the forge links to it. Every merged one is among them."""

    commit: Commit
    pulls: tuple[PullRequest, ...]


class Starter(Struct, frozen=True):
    """Who started this very job, by the forge's own word."""

    login: str
    person: bool
    # From the forge's form, and not by a push, a schedule or a trigger.
    by_hand: bool
    # None for a tag.
    branch: str | None
    running: bool


class Code(Protocol):
    """The files and commits of one pull request."""

    def diff(self, watched: Sequence[str]) -> Diff:
        """Return the changed files. With a token that may not list them, only the `watched` paths are compared."""

    def read_base(self, path: str, most: int | None = None) -> bytes | None:
        """Return a file from the tip of the base branch, or None if there is no such file.

        A file of over `most` bytes raises OversizedError, and is not downloaded whole.
        """

    def read_head(self, path: str, most: int | None = None) -> bytes | None:
        """Return a file from the pull request's head, in the same way as `read_base`."""

    def codeowners(self) -> str:
        """Return the base branch's CODEOWNERS file, or "" if it has none."""

    def contributors(self) -> frozenset[str] | None:
        """Return those who added something of their own to the pull request, or None if that is not known."""


class Thread(Protocol):
    """The comments and reviews of one pull request, for reading."""

    def read(self, marker: str, accounts: Sequence[str]) -> tuple[Comment | None, tuple[Review, ...]]:
        """Return the first comment by one of these accounts that starts with `marker`, and the reviews."""

    def reviews(self) -> tuple[Review, ...]:
        """Return the reviews, and the approvals that were given by comment."""

    def comment(self, marker: str, accounts: Sequence[str]) -> Comment | None:
        """Return the same comment as `read`, without the reviews."""

    def comments(self) -> list[tuple[str, str]]:
        """Return the author and the text of every comment."""


class Conversation(Thread, Protocol):
    """A thread that is read afresh for each question, and that the gate can write to."""

    comment_limit: int

    def write_comment(self, marker: str, existing: Comment | None, body: str) -> str:
        """Edit the `existing` comment or create one, and return its address.

        Any duplicates that the last `read` or `comment` found are deleted, if the token may.
        """


class BranchHistory(Protocol):
    """A repository's pull requests and commits."""

    def default_branch(self) -> str: ...

    def pull(self, number: int) -> PullRequest: ...

    def open_pulls(self) -> list[PullRequest]: ...

    def pulls_with(self, commit: str) -> list[PullRequest]:
        """Return the pull requests that the forge links to this commit."""

    def commit(self, ref: str) -> Commit: ...

    def has_commit(self, id: str) -> bool: ...

    def commits_between(self, start: str, end: str) -> list[Commit]:
        """Return the commits that `end` has and `start` does not."""


class Batches(Protocol):
    """Reads of many things at once. Each raises RefusedError if the token or the server does not allow it."""

    def arrivals(self, commit: str, branch: str) -> list[Arrival]:
        """Return the commit with this id, and the next few dozen along its first parents."""

    def threads(self, numbers: Sequence[int]) -> dict[int, Thread]:
        """Return the threads of up to 25 pull requests as they are now, except those too long to read in one go."""

    def contributors(self, pulls: Sequence[PullRequest]) -> dict[int, FindContributors]:
        """Read the commits of up to 25 pull requests, except those that have too many to read in one go."""


class GitServer(Struct, frozen=True):
    """How git reaches a forge with the job's token."""

    # The variable that holds its address, and the address without that.
    variable: str
    public: str
    user: str

    def url(self, environ: Mapping[str, str]) -> str:
        return (environ.get(self.variable) or self.public).rstrip("/")


class TrackedIssue(Struct, frozen=True):
    """The address of an issue that was just written, and who could not be assigned to it."""

    url: str
    # Those who cannot be assigned here, or for whom there was no room.
    not_assigned: tuple[str, ...]


class Tracker(Protocol):
    """The keeper of one issue for each `marker`, a line that it puts above the body.

    Only issues that the token's account opened count.
    """

    # In bytes.
    body_limit: int

    def keep(self, marker: str, title: str, body: str, assignees: Sequence[str]) -> TrackedIssue:
        """Update, reopen or create the issue. The first assignees that can be assigned replace the present ones."""

    def body(self, marker: str, opened_by: str | None = None) -> str:
        """Return the issue's body as it was last written, or "" if there is none. It may be another account's."""

    def close(self, marker: str, title: str, body: str) -> str | None:
        """Write and close the issue. Return its address, or None if there is no such issue."""

    def members(self, team: str) -> tuple[str, ...] | None:
        """Return the logins of a team's members, or None if the token cannot read the team."""


class BranchPull(Struct, frozen=True):
    """A pull request from a branch of the repository itself."""

    pull: PullRequest
    branch: str
    url: str


class NewFile(Struct, frozen=True):
    """The content that a commit gives to a file."""

    path: str
    text: str
    exists: bool
    executable: bool = False


class Branches(Protocol):
    """The calls with which a scan keeps a branch and a pull request of its own. None of them sees a fork's."""

    # In bytes.
    description_limit: int

    def start_advice(self) -> str:
        """Say what a person must do before pipelines run on a pull request that this token wrote, or return ""."""

    def open_pulls(self) -> list[BranchPull]: ...

    def last_pull(self, branch: str) -> BranchPull | None:
        """Return the newest pull request from this branch, in any state."""

    def tip(self, branch: str) -> str | None: ...

    def changed_by(self, commit: Commit) -> list[str]:
        """Return the files in which a commit differs from its first parent."""

    def put(self, branch: str, seen: str | None, parent: str, message: str, files: Sequence[NewFile]) -> bool:
        """Make the branch one new commit on top of `parent`. Return False if it is no longer at `seen`."""

    def delete(self, branch: str, seen: str) -> bool:
        """Delete the branch. Return False, and keep it, if it is no longer at `seen`."""

    def open(self, branch: str, base: str, title: str, description: str) -> BranchPull: ...

    def edit(self, number: int, title: str, description: str, *, close: bool = False) -> None: ...


class Repository(Struct, frozen=True, kw_only=True):
    """All that the gate can ask of one repository on a forge, with one token."""

    forge: ForgeName
    name: str
    # The token's own account, or "" if it has none.
    account: Callable[[], str]
    # The accounts that the gate usually runs as, for a reader with another token.
    usual_accounts: tuple[str, ...]
    # Why a token may be unable to write, and the way out.
    read_only_advice: str
    history: BranchHistory
    batches: Batches
    directory: Directory
    code: Callable[[PullRequest], Code]
    conversation: Callable[[int], Conversation]
    tracker: Tracker
    branches: Branches
    started_by: Callable[[], Starter]
    # Takes the commit, the name, the state, a description and a link. None where the job's result is the status.
    set_status: Callable[[str, str, StatusState, str, str], None] | None


class Job(Struct, frozen=True, kw_only=True):
    """A pipeline job, and the commit that it was started for."""

    repository: Repository
    head: str
    base: str
    url: str
    # False when the event checks out another branch, unless the job asks for this commit.
    has_its_code: bool = True
    # The commit that the forge says it made for this job, by merging the head into the base branch.
    merged_result: str | None = None


class PullJob(Job, frozen=True, kw_only=True):
    """A job that runs for one pull request. `run` and `attempt` put the jobs for one commit in order."""

    number: int
    workflow: str
    run: int
    attempt: int
    rerun: bool = False
    layer_below: str | None = None

    def bare_pull(self) -> PullRequest:
        """Return the pull request as far as the job itself describes it, which is enough to read its code."""
        return PullRequest(self.repository.name, self.number, "", self.base, self.head)


class QueueJob(Job, frozen=True, kw_only=True):
    """A job of a merge queue or a merge train."""

    # The pull requests whose changes the commit holds.
    members: Callable[[], list[PullRequest]]
