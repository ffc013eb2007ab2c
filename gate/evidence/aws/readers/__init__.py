"""Reads the controls of a resource straight from AWS.

A difference from the plan blocks a merge. So wherever the provider keeps the code's spelling of a value that AWS
spells otherwise, a reader keeps the plan's.
"""

from gate.evidence.aws.readers import cloudtrail, ec2, iam, kms, logs, rds, s3
from gate.evidence.aws.readers.interface import Reader

__all__ = ["READERS", "Reader"]

READERS: dict[str, Reader] = {
    "aws_cloudtrail": cloudtrail.TRAIL,
    "aws_cloudwatch_log_group": logs.GROUP,
    "aws_db_instance": rds.INSTANCE,
    "aws_default_security_group": ec2.GROUP,
    "aws_iam_policy": iam.POLICY,
    "aws_iam_role": iam.ROLE,
    "aws_iam_role_policy": iam.ROLE_POLICY,
    "aws_iam_role_policy_attachment": iam.ATTACHMENT,
    "aws_kms_key": kms.KEY,
    "aws_rds_cluster_instance": rds.CLUSTER_INSTANCE,
    "aws_s3_bucket": s3.BUCKET,
    "aws_s3_bucket_policy": s3.POLICY,
    "aws_s3_bucket_public_access_block": s3.PUBLIC_ACCESS_BLOCK,
    "aws_s3_bucket_server_side_encryption_configuration": s3.ENCRYPTION,
    "aws_s3_bucket_versioning": s3.VERSIONING,
    "aws_security_group": ec2.GROUP,
    "aws_security_group_rule": ec2.GROUP_RULE,
    "aws_vpc_security_group_egress_rule": ec2.VPC_RULE,
    "aws_vpc_security_group_ingress_rule": ec2.VPC_RULE,
}
