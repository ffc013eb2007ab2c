"""Reads a repository's settings: its branch rules, variables, secrets, environments and people."""

from functools import cache, cached_property, partial
from typing import Literal

from msgspec import Struct, field

from gate.forge.calls import in_path
from gate.forge.github.api import GitHubApi
from gate.forge.github.code import GitHubCode
from gate.forge.github.shapes import Account
from gate.forge.interface import RefusedError, if_found
from gate.forge.settings import Variable, first_found, shown_to
from gate.model.policy import Permission
from gate.model.review import PullRequest

Kind = Literal["variables", "secrets"]

_ADMIN = "the token of an admin of the repository. A fine-grained one needs read access to {}"
_ROLES: dict[str, Permission] = {"admin": "admin", "maintain": "maintain", "push": "write"}


class Overview(Struct):
    default_branch: str
    owner: Account
    private: bool = False
    has_issues: bool = True
    # Those of the token's user. An App's token has none.
    permissions: dict[str, bool] = {}


class _Context(Struct):
    context: str


class _Parameters(Struct):
    required_status_checks: list[_Context] = []
    require_code_owner_review: bool = False


class Rule(Struct):
    """One rule of an active ruleset."""

    type: str
    ruleset_id: int = 0
    parameters: _Parameters = field(default_factory=_Parameters)

    @property
    def statuses(self) -> set[str]:
        return {check.context.lower() for check in self.parameters.required_status_checks}


class Bypass(Struct):
    actor_type: str
    actor_id: int | None = None


class _Ruleset(Struct):
    bypass_actors: list[Bypass] | None = None


class _Statuses(Struct):
    contexts: list[str] = []
    enforcement_level: str = "everyone"


class _Switch(Struct, frozen=True):
    enabled: bool = False


class _Reviews(Struct):
    require_code_owner_reviews: bool = False


class Protection(Struct):
    """A classic branch protection rule. Everyone is shown `enabled` and the statuses, and only admins the rest."""

    enabled: bool = False
    required_status_checks: _Statuses = field(default_factory=_Statuses)
    required_pull_request_reviews: _Reviews | None = None
    required_signatures: _Switch = _Switch()
    lock_branch: _Switch = _Switch()
    allow_force_pushes: _Switch = _Switch()
    allow_deletions: _Switch = _Switch()

    @property
    def statuses(self) -> set[str]:
        required = self.required_status_checks
        return set() if required.enforcement_level == "off" else set(map(str.lower, required.contexts))


class _Branch(Struct):
    protection: Protection = field(default_factory=Protection)


class _Named(Struct):
    name: str
    value: str | None = None
    type: str = "branch"


class _Entry(Struct):
    path: str
    type: str = "file"
    state: str = "active"


class _BranchPolicy(Struct):
    protected_branches: bool


class _Guard(Struct):
    type: str


class Environment(Struct):
    name: str
    protection_rules: list[_Guard] = []
    deployment_branch_policy: _BranchPolicy | None = None


class _Collaborator(Struct):
    login: str
    type: str
    permissions: dict[str, bool] = {}


class _Team(Struct):
    slug: str


class _Defaults(Struct):
    default_workflow_permissions: str


class _Sharing(Struct):
    access_level: str


