"""Project roles and group membership."""

import re
from functools import cache

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi, segment
from gate.forge.gitlab.shapes import User
from gate.forge.interface import RefusedError
from gate.model.policy import Permission

# Developer, Maintainer and Owner. Whatever lies below Reporter does not even see the code.
_LEVELS: dict[Permission, int] = {"write": 30, "maintain": 40, "admin": 50}
_GUEST, _REPORTER = 10, 20
_TOKEN_USER = re.compile(r"(project|group)_\d+_bot")


class _Group(Struct):
    id: int


class _Member(Struct):
    username: str
    access_level: int
    state: str
    membership_state: str = "active"

    @property
    def level(self) -> int:
        return self.access_level if self.state == self.membership_state == "active" else 0


class GitLabDirectory:
    def __init__(self, api: GitLabApi, groups_api: GitLabApi, project: str) -> None:
        self._api, self._groups_api, self._project = api, groups_api, project
        self._level = cache(self._read_level)
        self._user = cache(self._find_user)
        self.can_read_team = cache(self._can_read_group)

    def has_permission(self, login: str, permission: Permission) -> bool:
        return self._level(self._api, self._project, login) >= _LEVELS[permission]

    def in_team(self, login: str, team: str) -> bool:
        return self._level(self._groups_api, f"/groups/{segment(team)}", login) >= _REPORTER

    def members(self, team: str) -> tuple[str, ...] | None:
        if not self.can_read_team(team):
            return None
        listed = self._groups_api.each(f"/groups/{segment(team)}/members/all", _Member)
        return tuple(
            member.username for member in listed if member.level >= _REPORTER and not _TOKEN_USER.match(member.username)
        )

    def member_id(self, login: str) -> int | None:
        """Return the user's id, or None unless the user is a member of the project."""
        user = self._user(login)
        return user.id if user and self._level(self._api, self._project, login) >= _GUEST else None

    def _can_read_group(self, team: str) -> bool:
        if self._groups_api.limited:
            return False
        try:
            self._groups_api.get(f"/groups/{segment(team)}", _Group, with_projects="false")
        except RefusedError:
            return False
        return True

    def _find_user(self, login: str) -> User | None:
        found = self._api.each("/users", User, username=login) if login else ()
        return next((user for user in found if user.username.lower() == login.lower()), None)

    def _read_level(self, api: GitLabApi, holder: str, login: str) -> int:
        user = self._user(login)
        # `all` takes in the members of parent groups and invited groups.
        member = api.find(f"{holder}/members/all/{user.id}", _Member) if user else None
        return member.level if member else 0
