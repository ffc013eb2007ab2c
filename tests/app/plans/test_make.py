"""`gate plan`, with real Terraform and stacks that need no provider."""

import json

import pytest

from gate.app.plans.locate import locate_plans
from gate.app.run_context import RunContext
from tests.support.lab import offline_environment
from tests.support.pipelines import CODE, shell, succeeded

pytestmark = pytest.mark.tools

APP = """terraform {
  backend "local" {}
}
variable "size" {}
resource "terraform_data" "a" {
  input = "${terraform.workspace} ${var.size}"
}
"""
POLICY = """version: 1
stacks:
  app/blue: {folder: app, workspace: blue, var_files: [big size.tfvars], backend_config: [path=default.tfstate]}
  app/own: {folder: app, var_files: small.tfvars, backend_config: own.tfbackend}
"""


@pytest.fixture
def desk(here, tmp_path):
    files = {"main.tf": APP, "big size.tfvars": "size = 9", "small.tfvars": "size = 1"}
    for name, text in (files | {"own.tfbackend": 'path = "own.tfstate"'}).items():
        here.write(f"app/{name}", text)
    here.write(".gate/policy.yml", POLICY)
    return offline_environment(tmp_path)


def planned(file):
    [change] = json.loads(file.read_text())["resource_changes"]
    return change["change"]["actions"], change["change"]["after"]["input"]


def test_each_stack_has_its_own_workspace_variables_and_backend(here, desk, tmp_path):
    missing = here.gate("plan", "--out=../plans", env=desk)
    assert (missing.exit, "the plan of app/blue failed" in missing.stderr) == (2, True)
    assert "could not be planned: app/blue." in here.check(None, "../plans").stderr
    assert planned(tmp_path / "plans/app/own/tfplan.json") == (["create"], "default 1")

    succeeded(shell("sh ../plans/app/own/apply.sh && mkdir -p app/terraform.tfstate.d/blue", here.root, desk))
    assert (here.root / "app/own.tfstate").exists()
    assert here.gate("plan", "--out=../plans", env=desk).exit == 0
    assert planned(tmp_path / "plans/app/blue/tfplan.json") == (["create"], "blue 9")
    assert planned(tmp_path / "plans/app/own/tfplan.json") == (["no-op"], "default 1")
    report = here.check(None, "../plans").report
    assert [stack["name"] for stack in report["stacks"]] == ["app/blue", "app/own"]
    assert {plan.source for plan in locate_plans([tmp_path / "plans"], None, None, RunContext({}))} == {
        here.root / "app"
    }


def test_with_no_stack_affected_the_check_passes(here, hub, run, desk, tmp_path):
    hub.base_files[".gate/policy.yml"] = POLICY
    hub.push({"README.md": "Words.\n"})
    assert here.gate("plan", "--out=../plans", env=hub.environment(tmp_path)).exit == 0
    assert run(None, "../plans", "--report-only").exit == run(None, "../plans").exit == 0
    assert hub.statuses[-1].description == "Passed: no stack is affected"
    hub.push({"app/small.tfvars": "size = 2"})
    assert "did not report: app/own" in run(None, "../plans").stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--out=app"], "holds other files"),
        (["--out=../plans", "--stack=gone"], "gone holds no code"),
        (["--out=../plans", "--stack=../other"], "outside the repository"),
        (["--out=../plans", "--tool=no-such-tool"], "no-such-tool cannot be run"),
    ],
)
def test_it_says_what_is_wrong(here, desk, arguments, said):
    result = here.gate("plan", *arguments, env=desk)
    assert (result.exit, said in result.stderr) == (2, True), result.stderr
    assert (here.root / "app/main.tf").read_text() == APP


@pytest.mark.parametrize("tool", ["tofu", "terragrunt"])
def test_the_other_tools(here, desk, tool):
    here.write("live/main.tf", CODE)
    here.write("live/terragrunt.hcl", "")
    here.write("live/.terraform.lock.hcl", "")
    here.write(".gate/policy.yml", f"version: 1\ntool: {tool}\nstacks: {{live: {{workspace: default}}}}\n")
    assert here.gate("plan", "--out=../plans", env=desk).exit == 0
    assert [change["stack"] for change in here.check(None, "../plans").report["changes"]] == ["live"]


def test_the_code_gets_none_of_the_gates_own_secrets(here, desk, tmp_path):
    here.write("../tool", f"#!/bin/sh\nenv > {tmp_path}/seen\n")
    (tmp_path / "tool").chmod(0o755)
    secrets = dict.fromkeys(("GITHUB_TOKEN", "GATE_SIGNING_KEY", "GATE_LEDGER_TOKEN", "GATE_TEAM_TOKEN"), "CANARY")
    variables = secrets | {"GATE_TOOL_GITHUB_TOKEN": "the job's own"}
    assert here.gate("plan", "--out=../plans", "--stack=app/own", f"--tool={tmp_path}/tool", env=variables).exit == 0
    seen = (tmp_path / "seen").read_text()
    assert ("\nGITHUB_TOKEN=the job's own" in f"\n{seen}", "CANARY" in seen) == (True, False)
