"""The checks of the teams and the people that the policy names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from gate.app.doctor.checks import checking
from gate.app.doctor.files import GateFiles
from gate.app.doctor.interface import ForgeChecks
from gate.app.doctor.jobs import TEAM_TOKEN, GateJob
from gate.decision.codeowners import accounts_among, roles_among
from gate.forge.settings import Settings
from gate.model.checkup import Check, failed, ok
from gate.model.errors import GateError
from gate.model.paths import main_file
from gate.model.phrases import count, some
from gate.model.policy import PERMISSIONS, Group, Permission, Policy
from gate.model.review import ForgeName

_GITLAB_OWNERS = (
    " A role or a group in CODEOWNERS stands only for direct members, and a group must hold the project or be invited."
)


class People:
    """Whether those whom the policy names exist, and are enough to give what its rules ask for."""

    def __init__(
        self, policy: Policy, name: ForgeName, settings: Settings, forge: ForgeChecks, files: GateFiles
    ) -> None:
        self._policy, self._name, self._forge, self._files = policy, name, forge, files
        self._people, self._team = cache(settings.people), cache(forge.team)

    @checking("the code owners")
    def checks(self) -> Iterator[Check]:
        policy = self._policy
        wanted: dict[Group, int] = {policy.default_approvers: 1}
        for require in filter(None, (rule.require for rule in policy.rules)):
            wanted[require.group] = max(require.count, wanted.get(require.group, 0))
        groups = [*policy.groups.values(), *wanted, *([policy.emergency.group] if policy.emergency else [])]
        owners = filter(None, (policy.owner, *(rule.owner for rule in policy.rules)))
        code_owners = accounts_among(self._code_owners()) if policy.uses_codeowners else []
        names = [
            *(name for group in groups for name in (*group.users, *group.teams)),
            *policy.approve_by_comment,
            *(owner for owner in owners if owner not in policy.groups and re.fullmatch(r"@?[\w./-]+", owner)),
            *code_owners,
        ]
        teams = {team for group in groups for team in group.teams}
        for name in dict.fromkeys(name.removeprefix("@") for name in names):
            yield from self._named_team(name) if "/" in name or name in teams else self._person(name)
        approving = (name for group in groups for name in group.teams)
        if self._name == "github" and any("/" in name for name in (*approving, *code_owners)):
            for job in self._forge.jobs:
                yield from self._team_token(job) if job.asks_about_people else ()
        for group, approvals in wanted.items():
            yield from self._enough(group, approvals)
        if policy.emergency:
            yield from self._on_call(policy.emergency.group)

    def _code_owners(self) -> list[str]:
        """Return the owners of the stacks' code and of the policy, as CODEOWNERS spells them."""
        folders = [stack.folder for stack in self._policy.stacks.values()] or ["."]
        paths = [self._files.policy, *map(main_file, folders)]
        return list(dict.fromkeys(owner for path in paths for owner in self._files.owners(path)))

    @checking("the team {name}")
    def _named_team(self, name: str) -> Iterator[Check]:
        members = self._team(name)
        if isinstance(members, Check):
            yield members
        elif members:
            yield ok(f"The team {name} has {count(len(members), 'member')}.")
        else:
            yield failed(f"The team {name} has no members.", "Add some, or name another team.")

    @checking("the people whom the policy names")
    def _person(self, name: str) -> Iterator[Check]:
        if name.lower() in self._people():
            yield ok(f"{name} has access to the repository.")
        elif self._is_top_group(name):
            yield from self._named_team(name)
        else:
            text = f"{name} is named in the policy or in CODEOWNERS, and has no access to the repository."
            yield failed(text, "Correct the login, give them access, or take them out.")

    def _is_top_group(self, name: str) -> bool:
        """On GitLab, an owner without a slash is a person or a top-level group."""
        return self._name == "gitlab" and isinstance(self._team(name), tuple)

    @checking("whether the gate can read teams")
    def _team_token(self, job: GateJob) -> Iterator[Check]:
        if self._forge.secret(job, TEAM_TOKEN):
            yield ok(f"The gate gets {TEAM_TOKEN}, with which it reads teams.")
        else:
            yield failed(
                f"The gate gets no {TEAM_TOKEN}. A workflow's own token reads no team, so no member's approval counts.",
                f"{self._forge.secret_fix(job, TEAM_TOKEN)} It needs the read:org scope, or read access to Members.",
            )

    @checking("whether enough people can approve")
    def _enough(self, group: Group, approvals: int) -> Iterator[Check]:
        able, everyone = self._members(group), {login for login, role in self._people().items() if role}
        # Anyone may be the author, whose own approval does not count unless it may be given by comment.
        by_comment = able.intersection(map(str.lower, self._policy.approve_by_comment))
        text = f"{group.name} has {count(len(able), 'member')}, and a rule asks for {count(approvals, 'approval')}"
        if len(able) < approvals:
            hint = _GITLAB_OWNERS if group.codeowners and self._name == "gitlab" else ""
            yield failed(f"{text}.", f"Add people to {group.name}, or ask for less.{hint}")
        elif len(everyone | able) <= approvals and not by_comment:
            yield failed(
                f"{text}. Nobody else has write access, and an author cannot approve.",
                "If you work alone, put your login under `approve_by_comment` in the policy.",
            )
        else:
            yield ok(f"{text}.")

    @checking("who is on call")
    def _on_call(self, group: Group) -> Iterator[Check]:
        if members := sorted(self._members(group)):
            yield ok(f"These people may authorize an emergency change: {some(members, str, 10)}.")
        else:
            text = f"Nobody is in {group.name}, so nobody may authorize an emergency change."
            yield failed(text, "Under `emergency` in the policy, name the group of whoever is on call.")

    def _members(self, group: Group) -> set[str]:
        """Return the logins of the people in a group who have access to the repository."""
        owners = self._code_owners() if group.codeowners else []
        accounts, named_roles = accounts_among(owners), roles_among(owners)
        found = self._logins(group.users, group.teams).union(*map(self._owning, accounts))
        found.update(login for role in named_roles for login in self._with_role(role))
        # Where CODEOWNERS names nobody, the admins approve.
        names_nobody = group.codeowners and not (accounts or named_roles or found)
        permission = group.permission or ("admin" if names_nobody else None)
        roles = PERMISSIONS[PERMISSIONS.index(permission) :] if permission else ()
        return {login for login, role in self._people().items() if login in found or role in roles}

    def _owning(self, account: str) -> set[str]:
        """Return those who are code owners where CODEOWNERS names this person or team."""
        people = self._people()
        writers = {login for login in self._logins([account], ()) if people.get(login)}
        if account.lower() in people:
            return writers
        return {login for login in writers if self._forge.directory.owns_through(login, account)}

    def _with_role(self, role: Permission) -> Iterator[str]:
        enough = (login for login, own in self._people().items() if own in PERMISSIONS[PERMISSIONS.index(role) :])
        return (login for login in enough if self._forge.directory.has_role(login, role))

    def _logins(self, names: Sequence[str], teams: Iterable[str]) -> set[str]:
        found = {name.lower() for name in names if name.lower() in self._people()}
        others = (name for name in names if name.lower() not in found and ("/" in name or self._is_top_group(name)))
        for team in (*teams, *others):
            if isinstance(members := self._team(team), Check):
                raise GateError(f"the members of {team} are not known")
            found.update(map(str.lower, members))
        return found
