"""Project roles and group membership."""

import re
from functools import cache, cached_property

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


class _Invitation(Struct):
    group_full_path: str
    group_access_level: int


class _Shared(Struct):
    """A project or a group. Of the groups that are invited to it, it lists only those that the token may read."""

    shared_with_groups: list[_Invitation]


class _Project(Struct):
    path_with_namespace: str


class GitLabDirectory:
    """A list of members is `members` for the direct ones, or `members/all` with those of parent and invited groups."""

    def __init__(self, api: GitLabApi, groups_api: GitLabApi, project: str) -> None:
        self._api, self._groups_api, self._project = api, groups_api, project
        self._listed, self._member = cache(self._read_first_members), cache(self._find_member)
        self._user, self.can_read_team = cache(self._find_user), cache(self._can_read_group)
        self._invited = cache(self._read_invited)

    def has_permission(self, login: str, permission: Permission) -> bool:
        return self._level(self._api, f"{self._project}/members/all", login) >= LEVELS[permission]

    def in_team(self, login: str, team: str) -> bool:
        return self._level(self._groups_api, f"/groups/{segment(team)}/members/all", login) >= _REPORTER

    def owns_through(self, login: str, team: str) -> bool:
        is_direct = self._level(self._groups_api, f"/groups/{segment(team)}/members", login) >= _REPORTER
        return is_direct and (team.lower() in self._groups_above or self._is_invited(team))

    def has_role(self, login: str, role: Permission) -> bool:
        return self._level(self._api, f"{self._project}/members", login) == LEVELS[role]

    def members(self, team: str) -> tuple[str, ...] | None:
        if not self.can_read_team(team):
            return None
        listed = self._groups_api.each(f"/groups/{segment(team)}/members/all", Member)
        return tuple(
            member.username for member in listed if member.level >= _REPORTER and not TOKEN_USER.match(member.username)
        )

    def member_id(self, login: str) -> int | None:
        """Return the user's id, or None unless the user is a member of the project."""
        member = self._member(self._api, f"{self._project}/members/all", login)
        return member.id if member and member.level >= _GUEST else None

    @cached_property
    def _groups_above(self) -> list[str]:
        parts = self._api.get(self._project, _Project).path_with_namespace.lower().split("/")
        return ["/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)]

    def _is_invited(self, team: str) -> bool:
        """Return whether the group is invited, as Developer or higher, to the project or to a group above it."""
        holders = (self._project, *(f"/groups/{segment(group)}" for group in self._groups_above))
        # One token may not see the invited group, and the other may not see what it is invited to.
        apis = (self._groups_api, self._api)
        return any(team.lower() in self._invited(api, holder) for holder in holders for api in apis)

    def _read_invited(self, api: GitLabApi, holder: str) -> set[str]:
        shared = api.find(holder, _Shared, **({} if holder == self._project else {"with_projects": "false"}))
        invitations = shared.shared_with_groups if shared else ()
        return {found.group_full_path.lower() for found in invitations if found.group_access_level >= LEVELS["write"]}

    def _can_read_group(self, team: str) -> bool:
        if self._groups_api.limited:
            return False
        try:
            self._listed(self._groups_api, f"/groups/{segment(team)}/members/all")
        except RefusedError:
            return False
        return True

    def _level(self, api: GitLabApi, path: str, login: str) -> int:
        member = self._member(api, path, login)
        return member.level if member else 0

    def _read_first_members(self, api: GitLabApi, path: str) -> tuple[dict[str, Member], bool]:
        """Return the first page of a group's or project's members by login, and whether that is all."""
        members, is_all = api.first_page(path, Member)
        return {member.username.lower(): member for member in members}, is_all

    def _find_member(self, api: GitLabApi, path: str, login: str) -> Member | None:
        members, is_all = self._listed(api, path)
        if is_all or login.lower() in members:
            return members.get(login.lower())
        user = self._user(login)
        return api.find(f"{path}/{user.id}", Member) if user else None

    def _find_user(self, login: str) -> User | None:
        found = self._api.each("/users", User, username=login) if login else ()
        return next((user for user in found if user.username.lower() == login.lower()), None)
