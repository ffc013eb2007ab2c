"""The IAM action that allows the call behind a CloudTrail event. The two names often differ."""

from gate.catalog.cloudtrail import Write, audit_catalog

# By botocore's name for a service, where IAM's prefix is not the start of its `eventSource`.
_PREFIXES = {"cloudwatch": "cloudwatch", "mq": "mq", "application-autoscaling": "application-autoscaling"}
# By event. S3 allows most deletions of a configuration with the action that puts it.
_S3 = {
    "PutBucketEncryption": "PutEncryptionConfiguration",
    "DeleteBucketEncryption": "PutEncryptionConfiguration",
    "PutBucketLifecycle": "PutLifecycleConfiguration",
    "DeleteBucketLifecycle": "PutLifecycleConfiguration",
    "PutBucketReplication": "PutReplicationConfiguration",
    "DeleteBucketReplication": "PutReplicationConfiguration",
    "PutBucketCors": "PutBucketCORS",
    "DeleteBucketCors": "PutBucketCORS",
    "PutBucketPublicAccessBlock": "PutBucketPublicAccessBlock",
    "DeleteBucketPublicAccessBlock": "PutBucketPublicAccessBlock",
    "PutAccountPublicAccessBlock": "PutAccountPublicAccessBlock",
    "DeleteAccountPublicAccessBlock": "PutAccountPublicAccessBlock",
    "PutObjectLockConfiguration": "PutBucketObjectLockConfiguration",
    "PutBucketObjectLockConfiguration": "PutBucketObjectLockConfiguration",
    "DeleteBucketOwnershipControls": "PutBucketOwnershipControls",
    "DeleteBucketTagging": "PutBucketTagging",
}
# API Gateway's actions are HTTP methods. Its tags have an ARN of their own, so they are not here.
_METHODS = {"Update": "PATCH", "Delete": "DELETE", "Put": "PUT", "Create": "POST"}
# A statement that names a resource never matches these.
_WITHOUT_RESOURCE = {
    "config": ("PutDeliveryChannel", "DeleteDeliveryChannel"),
    "ec2": (
        "EnableEbsEncryptionByDefault",
        "DisableEbsEncryptionByDefault",
        "ModifyEbsDefaultKmsKeyId",
        "ResetEbsDefaultKmsKeyId",
        "EnableImageBlockPublicAccess",
        "DisableImageBlockPublicAccess",
        "EnableSnapshotBlockPublicAccess",
        "DisableSnapshotBlockPublicAccess",
        "ModifyInstanceMetadataDefaults",
    ),
    "ecr": ("PutRegistryPolicy", "DeleteRegistryPolicy"),
    "ecs": ("DeregisterTaskDefinition",),
    "events": ("PutPermission", "RemovePermission"),
    "iam": ("UpdateAccountPasswordPolicy", "DeleteAccountPasswordPolicy"),
    "kinesis": ("UpdateStreamMode", "UpdateShardCount"),
    "logs": ("PutResourcePolicy", "DeleteResourcePolicy"),
    "s3": ("PutAccountPublicAccessBlock",),
}


def iam_prefix(service: str) -> str:
    """Return the prefix of a service's IAM actions, given botocore's name for the service."""
    return _PREFIXES.get(service) or audit_catalog().sources.get(service, service)


def iam_action(service: str, write: Write) -> str | None:
    """Return the IAM action that allows this call, or None if it is not known.

    `service` is the service of the resource's type.
    """
    prefix, operation = iam_prefix(write.service or service), write.operation or write.event
    if prefix == "apigateway":
        return next((f"{prefix}:{method}" for verb, method in _METHODS.items() if operation.startswith(verb)), None)
    return f"{prefix}:{_S3.get(write.event, operation) if prefix == 's3' else operation}"


def takes_resource(action: str) -> bool:
    """Return whether a policy statement can limit this action to a named resource."""
    prefix, _, name = action.partition(":")
    return name not in _WITHOUT_RESOURCE.get(prefix, ())
