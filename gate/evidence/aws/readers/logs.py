"""Reads the live controls of CloudWatch log groups."""

from gate.evidence.aws.readers.interface import Client, Reader, every, within
from gate.model.plan import Values


def _group(client: Client, values: Values) -> Values | None:
    name = values["name"]
    for group in every(client("logs"), "describe_log_groups", "logGroups", logGroupNamePrefix=name):
        if group["logGroupName"] == name:  # /app also finds /app-test
            live = {"retention_in_days": group.get("retentionInDays", 0), "kms_key_id": group.get("kmsKeyId", "")}
            return within(values, live)
    return None


GROUP = Reader(_group, ("logs:DescribeLogGroups",))
