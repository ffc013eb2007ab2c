"""Keeps one issue up to date, on any forge."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from gate.forge.interface import ForgeError, ReadOnlyError, TrackedIssue

_LONGEST_TITLE = 255


class Issue(Struct, frozen=True):
    """An issue as the forge has it. `text` includes the marker."""

    number: int
    url: str
    text: str
    assignees: tuple[str, ...]


class Issues(Protocol):
    """The calls on issues that each forge supplies to `IssueTracker`."""

    body_limit: int

    def opened_by(self, login: str | None) -> Iterator[Issue]:
        """Yield the issues of an account, or else of the token's, the last updated first. Pages are read as needed."""

    def create(self, title: str, text: str) -> Issue: ...

    def update(self, issue: Issue, title: str, text: str, *, is_open: bool) -> Issue: ...

    def assign(self, issue: Issue, logins: Sequence[str]) -> Issue:
        """Replace the assignees with as many of these as can be assigned. If none can, change nothing."""


class IssueTracker:
    """The `Tracker` of any forge, built on that forge's `Issues`."""

    def __init__(self, issues: Issues, members: Callable[[str], tuple[str, ...] | None]) -> None:
        self._issues, self._members, self.body_limit = issues, members, issues.body_limit

    def keep(self, marker: str, title: str, body: str, assignees: Sequence[str]) -> TrackedIssue:
        title, text = title[:_LONGEST_TITLE], f"{marker}\n{body}"
        found = self._find(marker)
        issue = self._issues.update(found, title, text, is_open=True) if found else self._create(marker, title, text)
        wanted = {login.lower(): login for login in assignees}
        if wanted and wanted.keys() != _lower(issue.assignees):
            issue = self._issues.assign(issue, list(wanted.values()))
        assigned = _lower(issue.assignees)
        return TrackedIssue(issue.url, tuple(login for key, login in wanted.items() if key not in assigned))

    def body(self, marker: str, opened_by: str | None = None) -> str:
        found = self._find(marker, opened_by)
        return found.text.partition("\n")[2] if found else ""

    def close(self, marker: str, title: str, body: str) -> str | None:
        found = self._find(marker)
        return self._issues.update(found, title, f"{marker}\n{body}", is_open=False).url if found else None

    def members(self, team: str) -> tuple[str, ...] | None:
        return self._members(team)

    def _find(self, marker: str, opened_by: str | None = None) -> Issue | None:
        issues = self._issues.opened_by(opened_by)
        return next((issue for issue in issues if issue.text.partition("\n")[0].strip() == marker.strip()), None)

    def _create(self, marker: str, title: str, text: str) -> Issue:
        try:
            return self._issues.create(title, text)
        except ReadOnlyError:
            raise
        except ForgeError:
            # It may have been written and not be listed yet. A second issue could not be deleted, so never try again.
            if found := self._find(marker):
                return found
            raise


def _lower(logins: Sequence[str]) -> set[str]:
    return {login.lower() for login in logins}
