types:
  azurerm_mssql_server:
    controls:
      azuread_administrator.azuread_authentication_only: {judge: on}
      azuread_administrator.object_id: {judge: grants}
      express_vulnerability_assessment_enabled: {judge: on}
      minimum_tls_version: &tls {judge: ranked, ranks: [Disabled, "1.0", "1.1", "1.2", "1.3"]}
      outbound_network_restriction_enabled: {judge: on}
      public_network_access_enabled: &opens {judge: off, severity: critical, default: true}
      transparent_data_encryption_key_vault_key_id: {judge: pinned}
    echoes:
      transparent_data_encryption_key_vault_key_id:
        - {of: azurerm_mssql_server_transparent_data_encryption, link: {server_id: [id]}}
  azurerm_mssql_server_transparent_data_encryption:
    controls:
      key_vault_key_id: {judge: present}
    guard: high
  "azurerm_*_extended_auditing_policy":
    controls:
      audit_actions_and_groups: {judge: guards}
      enabled: {judge: on}
      log_monitoring_enabled: {judge: on}
      retention_in_days: {judge: higher, unlimited: [0], default: 0}
      storage_endpoint: {judge: pinned}
    guard: high
  "azurerm_*_security_alert_policy":
    controls:
      disabled_alerts: {judge: grants}
      email_account_admins: {judge: on}
      email_account_admins_enabled: {judge: on}
      email_addresses: {judge: present}
      policy_state: &state {judge: ranked, ranks: [Disabled, New, Enabled]}
      retention_days: {judge: higher, unlimited: [0], default: 0}
      state: *state
    guard: high
  "azurerm_*_vulnerability_assessment":
    controls:
      recurring_scans.emails: {judge: present}
    guard: high
  azurerm_mssql_database:
    controls:
      geo_backup_enabled: {judge: on}
      ledger_enabled: {judge: on}
      long_term_retention_policy.monthly_retention: {judge: higher}
      long_term_retention_policy.weekly_retention: {judge: higher}
      long_term_retention_policy.yearly_retention: {judge: higher}
      short_term_retention_policy.retention_days: {judge: higher}
      threat_detection_policy.disabled_alerts: {judge: grants}
      threat_detection_policy.state: {judge: ranked, ranks: [Disabled, Enabled], default: Disabled}
      transparent_data_encryption_enabled: {judge: on}
      transparent_data_encryption_key_vault_key_id: {judge: present}
  azurerm_mssql_firewall_rule:
    rule: &firewall_rule {judge: network, direction: ingress}
    holds_nothing: true
    attaches_to: {server_id: azurerm_mssql_server}

  azurerm_postgresql_flexible_server:
    controls:
      authentication.active_directory_auth_enabled: {judge: on}
      authentication.password_auth_enabled: {judge: off, default: true}
      backup_retention_days: {judge: higher}
      customer_managed_key.key_vault_key_id: {judge: pinned}
      geo_redundant_backup_enabled: {judge: on}
      high_availability.mode: {judge: present}
      public_network_access_enabled: *opens
    # Failover swaps the two zones.
    computed: [high_availability.standby_availability_zone, zone]
    autoscaled: [storage_mb, storage_tier]
  azurerm_postgresql_flexible_server_firewall_rule:
    rule: *firewall_rule
    holds_nothing: true
    attaches_to: {server_id: azurerm_postgresql_flexible_server}
  azurerm_postgresql_firewall_rule:
    rule: *firewall_rule
    holds_nothing: true
    attaches_to: {server_name: azurerm_postgresql_server}
  # A server's setting is a name and a value. The general rules know those that speak of logs and of TLS.
  "azurerm_postgresql_*configuration":
    controls:
      "value.connection_throttl*": {judge: ranked, ranks: ["off", "on"]}
  azurerm_mysql_flexible_server_configuration:
    controls:
      value.local_infile: {judge: ranked, ranks: ["on", "off"], default: "off"}
  azurerm_mysql_flexible_server:
    controls:
      backup_retention_days: {judge: higher}
      customer_managed_key.key_vault_key_id: {judge: pinned}
      geo_redundant_backup_enabled: {judge: on}
      high_availability.mode: {judge: present}
      public_network_access: {judge: ranked, ranks: [Enabled, Disabled], default: Enabled, severity: critical}
    computed: [high_availability.standby_availability_zone, zone]
    autoscaled: [storage.iops, storage.size_gb]
  azurerm_mysql_flexible_server_firewall_rule:
    rule: *firewall_rule
    holds_nothing: true
    attaches_to: {server_name: azurerm_mysql_flexible_server}
  azurerm_synapse_workspace:
    controls:
      customer_managed_key.key_versionless_id: {judge: pinned}
  azurerm_synapse_firewall_rule:
    rule: *firewall_rule
    holds_nothing: true
    attaches_to: {synapse_workspace_id: azurerm_synapse_workspace}

  azurerm_cosmosdb_account:
    controls:
      backup.retention_in_hours: {judge: higher}
      backup.type: {judge: ranked, ranks: [Periodic, Continuous]}
      # An account with no filter is open, as every new one is.
      ip_range_filter: {judge: addresses, severity: high, open_when_empty: true}
      is_virtual_network_filter_enabled: {judge: on}
      key_vault_key_id: {judge: pinned}
      local_authentication_disabled: {judge: on}
      minimal_tls_version: {judge: ranked, ranks: [Tls, Tls11, Tls12]}
      network_acl_bypass_for_azure_services: {judge: off, default: false}
      network_acl_bypass_ids: {judge: grants}
      public_network_access_enabled: *opens
      virtual_network_rule: {judge: grants}
    keys: {geo_location: location}
  azurerm_redis_cache:
    controls:
      access_keys_authentication_enabled: {judge: off, default: true}
      minimum_tls_version: *tls
      non_ssl_port_enabled: {judge: off, default: false}
      public_network_access_enabled: *opens
      redis_configuration.aof_backup_enabled: {judge: on}
      redis_configuration.authentication_enabled: {judge: on, severity: critical, default: true}
      redis_configuration.rdb_backup_enabled: {judge: on}
  # Its bounds have other names than `address_bounds`, so a move of either counts as a weakening.
  azurerm_redis_firewall_rule:
    controls:
      end_ip: {judge: grants, critical: [255.255.255.255]}
      start_ip: {judge: grants}
    holds_nothing: true
    attaches_to: {redis_cache_name: azurerm_redis_cache}
