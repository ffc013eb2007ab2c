"""A repository that `gate init` has set up, with each step that it leaves to a person as a method."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from gate.cli.doctor import doctor_command
from tests.simulators import github_settings, gitlab_settings
from tests.simulators.github_settings import Environment, Ruleset, reviews, statuses
from tests.support.forges import on_gitlab
from tests.support.pipelines import shell, succeeded

ROLE = "arn:aws:iam::111122223333:role/gate"
EVERYTHING = ("--apply", "--emergency", "--scan")


class SetUp:
    """A subclass lists its steps in STEPS."""

    def __init__(self, here, hub):
        self.here, self.hub = here, hub
        self.settings = (gitlab_settings if on_gitlab(hub) else github_settings).serve(hub)
        here.write("app/main.tf", 'provider "aws" {\n  region = "eu-west-1"\n}\n')
        succeeded(
            shell("git init -q && git init -q --bare ../origin && git remote add origin ../origin", here.root, None)
        )

    def init(self, *options, without=None):
        """Run `gate init`, and take all its steps but one."""
        result = self.here.gate("init", f"--forge={self.FORGE}", f"--from={self.ORIGIN}", *options)
        assert result.exit == 0, result.stderr
        self.said = result.stdout
        self.key = "".join(file.read_text() for file in Path(os.environ["XDG_STATE_HOME"]).glob("drift-gate/*.key"))
        for step in self.STEPS:
            if step != without:
                getattr(self, step)()
        return self

    def merge(self):
        files = [
            *self.here.root.glob(".gi[t][hl]*/**/*.yml"),
            *self.here.root.glob(".gate/*"),
            *self.here.root.glob(".*.yml"),
        ]
        self.hub.base_files |= {file.relative_to(self.here.root).as_posix(): file.read_text() for file in files}

    def edit(self, path, old, new):
        assert old in self.hub.base_files[path]
        self.hub.base_files[path] = self.hub.base_files[path].replace(old, new)

    def add_to_policy(self, text):
        self.hub.base_files[".gate/policy.yml"] += text

    def run(self, *arguments, **variables):
        self.hub.requests.clear()
        done = CliRunner().invoke(doctor_command, arguments, env=self.desk() | variables, catch_exceptions=False)
        assert "This is a bug" not in done.stderr, done.stderr
        assert {method for method, _ in self.hub.requests} <= {"GET"}
        assert not any(secret in done.output for secret in ("simulated-", self.key[40:60] or "simulated-"))
        return done

    def checks(self, state, **variables):
        """Return the text and the fix of each check in this state."""
        done = self.run(f"--repo={self.hub.REPOSITORY}", "--format=json", **variables)
        assert done.exit_code != 2, done.stderr
        checks = json.loads(done.stdout)["checks"]
        states = {check["state"] for check in checks}
        assert done.exit_code == (1 if "failed" in states else 3 if "unchecked" in states else 0)
        assert all(bool(check["fix"]) == (check["state"] != "ok") for check in checks)
        return [f"{check['text']} {check['fix']}" for check in checks if check["state"] == state]

    def assert_fails(self, *words):
        """Each of these words is in a failure, and each failure has one of them."""
        failures = self.checks("failed")
        assert all(any(word in failure for failure in failures) for word in words), (failures, self.checks("unchecked"))
        assert all(any(word in failure for word in words) for failure in failures), failures


class OnGitHub(SetUp):
    FORGE, ORIGIN = "github", "https://github.com/acme/drift-gate"
    STEPS = ("plan_role", "apply_role", "environments", "give_key", "protect_ledger", "merge", "require", "code_owners")

    def desk(self):
        return {"GITHUB_TOKEN": self.hub.TOKEN, "GITHUB_API_URL": self.hub.url}

    def plan_role(self):
        self.settings.variables["GATE_PLAN_AWS_ROLE"] = ROLE

    def apply_role(self):
        self.settings.variables["GATE_APPLY_AWS_ROLE"] = ROLE

    def environments(self):
        self.settings.environments = {name: Environment(["main"]) for name in ("drift-gate", "drift-gate-apply")}

    def give_key(self):
        for holder in self.settings.environments.values() if "--env" in self.said else [self.settings] * bool(self.key):
            holder.secrets["GATE_SIGNING_KEY"] = self.key

    def protect_ledger(self):
        self.settings.rulesets.append(Ruleset("gate-ledger", {"deletion": None, "non_fast_forward": None}))

    def require(self):
        self.settings.rulesets.append(Ruleset("main", {"required_status_checks": statuses("lint", "gate")}))

    def code_owners(self):
        self.hub.base_files[".github/CODEOWNERS"] = "/.gate/ @admin\n/.github/ @admin\n"
        self.settings.rulesets.append(Ruleset("main", {"pull_request": reviews(by_code_owners=True)}))


class OnGitLab(SetUp):
    FORGE, ORIGIN = "gitlab", "https://gitlab.example/acme/drift-gate"
    STEPS = (
        *("plan_role", "apply_role", "token", "give_key", "protect_ledger", "allow_variables"),
        *("merge", "schedule", "require", "allowlist"),
    )

    def desk(self):
        return {"GITLAB_TOKEN": self.hub.TEAM_TOKEN, "CI_SERVER_URL": self.hub.url}

    def plan_role(self):
        self.settings.variables["GATE_PLAN_AWS_ROLE"] = {"value": ROLE}

    def apply_role(self):
        self.settings.variables["GATE_APPLY_AWS_ROLE"] = {"value": ROLE, "protected": True}

    def token(self):
        self.settings.variables["GITLAB_TOKEN"] = {"value": self.hub.TOKEN}

    def give_key(self):
        self.settings.variables |= {"GATE_SIGNING_KEY": {"value": self.key}} if self.key else {}

    def protect_ledger(self):
        self.settings.protected["gate-*"] = {"push": gitlab_settings.DEVELOPER}

    def allow_variables(self):
        self.settings.lowest_role_for_variables = "maintainer"

    def schedule(self):
        self.settings.schedules.append({"ref": "refs/heads/main"})

    def require(self):
        self.settings.project["only_allow_merge_if_pipeline_succeeds"] = True

    def allowlist(self):
        self.settings.allowlist.append(self.hub.PROJECT_ID)


@pytest.fixture
def set_up(here, hub):
    return (OnGitLab if on_gitlab(hub) else OnGitHub)(here, hub)
