"""Objects in moto that match the recorded estate: one for each type that has a live reader."""

import functools
import json
from collections.abc import Callable
from typing import NamedTuple
from uuid import uuid4

from tests.estate.recordings import plans

ANYTHING = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}'
ANYONE = ANYTHING.replace('"Action"', '"Principal":"*","Action"')
TRUST_ANYONE = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"sts:AssumeRole"}]}'


@functools.cache
def recorded(address):
    changes = json.loads(plans()["terraform", "untouched"])["resource_changes"]
    return next(one["change"]["before"] for one in changes if one["address"] == address)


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
