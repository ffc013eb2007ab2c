types:
  "aws_*":
    # These say where an object is or where it came from. They are controls only on the types that list them.
    plain: [account_id, aws_account_id, instance_id, resource_arn, resource_arns, resource_types, restore_backup_arn,
            restore_to_point_in_time, security_group_id, snapshot_arn, snapshot_arns, snapshot_cluster_identifier,
            snapshot_id, snapshot_name, vpc_id]
