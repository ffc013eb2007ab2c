"""Change by hand, `gate fix --write`, and plan again, on real Terraform."""

import json

import pytest

from tests.estate.record import planned
from tests.support.fixing import hcl

pytestmark = pytest.mark.tools

HOSTILE = 'a "b" ${c} $${d} %{ if e } \\ é'
FILES = {
    "main.tf": """
        variable "groups" {
          type = map(object({ days = optional(number, 30) }))
        }

        locals {
          tags  = { Team = "web" }
          ports = [80, 443]
        }

        module "logs" {
          for_each = var.groups
          source   = "./logs"
          name     = each.key
          days     = each.value.days
          tags     = local.tags
        }

        resource "aws_vpc" "main" {
          cidr_block = "10.0.0.0/16"
          tags       = local.tags # shared with the log groups
        }

        resource "aws_security_group" "web" {
          vpc_id = aws_vpc.main.id

          dynamic "ingress" {
            for_each = local.ports
            content {
              protocol    = "tcp"
              from_port   = ingress.value
              to_port     = ingress.value
              cidr_blocks = [aws_vpc.main.cidr_block]
            }
          }
        }

        resource "aws_security_group" "db" {
          vpc_id = aws_vpc.main.id
        }

        data "aws_iam_policy_document" "trust" {
          statement {
            actions = ["sts:AssumeRole"]

            principals {
              type        = "Service"
              identifiers = ["ec2.amazonaws.com"]
            }
          }
        }

        resource "aws_iam_role" "app" {
          name               = "app"
          assume_role_policy = data.aws_iam_policy_document.trust.json
        }
        """,
    "logs/main.tf": """
        terraform {
          required_providers {
            aws = { source = "registry.terraform.io/hashicorp/aws" }
          }
        }

        variable "name" {}
        variable "days" {}
        variable "tags" {}

        resource "aws_cloudwatch_log_group" "this" {
          name              = var.name
          retention_in_days = var.days
          tags              = var.tags
        }
        """,
    "terraform.tfvars": """
        groups = {
          api = {}
          web = { days = 14 } # noisy
        }
        """,
    "topic.tf.json": json.dumps({"resource": {"aws_sns_topic": {"a": {"name": "a", "display_name": "A"}}}}),
}


def permission(port, **peer):
    return [{"IpProtocol": "tcp", "FromPort": port, "ToPort": port, **peer}]


def test_the_second_plan_changes_nothing_and_a_revert_removes_the_rule(here, lab, aws):
    stack = lab.quick_stack(here.root)
    for name, text in FILES.items():
        stack.write(name, hcl(text))
    stack.apply()
    state = {
        row["address"]: row["values"]
        for row in json.loads(stack.run("show", "-json"))["values"]["root_module"]["resources"]
    }
    web, db = state["aws_security_group.web"]["id"], state["aws_security_group.db"]["id"]
    trust = json.loads(state["aws_iam_role.app"]["assume_role_policy"])
    trust["Statement"][0]["Principal"]["Service"] = ["ec2.amazonaws.com", "lambda.amazonaws.com"]

    aws("logs").put_retention_policy(logGroupName="api", retentionInDays=7)
    aws("ec2").create_tags(Resources=[state["aws_vpc.main"]["id"]], Tags=[{"Key": "Note", "Value": HOSTILE}])
    aws("ec2").authorize_security_group_ingress(
        GroupId=web, IpPermissions=permission(8080, IpRanges=[{"CidrIp": "10.0.0.0/16"}])
    )
    aws("ec2").authorize_security_group_ingress(
        GroupId=db, IpPermissions=permission(5432, UserIdGroupPairs=[{"GroupId": web}])
    )
    aws("iam").update_assume_role_policy(RoleName="app", PolicyDocument=json.dumps(trust))
    aws("iam").update_role_description(RoleName="app", Description=HOSTILE)
    aws("sns").set_topic_attributes(
        TopicArn=state["aws_sns_topic.a"]["arn"], AttributeName="DisplayName", AttributeValue=HOSTILE
    )
    assert len(planned(stack.plan().read_bytes())) == 5

    fixed = here.gate("fix", "plan.json", "--write")
    assert fixed.exit == 0, fixed.stderr
    stack.run("fmt", "-check", "-diff", "main.tf", "terraform.tfvars")
    assert "api = { days = 7 }" in (here.root / "terraform.tfvars").read_text()
    assert "source_security_group_id = aws_security_group.web.id" in (here.root / "main.tf").read_text()
    assert planned(stack.plan().read_bytes()) == {}
    assert "1 imported, 0 added, 0 changed, 0 destroyed" in stack.apply()

    before = (here.root / "main.tf").read_text()
    aws("ec2").authorize_security_group_ingress(
        GroupId=db, IpPermissions=permission(22, IpRanges=[{"CidrIp": "0.0.0.0/0"}])
    )
    stack.plan()
    assert here.gate("fix", "plan.json", "--revert", "--write").exit == 0
    stack.apply()
    here.write("main.tf", before)
    stack.apply()
    (group,) = aws("ec2").describe_security_groups(GroupIds=[db])["SecurityGroups"]
    assert [rule["FromPort"] for rule in group["IpPermissions"]] == [5432]
