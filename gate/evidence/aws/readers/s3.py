"""Reads the live controls of S3 buckets, and of the resources that each hold one part of a bucket's configuration."""

from typing import Any

from gate.evidence.aws.readers.documents import document
from gate.evidence.aws.readers.interface import Client, Reader, unless, within
from gate.model.plan import Values

_NO_POLICY = "NoSuchBucketPolicy"
_NO_ENCRYPTION = "ServerSideEncryptionConfigurationNotFoundError"
_BLOCKS = {
    "block_public_acls": "BlockPublicAcls",
    "block_public_policy": "BlockPublicPolicy",
    "ignore_public_acls": "IgnorePublicAcls",
    "restrict_public_buckets": "RestrictPublicBuckets",
}


def _get(client: Client, values: Values, operation: str, *unset: str) -> Any:
    owner = {"ExpectedBucketOwner": values["expected_bucket_owner"]} if values.get("expected_bucket_owner") else {}
    return unless({"NoSuchBucket", *unset}, getattr(client("s3"), operation), Bucket=values["bucket"], **owner)


def _block(values: Values, name: str) -> Values:
    """Return the stored block of this name, which supplies the fields that are not read from AWS."""
    block: Values = (values.get(name) or [{}])[0] or {}
    return block


def _rules(answer: Values, stored: Values) -> list[Values]:
    rules = []
    for rule in answer["ServerSideEncryptionConfiguration"]["Rules"]:
        defaults = []
        if default := rule.get("ApplyServerSideEncryptionByDefault"):
            read = {"sse_algorithm": default["SSEAlgorithm"], "kms_master_key_id": default.get("KMSMasterKeyID", "")}
            defaults.append(_block(stored, "apply_server_side_encryption_by_default") | read)
        bucket_key = rule.get("BucketKeyEnabled", False)
        rules.append(stored | {"apply_server_side_encryption_by_default": defaults, "bucket_key_enabled": bucket_key})
    return rules


def _bucket(client: Client, values: Values) -> Values | None:
    if (versioning := _get(client, values, "get_bucket_versioning")) is None:
        return None
    policy = _get(client, values, "get_bucket_policy", _NO_POLICY)
    encryption = _get(client, values, "get_bucket_encryption", _NO_ENCRYPTION)
    stored = _block(values, "server_side_encryption_configuration")
    switches = {
        "enabled": versioning.get("Status") == "Enabled",
        "mfa_delete": versioning.get("MFADelete") == "Enabled",
    }
    live = {
        "policy": document(policy["Policy"], values.get("policy")) if policy else "",
        "versioning": [_block(values, "versioning") | switches],
        "server_side_encryption_configuration": (
            [stored | {"rule": _rules(encryption, _block(stored, "rule"))}] if encryption else []
        ),
    }
    return within(values, live)


def _public_access_block(client: Client, values: Values) -> Values | None:
    if (answer := _get(client, values, "get_public_access_block", "NoSuchPublicAccessBlockConfiguration")) is None:
        return None
    blocks = answer["PublicAccessBlockConfiguration"]
    return within(values, {name: blocks.get(key, False) for name, key in _BLOCKS.items()})


def _policy(client: Client, values: Values) -> Values | None:
    if (answer := _get(client, values, "get_bucket_policy", _NO_POLICY)) is None:
        return None
    return within(values, {"policy": document(answer["Policy"], values.get("policy"))})


def _encryption(client: Client, values: Values) -> Values | None:
    if (answer := _get(client, values, "get_bucket_encryption", _NO_ENCRYPTION)) is None:
        return None
    return within(values, {"rule": _rules(answer, _block(values, "rule"))})


def _versioning(client: Client, values: Values) -> Values | None:
    if (answer := _get(client, values, "get_bucket_versioning")) is None:
        return None
    stored = _block(values, "versioning_configuration")
    block = stored | {"status": answer.get("Status", "Disabled")}
    # S3 leaves MFA delete out until it is first configured, so unset and Disabled are the same.
    if "Enabled" in (answer.get("MFADelete"), stored.get("mfa_delete")):
        block["mfa_delete"] = answer.get("MFADelete", "")
    return within(values, {"versioning_configuration": [block]})


BUCKET = Reader(_bucket, ("s3:GetBucketPolicy", "s3:GetBucketVersioning", "s3:GetEncryptionConfiguration"))
PUBLIC_ACCESS_BLOCK = Reader(_public_access_block, ("s3:GetBucketPublicAccessBlock",))
POLICY = Reader(_policy, ("s3:GetBucketPolicy",))
ENCRYPTION = Reader(_encryption, ("s3:GetEncryptionConfiguration",))
VERSIONING = Reader(_versioning, ("s3:GetBucketVersioning",))
