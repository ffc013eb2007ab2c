"""What a forge knows about a pull request and the people around it."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Protocol

from msgspec import Struct

from gate.model.digest import digest
from gate.model.policy import Permission

# A key of FORGES. Where forges differ in words or rules, any but GitLab is taken to be like GitHub.
ForgeName = str
ReviewState = Literal["approved", "changes_requested", "dismissed", "revoked"]


class PullRequest(Struct, frozen=True):
    repository: str
    number: int
    author: str
    # The branch whose rules decide the merge. For a layer of a stack of pull requests, that is the trunk.
    base: str
    head: str
    state: Literal["open", "merged", "closed"] = "open"
    title: str = ""
    merged_at: datetime | None = None
    description: str = ""
    # Its place in a stack of pull requests, from 1 at the bottom.
    layer: int = 0
    # The branch of the layer below, if one is left.
    layer_below: str | None = None
    merged_by: str | None = None
    # The tip of the base branch right after the merge.
    merge_commit: str | None = None


class ChangedFile(Struct, frozen=True):
    path: str
    previous_path: str | None
    # Identifies the content afterwards. None when the file is deleted.
    content_id: str | None
    # Identifies the change itself, so that it survives a rebase.
    change_id: str
    added: bool = False


def without_line_numbers(patch: str) -> str:
    """The part of a patch that is the same after a rebase."""
    return re.sub(r"^@@.*$", "@@", patch, flags=re.MULTILINE)


def changed_file(
    path: str, previous_path: str | None, content_id: str | None, patch: str | None, *, added: bool = False
) -> ChangedFile:
    """Describe a changed file. The change is identified by its patch, or by its content if there is no patch."""
    change = without_line_numbers(patch) if patch else content_id
    return ChangedFile(path, previous_path, content_id, digest(previous_path, change), added)


class Diff(Struct, frozen=True):
    """The files that a pull request changes."""

    files: tuple[ChangedFile, ...]
    # False when the forge lists only some of the files.
    complete: bool
    # The token may not list them at all, so these are only among the files that were asked about.
    blind: bool = False

    @property
    def paths(self) -> set[str]:
        return {path for file in self.files for path in (file.path, file.previous_path) if path}


class Review(Struct, frozen=True):
    """One person's verdict on a pull request, given as a review or as a comment."""

    login: str
    # False for a bot.
    person: bool
    verdict: ReviewState
    time: datetime
    reason: str
    by_comment: bool = False
    # Where the reason is a note of its own: when that was written.
    reason_time: datetime | None = None
    # Where commits carry no account, this is how they name the person.
    name: str = ""
    # In `gate approve CODE`, in lower case: what the comment approves.
    code: str = ""


def display_name(name: str) -> str:
    """Return a person's name in the form that it has among contributors, where it cannot be taken for a login."""
    return f"<{name.casefold()}>"


def latest_verdicts(reviews: Iterable[Review]) -> dict[str, ReviewState]:
    """Return each person's latest verdict, by login in lower case. A comment with a code is no verdict."""
    return {
        review.login.lower(): review.verdict
        for review in sorted(reviews, key=lambda review: review.time)
        if not review.code
    }


class Directory(Protocol):
    """Looks up people's permissions and teams. A lookup that fails raises an error, and never answers "no"."""

    def has_permission(self, login: str, permission: Permission) -> bool: ...

    def can_read_team(self, team: str) -> bool: ...

    def in_team(self, login: str, team: str) -> bool: ...

    def owns_through(self, login: str, team: str) -> bool:
        """Return whether the person is a code owner where CODEOWNERS names this team."""

    def has_role(self, login: str, role: Permission) -> bool:
        """Return whether the person is a code owner where CODEOWNERS names this role."""


class Reviewing(Struct, frozen=True, kw_only=True):
    """All that deciding needs from a pull request."""

    pull: PullRequest
    forge: ForgeName = "github"
    diff_digest: str
    # Who added commits: logins in lower case, and display names. None when the forge cannot list them all.
    contributors: frozenset[str] | None
    # Oldest first.
    reviews: tuple[Review, ...]
    # When each fingerprint's unbroken publication began, by the forge's clock.
    published: dict[str, datetime]
    codeowners: str
    directory: Directory
