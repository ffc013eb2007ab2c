"""Each reader, with real boto3 against moto, held against what the real provider stored."""

import json

import pytest
from botocore.exceptions import ClientError
from botocore.stub import Stubber

from gate.evidence.aws.readers import READERS
from gate.evidence.aws.readers.documents import document
from gate.findings.compare.values import identity
from tests.support.aws_objects import make

# Where an operation's IAM action has another name.
ACTIONS = {
    "s3:GetBucketEncryption": "s3:GetEncryptionConfiguration",
    "s3:GetPublicAccessBlock": "s3:GetBucketPublicAccessBlock",
}


def differences(client, type, values):
    live = READERS[type].read(client, values)
    if live is None:
        return None
    assert live
    assert live.keys() <= values.keys()
    return {name: value for name, value in live.items() if identity(value) != identity(values[name])}


@pytest.mark.parametrize("type", READERS)
def test_untouched_then_changed_then_deleted(aws, type):
    subject = make(aws, type)
    assert differences(aws, type, subject.values) == {}
    if subject.change:
        subject.change()
        found = differences(aws, type, subject.values)
        assert found.keys() == subject.changed.keys()
        assert identity(found) == identity(subject.changed)
    subject.delete()
    assert differences(aws, type, subject.values) is None


@pytest.mark.parametrize("type", READERS)
def test_calls_are_the_permissions_and_a_denial_of_any_is_raised(aws, type):
    values, reader, calls = make(aws, type).values, READERS[type], set()
    service = reader.permissions[0].split(":")[0]
    denied = None

    def watch(model, **_):
        action = f"{service}:{model.name}"
        calls.add(action := ACTIONS.get(action, action))
        if action == denied:
            raise ClientError({"Error": {"Code": "AccessDenied"}}, model.name)

    client = {service: aws(service)}.__getitem__
    aws(service).meta.events.register("before-call", watch)
    try:
        reader.read(client, values)
        assert calls == set(reader.permissions)
        for denied in reader.permissions:
            assert denied.split(":")[1].startswith(("Get", "List", "Describe"))
            with pytest.raises(ClientError, match="AccessDenied"):
                reader.read(client, values)
    finally:
        aws(service).meta.events.unregister("before-call", watch)


def test_a_pending_database_modification_is_not_a_difference(aws):
    instance = {
        "PubliclyAccessible": False,
        "BackupRetentionPeriod": 7,
        "PendingModifiedValues": {"BackupRetentionPeriod": 30},
        "VpcSecurityGroups": [{"VpcSecurityGroupId": "sg-old", "Status": "removing"}],
    }
    cases = [(7, ["sg-old"], {}), (30, [], {}), (14, [], {"backup_retention_period": 7})]
    with Stubber(aws("rds")) as stub:
        for days, groups, expected in cases:
            stub.add_response("describe_db_instances", {"DBInstances": [instance]})
            values = {"identifier": "main", "backup_retention_period": days, "vpc_security_group_ids": groups}
            assert differences(aws, "aws_db_instance", values) == expected


def test_an_attachment_is_found_on_a_later_page(aws):
    arns = [f"arn:aws:iam::123456789012:policy/{name}" for name in "ab"]
    with Stubber(aws("iam")) as stub:
        for arn, more in zip(arns, ({"IsTruncated": True, "Marker": "next"}, {}), strict=True):
            stub.add_response("list_attached_role_policies", {"AttachedPolicies": [{"PolicyArn": arn}], **more})
        assert differences(aws, "aws_iam_role_policy_attachment", {"role": "app", "policy_arn": arns[1]}) == {}


@pytest.mark.parametrize(
    ("stored", "live", "same"),
    [
        ({"Action": ["s3:*"]}, {"Action": "s3:*"}, True),
        ({"Action": ["a", "b"], "Sid": ""}, {"Action": ["b", "a"]}, True),
        ({"Principal": {"AWS": "123456789012"}}, {"Principal": {"AWS": "arn:aws:iam::123456789012:root"}}, True),
        ({"Principal": "*"}, {"Principal": {"AWS": ["*"]}}, True),
        ({"Condition": {"Bool": {"k": False}}}, {"Condition": {"Bool": {"k": "false"}}}, True),
        ({"Condition": {"Bool": {"k": False}}}, {"Condition": {"Bool": {"k": "true"}}}, False),
        ({"Condition": {"Bool": {"k": False}}}, {}, False),
        ({"Principal": {"AWS": "123456789012"}}, {"Principal": {"AWS": "arn:aws:iam::210987654321:root"}}, False),
        ({"Resource": "123456789012"}, {"Resource": "arn:aws:iam::123456789012:root"}, False),
        ({"Action": "s3:*"}, {"NotAction": "s3:*"}, False),
    ],
)
def test_a_policy_keeps_its_spelling_only_while_it_means_the_same(stored, live, same):
    stored, live = json.dumps({"Statement": stored}), json.dumps({"Statement": [live]})
    assert document(live, stored) == (stored if same else live)


