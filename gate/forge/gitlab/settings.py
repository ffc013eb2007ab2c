"""Reads a project's settings: its merge checks, protected branches, variables, pipeline and people."""

from datetime import date
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from glob import escape

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi, segment
from gate.forge.gitlab.directory import LEVELS, TOKEN_USER, Member
from gate.forge.interface import if_found
from gate.forge.settings import HiddenError, Variable, first_found, shown_to
from gate.model.policy import Permission

MAINTAINER = "the token of a Maintainer, with the read_api scope"


class _Namespace(Struct):
    kind: str
    full_path: str


class Project(Struct):
    """A project. Which settings are left out depends on the token's role and on the server's age."""

    id: int
    path_with_namespace: str
    namespace: _Namespace
    default_branch: str
    visibility: str = "private"
    # With `private`, only members see the code, whatever the project's visibility.
    repository_access_level: str = "enabled"
    issues_enabled: bool = True
    ci_config_path: str | None = None
    only_allow_merge_if_pipeline_succeeds: bool | None = None
    allow_merge_on_skipped_pipeline: bool | None = None
    restrict_user_defined_variables: bool | None = None
    ci_pipeline_variables_minimum_override_role: str | None = None


class _Include(Struct):
    type: str
    location: str
    context_project: str | None = None


class Lint(Struct):
    """The pipeline as GitLab reads it, with every include, `extends` and `!reference` resolved."""

    valid: bool
    errors: list[str] = []
    merged_yaml: str | None = None
    includes: list[_Include] | None = None

    def files_of(self, project: str) -> list[str]:
        """Return the paths of the project's own files that are included, by name or by a wildcard."""
        own = (file for file in self.includes or () if (file.type, file.context_project) == ("local", project))
        return [file.location.lstrip("/") for file in own]


class _Grant(Struct):
    access_level: int | None = None
    user_id: int | None = None
    group_id: int | None = None
    deploy_key_id: int | None = None

    @property
    def role(self) -> int:
        """The lowest role that this lets in, or 0 if it is for nobody or for named people."""
        return 0 if self.user_id or self.group_id or self.deploy_key_id else self.access_level or 0


class ProtectedBranch(Struct):
    name: str
    push_access_levels: list[_Grant]
    merge_access_levels: list[_Grant]
    allow_force_push: bool = False
    code_owner_approval_required: bool = False

    def covers(self, branch: str) -> bool:
        return _matches(self.name, branch)


class _Variable(Struct):
    key: str
    value: str | None = None
    variable_type: str = "env_var"
    protected: bool = False
    masked: bool = False
    environment_scope: str = "*"


class Token(Struct):
    scopes: list[str]
    expires_at: date | None = None


class Profile(Struct):
    id: int
    username: str
    bot: bool = False


class _Schedule(Struct):
    ref: str
    active: bool


class _Scope(Struct):
    inbound_enabled: bool


class _Listed(Struct):
    id: int
    web_url: str


