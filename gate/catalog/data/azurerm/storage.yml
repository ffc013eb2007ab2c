types:
  azurerm_storage_account:
    controls:
      account_replication_type: {judge: ranked, ranks: [LRS, ZRS, "*G*"]}
      allow_nested_items_to_be_public: &opens {judge: off, severity: critical, default: true}
      blob_properties.container_delete_retention_policy.days: &retention {judge: higher, default: 0}
      blob_properties.cors_rule.allowed_origins: {judge: grants}
      blob_properties.delete_retention_policy.days: *retention
      blob_properties.delete_retention_policy.permanent_delete_enabled: {judge: off, default: false}
      blob_properties.restore_policy.days: *retention
      blob_properties.versioning_enabled: {judge: on}
      cross_tenant_replication_enabled: {judge: off, default: false}
      customer_managed_key.key_vault_key_id: {judge: pinned}
      https_traffic_only_enabled: {judge: on}
      immutability_policy.allow_protected_append_writes: {judge: off, default: true}
      immutability_policy.period_since_creation_in_days: *retention
      immutability_policy.state: {judge: ranked, ranks: [Disabled, Unlocked, Locked]}
      infrastructure_encryption_enabled: {judge: on}
      local_user_enabled: {judge: off, default: true}
      min_tls_version: {judge: ranked, ranks: [TLS1_0, TLS1_1, TLS1_2, TLS1_3]}
      network_rules.bypass: &bypass {judge: grants, widens: [AzureServices, Logging, Metrics]}
      network_rules.default_action: &default_action
        judge: ranked
        ranks: [Allow, Deny]
        default: Allow
        severity: critical
      network_rules.ip_rules: {judge: addresses}
      network_rules.private_link_access: {judge: grants}
      network_rules.virtual_network_subnet_ids: {judge: grants}
      public_network_access_enabled: *opens
      sas_policy.expiration_period: {judge: present}
      sftp_enabled: {judge: off, default: false}
      share_properties.retention_policy.days: *retention
      shared_access_key_enabled: {judge: off, default: true}
    echoes:
      customer_managed_key:
        - {of: azurerm_storage_account_customer_managed_key, link: &account {storage_account_id: [id]}}
      network_rules:
        - {of: azurerm_storage_account_network_rules, link: *account}
      queue_properties:
        - {of: azurerm_storage_account_queue_properties, link: *account}
      static_website:
        - {of: azurerm_storage_account_static_website, link: *account}
    plain: [queue_properties.hour_metrics, queue_properties.minute_metrics]
  azurerm_storage_account_network_rules:
    controls:
      bypass: *bypass
      default_action: *default_action
      ip_rules: {judge: addresses}
      private_link_access: {judge: grants}
      virtual_network_subnet_ids: {judge: grants}
    holds_nothing: true
    guard: critical
  azurerm_storage_account_customer_managed_key:
    controls:
      key_name: {judge: pinned}
      key_vault_id: {judge: pinned}
      key_vault_key_id: {judge: pinned}
    guard: high
  azurerm_storage_account_queue_properties:
    controls:
      logging.delete: {judge: on}
      logging.read: {judge: on}
      logging.write: {judge: on}
    holds_nothing: true
  azurerm_storage_account_static_website: {holds_nothing: true}
  azurerm_storage_management_policy:
    controls:
      rule.actions.base_blob.delete_after_days_since_creation_greater_than: &expiry
        judge: higher
        unlimited: [-1]
        default: -1
      rule.actions.base_blob.delete_after_days_since_modification_greater_than: *expiry
      rule.actions.version.delete_after_days_since_creation: *expiry
    holds_nothing: true
  azurerm_storage_container:
    controls:
      container_access_type:
        judge: ranked
        ranks: [container, blob, private]
        default: private
        critical: [container, blob]
      has_immutability_policy: {judge: on}
      has_legal_hold: {judge: on}
    echoes:
      has_immutability_policy:
        - of: azurerm_storage_container_immutability_policy
          link: {storage_container_resource_manager_id: [id, resource_manager_id]}
    cosmetic: [metadata]
    plain: [encryption_scope_override_enabled]
  azurerm_storage_container_immutability_policy:
    controls:
      immutability_period_in_days: {judge: higher}
    guard: high
  azurerm_managed_disk:
    controls:
      disk_encryption_set_id: {judge: pinned}
      network_access_policy: {judge: ranked, ranks: [AllowAll, AllowPrivate, DenyAll], default: AllowAll}
      public_network_access_enabled: {judge: off, default: true}

  azurerm_recovery_services_vault:
    controls:
      cross_region_restore_enabled: {judge: on}
      encryption.key_id: {judge: pinned}
      immutability: {judge: ranked, ranks: [Disabled, Unlocked, Locked], default: Disabled}
      public_network_access_enabled: {judge: off, default: true}
      soft_delete_enabled: {judge: on}
  azurerm_backup_policy_vm:
    controls:
      instant_restore_retention_days: {judge: higher}
      retention_daily.count: *retention
      retention_monthly.count: *retention
      retention_weekly.count: *retention
      retention_yearly.count: *retention
    guard: high
  azurerm_backup_protected_vm:
    controls:
      backup_policy_id: {judge: pinned}
    guard: high
