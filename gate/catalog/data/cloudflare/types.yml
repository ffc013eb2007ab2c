# Version 5 of the provider renamed many types, and made objects of blocks. These entries cover versions 4 and 5.
types:
  "cloudflare_*":
    computed: ["*_modified_on", last_used_on]

  cloudflare_zone:
    # A paused zone sends its traffic past every protection.
    controls: {paused: &off {judge: "off"}}
    computed: [status, activated_on, development_mode, meta, permissions]
  cloudflare_zone_settings_override:
    controls:
      settings.ssl: &ssl {judge: ranked, ranks: ["off", flexible, full, strict or origin_pull]}
      settings.min_tls_version: &tls {judge: ranked, ranks: ["1.0", "1.1", "1.2", "1.3"]}
      settings.tls_1_3: &switch {judge: ranked, ranks: ["off", "*"]}
      settings.always_use_https: *switch
      settings.automatic_https_rewrites: *switch
      settings.tls_client_auth: *switch
      settings.browser_check: *switch
      settings.waf: *switch
      settings.security_level: &level {judge: ranked, ranks: ["off", essentially_off, low, "*"]}
      settings.security_header.enabled: &on {judge: "on"}
      settings.security_header.include_subdomains: *on
      settings.security_header.nosniff: *on
      settings.security_header.max_age: {judge: higher}
    plain: [settings.http2, settings.http3, settings.origin_max_http_version, settings.hotlink_protection]
  cloudflare_zone_setting: &any_setting
    controls:
      value.ssl: *ssl
      value.min_tls_version: *tls
      value.tls_1_3: *switch
      value.always_use_https: *switch
      value.automatic_https_rewrites: *switch
      value.tls_client_auth: *switch
      value.browser_check: *switch
      value.waf: *switch
      value.security_level: *level
      value.strict_transport_security.enabled: *on
      value.strict_transport_security.max_age: {judge: higher}
    plain: [value.hotlink_protection, value.origin_max_http_version]
    computed: [time_remaining, editable]
    holds_nothing: true
  cloudflare_hostname_tls_setting: *any_setting
  cloudflare_zone_dnssec:
    controls:
      status: {judge: ranked, ranks: ["*disabled or error", "*"]}
    guard: high
  cloudflare_zone_hold: &protection {guard: high, holds_nothing: true}
  "cloudflare_authenticated_origin_pulls*":
    controls: {enabled: *on, config.enabled: *on}
  cloudflare_record: &record
    controls: {proxied: *on}
    computed: [meta, metadata, proxiable]
  cloudflare_dns_record: *record
  cloudflare_load_balancer:
    controls: {proxied: *on}

  cloudflare_ruleset:
    controls:
      # A rule that is not there does as little as one that only logs, redirects or caches.
      rules.action:
        judge: ranked
        ranks: [skip, log* or redirect or rewrite or route or set_* or compress_response or serve_error,
                "*challenge", "*"]
        default: log
      rules.enabled: &on_unless_set {judge: "on", default: "true"}
      rules.action_parameters.ssl: {judge: ranked, ranks: ["off", flexible, full, "*"], default: full}
      rules.action_parameters.phases: &grants {judge: grants}
      rules.action_parameters.products: *grants
      rules.action_parameters.rulesets: *grants
      "rules.action_parameters.overrides.*enabled": *on_unless_set
      "rules.action_parameters.overrides.*action": {judge: ranked, ranks: [log, "*"], default: block}
      rules.ratelimit.requests_per_period: {judge: lower, unlimited: [0]}
    keys: {rules: ref}
    computed: [version]
    guard: high
    holds_nothing: true
  cloudflare_firewall_rule:
    controls:
      action: &verdict {judge: ranked, ranks: ["*bypass* or *allow* or whitelist", "*log*", "*challenge*", "*"]}
      paused: *off
    guard: high
    holds_nothing: true
  cloudflare_filter:
    controls: {paused: *off}
  cloudflare_access_rule:
    controls:
      mode: {judge: ranked, ranks: [whitelist, none, "*challenge", block], default: none}
    account_wide: true
  cloudflare_zone_lockdown:
    controls: {paused: *off, urls: {judge: guards}, configurations.value: {judge: addresses}}
    guard: high
    holds_nothing: true
  cloudflare_rate_limit: *protection
  cloudflare_bot_management:
    controls: {fight_mode: *on, "sbfm_*_automated": *verdict}
    computed: [stale_zone_configuration, using_latest_model]
  cloudflare_page_rule:
    controls:
      actions.disable_security: *off
      actions.always_use_https: *on
      actions.ssl: *ssl
      actions.security_level: *level
      actions.waf: {judge: ranked, ranks: ["off", "*"], default: "on"}
    holds_nothing: true

  "cloudflare_*access_application":
    controls:
      domain: {judge: pinned}
      self_hosted_domains: {judge: guards}
      destinations.uri: {judge: guards}
      allowed_idps: *grants
      policies: *grants
      session_duration: &session {judge: lower}
      options_preflight_bypass: *off
      enable_binding_cookie: *on
      http_only_cookie_attribute: *on
      cors_headers.allow_all_origins: *off
    plain: [skip_interstitial, skip_app_launcher_login_page, auto_redirect_to_identity, service_auth_401_redirect]
    guard: high
    holds_nothing: true
  "cloudflare_*access_policy":
    controls:
      decision: {judge: ranked, ranks: [bypass, non_identity, allow, deny], critical: [bypass]}
      require: &conditions {judge: guards}
      exclude: *conditions
      approval_required: *on
      isolation_required: *on
      session_duration: *session
  "cloudflare_*access_group":
    controls: {require: *conditions, exclude: *conditions}
  # Version 4 has one block of lists, and version 5 one object for each caller.
  cloudflare_access_policy: &lists_of_callers
    controls:
      include.everyone: {judge: "off", severity: critical}
      include.any_valid_service_token: *off
      include.certificate: *off
      "include.*": *grants
  cloudflare_access_group: *lists_of_callers
  cloudflare_zero_trust_access_policy: &callers
    controls:
      include: {judge: grants, critical: ["everyone*"]}
  cloudflare_zero_trust_access_group: *callers
  cloudflare_zero_trust_gateway_policy: &gateway
    controls:
      action: {judge: ranked, ranks: [allow or off or noscan or noisolate, "*"]}
      enabled: *on
    computed: [version, warning_status]
  cloudflare_teams_rule: *gateway

  cloudflare_api_token: &token
    controls:
      "polic*.permission_groups": *grants
      "polic*.resources": *grants
      "polic*.effect": {judge: ranked, ranks: [allow, deny]}
      condition.request_ip.in: {judge: addresses, open_when_empty: true, severity: high}
      condition.request_ip.not_in: {judge: guards}
      expires_on: {judge: present}
  cloudflare_account_token: *token
  cloudflare_account_member:
    controls: {roles: *grants, role_ids: *grants, policies: *grants}
    computed: [user, status]
    account_wide: true
    holds_nothing: true
  cloudflare_account:
    controls: {"*enforce_twofactor": *on}

  cloudflare_r2_managed_domain:
    controls:
      enabled: {judge: "off", severity: critical}
    holds_nothing: true
  cloudflare_r2_custom_domain:
    controls: {enabled: *off, min_tls: *tls}
    computed: [status]
    attaches_to: {bucket_name: cloudflare_r2_bucket}
    holds_nothing: true
  cloudflare_r2_bucket_lock:
    controls: {rules.enabled: *on, rules.condition.max_age_seconds: {judge: higher}}
    guard: high
    holds_nothing: true

  cloudflare_logpush_job:
    controls: {enabled: *on, destination_conf: {judge: pinned}}
    computed: [error_message, last_complete, last_error]
    guard: high
    holds_nothing: true
  cloudflare_notification_policy:
    controls: {enabled: *on}
    watches: true
    holds_nothing: true
  cloudflare_healthcheck:
    computed: [status, failure_reason]
    watches: true
    holds_nothing: true
  cloudflare_zero_trust_tunnel_cloudflared:
    computed: [status, connections, conns_active_at, conns_inactive_at]
  cloudflare_certificate_pack:
    computed: [status, certificates, primary_certificate, validation_errors, validation_records]
  cloudflare_custom_hostname:
    computed: [status, verification_errors, "ownership_verification*"]
  cloudflare_list:
    computed: [num_items, num_referencing_filters]
  "cloudflare_worker*_script":
    content: [content, content_sha256]
    computed: [startup_time_ms, last_deployed_from, placement_status]
