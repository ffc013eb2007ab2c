"""The issues that the gate opens."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi
from gate.forge.gitlab.shapes import User
from gate.forge.interface import ReadOnlyError, needs
from gate.forge.tracking import Issue

_PERMISSION = "the api scope, or the project's issues are turned off"


class _Issue(Struct):
    iid: int
    web_url: str
    author: User
    description: str | None
    assignees: list[User]

    def summary(self) -> Issue:
        return Issue(self.iid, self.web_url, self.description or "", tuple(user.username for user in self.assignees))


class GitLabIssues:
    # A description may have a million characters, but nobody reads that many.
    body_limit = 200_000

    def __init__(
        self, api: GitLabApi, project: str, account: Callable[[], str], member_id: Callable[[str], int | None]
    ) -> None:
        self._api, self._path, self._account, self._member_id = api, f"{project}/issues", account, member_id

    def opened_by(self, login: str | None) -> Iterator[Issue]:
        if self._api.limited:
            raise ReadOnlyError("the api scope, as CI_JOB_TOKEN does")
        login = login or self._account()
        with needs(_PERMISSION):
            for issue in self._api.each(self._path, _Issue, author_username=login, order_by="updated_at", sort="desc"):
                if issue.author.username == login:
                    yield issue.summary()

    def create(self, title: str, text: str) -> Issue:
        return self._send("POST", "", {"title": title, "description": without_quick_actions(text)})

    def update(self, issue: Issue, title: str, text: str, *, is_open: bool) -> Issue:
        change = {"description": without_quick_actions(text), "state_event": "reopen" if is_open else "close"}
        return self._send("PUT", f"/{issue.number}", change | {"title": title})

    def assign(self, issue: Issue, logins: Sequence[str]) -> Issue:
        # The Free tier takes the first alone, and only then asks whether that one can see the issue.
        ids = list(filter(None, map(self._member_id, logins)))
        return self._send("PUT", f"/{issue.number}", {"assignee_ids": ids}) if ids else issue

    def _send(self, method: str, path: str, body: object) -> Issue:
        with needs(_PERMISSION):
            return self._api.send(method, self._path + path, body, _Issue).summary()


def without_quick_actions(text: str) -> str:
    """Indent each line that starts with a slash, and drop carriage returns.

    GitLab drops them too, and then runs such a line as a command from the token's user.
    """
    return re.sub(r"^/", " /", text.replace("\r", ""), flags=re.MULTILINE)