class GitHubSettings:
    def __init__(self, api: GitHubApi, name: str) -> None:
        self._api, self.name, self._path = api, name, f"/repos/{in_path(name)}"
        self.rules, self.protection_summary = cache(self._read_rules), cache(self._read_protection_summary)
        self._listed = cache(self._read_list)
        self.environments = cache(self._read_environments)

    @cached_property
    def overview(self) -> Overview:
        return self._api.get(self._path, Overview)

    @property
    def default_branch(self) -> str:
        return self.overview.default_branch

    @property
    def has_issues(self) -> bool:
        return self.overview.has_issues

    def of(self, other: str) -> "GitHubSettings | None":
        """Return the settings of another repository on this server, or None if the token sees no such repository."""
        settings = GitHubSettings(self._api, other)
        return settings if if_found(lambda: settings.overview) else None

    def file(self, path: str, commit: str, most: int | None = None) -> bytes | None:
        return GitHubCode(self._api, PullRequest(self.name, 0, "", "", commit)).read_head(path, most)

    def workflow_files(self, commit: str) -> list[str]:
        entries = self._api.find(f"{self._path}/contents/.github/workflows", list[_Entry], ref=commit) or ()
        return [entry.path for entry in entries if entry.type == "file" and entry.path.endswith((".yml", ".yaml"))]

    def disabled_workflows(self) -> set[str]:
        with shown_to("a token that has read access to Actions", "the list of workflows"):
            listed = self._api.pages(f"{self._path}/actions/workflows", _Entry, "workflows")
        return {entry.path for entry in listed if entry.state.startswith("disabled")}

    def token_writes_by_default(self) -> bool:
        """Return whether the token of a workflow that names no permissions may write."""
        with shown_to(_ADMIN.format("Administration"), "the default permissions of workflows"):
            found = self._api.get(f"{self._path}/actions/permissions/workflow", _Defaults)
        return found.default_workflow_permissions == "write"

    def shares_its_actions(self) -> bool:
        if not self.overview.private:
            return True
        with shown_to(f"the token of an admin of {self.name}", f"who may use the actions of {self.name}"):
            return self._api.get(f"{self._path}/actions/permissions/access", _Sharing).access_level != "none"

    def people(self) -> dict[str, Permission | None]:
        with shown_to("the token of someone with write access", "who has access to the repository"):
            listed = self._api.pages(f"{self._path}/collaborators", _Collaborator)
        return {
            person.login.lower(): next((role for key, role in _ROLES.items() if person.permissions.get(key)), None)
            for person in listed
            if person.type == "User"
        }

    def teams(self) -> set[str]:
        """Return the teams of the repository's owner that the token sees, as OWNER/SLUG in lower case."""
        owner = self.overview.owner
        if owner.type != "Organization":
            return set()
        with shown_to("a token that has the read:org scope, or read access to Members", f"the teams of {owner.login}"):
            listed = self._api.pages(f"/orgs/{owner.login}/teams", _Team)
        return {f"{owner.login}/{team.slug}".lower() for team in listed}

    def variable(self, kind: Kind, name: str, environment: str | None) -> Variable | None:
        """Return the variable or the secret that a job in this environment gets."""
        places = [f"actions/{kind}"]
        if self.overview.owner.type == "Organization":
            places.append(f"actions/organization-{kind}")
        if environment and environment.lower() in self.environments():
            places.insert(0, f"environments/{in_path(environment, safe='')}/{kind}")
        return first_found(name, (partial(self._listed, place, kind) for place in places))

    def deployment_refs(self, environment: str) -> set[tuple[str, str]]:
        """Return the kind and the pattern of each branch or tag that may use an environment."""
        path = f"{self._path}/environments/{in_path(environment, safe='')}/deployment-branch-policies"
        with shown_to("a token that has read access to Actions", f"the branches of the environment {environment}"):
            return {(policy.type, policy.name) for policy in self._api.pages(path, _Named, "branch_policies")}

    def bypassers(self, rule: Rule) -> list[Bypass]:
        with shown_to(_ADMIN.format("Administration"), "who may bypass the ruleset"):
            found = self._api.get(f"{self._path}/rulesets/{rule.ruleset_id}", _Ruleset).bypass_actors
            if found is None:
                raise RefusedError("", 403)
        return found

    def protection(self, branch: str) -> Protection | None:
        """Return the whole of a branch's classic protection rule, if it has one."""
        if not self.protection_summary(branch).enabled:
            return None
        with shown_to(_ADMIN.format("Administration"), f"the protection rule of {branch}"):
            return self._api.get(f"{self._path}/branches/{in_path(branch, safe='')}/protection", Protection)

    def _read_protection_summary(self, branch: str) -> Protection:
        found = self._api.find(f"{self._path}/branches/{in_path(branch, safe='')}", _Branch)
        return found.protection if found else Protection()

    def _read_rules(self, branch: str) -> list[Rule]:
        with shown_to("a token that has read access to Metadata", "the rulesets"):
            try:
                return self._api.pages(f"{self._path}/rules/branches/{in_path(branch, safe='')}", Rule)
            except RefusedError as error:
                # An older server has no rulesets, and nor has a private repository on GitHub Free.
                if error.status != 404 and "Upgrade to GitHub" not in str(error):
                    raise
                return []

    def _read_environments(self) -> dict[str, Environment]:
        with shown_to("a token that has read access to Actions", "the environments"):
            listed = self._api.pages(f"{self._path}/environments", Environment, "environments")
        return {environment.name.lower(): environment for environment in listed}

    def _read_list(self, place: str, kind: Kind) -> list[Variable]:
        with shown_to(_ADMIN.format("Variables, Secrets and Environments"), f"the {kind}"):
            listed = self._api.pages(f"{self._path}/{place}", _Named, kind, per_page="30")
        return [Variable(name=entry.name.upper(), value=entry.value) for entry in listed]
