types:
  aws_ecr_repository:
    controls:
      encryption_configuration.encryption_type: {judge: ranked, ranks: [AES256, KMS, KMS_DSSE]}
      encryption_configuration.kms_key: {judge: pinned}
      force_delete: {judge: off, default: false}
      image_scanning_configuration.scan_on_push: {judge: on}
      image_tag_mutability:
        judge: ranked
        ranks: [MUTABLE, MUTABLE_WITH_EXCLUSION, IMMUTABLE_WITH_EXCLUSION, IMMUTABLE]
    state_only: [force_delete]
  aws_ecr_repository_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {repository: aws_ecr_repository}
  aws_ecr_registry_policy:
    account_wide: true
    controls:
      policy: {judge: policy}
    holds_nothing: true
  aws_ecr_lifecycle_policy: {holds_nothing: true}

  aws_ecs_cluster:
    controls:
      configuration.execute_command_configuration.kms_key_id: {judge: pinned}
      configuration.execute_command_configuration.logging:
        judge: ranked
        ranks: [NONE, DEFAULT, OVERRIDE]
        default: DEFAULT
  aws_ecs_cluster_capacity_providers: {holds_nothing: true}
  aws_ecs_service:
    controls:
      enable_execute_command: {judge: off, default: false}
      network_configuration.assign_public_ip: {judge: off, default: false}
      network_configuration.security_groups: {judge: grants}
    # LATEST resolves to a newer platform with each deployment.
    computed: [platform_version]
    autoscaled: [desired_count]
    state_only: [force_new_deployment, sigint_rollback, triggers]
    plain: [force_delete, service_connect_configuration.log_configuration.options]
  aws_ecs_task_definition:
    controls:
      execution_role_arn: {judge: pinned}
      ipc_mode: {judge: grants, widens: [host]}
      network_mode: &host {judge: grants, widens: [host]}
      pid_mode: *host
      task_role_arn: {judge: grants}
      volume.efs_volume_configuration.transit_encryption: {judge: ranked, ranks: [DISABLED, ENABLED], default: DISABLED}
    state_only: [track_latest]
    secret: [container_definitions]
    revision: revision
    # Every edit replaces the definition with its next revision.
    holds_nothing: true
    transient: true
  aws_batch_job_definition:
    revision: revision
    holds_nothing: true
    transient: true

  aws_eks_cluster:
    controls:
      deletion_protection: {judge: on}
      enabled_cluster_log_types: {judge: guards}
      encryption_config.provider.key_arn: {judge: pinned}
      encryption_config.resources: {judge: guards}
      role_arn: {judge: pinned}
      vpc_config.endpoint_public_access: {judge: off, severity: critical, default: true}
      # Every cluster starts open to the internet here, even one whose endpoint is private.
      vpc_config.public_access_cidrs: {judge: addresses, severity: high, open_when_empty: true}
      vpc_config.security_group_ids: {judge: grants}
    state_only: [bootstrap_self_managed_addons, force_update_version]
    plain: [access_config]
  aws_eks_node_group:
    controls:
      node_role_arn: {judge: pinned}
      remote_access.ec2_ssh_key: {judge: grants}
      # Without source groups, SSH is open to the internet.
      remote_access.source_security_group_ids: {judge: pinned}
    autoscaled: [scaling_config.desired_size]
    plain: [subnet_ids]
    state_only: [force_update_version]
  aws_eks_addon:
    state_only: [preserve, resolve_conflicts_on_create, resolve_conflicts_on_update]
    secret: [configuration_values]
    revision: modified_at
  aws_eks_access_entry:
    controls:
      kubernetes_groups: {judge: grants, critical: ["system:masters"]}
      principal_arn: {judge: grants}
    holds_nothing: true
    attaches_to: &on_cluster {cluster_name: aws_eks_cluster}
  aws_eks_access_policy_association:
    controls:
      access_scope.namespaces: {judge: grants}
      access_scope.type: {judge: ranked, ranks: [cluster, namespace]}
      policy_arn: {judge: grants, critical: ["*/AmazonEKSClusterAdminPolicy"]}
      principal_arn: {judge: grants}
    holds_nothing: true
    attaches_to: *on_cluster
  aws_eks_pod_identity_association:
    controls:
      role_arn: {judge: grants}
    holds_nothing: true
    attaches_to: *on_cluster

  aws_ecr_registry_scanning_configuration:
    controls:
      rule.repository_filter.filter: {judge: guards}
      rule.scan_frequency: {judge: ranked, ranks: [MANUAL, SCAN_ON_PUSH, CONTINUOUS_SCAN]}
      scan_type: {judge: ranked, ranks: [BASIC, ENHANCED]}
    guard: high
  aws_ecr_replication_configuration:
    controls:
      replication_configuration.rule.destination.registry_id: {judge: grants}
  aws_ecrpublic_repository_policy:
    holds_nothing: true
    attaches_to: {repository_name: aws_ecrpublic_repository}
  aws_apprunner_service: {content: [source_configuration.image_repository.image_identifier]}
