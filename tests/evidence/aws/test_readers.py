"""Each reader, with real boto3 against moto, held against what the real provider stored."""

import functools
import json
from collections.abc import Callable
from typing import NamedTuple
from uuid import uuid4

import pytest
from botocore.exceptions import ClientError
from botocore.stub import Stubber

from gate.evidence.aws.readers import READERS
from gate.evidence.aws.readers.documents import document
from gate.findings.compare.values import identity
from tests.estate.recordings import plans
from tests.support.lab import Lab

# Where an operation's IAM action has another name.
ACTIONS = {
    "s3:GetBucketEncryption": "s3:GetEncryptionConfiguration",
    "s3:GetPublicAccessBlock": "s3:GetBucketPublicAccessBlock",
}
ANYTHING = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}'
ANYONE = ANYTHING.replace('"Action"', '"Principal":"*","Action"')
TRUST_ANYONE = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"sts:AssumeRole"}]}'


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def aws(lab):
    return functools.cache(lab.client)


@functools.cache
def recorded(address):
    changes = json.loads(plans()["terraform", "untouched"])["resource_changes"]
    return next(one["change"]["before"] for one in changes if one["address"] == address)


def differences(client, type, values):
    live = READERS[type].read(client, values)
    if live is None:
        return None
    assert live
    assert live.keys() <= values.keys()
    return {name: value for name, value in live.items() if identity(value) != identity(values[name])}


def permission(port, cidr, **more):
    return {"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "IpRanges": [{"CidrIp": cidr, **more}]}


class Subject(NamedTuple):
    """An object made to match a recorded one."""

    values: dict
    change: Callable | None
    changed: dict
    delete: Callable


def new_group(ec2, name):
    group = ec2.create_security_group(GroupName=name, Description=name)["GroupId"]
    everything = {"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}
    ec2.revoke_security_group_egress(GroupId=group, IpPermissions=[everything])
    return group


def admit_group(ec2, group, peer):
    rule = {"IpProtocol": "tcp", "FromPort": 8080, "ToPort": 8080, "UserIdGroupPairs": [{"GroupId": peer}]}
    ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[rule])
    return lambda: ec2.revoke_security_group_ingress(GroupId=group, IpPermissions=[rule])


def security_group(aws, name):
    ec2, stored = aws("ec2"), recorded("aws_security_group.app")
    group, peer = new_group(ec2, name), new_group(ec2, name + "-peer")
    admit_group(ec2, group, peer)
    for cidr in stored["egress"][0]["cidr_blocks"]:
        ec2.authorize_security_group_egress(GroupId=group, IpPermissions=[permission(443, cidr)])
    ingress = stored["ingress"][0] | {"security_groups": [peer]}
    ssh = stored["egress"][0] | {"from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0"]}
    return Subject(
        stored | {"id": group, "ingress": [ingress]},
        lambda: ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[permission(22, "0.0.0.0/0")]),
        {"ingress": [ingress, ssh]},
        lambda: ec2.delete_security_group(GroupId=group),
    )


def group_rule(aws, name):
    ec2 = aws("ec2")
    group, peer = new_group(ec2, name), new_group(ec2, name + "-peer")
    ids = {"security_group_id": group, "source_security_group_id": peer}
    return Subject(recorded("aws_security_group_rule.app_from_web") | ids, None, {}, admit_group(ec2, group, peer))


