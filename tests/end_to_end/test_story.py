"""Real Terraform and OpenTofu against moto, then the action's own steps against the GitHub simulator."""

import json
import os
from pathlib import Path

import pytest

from tests.support.action import preinstall, run_action
from tests.support.plans import CASES

pytestmark = pytest.mark.tools

GROUP = (CASES / "port-opened-reverted/main.tf").read_text()
TABLE = """
resource "aws_dynamodb_table" "orders" {
  name         = "orders"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "KEY"

  attribute {
    name = "KEY"
    type = "S"
  }
}
"""
IMPORT = 'import {\n  to = aws_dynamodb_table.orders\n  id = "orders"\n}\n'


@pytest.fixture
def action(hub, here, tmp_path):
    def action(event="pull_request"):
        environment = os.environ | hub.environment(tmp_path, event)
        return run_action(here.root, tmp_path, environment, {"plan": "envs/prod/plan.json"}, preinstall(tmp_path))

    return action


@pytest.mark.parametrize("tool", ["terraform", "tofu"])
def test_drift_waits_for_approval(lab, hub, here, action, tool):
    lab.reset()
    stack = lab.quick_stack(here.root / "envs/prod", tool)
    stack.write("main.tf", GROUP)
    stack.apply()
    stack.plan()
    done, outputs = action()
    assert (done.returncode, outputs["decision"], outputs["findings"]) == (0, "pass", "0"), done.stderr

    ec2 = lab.client("ec2")
    [group] = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])["SecurityGroups"]

    def open_port(port):
        ec2.authorize_security_group_ingress(
            GroupId=group["GroupId"], IpProtocol="tcp", FromPort=port, ToPort=port, CidrIp="0.0.0.0/0"
        )
        stack.plan()

    open_port(22)
    done, outputs = action()
    assert (done.returncode, outputs["decision"], hub.statuses[-1].state) == (0, "needs_approval", "pending")
    assert "tcp 22 from 0.0.0.0/0 added" in hub.comments[0].body
    assert "file=envs/prod/main.tf,line=5::" in done.stderr
    assert json.loads(Path(outputs["report"]).read_text())["record"]["id"] == outputs["record-id"]

    hub.review("reviewer", body="The incident is over.")
    stack.plan()
    done, outputs = action("pull_request_review")
    assert (done.returncode, outputs["decision"], hub.statuses[-1].state) == (0, "pass", "success")
    assert "The incident is over." in hub.comments[0].body

    open_port(3389)
    assert action()[1]["decision"] == "needs_approval"
    assert len(hub.comments) == 1


def test_an_import_is_blocked_until_the_code_matches(lab, hub, here, action):
    lab.reset()
    lab.client("dynamodb").create_table(
        TableName="orders",
        BillingMode="PAY_PER_REQUEST",
        KeySchema=[{"AttributeName": "order_id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "order_id", "AttributeType": "S"}],
    )
    stack = lab.quick_stack(here.root / "envs/prod")

    def propose(code):
        stack.write("main.tf", code)
        hub.push({"envs/prod/main.tf": code})
        stack.plan()
        return action()

    propose(TABLE.replace("KEY", "id") + IMPORT)
    hub.review("admin")
    done, outputs = action("pull_request_review")
    assert (done.returncode, outputs["decision"], hub.statuses[-1].state) == (1, "block", "failure")
    assert 'hash_key is "order_id" live and "id" in the code' in hub.comments[0].body

    assert propose(TABLE.replace("KEY", "order_id") + IMPORT)[1]["decision"] == "pass"

    stack.run("import", "aws_dynamodb_table.orders", "orders")
    assert propose(TABLE.replace("KEY", "id"))[1]["decision"] == "needs_approval"
    assert "probably imported on the command line" in hub.comments[0].body
