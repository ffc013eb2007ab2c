"""Reads the live controls of RDS database instances."""

from typing import Any

from gate.evidence.aws.readers.interface import Client, Reader, every, first, within
from gate.model.plan import Values


def _find(client: Client, **arguments: Any) -> Values | None:
    return first({"DBInstanceNotFound"}, every(client("rds"), "describe_db_instances", "DBInstances", **arguments))


def _instance(client: Client, values: Values) -> Values | None:
    # The resource id survives a rename, and the identifier a blue/green switch.
    instance = None
    if resource_id := values.get("resource_id"):
        instance = _find(client, Filters=[{"Name": "dbi-resource-id", "Values": [resource_id]}])
    if (instance := instance or _find(client, DBInstanceIdentifier=values["identifier"])) is None:
        return None
    # While a modification waits, the plan may hold either side of it, and neither is stale.
    retention = instance["BackupRetentionPeriod"]
    pending = instance.get("PendingModifiedValues", {}).get("BackupRetentionPeriod", retention)
    stored_groups = values.get("vpc_security_group_ids") or ()
    live = {
        "publicly_accessible": instance["PubliclyAccessible"],
        "deletion_protection": instance.get("DeletionProtection", False),
        "backup_retention_period": pending if pending == values.get("backup_retention_period") else retention,
        "vpc_security_group_ids": [
            group["VpcSecurityGroupId"]
            for group in instance.get("VpcSecurityGroups", ())
            if group.get("Status") != "removing" or group["VpcSecurityGroupId"] in stored_groups
        ],
    }
    return within(values, live)


def _cluster_instance(client: Client, values: Values) -> Values | None:
    # The other controls belong to the cluster.
    if (instance := _find(client, DBInstanceIdentifier=values["identifier"])) is None:
        return None
    return within(values, {"publicly_accessible": instance["PubliclyAccessible"]})


INSTANCE = Reader(_instance, ("rds:DescribeDBInstances",))
CLUSTER_INSTANCE = Reader(_cluster_instance, ("rds:DescribeDBInstances",))
