"""Reads the live controls of KMS keys."""

from gate.evidence.aws.readers.documents import document
from gate.evidence.aws.readers.interface import Client, Reader, unless, within
from gate.model.plan import Values


def _key(client: Client, values: Values) -> Values | None:
    kms, key_id = client("kms"), values["id"]
    if (answer := unless({"NotFoundException"}, kms.describe_key, KeyId=key_id)) is None:
        return None
    key = answer["KeyMetadata"]
    # The provider forgets a key as soon as its deletion is scheduled.
    if key["KeyState"] in ("PendingDeletion", "PendingReplicaDeletion"):
        return None
    policy = kms.get_key_policy(KeyId=key_id, PolicyName="default")["Policy"]
    live = {"is_enabled": key["Enabled"], "policy": document(policy, values.get("policy"))}
    # No other kind of key can rotate automatically.
    if key["Origin"] == "AWS_KMS" and key["KeySpec"] == "SYMMETRIC_DEFAULT":
        rotation = kms.get_key_rotation_status(KeyId=key_id)
        live["enable_key_rotation"] = rotation["KeyRotationEnabled"]
        if "RotationPeriodInDays" in rotation:
            live["rotation_period_in_days"] = rotation["RotationPeriodInDays"]
    return within(values, live)


KEY = Reader(_key, ("kms:DescribeKey", "kms:GetKeyPolicy", "kms:GetKeyRotationStatus"))
