"""Values that the plan leaves unknown are worked out from the code, and what is left needs an approval."""

import json
import subprocess

import pytest

from tests.support.lab import TOOLS, offline_environment
from tests.support.plans import UNKNOWN, document, plan, resource

READ = {"Action": "s3:GetObject", "Resource": "*"}
EVERYTHING = {"Sid": "All", "Action": "*", "Resource": "*"}
CODE = """
data "aws_iam_policy_document" "a" {
  source_policy_documents   = %s
  override_policy_documents = %s
}
data "external" "grants" {}
resource "aws_iam_policy" "a" {
  policy = data.aws_iam_policy_document.a.json
}
"""


def data(address, **values):
    one = resource(address, planned=values, actions=["read"])
    for part in (one["head"], one["change"]):
        part |= {"mode": "data", "address": f"data.{address}"}
    return one


def deferred(here, live, statements, sources="[]", overrides="[]", **arguments):
    built = data("aws_iam_policy_document.a", json=UNKNOWN, statement=statements, **arguments)
    outside = data("x_external.grants", result=UNKNOWN)
    outside["change"]["type"] = "external"
    policy = resource(
        "aws_iam_policy.a", live=live and {"policy": live}, planned={"policy": UNKNOWN}, code={"policy": {}}
    )
    return here.check(plan(built, outside, policy), code=CODE % (sources, overrides))


def statement(sid, *actions):
    return {"sid": sid, "actions": list(actions), "resources": ["*"]}


def test_a_document_that_comes_out_the_same_is_no_finding(here):
    assert deferred(here, document(READ), [statement("", "s3:GetObject")]).findings == []


def test_one_that_widens_names_the_grant(here):
    result = deferred(here, document(READ), [statement("", "s3:GetObject", "s3:PutObject")])
    assert (result.exit, result.only["summary"]) == (3, "policy: Allow s3:PutObject on * added")


def test_a_later_sid_takes_the_place_of_an_earlier_one(here):
    narrow, wide = [statement("All", "s3:GetObject")], [document(EVERYTHING)]
    assert deferred(here, document(READ), narrow, source_policy_documents=wide).findings == []
    assert deferred(here, document(READ), narrow, override_policy_documents=wide).only["severity"] == "critical"


@pytest.mark.parametrize("live", [document(READ), None])
def test_what_cannot_be_worked_out_says_which_expression_to_read(here, live):
    sources = "[data.external.grants.result.policy]"
    result = deferred(here, live, [statement("", "s3:GetObject")], sources, source_policy_documents=[UNKNOWN])
    assert result.exit == 3
    assert result.only["summary"].endswith("read data.external.grants.result at main.tf:3")


def test_the_known_part_of_such_a_document_is_still_judged(here):
    sources = "[data.external.grants.result.policy]"
    result = deferred(here, None, [statement("", "*")], sources, source_policy_documents=UNKNOWN)
    assert (result.only["severity"], "Allow * on * added" in result.only["summary"]) == ("critical", True)


def test_a_secret_in_the_code_stays_hidden(here):
    code = 'resource "aws_iam_policy" "a" {\n  policy = jsonencode({ Statement = [%s] })\n}'
    grant = '{ Effect = "Allow", Action = "*", Resource = ["*", sensitive("CANARY-7f3a")] }'
    result = here.check(
        plan(resource("aws_iam_policy.a", planned={"policy": UNKNOWN}, code={"policy": {}})), code=code % grant
    )
    assert (result.only["severity"], "CANARY" in result.everything) == ("critical", False)


@pytest.mark.parametrize(
    ("type", "values", "holds"),
    [
        ("aws_iam_policy", {"policy": UNKNOWN}, True),
        ("acme_vault", {"policy": UNKNOWN}, True),
        ("aws_vpc_endpoint", {"policy": UNKNOWN}, False),
        ("aws_sqs_queue", {"redrive_policy": UNKNOWN}, False),
        ("aws_iam_role_policy_attachment", {"policy_arn": UNKNOWN}, True),
        ("aws_db_instance", {"publicly_accessible": UNKNOWN}, True),
        ("aws_ecs_task_definition", {"container_definitions": UNKNOWN}, True),
        ("aws_vpc_security_group_ingress_rule", {"cidr_ipv4": UNKNOWN, "from_port": 22}, True),
        ("aws_vpc_security_group_ingress_rule", {"cidr_ipv4": UNKNOWN, "from_port": 443}, False),
        ("aws_vpc_security_group_ingress_rule", {"referenced_security_group_id": UNKNOWN, "from_port": 22}, False),
    ],
)
def test_on_a_new_object_an_unknown_counts_if_it_could_at_worst(here, type, values, holds):
    ports = {"ip_protocol": "tcp", "to_port": values["from_port"]} if "from_port" in values else {}
    code = {name: {"references": ["var.given"]} for name in values}
    result = here.check(plan(resource(f"{type}.a", planned=values | ports, code=code)))
    assert [one["summary"].endswith("uses var.given") for one in result.findings] == [True] * holds
    assert result.exit == 3 * holds


