"""The listings of roles, users, policies, keys and secrets."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from gate.evidence.aws.inventory.calls import Call, Caller
from gate.evidence.aws.inventory.listing import ApiObject, Detail, Listing, because, needs, tags_from, tags_of
from gate.model.inventory import LiveObject

_KEY = Call("kms", "DescribeKey", "KeyMetadata")
_RESERVED_PATHS = ("/aws-service-role/", "/aws-reserved/")
# What Organizations, Control Tower and StackSets put into a member account.
_MEMBER_ROLES = re.compile(r"OrganizationAccountAccessRole|AWSControlTowerExecution|stacksets-exec-[0-9a-f]{32}")
# By whether it is a replica, and whether its material was imported.
_KEY_TYPES = {
    (True, False): "aws_kms_replica_key",
    (False, True): "aws_kms_external_key",
    (True, True): "aws_kms_replica_external_key",
}


def _role(item: ApiObject) -> LiveObject:
    reserved = item["Path"].startswith(_RESERVED_PATHS) or _MEMBER_ROLES.fullmatch(item["RoleName"])
    return LiveObject(id=item["RoleName"], arn=item["Arn"], created=item["CreateDate"], left_out=because(aws=reserved))


def _described_key(caller: Caller, live_object: LiveObject) -> LiveObject:
    key = caller.about(_KEY, KeyId=live_object.id)
    replica = key.get("MultiRegionConfiguration", {}).get("MultiRegionKeyType") == "REPLICA"
    return replace(
        live_object,
        created=key.get("CreationDate"),
        left_out=because(aws=key["KeyManager"] == "AWS", being_deleted=key["KeyState"].endswith("Deletion")),
        import_as=_KEY_TYPES.get((replica, key["Origin"] == "EXTERNAL")),
    )


def _secrets(caller: Caller, call: Call) -> Iterator[ApiObject]:
    for item in caller.every(call):
        yield item | {"replica": item.get("PrimaryRegion", caller.region) != caller.region}


def _secret(item: ApiObject) -> LiveObject:
    return LiveObject(
        id=item["ARN"],
        arn=item["ARN"],
        name=item["Name"],
        tags=tags_of(item.get("Tags")),
        created=item.get("CreatedDate"),
        needs=needs(kms_key=item.get("KmsKeyId")),
        left_out=because(aws=item.get("OwningService"), parent=item["replica"], being_deleted=item.get("DeletedDate")),
    )


LISTINGS = (
    Listing(
        "aws_iam_role",
        ("IAM::Role",),
        Call("iam", "ListRoles", "Roles", 1000),
        _role,
        tuple(
            f"iam {verb} --role-name={{}}" for verb in ("get-role", "list-attached-role-policies", "list-role-policies")
        ),
        details=(tags_from(Call("iam", "ListRoleTags", "Tags"), "RoleName"),),
        named_by="name",
        regional=False,
    ),
    Listing(
        "aws_iam_user",
        ("IAM::User",),
        Call("iam", "ListUsers", "Users", 1000),
        lambda item: LiveObject(id=item["UserName"], arn=item["Arn"], created=item["CreateDate"]),
        tuple(
            f"iam {verb} --user-name={{}}"
            for verb in ("get-user", "list-attached-user-policies", "list-user-policies", "list-groups-for-user")
        ),
        details=(tags_from(Call("iam", "ListUserTags", "Tags"), "UserName"),),
        named_by="name",
        severity="high",
        regional=False,
    ),
    Listing(
        "aws_iam_policy",
        ("IAM::ManagedPolicy",),
        Call("iam", "ListPolicies", "Policies", 1000),
        lambda item: LiveObject(id=item["Arn"], arn=item["Arn"], name=item["PolicyName"], created=item["CreateDate"]),
        ("iam get-policy --policy-arn={}", "iam list-policy-versions --policy-arn={}"),
        details=(tags_from(Call("iam", "ListPolicyTags", "Tags"), "PolicyArn"),),
        named_by="name",
        regional=False,
        items=lambda caller, call: caller.every(call, Scope="Local"),
    ),
    Listing(
        "aws_kms_key",
        ("KMS::Key", "KMS::ReplicaKey"),
        Call("kms", "ListKeys", "Keys", 1000),
        lambda item: LiveObject(id=item["KeyId"], arn=item["KeyArn"]),
        (
            "kms describe-key --key-id={}",
            "kms get-key-policy --policy-name=default --key-id={}",
            "kms get-key-rotation-status --key-id={}",
        ),
        details=(Detail(_described_key, (_KEY,)), tags_from(Call("kms", "ListResourceTags", "Tags"), "KeyId")),
        aliases=tuple(_KEY_TYPES.values()),
    ),
    Listing(
        "aws_secretsmanager_secret",
        ("SecretsManager::Secret",),
        Call("secretsmanager", "ListSecrets", "SecretList", 100),
        _secret,
        ("secretsmanager describe-secret --secret-id={}", "secretsmanager get-resource-policy --secret-id={}"),
        named_by="name",
        items=_secrets,
    ),
)
