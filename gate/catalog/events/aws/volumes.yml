sources: {efs: elasticfilesystem}

types:
  aws_ebs_volume:
    service: ec2
    immutable: [encrypted, kms_key_id]
    writes:
      - event: ModifyVolume
        names: {ModifyVolumeRequest.VolumeId: [id]}
        sets:
          iops: ModifyVolumeRequest.Iops
          size: ModifyVolumeRequest.Size
          throughput: ModifyVolumeRequest.Throughput
          type: ModifyVolumeRequest.VolumeType
      - {event: CreateTags, names: {resourcesSet.resourceId: [id]}, adds: {tags: tagSet}}
      - {event: DeleteTags, names: {resourcesSet.resourceId: [id]}, removes: {tags: tagSet}}
      - {event: DeleteVolume, names: {volumeId: [id]}, deletes: true}
  aws_volume_attachment:
    service: ec2
    writes:
      - {event: DetachVolume, names: {volumeId: [volume_id], response.instanceId: [instance_id]}, deletes: true}
  aws_ebs_encryption_by_default:
    service: ec2
    writes:
      - {event: EnableEbsEncryptionByDefault, names: {}, fixes: {enabled: true}}
      - {event: DisableEbsEncryptionByDefault, names: {}, fixes: {enabled: false}}
  aws_ebs_default_kms_key:
    service: ec2
    writes:
      # The request may give an id or an alias, where Terraform keeps the ARN.
      - {event: ModifyEbsDefaultKmsKeyId, names: {}, changes: {key_arn: ""}}
      - {event: ResetEbsDefaultKmsKeyId, names: {}, changes: {key_arn: ""}}
  aws_ebs_snapshot_block_public_access:
    service: ec2
    writes:
      - {event: EnableSnapshotBlockPublicAccess, names: {}, sets: {state: EnableSnapshotBlockPublicAccessRequest.State}}
      - {event: DisableSnapshotBlockPublicAccess, names: {}, fixes: {state: unblocked}}
  aws_snapshot_create_volume_permission:
    service: ec2
    immutable: [account_id]
    writes:
      - event: ModifySnapshotAttribute
        names: {snapshotId: [snapshot_id], createVolumePermission.remove.userId: [account_id]}
        deletes: true
      - {event: ResetSnapshotAttribute, names: {snapshotId: [snapshot_id]}, deletes: true}
      - {event: DeleteSnapshot, names: {snapshotId: [snapshot_id]}, deletes: true}

  aws_efs_file_system:
    service: efs
    immutable: [encrypted, kms_key_id]
    writes:
      - event: UpdateFileSystemProtection
        names: &file_system {fileSystemId: [id, arn]}
        sets: {protection.replication_overwrite: replicationOverwriteProtection}
      - {event: UpdateFileSystem, names: *file_system, sets: {throughput_mode: throughputMode}}
      - {event: TagResource, names: {resourceId: [id, arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceId: [id, arn]}, removes: {tags: tagKeys}}
      - {event: DeleteFileSystem, names: *file_system, deletes: true}
  aws_efs_file_system_policy:
    service: efs
    writes:
      - {event: PutFileSystemPolicy, names: &of_file_system {fileSystemId: [file_system_id]}, sets: {policy: policy}}
      - {event: DeleteFileSystemPolicy, names: *of_file_system, deletes: true}
      - &delete_file_system {event: DeleteFileSystem, names: *of_file_system, deletes: true}
  aws_efs_backup_policy:
    service: efs
    writes:
      - {event: PutBackupPolicy, names: *of_file_system, sets: {backup_policy.status: backupPolicy.status}}
      - *delete_file_system
  aws_efs_mount_target:
    service: efs
    writes:
      - {event: ModifyMountTargetSecurityGroups, names: {mountTargetId: [id]}, sets: {security_groups: securityGroups}}
      - {event: DeleteMountTarget, names: {mountTargetId: [id]}, deletes: true}

  aws_backup_vault:
    service: backup
    immutable: [kms_key_arn]
    writes:
      - {event: DeleteBackupVault, names: {backupVaultName: [name]}, deletes: true}
  aws_backup_vault_policy:
    service: backup
    writes:
      - event: PutBackupVaultAccessPolicy
        names: &vault {backupVaultName: [backup_vault_name]}
        sets: {policy: policy}
      - {event: DeleteBackupVaultAccessPolicy, names: *vault, deletes: true}
      - &delete_vault {event: DeleteBackupVault, names: *vault, deletes: true}
  aws_backup_vault_lock_configuration:
    service: backup
    writes:
      - event: PutBackupVaultLockConfiguration
        names: *vault
        sets: {max_retention_days: maxRetentionDays, min_retention_days: minRetentionDays}
      - event: DeleteBackupVaultLockConfiguration
        names: *vault
        fixes: {max_retention_days: "", min_retention_days: ""}
      - {event: DeleteBackupVaultLockConfiguration, names: *vault, deletes: true}
      - *delete_vault
  aws_backup_plan:
    service: backup
    writes:
      - {event: UpdateBackupPlan, names: {backupPlanId: [id]}, changes: {rule: backupPlan.rules}}
      - {event: DeleteBackupPlan, names: {backupPlanId: [id]}, deletes: true}
  aws_backup_selection:
    service: backup
    immutable: [not_resources, resources, selection_tag]
    writes:
      - {event: DeleteBackupSelection, names: {backupPlanId: [plan_id], selectionId: [id]}, deletes: true}