@pytest.mark.parametrize("with_code", [True, False])
def test_an_object_that_is_created_again_is_not_weakened_by_new_ids(here, with_code):
    key = resource("aws_kms_key.a", {"arn": "arn:old"}, None, {"arn": UNKNOWN})
    uses = {"kms_master_key_id": {"references": ["aws_kms_key.a.arn", "aws_kms_key.a"]}}
    topic = resource(
        "aws_sns_topic.a", {"kms_master_key_id": "arn:old"}, None, {"kms_master_key_id": UNKNOWN}, code=uses
    )
    code = 'resource "aws_kms_key" "a" {}\nresource "aws_sns_topic" "a" {\n  kms_master_key_id = aws_kms_key.a.arn\n}'
    result = here.check(plan(key, topic), code=code if with_code else None)
    assert [one["kind"] for one in result.findings] == ["orphaned", "orphaned"]


def test_what_the_code_leaves_to_the_provider_is_no_weakening(here):
    sides = {
        side: {"point_in_time_recovery": [{"recovery_period_in_days": days}]}
        for side, days in [("live", 35), ("planned", UNKNOWN)]
    }
    uses = {"point_in_time_recovery": [{"recovery_period_in_days": {"references": ["var.days"]}}]}
    table = resource("aws_dynamodb_table.a", **sides, actions=["delete", "create"], code=uses)
    code = (
        'variable "days" {}\nresource "aws_dynamodb_table" "a" {\n'
        "  point_in_time_recovery {\n    recovery_period_in_days = var.days\n  }\n}"
    )
    assert here.check(plan(table, variables={"days": {"value": None}}), code=code).only["kind"] == "destroy"


GOOGLE = """
provider "google" {
  project      = "acme-shop"
  access_token = "dummy"
}
resource "google_service_account" "app" { account_id = "shop-app" }
resource "google_storage_bucket" "data" {
  name     = "acme-shop-data"
  location = "EU"
}
data "google_iam_policy" "data" {
  binding {
    role    = "roles/storage.objectViewer"
    members = ["serviceAccount:${google_service_account.app.unique_id}", "%s"]
  }
}
resource "google_storage_bucket_iam_policy" "data" {
  bucket      = google_storage_bucket.data.name
  policy_data = data.google_iam_policy.data.policy_data
}
"""


@pytest.mark.tools
@pytest.mark.parametrize(("member", "severities"), [("projectOwner:acme-shop", []), ("allUsers", ["critical"])])
def test_googles_policy_data_source_with_the_real_provider(here, member, severities):
    here.write("main.tf", GOOGLE % member)
    nowhere = {"HTTPS_PROXY": "http://127.0.0.1:0", "GCE_METADATA_HOST": "127.0.0.1:0"}
    for command in (["init"], ["plan", "-out=tfplan"], ["show", "-json", "tfplan"]):
        environment = offline_environment(here.root) | nowhere
        done = subprocess.run([TOOLS / "bin/terraform", *command], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    made = json.loads(done.stdout)
    assert "read" in [row["change"]["actions"][0] for row in made["resource_changes"]]
    assert [one["severity"] for one in here.check(made).findings] == severities


@pytest.mark.parametrize("live", [None, {"ingress": []}])
def test_half_of_a_surrogate_pair_is_read_as_terraform_reads_it(here, live):
    group = resource("aws_security_group.a", live=live, planned={"ingress": UNKNOWN}, code={"ingress": {}})
    code = r"""resource "aws_security_group" "a" {
      ingress {
        description = jsondecode("\"a\\ud800\"")
        protocol    = "tcp"
        from_port   = 22
        to_port     = 22
        cidr_blocks = ["0.0.0.0/0"]
      }
    }"""
    assert here.check(plan(group), code=code).only["summary"] == "ingress: tcp 22 from 0.0.0.0/0 added"
