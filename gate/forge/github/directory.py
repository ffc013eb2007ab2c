"""Repository permissions and team membership."""

from functools import cache

from msgspec import Struct

from gate.forge.calls import in_path
from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import Account
from gate.forge.interface import RefusedError
from gate.model.policy import PERMISSIONS, Permission


class _Access(Struct):
    permission: str
    role_name: str = ""


class _Membership(Struct):
    state: str


class GitHubDirectory:
    def __init__(self, api: GitHubApi, teams_api: GitHubApi, repository: str) -> None:
        self._api, self._teams_api, self._repository = api, teams_api, repository
        self._level = cache(self._read_level)
        self._listed = cache(self._read_first_members)
        self.in_team = cache(self._in_team)

    def has_permission(self, login: str, permission: Permission) -> bool:
        return self._level(login) in PERMISSIONS[PERMISSIONS.index(permission) :]

    def can_read_team(self, team: str) -> bool:
        return self._listed(team) is not None

    def owns_through(self, login: str, team: str) -> bool:
        return self.in_team(login, team)

    def has_role(self, login: str, role: Permission) -> bool:
        """GitHub lets no role own code."""
        return False

    def members(self, team: str) -> tuple[str, ...] | None:
        if not self.can_read_team(team):
            return None
        return tuple(account.login for account in self._teams_api.each(f"{_team_path(team)}/members", Account))

    def _read_level(self, login: str) -> str:
        access = self._api.find(f"/repos/{self._repository}/collaborators/{in_path(login)}/permission", _Access)
        # `permission` folds maintain into write.
        return "none" if not access else "maintain" if access.role_name == "maintain" else access.permission

    def _read_first_members(self, team: str) -> tuple[set[str], bool] | None:
        """Return the logins on the first page of a team's members and whether that is all, or None if it is hidden."""
        if team.count("/") != 1:
            return None
        try:
            members, is_all = self._teams_api.first_page(f"{_team_path(team)}/members", Account)
        except RefusedError:
            return None
        return {member.login.lower() for member in members}, is_all

    def _in_team(self, login: str, team: str) -> bool:
        logins, is_all = self._listed(team) or (set(), False)
        if is_all or login.lower() in logins:
            return login.lower() in logins
        membership = self._teams_api.find(f"{_team_path(team)}/memberships/{in_path(login)}", _Membership)
        return membership is not None and membership.state == "active"


def _team_path(team: str) -> str:
    organization, _, slug = team.partition("/")
    return f"/orgs/{in_path(organization)}/teams/{in_path(slug.lower())}"