STACK = """
locals {
  allow = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["s3:*"], Resource = "*" }] })
  trust = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Allow", Action = ["sts:AssumeRole"], Principal = { AWS = "123456789012" } }
  ] })
}
resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
resource "aws_default_security_group" "a" { vpc_id = aws_vpc.a.id }
resource "aws_security_group" "inline" {
  vpc_id = aws_vpc.a.id
  dynamic "ingress" { # EC2 merges these into one permission
    for_each = { "10.1.0.0/16" = "", "10.2.0.0/16" = "", "10.3.0.0/16" = "office" }
    content {
      protocol    = "6"
      from_port   = 443
      to_port     = 443
      cidr_blocks = [ingress.key]
      description = ingress.value
    }
  }
  egress {
    protocol         = "-1"
    from_port        = 0
    to_port          = 0
    self             = true
    security_groups  = [aws_default_security_group.a.id]
    ipv6_cidr_blocks = ["::/0"]
  }
}
resource "aws_security_group" "bare" { vpc_id = aws_vpc.a.id }
resource "aws_security_group_rule" "a" {
  security_group_id = aws_security_group.bare.id
  type              = "ingress"
  protocol          = "icmp"
  from_port         = -1
  to_port           = -1
  cidr_blocks       = ["10.1.0.0/16", "10.2.0.0/16"]
}
resource "aws_vpc_security_group_ingress_rule" "a" {
  security_group_id            = aws_security_group.bare.id
  ip_protocol                  = "tcp"
  from_port                    = 22
  to_port                      = 22
  referenced_security_group_id = aws_security_group.inline.id
}
resource "aws_vpc_security_group_egress_rule" "a" {
  security_group_id = aws_security_group.bare.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}
resource "aws_s3_bucket" "a" { bucket = "readers" }
resource "aws_s3_bucket" "bare" { bucket = "readers-bare" }
resource "aws_s3_bucket_public_access_block" "a" {
  bucket            = aws_s3_bucket.a.id
  block_public_acls = true
}
resource "aws_s3_bucket_policy" "a" {
  bucket = aws_s3_bucket.a.id
  policy = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Deny", Action = ["s3:DeleteObject"], Principal = "*", Resource = "arn:aws:s3:::readers/*" }
  ] })
}
resource "aws_s3_bucket_versioning" "a" {
  bucket = aws_s3_bucket.bare.id
  versioning_configuration { status = "Disabled" }
}
resource "aws_s3_bucket_server_side_encryption_configuration" "a" {
  bucket = aws_s3_bucket.a.id
  rule {
    apply_server_side_encryption_by_default { sse_algorithm = "AES256" }
  }
}
resource "aws_iam_role" "a" { assume_role_policy = local.trust }
resource "aws_iam_role" "bare" {
  assume_role_policy = local.trust
  inline_policy {}
}
resource "aws_iam_policy" "a" { policy = local.allow }
resource "aws_iam_role_policy" "a" {
  role   = aws_iam_role.a.id
  policy = local.allow
}
resource "aws_iam_role_policy_attachment" "a" {
  role       = aws_iam_role.a.id
  policy_arn = aws_iam_policy.a.arn
}
resource "aws_kms_key" "a" {}
resource "aws_cloudwatch_log_group" "a" { kms_key_id = aws_kms_key.a.arn }
resource "aws_cloudtrail" "a" {
  name           = "readers"
  s3_bucket_name = aws_s3_bucket.bare.id
}
"""


@pytest.mark.tools
def test_no_reader_differs_from_a_real_plan(lab, aws, tmp_path):
    # moto describes every trail, whichever is asked for, so the other tests' trails must go.
    lab.reset()
    stack = lab.quick_stack(tmp_path)
    stack.write("main.tf", STACK)
    stack.apply()
    changes = [one for one in json.loads(stack.plan().read_text())["resource_changes"] if one["type"] in READERS]
    assert READERS.keys() - {one["type"] for one in changes} == {"aws_db_instance", "aws_rds_cluster_instance"}
    found = {one["address"]: differences(aws, one["type"], one["change"]["before"]) for one in changes}
    assert found == {address: {} for address in found}
