# Neither a master password nor `manage_master_user_password` is `state_only`, though an import cannot read them: the
# apply that follows would reset the password.
types:
  aws_db_instance:
    controls:
      auto_minor_version_upgrade: {judge: on}
      backup_retention_period: {judge: higher}
      delete_automated_backups: {judge: off, default: true}
      deletion_protection: {judge: on}
      enabled_cloudwatch_logs_exports: {judge: guards}
      iam_database_authentication_enabled: {judge: on}
      kms_key_id: {judge: pinned}
      manage_master_user_password: {judge: on}
      multi_az: {judge: on}
      publicly_accessible: &public {judge: off, severity: critical, default: false}
      skip_final_snapshot: {judge: off}
      storage_encrypted: {judge: on}
      vpc_security_group_ids: {judge: grants}
    # Failover moves the zone, and the maintenance window the minor version and the certificate authority.
    computed: [availability_zone, ca_cert_identifier, engine_version]
    autoscaled: [allocated_storage]
    state_only: [allow_major_version_upgrade, blue_green_update, delete_automated_backups, skip_final_snapshot,
                 upgrade_storage_config]
    plain: [backup_target, backup_window, performance_insights_retention_period]
  aws_rds_cluster:
    controls:
      backtrack_window: {judge: higher}
      backup_retention_period: {judge: higher}
      delete_automated_backups: {judge: off, default: true}
      deletion_protection: {judge: on}
      enable_http_endpoint: {judge: off, default: false}
      enabled_cloudwatch_logs_exports: {judge: guards}
      iam_database_authentication_enabled: {judge: on}
      iam_roles: {judge: grants}
      kms_key_id: {judge: pinned}
      manage_master_user_password: {judge: on}
      skip_final_snapshot: {judge: off}
      storage_encrypted: {judge: on}
      vpc_security_group_ids: {judge: grants}
    echoes:
      global_cluster_identifier:
        - {of: aws_rds_global_cluster, link: {source_db_cluster_identifier: [arn]}}
      iam_roles:
        - of: aws_rds_cluster_role_association
          link: {db_cluster_identifier: [cluster_identifier, id]}
          value: role_arn
    # Replica autoscaling adds members that nothing declares.
    computed: [availability_zones, ca_certificate_identifier, cluster_members, engine_version,
               replication_source_identifier]
    autoscaled: [allocated_storage]
    state_only: [allow_major_version_upgrade, db_instance_parameter_group_name, delete_automated_backups,
                 skip_final_snapshot]
    plain: [performance_insights_retention_period, preferred_backup_window]
  aws_rds_cluster_instance:
    controls:
      auto_minor_version_upgrade: {judge: on}
      publicly_accessible: *public
    computed: [ca_cert_identifier, engine_version, preferred_backup_window]
    plain: [performance_insights_retention_period]
  aws_rds_cluster_role_association:
    controls:
      role_arn: {judge: grants}
    holds_nothing: true
    attaches_to: {db_cluster_identifier: aws_rds_cluster}
  aws_rds_global_cluster:
    controls:
      storage_encrypted: {judge: on}
  aws_db_parameter_group: {holds_nothing: true}
  aws_rds_cluster_parameter_group: {holds_nothing: true}
  aws_db_subnet_group:
    plain: [subnet_ids]
    holds_nothing: true
  aws_db_snapshot: &snapshot
    controls:
      shared_accounts: {judge: grants, critical: [all]}
  aws_db_cluster_snapshot: *snapshot
  aws_db_proxy:
    controls:
      auth.iam_auth: {judge: ranked, ranks: [DISABLED, ENABLED, REQUIRED]}
      debug_logging: {judge: off, default: false}
      vpc_security_group_ids: {judge: grants}

  aws_dynamodb_table:
    controls:
      deletion_protection_enabled: {judge: on}
      point_in_time_recovery.enabled: {judge: on}
      point_in_time_recovery.recovery_period_in_days: {judge: higher}
      replica.deletion_protection_enabled: {judge: on}
      replica.point_in_time_recovery: {judge: on}
      server_side_encryption.enabled: {judge: on}
      server_side_encryption.kms_key_arn: {judge: pinned}
    echoes:
      global_secondary_index:
        - {of: aws_dynamodb_global_secondary_index, link: {table_name: [name]}, match: {name: index_name}}
      replica:
        - {of: aws_dynamodb_table_replica, link: {global_table_arn: [arn]}, match: {region_name: region}}
    keys: {replica: region_name}
    # Warm throughput follows the table's highest traffic so far.
    computed: [global_secondary_index.warm_throughput, replica.stream_arn, replica.stream_label, warm_throughput]
    autoscaled: [global_secondary_index.read_capacity, global_secondary_index.write_capacity, read_capacity,
                 write_capacity]
  aws_dynamodb_table_replica:
    controls:
      kms_key_arn: {judge: pinned}
  aws_dynamodb_resource_policy:
    controls:
      policy: {judge: policy}
    state_only: [confirm_remove_self_resource_access]
    revision: revision_id
    holds_nothing: true
    attaches_to: {resource_arn: aws_dynamodb_table}

  aws_docdb_cluster:
    controls:
      enabled_cloudwatch_logs_exports: {judge: guards}
      kms_key_id: {judge: pinned}
      storage_encrypted: {judge: on}
      vpc_security_group_ids: {judge: grants}
    computed: [availability_zones, cluster_members]
    state_only: [skip_final_snapshot]
    secret: [master_password_wo]
    plain: [preferred_backup_window]
  aws_neptune_cluster:
    controls:
      enable_cloudwatch_logs_exports: {judge: guards}
      iam_roles: {judge: grants}
      kms_key_arn: {judge: pinned}
      storage_encrypted: {judge: on}
      vpc_security_group_ids: {judge: grants}
    computed: [availability_zones, engine_version]
    state_only: [neptune_instance_parameter_group_name, skip_final_snapshot]
    plain: [preferred_backup_window]
  aws_redshift_cluster:
    controls:
      automated_snapshot_retention_period: {judge: higher}
      encrypted: {judge: on}
      iam_roles: {judge: grants}
      kms_key_id: {judge: pinned}
      manual_snapshot_retention_period: {judge: higher, unlimited: [-1]}
      publicly_accessible: *public
      vpc_security_group_ids: {judge: grants}
    echoes:
      default_iam_role_arn:
        - {of: aws_redshift_cluster_iam_roles, link: &warehouse {cluster_identifier: [cluster_identifier]}}
      iam_roles:
        - {of: aws_redshift_cluster_iam_roles, link: *warehouse, value: iam_role_arns}
    computed: [aqua_configuration_status, availability_zone]
    state_only: [skip_final_snapshot]
  aws_redshift_cluster_iam_roles:
    controls:
      iam_role_arns: {judge: grants}
    holds_nothing: true
    attaches_to: {cluster_identifier: aws_redshift_cluster}

  aws_elasticache_replication_group:
    controls:
      at_rest_encryption_enabled: {judge: on}
      auth_token: {judge: present}
      automatic_failover_enabled: {judge: on}
      kms_key_id: {judge: pinned}
      log_delivery_configuration: {judge: guards}
      multi_az_enabled: {judge: on}
      security_group_ids: {judge: grants}
      snapshot_retention_limit: {judge: higher}
      transit_encryption_enabled: {judge: on}
      transit_encryption_mode: {judge: ranked, ranks: [preferred, required]}
      user_group_ids: {judge: pinned}
    echoes:
      global_replication_group_id:
        - {of: aws_elasticache_global_replication_group, link: {primary_replication_group_id: [id]}}
    computed: [node_group_configuration]
    autoscaled: [num_cache_clusters, num_node_groups, replicas_per_node_group]
    state_only: [auth_token_update_strategy]
  aws_elasticache_cluster:
    controls:
      security_group_ids: {judge: grants}
      snapshot_retention_limit: {judge: higher}
      transit_encryption_enabled: {judge: on}
  aws_elasticache_subnet_group: {plain: [subnet_ids], holds_nothing: true}

  aws_opensearch_domain:
    controls: &search_controls
      access_policies: &search_policy {judge: policy}
      advanced_security_options.enabled: {judge: on}
      domain_endpoint_options.enforce_https: {judge: on}
      domain_endpoint_options.tls_security_policy: {judge: ranked, ranks: ["*-TLS-1-0-*", "*-TLS-1-2-*"]}
      encrypt_at_rest.enabled: {judge: on}
      encrypt_at_rest.kms_key_id: {judge: pinned}
      log_publishing_options.enabled: {judge: on}
      node_to_node_encryption.enabled: {judge: on}
      vpc_options.security_group_ids: {judge: grants}
      vpc_options.subnet_ids: {judge: present}
    echoes:
      access_policies:
        - {of: aws_opensearch_domain_policy, link: {domain_name: [domain_name]}}
    keys: {log_publishing_options: log_type}
  # A pattern, because Elasticsearch domains share the controls above and lack these.
  "aws_opensearch_domain*":
    controls:
      advanced_security_options.anonymous_auth_enabled: {judge: off, default: false}
      software_update_options.auto_software_update_enabled: {judge: on}
  aws_opensearch_authorize_vpc_endpoint_access:
    controls:
      account: {judge: grants}
    attaches_to: {domain_name: aws_opensearch_domain}
  aws_opensearch_domain_policy:
    controls:
      access_policies: *search_policy
    holds_nothing: true
    attaches_to: {domain_name: aws_opensearch_domain}
  aws_elasticsearch_domain:
    controls: *search_controls
    echoes:
      access_policies:
        - {of: aws_elasticsearch_domain_policy, link: {domain_name: [domain_name]}}
    keys: {log_publishing_options: log_type}
  aws_elasticsearch_domain_policy:
    controls:
      access_policies: *search_policy
    holds_nothing: true
    attaches_to: {domain_name: aws_elasticsearch_domain}
  aws_athena_workgroup:
    controls:
      configuration.result_configuration.encryption_configuration.encryption_option:
        judge: ranked
        ranks: [SSE_S3, SSE_KMS or CSE_KMS]
      configuration.result_configuration.output_location: {judge: pinned}

  "aws_*_parameter_group":
    controls:
      parameter.value.local_infile: {judge: ranked, ranks: [1 or on, 0 or off], default: 1}
      parameter.value.log_statement: {judge: ranked, ranks: [none, ddl, mod, all], default: none}
      parameter.value.server_audit_excl_users: {judge: grants}
      parameter.value.skip_show_database: {judge: ranked, ranks: [0 or off, 1 or on], default: 0}
      parameter.value.tls:
        judge: ranked
        ranks: [disabled, enabled, tls1.2+, tls1.3+ or fips-140-3]
        default: enabled
  aws_db_snapshot_copy: *snapshot
  aws_rds_cluster_snapshot_copy: *snapshot
  aws_db_event_subscription: &event_subscription
    controls:
      enabled: {judge: on}
    watches: true
  aws_redshift_event_subscription: *event_subscription
  aws_redshift_endpoint_authorization:
    controls:
      account: {judge: grants}
    attaches_to: {cluster_identifier: aws_redshift_cluster}
  aws_redshift_data_share_authorization:
    controls:
      allow_writes: {judge: off, default: false}
      consumer_identifier: {judge: grants}
    # A data share is made in SQL, so it always exists already.
    account_wide: true
  aws_memorydb_cluster:
    controls:
      acl_name: {judge: ranked, ranks: [open-access, "*"]}
  aws_dms_endpoint:
    controls:
      ssl_mode: {judge: ranked, ranks: [none, require, verify-ca, verify-full], default: none}
