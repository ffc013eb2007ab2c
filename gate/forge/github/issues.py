"""The issues that the gate opens."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from types import NoneType

from msgspec import Struct

from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import Account
from gate.forge.interface import if_found, needs
from gate.forge.tracking import Issue

_PERMISSION = "issues: write"
_MOST_ASSIGNEES = 10
_LOGIN = re.compile(r"[A-Za-z0-9_-]+")


class _Issue(Struct):
    number: int
    html_url: str
    user: Account | None
    body: str | None = None
    assignees: list[Account] | None = None
    pull_request: dict[str, object] | None = None

    def summary(self) -> Issue:
        return Issue(
            self.number, self.html_url, self.body or "", tuple(account.login for account in self.assignees or ())
        )


class GitHubIssues:
    # GitHub refuses more than 65,536 characters, with the marker.
    body_limit = 65_000

    def __init__(self, api: GitHubApi, repository: str, account: Callable[[], str]) -> None:
        self._api, self._account, self._repository = api, account, f"/repos/{repository}"
        self._path = f"{self._repository}/issues"

    def opened_by(self, login: str | None) -> Iterator[Issue]:
        login = login or self._account()
        # The search API would need fewer calls, but its index lags.
        with needs(_PERMISSION):
            for issue in self._api.each(
                self._path, _Issue, creator=login, state="all", sort="updated", direction="desc"
            ):
                if issue.pull_request is None and issue.user and issue.user.login == login:
                    yield issue.summary()

    def create(self, title: str, text: str) -> Issue:
        return self._send("POST", "", {"title": title, "body": text}, repeatable=False)

    def update(self, issue: Issue, title: str, text: str, *, is_open: bool) -> Issue:
        change = {"title": title, "body": text, "state": "open" if is_open else "closed"}
        return self._send("PATCH", f"/{issue.number}", change)

    def assign(self, issue: Issue, logins: Sequence[str]) -> Issue:
        chosen = list(islice(filter(self._can_be_assigned, logins), _MOST_ASSIGNEES))
        if not chosen:
            return issue
        # These two calls leave out whom they cannot assign, where an edit of the issue would fail whole.
        path, kept = f"/{issue.number}/assignees", {login.lower() for login in chosen}
        if former := [login for login in issue.assignees if login.lower() not in kept]:
            self._send("DELETE", path, {"assignees": former})
        return self._send("POST", path, {"assignees": chosen})

    def _can_be_assigned(self, login: str) -> bool:
        path = f"{self._repository}/assignees/{login}"
        # The answer is 204 or 404.
        return bool(_LOGIN.fullmatch(login) and if_found(lambda: self._api.get(path, NoneType) is None))

    def _send(self, method: str, path: str, body: object, *, repeatable: bool = True) -> Issue:
        with needs(_PERMISSION):
            return self._api.send(method, self._path + path, body, _Issue, repeatable=repeatable).summary()
