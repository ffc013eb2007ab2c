types:
  azurerm_log_analytics_workspace:
    controls:
      daily_quota_gb: {judge: higher, unlimited: [-1], default: -1}
      internet_ingestion_enabled: {judge: off, default: true}
      internet_query_enabled: {judge: off, default: true}
      local_authentication_disabled: {judge: on}
      local_authentication_enabled: {judge: off, default: true}
      retention_in_days: {judge: higher}
  azurerm_monitor_diagnostic_setting:
    controls:
      enabled_log: {judge: guards}
      eventhub_authorization_rule_id: {judge: pinned}
      log_analytics_workspace_id: {judge: pinned}
      storage_account_id: {judge: pinned}
    keys: {metric: category}
    guard: high
  azurerm_monitor_activity_log_alert:
    watches: true
    controls:
      action: {judge: guards}
      enabled: {judge: on}
      scopes: {judge: guards}
    holds_nothing: true
  azurerm_network_watcher_flow_log:
    controls:
      enabled: {judge: on}
      retention_policy.days: {judge: higher, unlimited: [0]}
      storage_account_id: {judge: pinned}
      traffic_analytics.enabled: {judge: on}
    plain: [retention_policy.enabled]
    guard: high
  azurerm_security_center_subscription_pricing:
    controls:
      extension: {judge: guards}
      tier: {judge: ranked, ranks: [Free, Standard]}
    guard: high
  azurerm_security_center_auto_provisioning:
    controls:
      auto_provision: {judge: ranked, ranks: ["Off", "On"]}
  azurerm_security_center_contact:
    controls:
      email: {judge: present}
      phone: {judge: present}
  azurerm_log_analytics_storage_insights:
    controls:
      blob_container_names: {judge: guards}
      table_names: {judge: guards}
  azurerm_monitor_metric_alert:
    plain: [application_insights_web_test_location_availability_criteria, criteria, dynamic_criteria]
