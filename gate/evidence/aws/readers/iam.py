"""Reads IAM roles, policies and attachments as they are live."""

from collections.abc import Iterator
from typing import Any

from gate.evidence.aws.readers.documents import document
from gate.evidence.aws.readers.interface import Client, Reader, every, first, unless, within
from gate.model.plan import Values

_GONE = {"NoSuchEntity"}


def _attached(iam: Any, role: str) -> Iterator[Values]:
    return every(iam, "list_attached_role_policies", "AttachedPolicies", RoleName=role)


def _inline(iam: Any, role: str, name: str, stored: Values) -> str | None:
    answer = unless(_GONE, iam.get_role_policy, RoleName=role, PolicyName=name)
    return None if answer is None else document(answer["PolicyDocument"], stored.get("policy"))


def _inline_blocks(iam: Any, role: str, stored: list[Values]) -> list[Values]:
    # An empty block is how the code says "no inline policies".
    blocks = [block for block in stored if not block.get("policy")]
    by_name = {block.get("name"): block for block in stored}
    for name in every(iam, "list_role_policies", "PolicyNames", RoleName=role):
        block = by_name.get(name, {})
        if (policy := _inline(iam, role, name, block)) is not None:
            blocks.append(block | {"name": name, "policy": policy})
    return blocks


def _role(client: Client, values: Values) -> Values | None:
    iam, name = client("iam"), values["name"]
    if (answer := unless(_GONE, iam.get_role, RoleName=name)) is None:
        return None
    role = answer["Role"]
    live = {
        "assume_role_policy": document(role["AssumeRolePolicyDocument"], values.get("assume_role_policy")),
        "permissions_boundary": role.get("PermissionsBoundary", {}).get("PermissionsBoundaryArn", ""),
        "max_session_duration": role.get("MaxSessionDuration", 3600),
        "managed_policy_arns": [policy["PolicyArn"] for policy in _attached(iam, name)],
        "inline_policy": _inline_blocks(iam, name, values.get("inline_policy") or []),
    }
    return within(values, live)


def _role_policy(client: Client, values: Values) -> Values | None:
    policy = _inline(client("iam"), values["role"], values["name"], values)
    return None if policy is None else within(values, {"policy": policy})


def _attachment(client: Client, values: Values) -> Values | None:
    arn = values["policy_arn"]
    matches = (policy for policy in _attached(client("iam"), values["role"]) if policy["PolicyArn"] == arn)
    return None if first(_GONE, matches) is None else {"policy_arn": arn}


def _policy(client: Client, values: Values) -> Values | None:
    iam, arn = client("iam"), values["arn"]
    if (answer := unless(_GONE, iam.get_policy, PolicyArn=arn)) is None:
        return None
    version = iam.get_policy_version(PolicyArn=arn, VersionId=answer["Policy"]["DefaultVersionId"])["PolicyVersion"]
    return within(values, {"policy": document(version["Document"], values.get("policy"))})


ROLE = Reader(_role, ("iam:GetRole", "iam:GetRolePolicy", "iam:ListAttachedRolePolicies", "iam:ListRolePolicies"))
ROLE_POLICY = Reader(_role_policy, ("iam:GetRolePolicy",))
ATTACHMENT = Reader(_attachment, ("iam:ListAttachedRolePolicies",))
POLICY = Reader(_policy, ("iam:GetPolicy", "iam:GetPolicyVersion"))