class GitLabSettings:
    def __init__(self, api: GitLabApi, name: str) -> None:
        self._api, self.name, self._path = api, name, f"/projects/{segment(name)}"
        self._variables = cache(self._read_variables)

    @cached_property
    def project(self) -> Project:
        return self._api.get(self._path, Project)

    @property
    def default_branch(self) -> str:
        return self.project.default_branch

    @property
    def has_issues(self) -> bool:
        return self.project.issues_enabled

    @cached_property
    def user(self) -> Profile:
        return self._api.get("/user", Profile)

    def of(self, other: str) -> "GitLabSettings | None":
        """Return the settings of another project on this server, or None if the token sees no such project."""
        settings = GitLabSettings(self._api, other)
        return settings if if_found(lambda: settings.project) else None

    def seen_with(self, token: str) -> "GitLabSettings":
        return GitLabSettings(GitLabApi(self._api.server, token), self.name)

    def token(self) -> Token:
        with shown_to(MAINTAINER, "its own scopes"):
            return self._api.get("/personal_access_tokens/self", Token)

    def role(self) -> int:
        """Return the access level of the token's user, or 0 if that user is no member."""
        member = self._api.find(f"{self._path}/members/all/{self.user.id}", Member)
        return member.level if member else 0

    def has_group(self, path: str) -> bool:
        return self._api.find(f"/groups/{segment(path)}", _Listed, with_projects="false") is not None

    def file(self, path: str, commit: str, most: int | None = None) -> bytes | None:
        return self._api.file(f"{self._path}/repository/files/{segment(path)}/raw", commit, most)

    def lint(self, commit: str) -> Lint:
        # Newer servers also know `sha` as `content_ref`, which older ones would ignore.
        with shown_to(MAINTAINER, "the pipeline's configuration"):
            return self._api.get(f"{self._path}/ci/lint", Lint, sha=commit)

    def people(self) -> dict[str, Permission | None]:
        with shown_to(MAINTAINER, "the project's members"):
            members = self._api.pages(f"{self._path}/members/all", Member)
        return {
            member.username.lower(): next((role for role in reversed(LEVELS) if member.level >= LEVELS[role]), None)
            for member in members
            if member.level and not TOKEN_USER.match(member.username)
        }

    def protections(self, branch: str) -> list[ProtectedBranch]:
        """Return the rules that cover a branch. Of several, the most permissive applies."""
        with shown_to(MAINTAINER, "the protected branches"):
            listed = self._api.pages(f"{self._path}/protected_branches", ProtectedBranch)
        return [rule for rule in listed if rule.covers(branch)]

    def is_scheduled(self, branch: str) -> bool:
        with shown_to(MAINTAINER, "the pipeline schedules"):
            schedules = self._api.pages(f"{self._path}/pipeline_schedules", _Schedule)
        return any(found.active and found.ref.removeprefix("refs/heads/") == branch for found in schedules)

    def lowest_role_for_variables(self) -> str:
        """Return who may start a pipeline with variables: developer, maintainer, owner or no_one_allowed."""
        restricted = self.project.restrict_user_defined_variables
        role = self.project.ci_pipeline_variables_minimum_override_role
        if restricted is None and role is None:
            raise HiddenError("who may use pipeline variables", MAINTAINER)
        return "developer" if restricted is False else role or "maintainer"

    def admits_jobs_of(self, other: Project) -> bool:
        """Return whether the other project's job token can fetch this project."""
        is_open = "private" not in (self.project.visibility, self.project.repository_access_level)
        if is_open or self.project.id == other.id:
            return True
        scope = f"{self._path}/job_token_scope"
        with shown_to(f"the token of a Maintainer of {self.name}", f"the job token allowlist of {self.name}"):
            if not self._api.get(scope, _Scope).inbound_enabled:
                return True
            if any(listed.id == other.id for listed in self._api.each(f"{scope}/allowlist", _Listed)):
                return True
            # Older servers have no such list.
            groups = if_found(lambda: self._api.pages(f"{scope}/groups_allowlist", _Listed)) or ()
        paths = (group.web_url.partition("/groups/")[2] for group in groups)
        return any(other.path_with_namespace.startswith(f"{path}/") for path in paths)

    def variable(self, name: str, environment: str | None) -> Variable | None:
        """Return the variable that a job in this environment gets from the project or from the groups above it."""
        namespace = self.project.namespace
        parts = namespace.full_path.split("/") if namespace.kind == "group" else []
        groups = ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]
        return first_found(name, (partial(self._in_scope, group, environment) for group in (None, *groups)))

    def _in_scope(self, group: str | None, environment: str | None) -> list[Variable]:
        """Return those for exactly this environment, then those for a pattern, and then those for all."""
        rank = {environment: 0, "*": 2}
        return [
            Variable(
                name=found.key,
                value=found.value,
                masked=found.masked,
                protected=found.protected,
                is_file=found.variable_type == "file",
            )
            for found in sorted(self._variables(group), key=lambda found: rank.get(found.environment_scope, 1))
            if _matches(found.environment_scope, environment or "")
        ]

    def _read_variables(self, group: str | None) -> list[_Variable]:
        if group is None:
            with shown_to(MAINTAINER, "the project's variables"):
                return self._api.pages(f"{self._path}/variables", _Variable)
        with shown_to(f"the token of an Owner of {group}", f"the variables of {group}, and the project has none such"):
            return self._api.pages(f"/groups/{segment(group)}/variables", _Variable)


def _matches(pattern: str, name: str) -> bool:
    """Return whether a name fits a pattern in which only `*` is special."""
    return fnmatchcase(name, "*".join(map(escape, pattern.split("*"))))