def vpc_rule(direction, address, aws, name):
    ec2, stored = aws("ec2"), recorded(address)
    group, port = new_group(ec2, name), stored["from_port"]
    authorize, revoke = (getattr(ec2, f"{verb}_security_group_{direction}") for verb in ("authorize", "revoke"))
    made = authorize(GroupId=group, IpPermissions=[permission(port, stored["cidr_ipv4"])])
    rule = made["SecurityGroupRules"][0]["SecurityGroupRuleId"]
    wide = {"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "CidrIpv4": "0.0.0.0/0"}
    edits = [{"SecurityGroupRuleId": rule, "SecurityGroupRule": wide}]
    return Subject(
        stored | {"id": rule, "security_group_id": group},
        lambda: ec2.modify_security_group_rules(GroupId=group, SecurityGroupRules=edits),
        {"cidr_ipv4": "0.0.0.0/0"},
        lambda: revoke(GroupId=group, SecurityGroupRuleIds=[rule]),
    )


def bucket(address, changed, delete, aws, name):
    s3, stored = aws("s3"), recorded(address)
    key = recorded("aws_kms_key.data")["arn"]
    flags = ("BlockPublicAcls", "BlockPublicPolicy", "IgnorePublicAcls", "RestrictPublicBuckets")

    def configure(policy, status, encryption, blocked):
        rule = {"ApplyServerSideEncryptionByDefault": encryption, "BucketKeyEnabled": "KMSMasterKeyID" in encryption}
        s3.put_bucket_policy(Bucket=name, Policy=policy)
        s3.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": status})
        s3.put_bucket_encryption(Bucket=name, ServerSideEncryptionConfiguration={"Rules": [rule]})
        s3.put_public_access_block(Bucket=name, PublicAccessBlockConfiguration=dict.fromkeys(blocked, True))

    s3.create_bucket(Bucket=name)
    configure(stored.get("policy", ANYONE), "Enabled", {"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": key}, flags)
    return Subject(
        stored | {"bucket": name},
        lambda: configure(ANYONE, "Suspended", {"SSEAlgorithm": "AES256"}, flags[1:]),
        changed,
        lambda: getattr(s3, delete)(Bucket=name),
    )


def role(aws, name):
    iam, stored = aws("iam"), recorded("aws_iam_role.app")
    arn = iam.create_policy(PolicyName=name, PolicyDocument=ANYTHING)["Policy"]["Arn"]
    iam.create_role(RoleName=name, AssumeRolePolicyDocument=stored["assume_role_policy"], PermissionsBoundary=arn)
    iam.attach_role_policy(RoleName=name, PolicyArn=arn)
    iam.put_role_policy(RoleName=name, PolicyName="queue", PolicyDocument=stored["inline_policy"][0]["policy"])

    def change():
        iam.update_assume_role_policy(RoleName=name, PolicyDocument=TRUST_ANYONE)
        iam.update_role(RoleName=name, MaxSessionDuration=7200)
        iam.delete_role_permissions_boundary(RoleName=name)
        iam.detach_role_policy(RoleName=name, PolicyArn=arn)
        iam.put_role_policy(RoleName=name, PolicyName="queue", PolicyDocument=ANYTHING)

    def delete():
        iam.delete_role_policy(RoleName=name, PolicyName="queue")
        iam.delete_role(RoleName=name)

    changed = {
        "assume_role_policy": TRUST_ANYONE,
        "max_session_duration": 7200,
        "permissions_boundary": "",
        "managed_policy_arns": [],
        "inline_policy": [{"name": "queue", "policy": ANYTHING}],
    }
    ids = {"name": name, "permissions_boundary": arn, "managed_policy_arns": [arn]}
    return Subject(stored | ids, change, changed, delete)


def role_policy(aws, name):
    values = recorded("aws_iam_role_policy.app_queue") | {"role": name}
    return role(aws, name)._replace(values=values, changed={"policy": ANYTHING})


def attachment(aws, name):
    made = role(aws, name)
    ids = {"role": name, "policy_arn": made.values["managed_policy_arns"][0]}
    return Subject(recorded("aws_iam_role_policy_attachment.app_read") | ids, None, {}, made.change)


def policy(aws, name):
    iam, stored = aws("iam"), recorded("aws_iam_policy.boundary")
    arn = iam.create_policy(PolicyName=name, PolicyDocument=stored["policy"])["Policy"]["Arn"]

    def delete():
        iam.delete_policy_version(PolicyArn=arn, VersionId="v1")
        iam.delete_policy(PolicyArn=arn)

    return Subject(
        stored | {"arn": arn},
        lambda: iam.create_policy_version(PolicyArn=arn, PolicyDocument=ANYTHING, SetAsDefault=True),
        {"policy": ANYTHING},
        delete,
    )


def log_group(aws, name):
    logs = aws("logs")
    for one in (name + "-longer", name):
        logs.create_log_group(logGroupName=one)
        logs.put_retention_policy(logGroupName=one, retentionInDays=365)
    return Subject(
        recorded("aws_cloudwatch_log_group.audit") | {"name": name},
        lambda: logs.delete_retention_policy(logGroupName=name),
        {"retention_in_days": 0},
        lambda: logs.delete_log_group(logGroupName=name),
    )


def key(aws, name):
    kms, stored = aws("kms"), recorded("aws_kms_key.data")
    key_id = kms.create_key(Policy=stored["policy"])["KeyMetadata"]["KeyId"]
    kms.enable_key_rotation(KeyId=key_id)

    def change():
        kms.disable_key_rotation(KeyId=key_id)
        kms.put_key_policy(KeyId=key_id, PolicyName="default", Policy=ANYONE)
        kms.disable_key(KeyId=key_id)

    changed = {"enable_key_rotation": False, "is_enabled": False, "policy": ANYONE}
    return Subject(stored | {"id": key_id}, change, changed, lambda: kms.schedule_key_deletion(KeyId=key_id))


def trail(aws, name):
    cloudtrail = aws("cloudtrail")
    flags = ("EnableLogFileValidation", "IsMultiRegionTrail", "IncludeGlobalServiceEvents")
    aws("s3").create_bucket(Bucket=name)
    arn = cloudtrail.create_trail(Name=name, S3BucketName=name, **dict.fromkeys(flags, True))["TrailARN"]
    cloudtrail.start_logging(Name=name)

    def change():
        cloudtrail.stop_logging(Name=name)
        cloudtrail.update_trail(Name=name, KmsKeyId="other", **dict.fromkeys(flags, False))

    off = ("enable_logging", "enable_log_file_validation", "is_multi_region_trail", "include_global_service_events")
    changed = dict.fromkeys(off, False) | {"kms_key_id": "other"}
    values = recorded("aws_cloudtrail.main") | {"arn": arn}
    return Subject(values, change, changed, lambda: cloudtrail.delete_trail(Name=name))


def database(aws, name):
    rds, group, other = aws("rds"), new_group(aws("ec2"), name), new_group(aws("ec2"), name + "-other")

    def settings(safe):
        return {
            "DBInstanceIdentifier": name,
            "PubliclyAccessible": not safe,
            "DeletionProtection": safe,
            "BackupRetentionPeriod": 30 if safe else 1,
            "VpcSecurityGroupIds": [group if safe else other],
        }

    made = rds.create_db_instance(DBInstanceClass="db.t3.medium", Engine="postgres", **settings(True))["DBInstance"]
    ids = {"identifier": name, "resource_id": made["DbiResourceId"], "vpc_security_group_ids": [group]}
    changed = {"publicly_accessible": True, "deletion_protection": False, "backup_retention_period": 1}
    return Subject(
        recorded("aws_db_instance.main") | ids,
        lambda: rds.modify_db_instance(ApplyImmediately=True, **settings(False)),
        changed | {"vpc_security_group_ids": [other]},
        lambda: rds.delete_db_instance(DBInstanceIdentifier=name, SkipFinalSnapshot=True),
    )


def cluster_instance(aws, name):
    # The estate has none, and RDS describes it as it does any instance.
    values = {"identifier": name, "publicly_accessible": False}
    return database(aws, name)._replace(values=values, changed={"publicly_accessible": True})


AES = [{"apply_server_side_encryption_by_default": [{"sse_algorithm": "AES256"}]}]
BUCKET_PARTS = {
    "aws_s3_bucket.data": (
        {"policy": ANYONE, "versioning": [], "server_side_encryption_configuration": [{"rule": AES}]},
        "delete_bucket",
    ),
    "aws_s3_bucket_policy.audit": ({"policy": ANYONE}, "delete_bucket_policy"),
    "aws_s3_bucket_public_access_block.data": ({"block_public_acls": False}, "delete_public_access_block"),
    "aws_s3_bucket_server_side_encryption_configuration.data": ({"rule": AES}, "delete_bucket_encryption"),
    "aws_s3_bucket_versioning.data": ({"versioning_configuration": [{"status": "Suspended"}]}, "delete_bucket"),
}
SUBJECTS = {
    "aws_cloudtrail": trail,
    "aws_cloudwatch_log_group": log_group,
    "aws_db_instance": database,
    "aws_default_security_group": security_group,
    "aws_iam_policy": policy,
    "aws_iam_role": role,
    "aws_iam_role_policy": role_policy,
    "aws_iam_role_policy_attachment": attachment,
    "aws_kms_key": key,
    "aws_rds_cluster_instance": cluster_instance,
    "aws_security_group": security_group,
    "aws_security_group_rule": group_rule,
    "aws_vpc_security_group_egress_rule": functools.partial(
        vpc_rule, "egress", "aws_vpc_security_group_egress_rule.db"
    ),
    "aws_vpc_security_group_ingress_rule": functools.partial(
        vpc_rule, "ingress", 'aws_vpc_security_group_ingress_rule.db["a"]'
    ),
    **{address.split(".")[0]: functools.partial(bucket, address, *rest) for address, rest in BUCKET_PARTS.items()},
}


def make(aws, type):
    return SUBJECTS[type](aws, "t" + uuid4().hex[:12])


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
    stack = lab.stack(tmp_path)
    stack.write("main.tf", STACK)
    stack.apply()
    changes = [one for one in json.loads(stack.plan().read_text())["resource_changes"] if one["type"] in READERS]
    assert READERS.keys() - {one["type"] for one in changes} == {"aws_db_instance", "aws_rds_cluster_instance"}
    found = {one["address"]: differences(aws, one["type"], one["change"]["before"]) for one in changes}
    assert found == {address: {} for address in found}
