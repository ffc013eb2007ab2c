"""Project roles and group membership."""

import re
from functools import cache

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi, segment
from gate.forge.gitlab.shapes import User
from gate.forge.interface import RefusedError
from gate.model.policy import Permission

# Developer, Maintainer and Owner. Whatever lies below Reporter does not even see the code.
LEVELS: dict[Permission, int] = {"write": 30, "maintain": 40, "admin": 50}
_GUEST, _REPORTER = 10, 20
TOKEN_USER = re.compile(r"(project|group)_\d+_bot")


class Member(Struct):
    id: int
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
        self._listed, self._member = cache(self._read_first_members), cache(self._find_member)
        self._user, self.can_read_team = cache(self._find_user), cache(self._can_read_group)

    def has_permission(self, login: str, permission: Permission) -> bool:
        return self._level(self._api, self._project, login) >= LEVELS[permission]

    def in_team(self, login: str, team: str) -> bool:
        return self._level(self._groups_api, f"/groups/{segment(team)}", login) >= _REPORTER

    def members(self, team: str) -> tuple[str, ...] | None:
        if not self.can_read_team(team):
            return None
        listed = self._groups_api.each(f"/groups/{segment(team)}/members/all", Member)
        return tuple(
            member.username for member in listed if member.level >= _REPORTER and not TOKEN_USER.match(member.username)
        )

    def member_id(self, login: str) -> int | None:
        """Return the user's id, or None unless the user is a member of the project."""
        member = self._member(self._api, self._project, login)
        return member.id if member and member.level >= _GUEST else None

    def _can_read_group(self, team: str) -> bool:
        if self._groups_api.limited:
            return False
        try:
            self._listed(self._groups_api, f"/groups/{segment(team)}")
        except RefusedError:
            return False
        return True

    def _level(self, api: GitLabApi, holder: str, login: str) -> int:
        member = self._member(api, holder, login)
        return member.level if member else 0

    def _read_first_members(self, api: GitLabApi, holder: str) -> tuple[dict[str, Member], bool]:
        """Return the first page of a group's or project's members by login, and whether that is all."""
        # `all` takes in the members of parent groups and invited groups.
        members, is_all = api.first_page(f"{holder}/members/all", Member)
        return {member.username.lower(): member for member in members}, is_all

    def _find_member(self, api: GitLabApi, holder: str, login: str) -> Member | None:
        members, is_all = self._listed(api, holder)
        if is_all or login.lower() in members:
            return members.get(login.lower())
        user = self._user(login)
        return api.find(f"{holder}/members/all/{user.id}", Member) if user else None

    def _find_user(self, login: str) -> User | None:
        found = self._api.each("/users", User, username=login) if login else ()
        return next((user for user in found if user.username.lower() == login.lower()), None)
