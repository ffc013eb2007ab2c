"""The shipped scan pipelines, with real Terraform and one stack that cannot be planned."""

import json
import os

import pytest
import yaml

from tests.support.action import preinstall, run_action
from tests.support.forges import gitlab_only
from tests.support.lab import offline_environment
from tests.support.pipelines import CODE, TEMPLATE, expanded, gitlab_schema, shell, steps, succeeded
from tests.support.plans import ROOT

pytestmark = pytest.mark.tools

EVERY_CHANGE = (
    "version: 1\nrules: [{name: every-change, when: {action: create}, require: {from: writers}, owner: admin}]"
)


def broken_then_mended(here, hub, plan_and_scan, folder):
    """Returns the exit codes."""
    here.write(".gate/policy.yml", EVERY_CHANGE)
    here.write("envs/test/main.tf", CODE)
    exits = []
    for code, unread in (("resource {", [["envs/prod"]]), (CODE, [])):
        here.write("envs/prod/main.tf", code)
        exits.append(plan_and_scan().returncode)
        packet = json.loads((here.root / folder / "packet.json").read_text())
        assert [one["scope"] for one in packet["unread"]] == unread
        assert "envs/test" in [one["stack"] for one in packet["loose_ends"]]
        assert [(one.state, one.assignees) for one in hub.issues] == [("open", ["admin"])]
    return exits


def test_the_github_workflow(here, hub, tmp_path):
    job, step = steps(ROOT / "examples/workflows/drift-gate-scan.yml")
    context = {"runner.temp": tmp_path, "env.STACKS": job["env"]["STACKS"], "secrets.GATE_SIGNING_KEY": ""}

    def plan_and_scan():
        variables = offline_environment(tmp_path) | job["env"] | {"RUNNER_TEMP": str(tmp_path)}
        succeeded(shell(step["Plan"]["run"], here.root, variables))
        environment, inputs = os.environ | hub.schedule_environment(tmp_path), expanded(step["Scan"]["with"], context)
        return run_action(here.root, tmp_path, environment, inputs, preinstall(tmp_path))[0]

    assert broken_then_mended(here, hub, plan_and_scan, step["actions/upload-artifact"]["with"]["path"]) == [2, 0]


@gitlab_only
def test_the_gitlab_pipeline(here, hub, tmp_path, gitlab_job):
    example = ROOT / "examples/gitlab/scan.yml"
    succeeded(gitlab_schema(example))
    pipeline = yaml.safe_load(example.read_text())
    job = pipeline["scan"]

    def plan_and_scan():
        script = "\n".join(pipeline["scan-plans"]["script"])
        succeeded(shell(script, here.root, offline_environment(tmp_path) | pipeline["variables"]))
        scheduled = hub.schedule_environment(tmp_path) | {"CI_MERGE_REQUEST_IID": ""}
        scheduled.pop("CI_REPOSITORY_URL", None)
        return gitlab_job(job["extends"], **scheduled, **job["variables"])

    [folder] = yaml.safe_load(TEMPLATE.read_text())[job["extends"]]["artifacts"]["paths"]
    assert broken_then_mended(here, hub, plan_and_scan, folder) == [2, 3]
