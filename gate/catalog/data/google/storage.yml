types:
  google_storage_bucket:
    controls:
      cors.origin: {judge: grants}
      default_event_based_hold: {judge: on}
      deletion_policy: &deletion_policy {judge: ranked, ranks: [DELETE, ABANDON, PREVENT], default: DELETE}
      encryption.default_kms_key_name: {judge: pinned}
      force_destroy: {judge: off, default: false}
      ip_filter.mode: {judge: ranked, ranks: [Disabled, Enabled], default: Disabled}
      ip_filter.public_network_source.allowed_ip_cidr_ranges: {judge: addresses}
      lifecycle_rule: {judge: grants, widens: ["*Delete*"]}
      logging.log_bucket: {judge: pinned}
      public_access_prevention: {judge: ranked, ranks: [inherited, enforced], default: inherited, severity: critical}
      retention_policy.is_locked: {judge: on}
      retention_policy.retention_period: {judge: higher, default: 0}
      soft_delete_policy.retention_duration_seconds: {judge: higher}
      uniform_bucket_level_access: {judge: on}
      versioning.enabled: {judge: on}
    state_only: [labels]
    plain: [logging.log_object_prefix]
  google_storage_bucket_object: {content: [detect_md5hash]}
  google_storage_bucket_acl:
    controls:
      predefined_acl: {judge: grants, critical: ["public*", authenticatedRead]}
      role_entity: {judge: grants, critical: ["*:allUsers", "*:allAuthenticatedUsers"]}
    holds_nothing: true
    attaches_to: {bucket: google_storage_bucket}

  google_sql_database_instance:
    controls:
      deletion_policy: *deletion_policy
      deletion_protection: {judge: on}
      encryption_key_name: {judge: pinned}
      settings.availability_type: {judge: ranked, ranks: [ZONAL, REGIONAL]}
      settings.backup_configuration.backup_retention_settings.retained_backups: {judge: higher}
      settings.backup_configuration.binary_log_enabled: {judge: on}
      settings.backup_configuration.enabled: {judge: on}
      settings.backup_configuration.point_in_time_recovery_enabled: {judge: on}
      settings.backup_configuration.transaction_log_retention_days: {judge: higher}
      settings.connector_enforcement: {judge: ranked, ranks: [NOT_REQUIRED, REQUIRED]}
      # The general rules know the flags that turn a log on. A star also stands for a dot or a space in a name.
      "settings.database_flags.value.cloudsql*enable_pgaudit": &kept_on
        {judge: ranked, ranks: ["off", "on"], default: "off"}
      "settings.database_flags.value.contained*authentication": &kept_off
        {judge: ranked, ranks: ["on", "off"], default: "off"}
      "settings.database_flags.value.cross*ownership*chaining": *kept_off
      "settings.database_flags.value.external*scripts*enabled": *kept_off
      settings.database_flags.value.local_infile: *kept_off
      "settings.database_flags.value.log_*_stats": *kept_off
      settings.database_flags.value.log_min_error_statement:
        {judge: ranked, ranks: [panic, fatal, log, "*"], default: error}
      settings.database_flags.value.log_min_messages:
        {judge: ranked, ranks: [panic, fatal, log, error, "*"], default: warning}
      settings.database_flags.value.log_temp_files: {judge: ranked, ranks: ["-1", "*"], default: "-1"}
      "settings.database_flags.value.remote*access": *kept_off
      settings.database_flags.value.skip_show_database: *kept_on
      settings.deletion_protection_enabled: {judge: on}
      settings.ip_configuration.authorized_networks.value: {judge: addresses}
      settings.ip_configuration.ipv4_enabled: {judge: off, default: true}
      settings.ip_configuration.ssl_mode:
        judge: ranked
        ranks: [ALLOW_UNENCRYPTED_AND_ENCRYPTED, ENCRYPTED_ONLY, TRUSTED_CLIENT_CERTIFICATE_REQUIRED]
      settings.password_validation_policy.enable_password_policy: {judge: on}
      settings.retain_backups_on_delete: {judge: on}
    keys: {settings.ip_configuration.authorized_networks: value}
    computed: [maintenance_version, replica_names, settings.location_preference]
    autoscaled: [node_count, settings.disk_size]
    state_only: [final_backup_description]
    cosmetic: [settings.ip_configuration.authorized_networks.name, settings.user_labels]
    plain: [point_in_time_restore_context, settings.backup_configuration.start_time, settings.deny_maintenance_period,
            settings.insights_config]
    revision: settings.version
  google_sql_database:
    controls:
      deletion_policy: *deletion_policy
  google_sql_user:
    controls:
      database_roles: {judge: grants}
    traces: [sql_server_user_details]
  google_spanner_database:
    controls:
      deletion_policy: *deletion_policy
      deletion_protection: {judge: on}
      encryption_config.kms_key_name: {judge: pinned}
      version_retention_period: {judge: higher, default: 3600}
  google_firestore_database:
    controls:
      cmek_config.kms_key_name: {judge: pinned}
      delete_protection_state: &enabled {judge: ranked, ranks: ["*_UNSPECIFIED", "*_DISABLED", "*_ENABLED"]}
      point_in_time_recovery_enablement: *enabled
  google_redis_instance:
    controls:
      auth_enabled: {judge: on}
      customer_managed_key: {judge: pinned}
      deletion_protection: {judge: on}
      persistence_config.persistence_mode: {judge: ranked, ranks: [DISABLED, RDB]}
      transit_encryption_mode: {judge: ranked, ranks: [DISABLED, SERVER_AUTHENTICATION]}
    computed: [maintenance_version]
    state_only: [labels]

  google_bigquery_dataset:
    controls:
      access: {judge: grants, critical: ["*=allUsers*", "*=allAuthenticatedUsers*"]}
      default_encryption_configuration.kms_key_name: {judge: pinned}
      default_partition_expiration_ms: &expiry {judge: higher, unlimited: [0], default: 0}
      default_table_expiration_ms: *expiry
      delete_contents_on_destroy: {judge: off, default: false}
      deletion_policy: *deletion_policy
      max_time_travel_hours: {judge: higher, default: 168}
    echoes:
      access:
        - of: google_bigquery_dataset_access
          link: &dataset {dataset_id: [dataset_id, id], project: [project]}
          match:
            domain: domain
            group_by_email: group_by_email
            iam_member: iam_member
            role: role
            special_group: special_group
            user_by_email: user_by_email
            view.table_id: view.table_id
        - of: google_bigquery_dataset_iam_member
          link: *dataset
          match: {role: role, user_by_email: member}
          respell: &as_access
            "user:": ""
            "serviceAccount:": ""
            "group:": ""
            "domain:": ""
            roles/bigquery.dataOwner: OWNER
            roles/bigquery.dataEditor: WRITER
            roles/bigquery.dataViewer: READER
        - {of: google_bigquery_dataset_iam_member, link: *dataset, respell: *as_access,
           match: {role: role, group_by_email: member}}
        - {of: google_bigquery_dataset_iam_member, link: *dataset, respell: *as_access,
           match: {role: role, domain: member}}
        - {of: google_bigquery_dataset_iam_member, link: *dataset, respell: *as_access,
           match: {role: role, special_group: member}}
        - {of: google_bigquery_dataset_iam_member, link: *dataset, respell: *as_access,
           match: {role: role, iam_member: member}}
        - {of: google_bigquery_dataset_iam_binding, link: *dataset, respell: *as_access,
           match: {role: role, user_by_email: members}}
        - {of: google_bigquery_dataset_iam_binding, link: *dataset, respell: *as_access,
           match: {role: role, group_by_email: members}}
        - {of: google_bigquery_dataset_iam_binding, link: *dataset, respell: *as_access,
           match: {role: role, domain: members}}
        - {of: google_bigquery_dataset_iam_binding, link: *dataset, respell: *as_access,
           match: {role: role, special_group: members}}
        - {of: google_bigquery_dataset_iam_binding, link: *dataset, respell: *as_access,
           match: {role: role, iam_member: members}}
        - {of: google_bigquery_dataset_iam_policy, link: *dataset}
    state_only: [labels]
    cosmetic: [friendly_name]
    revision: last_modified_time
  google_bigquery_dataset_access:
    controls:
      domain: {judge: grants}
      group_by_email: {judge: grants}
      iam_member: &everyone {judge: grants, critical: [allUsers, allAuthenticatedUsers]}
      role: {judge: grants}
      special_group: *everyone
      user_by_email: {judge: grants}
    holds_nothing: true
    attaches_to: {dataset_id: google_bigquery_dataset}
  google_bigquery_table:
    controls:
      deletion_policy: *deletion_policy
      deletion_protection: {judge: on}
      encryption_configuration.kms_key_name: {judge: pinned}
      expiration_time: *expiry
      time_partitioning.expiration_ms: *expiry
    state_only: [ignore_auto_generated_schema, ignore_schema_changes, labels, table_metadata_view]
    cosmetic: [friendly_name]
    plain: ["*require_partition_filter"]
  google_bigquery_routine: {content: [definition_body]}

  google_pubsub_topic:
    controls:
      kms_key_name: {judge: pinned}
      message_retention_duration: {judge: higher}
      message_storage_policy.allowed_persistence_regions: {judge: grants}
    state_only: [labels]
  google_pubsub_subscription:
    controls:
      message_retention_duration: {judge: higher, default: 604800}
      push_config.oidc_token: {judge: present}
      push_config.push_endpoint: {judge: pinned}
      retain_acked_messages: {judge: on}
    state_only: [labels]
    # Push endpoints often carry a token in their query.
    secret: [push_config.push_endpoint]
    plain: [expiration_policy]
