"""From an emergency to an audit: the apply and authorize pipelines, under real runners and with a git ledger."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from tests.support.forges import gitlab_only
from tests.support.pipelines import CODE, TEMPLATE, succeeded
from tests.support.plans import CASES
from tests.support.runners import Actions, GitLabCi, stack_code

pytestmark = pytest.mark.tools

TOPIC = 'resource "aws_sns_topic" "more" {\n  name = "more"\n}\n'


@pytest.fixture
def set_up(here, monkeypatch):
    """Runs `gate init` with a ledger. Returns the key that it made, and a reader of the ledger's history."""

    def set_up(runner):
        monkeypatch.setattr("gate.app.clock.now", lambda: datetime.now(UTC))
        runner.init("--apply", "--emergency")
        runner.adopt()
        [key] = Path(os.environ["XDG_STATE_HOME"]).glob("drift-gate/*.key")
        history = lambda *options: json.loads(here.gate("log", "--format=json", *options).stdout)["records"]  # noqa: E731
        return {"GATE_SIGNING_KEY": key.read_text()}, history

    return set_up


def test_on_github(here, hub, lab, tmp_path, set_up, run, at):
    actions = Actions(here, hub, tmp_path)
    lab.reset()
    stack = lab.quick_stack(here.root / "envs/web")
    stack.write("main.tf", stack_code(tmp_path / "state", (CASES / "port-opened-beside-rule/main.tf").read_text()))
    here.write(".gitignore", ".terraform\nplan.*\n")
    stack.apply()
    actions.secrets, ledger = set_up(actions)
    key = actions.secrets
    actions.environment |= {name: value for name, value in stack.environment.items() if name.startswith(("AWS", "TF"))}
    actions.variables["GATE_APPLY_AWS_ROLE"] = "applier"
    ec2 = lab.client("ec2")
    [group] = [
        found["GroupId"]
        for found in ec2.describe_security_groups()["SecurityGroups"]
        if found["GroupName"] != "default"
    ]
    ec2.authorize_security_group_ingress(GroupId=group, IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0")
    form = {"resource": group, "attribute": "ingress", "reason": f"VPN $(touch {tmp_path}/ran)", "ticket": "INC-1"}
    form |= {"window": "4h", "after": "true", "stack": "", "value": "22 from 0.0.0.0/0", "end": "false"}
    succeeded(actions.run("drift-gate-authorize.yml", hub.dispatch_environment(tmp_path, by="admin"), **form))

    stack.write("topic.tf", TOPIC)
    result = run(None, str(stack.plan()), **key)
    assert (result.exit, result.only["status"]) == (0, "authorized")
    hub.merge("squash")
    with (here.root / ".github/workflows/drift-gate-apply.yml").open("a") as workflow:
        workflow.write('      - run: cp "$RUNNER_TEMP/after/envs/web/tfplan.json" "$STORE/after.json"\n')
    succeeded(actions.run("drift-gate-apply.yml", hub.push_environment(tmp_path)))
    assert actions.used() == ["terraform", "applier"]

    after = actions.store / "after.json"
    drifted = [row["address"] for row in json.loads(after.read_text()).get("resource_drift", ())]
    assert not any(address.startswith("aws_security_group.") for address in drifted)
    here.write(".gate/policy.yml", (here.root / ".gate/policy.yml").read_text().replace("max_plan_age", "#"))
    actions.adopt()
    at("2099-01-01")
    result = run(None, str(after), "--source=envs/web", env=hub.open_pull().environment(tmp_path), **key)
    assert (result.exit, result.only["kind"], result.only["severity"]) == (3, "absorbed", "critical")
    assert [(record["kind"], record["outcome"]) for record in ledger(f"--resource={group}")] == [
        ("authorization", "authorized"),
        ("decision", "pass"),
        ("apply", "intended"),
        ("outcome", "absorbed"),
        ("decision", "needs_approval"),
    ]
    assert here.gate("ledger", "verify", env=key).exit == 0
    assert not (tmp_path / "ran").exists()


@gitlab_only
def test_on_gitlab(here, hub, tmp_path, set_up, run):
    # A pipeline whose jobs are all in .post does not start.
    template = yaml.safe_load(TEMPLATE.read_text())
    assert {template[f".drift-gate-{job}"]["stage"] for job in ("apply", "authorize")} == {"deploy"}
    gitlab = GitLabCi(here, hub, tmp_path)
    here.write(".gitignore", ".terraform\nplan\nplan.json\n")
    here.write("envs/idle/main.tf", stack_code(tmp_path / "idle", ""))
    here.write("envs/web/main.tf", stack_code(tmp_path / "state", ""))
    key, ledger = set_up(gitlab)
    gitlab.variables |= key
    before = gitlab.commit()
    gitlab.propose({"envs/web/a.tf": CODE})
    gitlab.shell("cd envs/web && terraform init && terraform plan -out=plan && terraform show -json plan > plan.json")
    assert run(None, "envs/web/plan.json", **key).exit == 0
    hub.merge()

    def apply(**variables):
        return gitlab.run(hub.push_environment(tmp_path), "drift-gate-apply", CI_COMMIT_BEFORE_SHA=before, **variables)

    here.write("envs/web/more.tf", CODE.replace('"a"', '"b"'))
    refused = apply()
    assert (refused.jobs, "envs/idle" in refused.stdout) == ({"drift-gate-apply": 3}, False)
    assert "terraform_data.b" in refused.stdout.partition("Drift Gate")[2]
    assert not (tmp_path / "state").exists()
    (here.root / "envs/web/more.tf").unlink()
    # The form sends its empty fields too.
    assert apply(GATE_OVERRIDE="a b", GATE_RESOURCE_STACK="").jobs == {"drift-gate-apply": 0}
    form = {"GATE_RESOURCE": "sg-0a1b2c3d", "GATE_ATTRIBUTE": "*", "GATE_REASON": "--why", "GATE_TICKET": "INC-1"}
    authorized = gitlab.run(hub.dispatch_environment(tmp_path, by="admin"), **form, GATE_AFTER="yes")
    assert authorized.jobs == {"drift-gate-baseline": 0, "drift-gate-authorize": 0}
    assert [record["outcome"] for record in ledger()[1:]] == ["pass", "refused", "intended", "reconciled", "authorized"]
    assert ledger("--kind=authorization")[0]["window"]["after_the_change"]
