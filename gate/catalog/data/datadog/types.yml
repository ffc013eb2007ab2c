types:
  datadog_monitor:
    controls:
      draft_status: {judge: ranked, ranks: [draft, published], default: published}
    plain: [enable_logs_sample, notify_audit, require_full_window, validate, group_retention_duration, locked]
    state_only: [validate]
    watches: true
    holds_nothing: true
  datadog_monitor_json: &alarm {watches: true, holds_nothing: true}
  datadog_synthetics_test: *alarm
  "datadog_security_monitoring_*rule":
    controls:
      enabled: {judge: "on", default: "true"}
    plain: [validate]
    guard: high
    holds_nothing: true
  "datadog_downtime*": {holds_nothing: true}
  "datadog_dashboard*": {holds_nothing: true}

  datadog_role:
    controls: {permission.id: &grants {judge: grants}}
    computed: [user_count, permission.name]
    plain: [validate]
  datadog_user:
    controls: {roles: *grants}
    computed: [verified]
  datadog_service_account:
    controls: {roles: *grants}
  datadog_user_role:
    controls: {role_id: *grants}
    attaches_to: {user_id: datadog_user}
    holds_nothing: true
  datadog_organization_settings:
    controls:
      settings.saml.enabled: &on {judge: "on"}
      settings.saml_strict_mode.enabled: *on
      settings.saml_autocreate_users_domains.domains: *grants
      settings.saml_autocreate_access_role: {judge: ranked, ranks: [adm, st, ro]}
      settings.private_widget_share: {judge: "off"}
  datadog_ip_allowlist:
    controls: {enabled: *on, entry.cidr_block: {judge: addresses}}
    keys: {entry: cidr_block}
    guard: high
