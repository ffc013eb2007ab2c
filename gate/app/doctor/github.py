"""The checks of a GitHub repository's workflows, token and secrets."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from gate.app.doctor import github_branches
from gate.app.doctor.checks import checking, or_else
from gate.app.doctor.files import GateFiles
from gate.app.doctor.github_workflows import Workflows, gate_steps, passed_as, secret_in
from gate.app.doctor.jobs import ADD_THE_GATE, GateJob, as_mapping, sign_in_variables
from gate.app.doctor.ledger import own_branch
from gate.forge.github.settings import GitHubSettings
from gate.forge.interface import Repository
from gate.forge.settings import Variable
from gate.model.checkup import Check, failed, ok, unchecked
from gate.model.errors import GateError
from gate.model.policy import Policy
from gate.model.review import Directory

# What each command needs of the workflow's token.
_NEEDS = {
    "check": {"pull-requests": "read"},
    "decide": {"pull-requests": "write", "statuses": "write"},
    "verify": {"pull-requests": "write"},
    "authorize": {"actions": "read"},
    "scan": {"issues": "write"},
}
_USES_OIDC = re.compile(r"vars\.GATE_(PLAN|APPLY)_")


class GitHubChecks:
    def __init__(self, settings: GitHubSettings, repository: Repository, commit: str) -> None:
        self._settings, self._repository, self._commit = settings, repository, commit
        self._branch = settings.default_branch

    @cached_property
    def _workflows(self) -> Workflows:
        paths = self._settings.workflow_files(self._commit)
        return Workflows({path: self._settings.file(path, self._commit) or b"" for path in paths})

    @property
    def jobs(self) -> Sequence[GateJob]:
        return self._workflows.jobs

    @property
    def directory(self) -> Directory:
        return self._repository.directory

    @checking("the workflows")
    def pipeline(self, policy: Policy) -> Iterator[Check]:
        workflows = self._workflows
        problems = [*workflows.problems(self._branch), *self._disabled()]
        if workflows.deciding:
            yield from or_else(problems, f"The gate runs on each pull request to {self._branch}, and on each review.")
        elif workflows.calls_others:
            because = "no workflow here runs it, and some call the workflows of other repositories"
            yield from (*problems, unchecked("that the gate runs", because, f"If none of those does: {ADD_THE_GATE}"))
        else:
            yield from (*problems, failed("No workflow runs the gate on pull requests.", ADD_THE_GATE))
        for action in sorted(workflows.actions):
            yield from self._action(action)
        where = "Under Settings > Secrets and variables > Actions > Variables"
        yield from sign_in_variables(self.jobs, r"vars\.", self._variable, where)
        for job in self.jobs:
            if job.environment and not job.for_pulls:
                yield from self._environment(job, job.environment)

    def token(self, policy: Policy) -> Iterator[Check]:
        problems = (problem for job in self.jobs for problem in self._permissions(job, policy))
        yield from or_else(problems, "Each of the gate's jobs has the permissions that it needs.")

    def required(self) -> Iterator[Check]:
        return github_branches.required(self._settings, self._workflows)

    def protection(self, files: GateFiles) -> Iterator[Check]:
        return github_branches.protection(self._settings, files, self._workflows.paths)

    def ledger_branch(self, branch: str) -> Iterator[Check]:
        return github_branches.ledger_branch(self._settings, branch)

    def secret(self, job: GateJob, name: str) -> Variable | None:
        given = passed_as(job, name)
        if given is None:
            return None
        if secret := secret_in(given):
            return self._settings.variable("secrets", secret, job.environment)
        # An earlier step can make a token, and a key in KMS is only named.
        return Variable(name=name, value=None if "${{" in given else given)

    def secret_fix(self, job: GateJob, name: str) -> str:
        secret = secret_in(passed_as(job, name) or "")
        where = f" --env {job.environment}" if job.environment else ""
        passing = (
            "" if secret else f", and in {job}, set the variable {name} to `${{{{ secrets.{name} }}}}` under `env`"
        )
        return f"Run `gh secret set {secret or name}{where}`{passing}."

    def team(self, name: str) -> tuple[str, ...] | Check:
        members = self._repository.tracker.members(name)
        if members is not None:
            return members
        if name.lower() in self._settings.teams():
            raise GateError("GATE_TEAM_TOKEN, or this token, may not read its members")
        owner = self._settings.overview.owner.login
        return failed(
            f"{owner} has no team {name} that this token sees.", f"Name the team as {owner}/SLUG, or create it."
        )

    def _variable(self, job: GateJob, name: str) -> Variable | None:
        return self._settings.variable("variables", name, job.environment)

    @checking("whether the workflows are switched on")
    def _disabled(self) -> Iterator[Check]:
        for path in sorted(self._settings.disabled_workflows().intersection(self._workflows.paths)):
            yield failed(f"{path} is disabled.", f"Run `gh workflow enable {path.rpartition('/')[2]}`.")

    @checking("the action {action}")
    def _action(self, action: str) -> Iterator[Check]:
        found = re.fullmatch(r"([\w-]+/[\w.-]+)((?:/[\w.-]+)*)@(\S+)", action)
        if found is None or found[1].startswith("OWNER/"):
            return
        home, fix = self._settings.of(found[1]), f"Push a copy of Drift Gate to {found[1]}, or correct `uses`."
        if home is None and not self._settings.overview.permissions.get("admin"):
            yield unchecked(f"the action {action}", f"{found[1]} does not exist, or this token cannot see it", fix)
        elif home is None:
            yield failed(f"The action's repository {found[1]} does not exist, or is hidden from an admin's token.", fix)
        elif home.file(f"{found[2]}/action.yml".lstrip("/"), found[3]) is None:
            yield failed(f"{found[1]} has no action at {found[3]}.", "Correct the ref after the @ in `uses`.")
        elif home.name.lower() != self._settings.name.lower() and not home.shares_its_actions():
            yield failed(
                f"{found[1]} is private, and lets no other repository use its action.",
                "In that repository, allow it under Settings > Actions > General > Access.",
            )
        else:
            yield ok(f"The action {action} is there to be used.")

    @checking("the environment {name}")
    def _environment(self, job: GateJob, name: str) -> Iterator[Check]:
        if "${{" in name:
            raise GateError("its name is worked out when the job runs")
        environment, branch = self._settings.environments().get(name.lower()), self._branch
        limit = f'choose "Selected branches and tags", and add only {branch}.'
        if environment is None:
            yield failed(f"There is no environment {name}.", f"Under Settings > Environments, create it, {limit}")
            return
        policy = environment.deployment_branch_policy
        if policy and policy.protected_branches:
            # Without any classic protection rule, this choice lets every branch in.
            is_limited = self._settings.protection_summary(branch).enabled
        else:
            is_limited = bool(policy) and self._settings.deployment_refs(name) == {("branch", branch)}
        if not is_limited:
            yield failed(
                f"The environment {name} is not limited to {branch}, so other code can reach its key and its role.",
                f"Under Settings > Environments > {name}, {limit}",
            )
        elif "verify" not in job.commands and any(
            rule.type == "required_reviewers" for rule in environment.protection_rules
        ):
            yield failed(
                f"The environment {name} has required reviewers, who would have to release every run of the gate.",
                "Take them off. If they are meant for the apply, give that job an environment of its own.",
            )
        else:
            allowed = "protected branches" if policy and policy.protected_branches else branch
            yield ok(f"The environment {name} is limited to {allowed}.")

    @checking("the permissions of {job}")
    def _permissions(self, job: GateJob, policy: Policy) -> Iterator[Check]:
        needs = {"contents": "read"}
        tokens = [str(as_mapping(step.get("with")).get("token", "github.token")) for step in gate_steps(job.definition)]
        if all(re.search(r"github\.token|secrets\.GITHUB_TOKEN", token) for token in tokens):
            for command in sorted(job.commands & _NEEDS.keys()):
                needs |= _NEEDS[command]
            ledger = job.options.get("ledger") or policy.ledger.store
            if ledger and "scan" in job.commands:
                # It asks whether the approvals that the ledger remembers still stand.
                needs.setdefault("pull-requests", "read")
            if "--pull-requests" in job.text and not self.secret(job, "GATE_FIX_TOKEN"):
                needs |= {"contents": "write", "pull-requests": "write"}
            if job.signs and own_branch(ledger):
                needs["contents"] = "write"
        else:
            wanted = "It must read the contents, and write to pull requests and commit statuses."
            yield unchecked(f"the token of {job}", "it has one of its own, which GitHub does not describe", wanted)
        if _USES_OIDC.search(job.text):
            needs["id-token"] = "write"
        given = self._workflows.home(job).permissions(job)
        if given is None and "workflow_call" in self._workflows.home(job).events:
            raise GateError("it gets them from the workflows that call it")
        if given is None:
            writes = self._settings.token_writes_by_default()
            given = {"*": "write", "id-token": "none"} if writes else {"contents": "read"}
        lacking = {
            scope: level for scope, level in needs.items() if given.get(scope, given.get("*")) not in (level, "write")
        }
        if lacking.get("contents") == "write" and self.secret(job, "GATE_LEDGER_TOKEN"):
            del lacking["contents"]
        if lacking:
            listed = ", ".join(f"`{scope}: {level}`" for scope, level in lacking.items())
            yield failed(f"The token of {job} lacks {listed}.", "Add that under the job's `permissions`.")
