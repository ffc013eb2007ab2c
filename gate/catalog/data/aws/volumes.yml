types:
  aws_ebs_volume:
    controls:
      encrypted: {judge: on}
      final_snapshot: {judge: on}
      kms_key_id: {judge: pinned}
    state_only: [final_snapshot]
  aws_volume_attachment:
    state_only: [force_detach, stop_instance_before_detaching]
    holds_nothing: true
  aws_ebs_encryption_by_default:
    controls:
      enabled: {judge: on}
    guard: high
  aws_ebs_default_kms_key:
    controls:
      key_arn: {judge: pinned}
    guard: high
  aws_ebs_snapshot_block_public_access:
    controls:
      state: {judge: ranked, ranks: [unblocked, block-new-sharing, block-all-sharing]}
    guard: high
  aws_snapshot_create_volume_permission:
    controls:
      account_id: {judge: grants}
    holds_nothing: true
    attaches_to: {snapshot_id: aws_ebs_snapshot}

  aws_efs_file_system:
    controls:
      encrypted: {judge: on}
      kms_key_id: {judge: pinned}
      protection.replication_overwrite: {judge: ranked, ranks: [DISABLED, REPLICATING, ENABLED]}
    echoes:
      protection:
        - {of: aws_efs_replication_configuration, link: {destination.file_system_id: [id]}}
  aws_efs_file_system_policy:
    controls:
      policy: {judge: policy}
    state_only: [bypass_policy_lockout_safety_check]
    holds_nothing: true
    # Without a policy, any client that reaches a mount target has full access.
    guard: high
    attaches_to: {file_system_id: aws_efs_file_system}
  aws_efs_backup_policy:
    controls:
      backup_policy.status: {judge: ranked, ranks: ["DISABL*", "ENABL*"]}
    holds_nothing: true
    guard: high
  aws_efs_mount_target:
    controls:
      security_groups: {judge: grants}
    holds_nothing: true

  aws_backup_vault:
    controls:
      force_destroy: {judge: off, default: false}
      kms_key_arn: {judge: pinned}
    state_only: [force_destroy]
  aws_backup_vault_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {backup_vault_name: aws_backup_vault}
  aws_backup_vault_lock_configuration:
    controls:
      min_retention_days: {judge: higher, default: 0}
    plain: [max_retention_days]
    guard: critical
  aws_backup_plan:
    controls:
      rule.copy_action.destination_vault_arn: {judge: pinned}
      rule.copy_action.lifecycle.delete_after: &retention {judge: higher, unlimited: [0, -1], default: 0}
      rule.enable_continuous_backup: {judge: on}
      rule.lifecycle.delete_after: *retention
      rule.schedule: {judge: present}
      rule.target_vault_name: {judge: pinned}
    keys: {rule: rule_name}
    cosmetic: [rule.recovery_point_tags]
    revision: version
    guard: high
  aws_backup_selection:
    controls:
      not_resources: {judge: grants}
      resources: {judge: guards}
      selection_tag: {judge: guards}
    guard: high

  aws_efs_access_point:
    controls:
      # Without a user of its own, the access point takes the client's word.
      posix_user.gid: {judge: pinned}
      posix_user.uid: {judge: pinned}
      root_directory.path: {judge: ranked, ranks: [/, "*"], default: /}
  aws_dlm_lifecycle_policy:
    controls:
      policy_details.schedule.share_rule.target_accounts: {judge: grants}
      state: {judge: ranked, ranks: [DISABLED or ERROR, ENABLED], default: ENABLED}
    guard: high
  aws_datasync_task:
    controls:
      options.log_level: {judge: ranked, ranks: ["OFF", BASIC or TRANSFER], default: "OFF"}
  aws_transfer_server:
    # The host key itself is never read back.
    content: [host_key_fingerprint]
  aws_transfer_ssh_key:
    controls:
      body: {judge: grants}
    holds_nothing: true
    attaches_to: {user_name: aws_transfer_user}
  aws_storagegateway_nfs_file_share:
    controls:
      client_list: {judge: addresses, severity: high}
      squash: {judge: ranked, ranks: [NoSquash, RootSquash, AllSquash], default: RootSquash}
