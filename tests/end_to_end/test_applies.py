"""From an emergency to an audit: the shipped apply and authorize pipelines, with real Terraform and a git ledger."""

import json
import os
from datetime import UTC, datetime

import pytest
import yaml

from tests.support.action import preinstall, run_action
from tests.support.forges import gitlab_only
from tests.support.lab import offline_environment
from tests.support.pipelines import CODE, TEMPLATE, expanded, gitlab_schema, shell, steps, succeeded
from tests.support.plans import CASES, ROOT
from tests.support.records import OURS

pytestmark = pytest.mark.tools

POLICY = "version: 1\nledger: {store: 'git:gate-ledger'}\nemergency: {from: writers}\n"
TOPIC = 'resource "aws_sns_topic" "more" {\n  name = "more"\n}\n'


@pytest.fixture
def ledger(here, hub, tmp_path, monkeypatch):
    """A branch of the checkout's own remote. Returns a reader of its history."""
    hub.now = datetime.now(UTC).replace(microsecond=0)
    monkeypatch.setattr("gate.app.clock.now", lambda: datetime.now(UTC))
    succeeded(shell(f"git init -q --bare {tmp_path}/remote && git init -q", here.root, os.environ))
    succeeded(shell(f"git remote add origin {tmp_path}/remote", here.root, os.environ))
    here.write(".gate/policy.yml", POLICY)
    hub.base_files[".gate/policy.yml"] = POLICY
    assert here.gate("ledger", "init").exit == 0
    return lambda *options: json.loads(here.gate("log", "--format=json", *options).stdout)["records"]


def test_on_github(here, hub, lab, tmp_path, ledger, run, at):
    installed, key = preinstall(tmp_path), {"GATE_SIGNING_KEY": OURS.private}
    context = {"runner.temp": tmp_path, "matrix.stack": "envs/prod", "inputs.override": ""}
    context |= {"secrets.GATE_SIGNING_KEY": OURS.private, "secrets.GATE_TEAM_TOKEN": ""}

    def act(step, environment, **form):
        inputs = expanded(step["with"], context | {f"inputs.{name}": text for name, text in form.items()})
        return run_action(here.root, tmp_path, os.environ | environment, inputs, installed)[0]

    lab.reset()
    stack = lab.quick_stack(here.root / "envs/prod")
    stack.write("main.tf", (CASES / "port-opened-beside-rule/main.tf").read_text())
    stack.apply()
    [group] = [
        one for one in lab.client("ec2").describe_security_groups()["SecurityGroups"] if one["GroupName"] != "default"
    ]
    lab.client("ec2").authorize_security_group_ingress(
        GroupId=group["GroupId"], IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0"
    )
    form = {"resource": group["GroupId"], "attribute": "ingress", "reason": "VPN $(touch ran)", "ticket": "INC-1"}
    form |= {"window": "4h", "after": "true", "stack": "", "value": "22 from 0.0.0.0/0", "end": "false"}
    authorize = steps(ROOT / "examples/workflows/drift-gate-authorize.yml")[1]["Authorize"]
    succeeded(act(authorize, hub.dispatch_environment(tmp_path, by="reviewer"), **form))

    stack.write("topic.tf", TOPIC)
    result = run(None, str(stack.plan()), **key)
    assert (result.exit, result.only["status"]) == (0, "authorized")
    hub.merge("squash")

    step, pushed = steps(ROOT / "examples/workflows/drift-gate-apply.yml")[1], hub.push_environment(tmp_path)
    terraform = stack.environment | {"STACK": "envs/prod", "RUNNER_TEMP": str(tmp_path)}
    for name in ("Plan", "Verify", "Apply", "Plan again", "Confirm"):
        succeeded(shell(step[name]["run"], here.root, terraform) if "run" in step[name] else act(step[name], pushed))

    after = json.loads((tmp_path / "after.json").read_text())
    assert not any(row["address"].startswith("aws_security_group.") for row in after.get("resource_drift", ()))
    at("2099-01-01")
    environment = hub.open_pull().environment(tmp_path)
    result = run(None, str(tmp_path / "after.json"), "--source=envs/prod", env=environment, **key)
    assert (result.exit, result.only["kind"], result.only["severity"]) == (3, "absorbed", "critical")
    assert [(one["kind"], one["outcome"]) for one in ledger(f"--resource={group['GroupId']}")] == [
        ("authorization", "authorized"),
        ("decision", "pass"),
        ("apply", "intended"),
        ("outcome", "absorbed"),
        ("decision", "needs_approval"),
    ]
    assert here.gate("ledger", "verify", env=key).exit == 0
    assert not (here.root / "ran").exists()


@gitlab_only
def test_on_gitlab(here, hub, tmp_path, ledger, run):
    succeeded(gitlab_schema(ROOT / "examples/gitlab/apply.yml"))
    # A pipeline whose jobs are all in .post does not start.
    assert {yaml.safe_load(TEMPLATE.read_text())[f".drift-gate-{job}"]["stage"] for job in ("apply", "authorize")} == {
        "deploy"
    }
    preinstall(tmp_path)
    installed = f'gate_home={tmp_path}; gate() {{ {tmp_path}/drift-gate/bin/python -I -m gate "$@"; }}; set -f'
    terraform = offline_environment(tmp_path) | {name: os.environ[name] for name in ("XDG_CACHE_HOME",)}

    def job(name, environment, **variables):
        script = [installed, *yaml.safe_load(TEMPLATE.read_text())[name]["script"][1:]]
        return shell("\n".join(script), here.root, terraform | environment | variables)

    here.write("envs/prod/main.tf", CODE)
    hub.push({"envs/prod/main.tf": CODE})
    planning = "terraform init && terraform plan -out=plan && terraform show -json plan > plan.json"
    succeeded(shell(planning, here.root / "envs/prod", terraform))
    assert run(None, "envs/prod/plan.json").exit == 0
    hub.merge()
    here.write("envs/prod/more.tf", CODE.replace('"a"', '"b"'))
    refused = job(".drift-gate-apply", hub.push_environment(tmp_path), GATE_STACK="envs/prod")
    assert refused.returncode == 3
    assert "terraform_data.b" in refused.stdout.partition("Drift Gate")[2], refused.stdout
    assert not (here.root / "envs/prod/terraform.tfstate").exists()
    (here.root / "envs/prod/more.tf").unlink()
    succeeded(job(".drift-gate-apply", hub.push_environment(tmp_path), GATE_STACK="envs/prod", GATE_OVERRIDE="a b"))
    form = {"GATE_RESOURCE": "sg-0a1b2c3d", "GATE_ATTRIBUTE": "*", "GATE_REASON": "--why", "GATE_TICKET": "INC-1"}
    succeeded(job(".drift-gate-authorize", hub.dispatch_environment(tmp_path, by="reviewer"), **form, GATE_AFTER="yes"))
    assert [one["outcome"] for one in ledger()[1:]] == ["pass", "refused", "intended", "reconciled", "authorized"]
    assert ledger("--kind=authorization")[0]["window"]["after_the_change"]
