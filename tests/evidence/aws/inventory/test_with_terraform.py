"""Resources made by hand, adopted with real Terraform by following the steps."""

import json
import re
import shlex
import zipfile
from contextlib import suppress

import pytest

from gate.findings.unmanaged.import_plan import import_block
from tests.support.by_hand import TRUST
from tests.support.lab import LabError

pytestmark = pytest.mark.tools

HOSTILE = 'a "b" ${c} $${d} %{e} %%{f} \\ \n ``` \u202e é 😀 $'


def scan(here, plan_file):
    """The exit code, and the adoptions as a reader copies them from the import plan."""
    exit = here.gate("scan", str(plan_file), "--inventory=aws", "--out=out").exit
    adoptions = []
    for text in (here.root / "out/drift-import-plan.md").read_text().split("\n## ")[1:]:
        blocks = re.findall(r"```hcl\n(.*?)```", text, re.DOTALL)
        address = re.search(r"to = (.*)", blocks[-1])[1]
        module, command = ".".join(address.split(".")[:-2]), re.search(r"terraform plan -generate.*", text)[0]
        adoptions.append({"address": address, "module": module, "blocks": blocks, "command": command})
    return exit, adoptions


def test_what_was_made_by_hand_is_adopted_and_passes_the_gate(lab, aws, faults, here):
    stack = lab.quick_stack(here.root)
    stack.write("main.tf", 'module "net" { source = "./net" }')
    network = 'resource "aws_vpc" "main" { cidr_block = "10.9.0.0/16" }\n'
    stack.write("net/main.tf", network)
    stack.apply()
    [vpc] = [one["VpcId"] for one in aws("ec2").describe_vpcs()["Vpcs"] if not one["IsDefault"]]
    tags = [{"Key": "Name", "Value": 'web "${var.x}"'}]
    aws("ec2").create_security_group(
        GroupName="web",
        Description="web",
        VpcId=vpc,
        TagSpecifications=[{"ResourceType": "security-group", "Tags": tags}],
    )
    aws("iam").create_role(RoleName="job", AssumeRolePolicyDocument=TRUST)
    aws("s3").create_bucket(Bucket="by-hand")

    exit, adoptions = scan(here, stack.plan())
    addresses = ["aws_iam_role.job", "aws_s3_bucket.by_hand", "module.net.aws_security_group.web_var_x"]
    assert (exit, sorted(one["address"] for one in adoptions)) == (3, addresses)

    # Those for the root module are generated together, to save time.
    for module in ("module.net", ""):
        batch = [one for one in adoptions if one["module"] == module]
        (here.root / f"imports{module}.tf").write_text("".join(one["blocks"][0] for one in batch))
        _, *arguments = shlex.split(batch[0]["command"])
        stack.run(*arguments)
        if module:
            generated = here.root / arguments[-1].partition("=")[2]
            (here.root / "net/main.tf").write_text(network + generated.read_text())
            generated.unlink()
            (here.root / f"imports{module}.tf").write_text("".join(one["blocks"][-1] for one in batch))

    plan_file = stack.plan()
    changes = {row["address"]: row["change"] for row in json.loads(plan_file.read_text())["resource_changes"]}
    assert sorted(address for address, change in changes.items() if "importing" in change) == addresses
    assert {action for change in changes.values() for action in change["actions"]} == {"no-op"}
    checked = here.check()
    assert (checked.exit, checked.findings) == (0, [])
    assert scan(here, plan_file) == (0, [])
    stack.run("apply", "plan.tfplan")
    stack.run("plan", "-detailed-exitcode")


@pytest.mark.parametrize("tool", ["terraform", "tofu"])
def test_an_id_stays_text(lab, tmp_path, tool):
    stack = lab.stack(tmp_path, tool)
    stack.write("providers.tf", 'resource "terraform_data" "it" {}\n' + import_block("terraform_data.it", HOSTILE))
    [row] = json.loads(stack.plan().read_text())["resource_changes"]
    assert row["change"]["importing"] == {"id": HOSTILE}


CHILDREN = """
resource "aws_sns_topic" "orders" { name = "orders" }
resource "aws_sns_topic_subscription" "own" {
  topic_arn = aws_sns_topic.orders.arn
  protocol  = "lambda"
  endpoint  = aws_lambda_function.api.arn
}
resource "aws_lambda_permission" "own" {
  function_name = aws_lambda_function.api.arn
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
}
resource "aws_lambda_function" "api" {
  function_name = "api"
  role          = "ROLE"
  runtime       = "python3.12"
  handler       = "main.run"
  filename      = "CODE"
}
resource "aws_lb_listener" "web" {
  load_balancer_arn = "BALANCER"
  port              = 80
  default_action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}
"""


def test_children_are_found_and_their_import_ids_work(lab, aws, faults, here, only):
    lab.reset()
    only("aws_lb_listener", "aws_lb_listener_rule", "aws_sns_topic_subscription", "aws_lambda_permission")
    stack = lab.quick_stack(here.root)
    role = aws("iam").create_role(RoleName="api", AssumeRolePolicyDocument=TRUST)["Role"]["Arn"]
    with zipfile.ZipFile(here.root / "code.zip", "w") as archive:
        archive.writestr("main.py", "")
    # The provider would wait a minute for a load balancer.
    subnets = [subnet["SubnetId"] for subnet in aws("ec2").describe_subnets()["Subnets"][:2]]
    balancer = aws("elbv2").create_load_balancer(Name="web", Subnets=subnets)["LoadBalancers"][0]["LoadBalancerArn"]
    code = CHILDREN.replace("ROLE", role).replace("BALANCER", balancer).replace("CODE", str(here.root / "code.zip"))
    stack.write("main.tf", code)
    stack.apply()
    [topic] = aws("sns").list_topics()["Topics"]
    [listener] = aws("elbv2").describe_listeners(LoadBalancerArn=balancer)["Listeners"]
    aws("sns").subscribe(TopicArn=topic["TopicArn"], Protocol="sqs", Endpoint="arn:aws:sqs:us-east-1:210987654321:a")
    aws("lambda").add_permission(FunctionName="api", StatementId="all", Principal="*", Action="lambda:InvokeFunction")
    aws("elbv2").create_rule(
        ListenerArn=listener["ListenerArn"],
        Priority=1,
        Conditions=[{"Field": "path-pattern", "PathPatternConfig": {"Values": ["/*"]}}],
        Actions=[{"Type": "redirect", "RedirectConfig": {"Host": "example.net", "StatusCode": "HTTP_302"}}],
    )
    _, adoptions = scan(here, stack.plan())
    types = ["aws_lambda_permission", "aws_lb_listener_rule", "aws_sns_topic_subscription"]
    assert sorted(adoption["address"].partition(".")[0] for adoption in adoptions) == types

    (here.root / "imports.tf").write_text("".join(adoption["blocks"][0] for adoption in adoptions))
    # Terraform describes only what it could import, and then refuses some of its own arguments.
    with suppress(LabError):
        stack.run("plan", "-generate-config-out=generated.tf")
    assert sorted(re.findall(r'resource "(\w+)"', (here.root / "generated.tf").read_text())) == types
