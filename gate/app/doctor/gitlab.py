"""The checks of a GitLab project's pipeline, token, merge checks and protected branches."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from gate.app.doctor.checks import checking, or_else
from gate.app.doctor.files import GateFiles
from gate.app.doctor.gitlab_pipeline import Pipeline
from gate.app.doctor.jobs import (
    ADD_THE_GATE,
    TEAM_TOKEN,
    GateJob,
    as_list,
    as_mapping,
    placeholders,
    read_yaml,
    sign_in_variables,
    unreachable,
)
from gate.forge.faults import BadTokenError
from gate.forge.gitlab.directory import LEVELS
from gate.forge.gitlab.repository import gitlab_repository
from gate.forge.gitlab.settings import MAINTAINER, GitLabSettings, Lint
from gate.forge.interface import Repository
from gate.forge.settings import HiddenError, Variable
from gate.model.checkup import Check, failed, ok, unchecked
from gate.model.errors import GateError
from gate.model.policy import PERMISSIONS, ROLE_NAMES, Policy
from gate.model.review import Directory

_VARIABLES = "Under Settings > CI/CD > Variables"
_BRANCHES = "Under Settings > Repository > Protected branches"
_NEW_TOKEN = (
    f"{_VARIABLES}, set GITLAB_TOKEN (masked, not protected) to a project access token with the api scope and the "
    "Developer role. Where your tier has none, use the token of a separate account."
)
_DEVELOPER = LEVELS["write"]
_ROLES = {name.lower(): role for role, name in ROLE_NAMES.items()}
_MOST_FILES = 50


class GitLabChecks:
    def __init__(self, settings: GitLabSettings, environ: Mapping[str, str], commit: str) -> None:
        self._settings, self._environ, self._commit = settings, environ, commit
        self._project, self._branch = settings.project, settings.default_branch
        self._main = self._project.ci_config_path or ".gitlab-ci.yml"

    @cached_property
    def _files(self) -> dict[str, object]:
        """The pipeline's files in this project, by path: the main one, and those that it includes by name."""
        found: dict[str, object] = {}
        waiting = [] if "@" in self._main or "://" in self._main else [self._main]
        while waiting and len(found) < _MOST_FILES:
            if (path := waiting.pop(0)) not in found and (data := self._settings.file(path, self._commit)) is not None:
                found[path] = content = read_yaml(data) or {}
                included = (as_mapping(entry).get("local", entry) for entry in as_list(content.get("include")))
                waiting += (name.lstrip("/") for name in included if isinstance(name, str) and "://" not in name)
        return found

    @cached_property
    def _lint(self) -> Lint:
        if "@" in self._main or "://" in self._main:
            raise GateError("the pipeline's file is outside the project, where GitLab's API does not read it")
        return self._settings.lint(self._commit) if self._files else Lint(valid=True)

    @cached_property
    def _pipeline(self) -> Pipeline:
        if not self._lint.valid:
            raise GateError("GitLab cannot read the pipeline")
        return Pipeline(read_yaml(self._lint.merged_yaml or "") or {}, self._project.path_with_namespace, self._branch)

    @property
    def jobs(self) -> Sequence[GateJob]:
        return self._pipeline.jobs

    @checking("the pipeline")
    def pipeline(self, policy: Policy) -> Iterator[Check]:
        for path, content in self._files.items():
            yield from placeholders(path, content)
        if not self._lint.valid:
            text = f"GitLab cannot read the pipeline: {' '.join(self._lint.errors)[:300]}"
            yield failed(text, "Correct that. An include from another project must exist, and be readable.")
            return
        if self._pipeline.deciding:
            yield from or_else(self._pipeline.problems(), "The rules let each of the gate's jobs run when it should.")
        else:
            yield failed("No job runs the gate on merge requests.", ADD_THE_GATE)
        for job in self.jobs:
            yield from self._source(job)
        yield from sign_in_variables(self.jobs, r"\$\{?", self.secret, _VARIABLES)
        commands = {command for job in self.jobs for command in job.commands}
        yield from self._schedule() if "scan" in commands else ()
        yield from self._form(policy) if "authorize" in commands else ()

    def token(self, policy: Policy) -> Iterator[Check]:
        for job in self.jobs:
            yield from self._token(job) if job.signs else ()

    @checking("whether the gate is required")
    def required(self) -> Iterator[Check]:
        must_succeed, where = self._project.only_allow_merge_if_pipeline_succeeds, "Under Settings > Merge requests"
        if must_succeed is None:
            raise HiddenError("the merge checks", MAINTAINER)
        if not must_succeed:
            yield failed(
                "A merge request can be merged while its pipeline fails.", f'{where}, turn on "Pipelines must succeed".'
            )
        elif self._project.allow_merge_on_skipped_pipeline:
            yield failed(
                "A skipped pipeline counts as a success, so `[skip ci]` in a commit gets past the gate.",
                f'{where}, turn off "Skipped pipelines are considered successful".',
            )
        else:
            yield ok("Pipelines must succeed, and a skipped one does not count.")
        yield from self._pipeline.leniency()

    @checking("whether the default branch is protected")
    def protection(self, files: GateFiles) -> Iterator[Check]:
        branch, rules = self._branch, self._settings.protections(self._branch)
        if not rules or any(grant.role == _DEVELOPER for rule in rules for grant in rule.push_access_levels):
            yield failed(
                f"Every Developer can push an edit of the gate's files straight to {branch}.",
                f'{_BRANCHES}, protect {branch}, and set "Allowed to push and merge" to No one in each rule for it.',
            )
        elif not any(grant.role == _DEVELOPER for rule in rules for grant in rule.merge_access_levels):
            yield ok(f"No Developer can push or merge to {branch} without being named.")
        elif any(rule.code_owner_approval_required for rule in rules):
            included = self._lint.files_of(self._project.path_with_namespace) if self._files else []
            unowned = files.unowned([*self._files, *included])
            yield from or_else(unowned, "An edit of the policy or the pipeline needs its code owners.")
        else:
            yield failed(
                f"Every Developer can merge an edit of the pipeline to {branch}, and so take the gate out.",
                f'{_BRANCHES}, set "Allowed to merge" to Maintainers. On Premium, you can instead require the approval '
                "of code owners, and give them .gate/, the pipeline's files and CODEOWNERS.",
            )

    @checking("whether the branch {branch} is protected")
    def ledger_branch(self, branch: str) -> Iterator[Check]:
        rules = self._settings.protections(branch)
        fix = f"{_BRANCHES}, protect {branch}, let Developers push to it, and leave force pushes off."
        grants = [grant for rule in rules for grant in rule.push_access_levels]
        if not rules or any(rule.allow_force_push for rule in rules):
            yield failed(f"The branch {branch} can be rewritten with a force push.", fix)
            return
        yield ok(f"The branch {branch} cannot be rewritten.")
        if any(grant.role == _DEVELOPER for grant in grants):
            return
        pusher = self._settings.seen_with(self._job_token("GATE_LEDGER_TOKEN"))
        if not any(0 < grant.role <= pusher.role() or grant.user_id == pusher.user.id for grant in grants):
            if any(grant.group_id for grant in grants):
                raise GateError("it lets a group push, which the gate's account may or may not be in")
            yield failed(f"The gate's token may not push to the branch {branch}.", fix)

    def secret(self, job: GateJob, name: str) -> Variable | None:
        written = self._pipeline.variables(job.definition).get(name)
        if written and "$" not in written:
            return Variable(name=name, value=written)
        if self._environ.get("GITLAB_CI") and self._environ.get(name):
            return Variable(name=name, value=self._environ[name])
        return self._settings.variable(name, job.environment)

    def secret_fix(self, job: GateJob, name: str) -> str:
        return f"{_VARIABLES}, set {name} (masked, not protected)."

    def team(self, name: str) -> tuple[str, ...] | Check:
        if not self._settings.has_group(name):
            return failed(f"There is no group {name} that this token sees.", "Name it by its full path, or create it.")
        members = self._as_the_job.tracker.members(name)
        fix = f"{_VARIABLES}, set {TEAM_TOKEN} (masked, not protected) to a token that can, with the read_api scope."
        return failed(f"The gate's token cannot read the members of {name}.", fix) if members is None else members

    @property
    def directory(self) -> Directory:
        return self._as_the_job.directory

    @cached_property
    def _as_the_job(self) -> Repository:
        environ = {**self._environ, TEAM_TOKEN: self._job_token(TEAM_TOKEN)}
        return gitlab_repository(environ, self._settings.name, self._settings.name)

    def _job_token(self, preferred: str) -> str:
        """Return the token that the job which decides would use: the `preferred` one, or else GITLAB_TOKEN."""
        for job in self._pipeline.deciding[:1]:
            # A group's variables can be hidden where the project's are not.
            with suppress(HiddenError):
                if (found := self.secret(job, preferred)) and found.value:
                    return found.value.strip()
            if (found := self.secret(job, "GITLAB_TOKEN")) and found.value:
                return found.value.strip()
        raise GateError("the gate's own token is not set, or GitLab hides it")

    @checking("the gate's token")
    def _token(self, job: GateJob) -> Iterator[Check]:
        variable = self.secret(job, "GITLAB_TOKEN")
        if variable is None or variable.is_file:
            yield failed("GITLAB_TOKEN is not set, so the gate sees no approvals and writes no note.", _NEW_TOKEN)
            return
        yield from unreachable(variable, job)
        if not variable.masked:
            yield failed("GITLAB_TOKEN is not masked, so a job's log can show it.", f"{_VARIABLES}, mask it.")
        if not variable.value:
            yield unchecked("what GITLAB_TOKEN may do", "GitLab hides its value", "Run this in a job of the pipeline.")
            return
        holder = self._settings.seen_with(variable.value.strip())
        try:
            token = holder.token()
        except BadTokenError:
            yield failed("GITLAB_TOKEN has expired, was revoked, or is no token.", _NEW_TOKEN)
            return
        if "api" not in token.scopes:
            yield failed("GITLAB_TOKEN lacks the api scope.", _NEW_TOKEN)
        elif (role := holder.role()) < _DEVELOPER:
            yield failed(f"GITLAB_TOKEN is that of {holder.user.username}, who is no Developer here.", _NEW_TOKEN)
        elif job.for_pulls and role > _DEVELOPER:
            text = f"GITLAB_TOKEN is that of {holder.user.username}, who is more than a Developer."
            yield failed(f"{text} Anyone who can push a branch can read it, and act in that role.", _NEW_TOKEN)
        else:
            until = f" It expires on {token.expires_at}." if token.expires_at else ""
            yield ok(f"GITLAB_TOKEN is that of {holder.user.username}, and has the api scope and the role.{until}")

    @checking("whether the jobs can fetch Drift Gate")
    def _source(self, job: GateJob) -> Iterator[Check]:
        variables = self._pipeline.variables(job.definition)
        if "GATE_PROJECT" not in job.text or variables.get("GATE_REPOSITORY"):
            return
        path = variables.get("GATE_PROJECT") or f"{self._project.path_with_namespace.partition('/')[0]}/drift-gate"
        if "$" in path:
            raise GateError("GATE_PROJECT is worked out when the job runs")
        if (home := self._settings.of(path)) is None:
            text = f"There is no project {path} that this token sees, and the jobs get Drift Gate from there."
            yield failed(text, "Mirror Drift Gate as that project, or correct GATE_PROJECT.")
        elif home.admits_jobs_of(self._project):
            yield ok(f"The jobs may fetch Drift Gate from {path}.")
        else:
            yield failed(
                f"{path} does not let this project's jobs fetch it.",
                f"In {path}, add this project under Settings > CI/CD > Job token permissions.",
            )

    @checking("the scan's schedule")
    def _schedule(self) -> Iterator[Check]:
        if self._settings.is_scheduled(self._branch):
            yield ok(f"A schedule for {self._branch} starts the scan.")
        else:
            fix = f"Add a daily schedule for {self._branch} under Build > Pipeline schedules."
            yield failed("No active schedule starts the scan.", fix)

    @checking("whether the emergency form can be used")
    def _form(self, policy: Policy) -> Iterator[Check]:
        lowest = _ROLES.get(self._settings.lowest_role_for_variables())
        group = policy.emergency.group if policy.emergency else None
        roles = [group.permission] if group and group.permission else []
        if group and lowest not in (None, "write") and (group.users or group.teams):
            teams = (members for team in group.teams if isinstance(members := self.team(team), tuple))
            people, named = self._settings.people(), [*group.users, *(login for team in teams for login in team)]
            roles += (people.get(login.lower()) or "write" for login in named)
        if lowest and all(PERMISSIONS.index(role) >= PERMISSIONS.index(lowest) for role in roles):
            yield ok("Whoever is on call may use pipeline variables, which the emergency form needs.")
        else:
            yield failed(
                "GitLab will refuse the emergency form to some or all of those who are on call.",
                f'{_VARIABLES}, set "Minimum role to use pipeline variables" to their role.',
            )
