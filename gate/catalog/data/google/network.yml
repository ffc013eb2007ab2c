rule_fields:
  protocol: [protocol]
  ports: [ports]
  sources: [source_ranges, source_tags, source_service_accounts]
  destinations: [destination_ranges]
  targets: [target_tags, target_service_accounts]
  direction: [direction]
  verdict_blocks: [allow, deny]
  order: [priority]
  disabled: [disabled]
  notes: [description]

types:
  google_compute_firewall:
    rule: {judge: network}
    controls:
      enable_logging: {judge: on}
      log_config: {judge: present}
    holds_nothing: true
    attaches_to: {network: google_compute_network}
  google_compute_network:
    controls:
      auto_create_subnetworks: {judge: off, default: true}
      # Either order can let in what the other kept out.
      network_firewall_policy_enforcement_order: {judge: pinned}
    state_only: [delete_bgp_always_compare_med, delete_default_routes_on_create]
  google_compute_subnetwork:
    controls:
      ipv6_access_type: {judge: grants, widens: [EXTERNAL]}
      log_config.aggregation_interval: {judge: present}
      log_config.flow_sampling: {judge: higher, default: 0}
      private_ip_google_access: {judge: on}
    keys: {secondary_ip_range: range_name}
    state_only: [send_secondary_ip_range_if_empty]
  google_compute_route:
    controls:
      next_hop_gateway: {judge: grants}
      next_hop_ilb: {judge: grants}
      next_hop_instance: {judge: grants}
      next_hop_vpn_tunnel: {judge: grants}
    holds_nothing: true
    attaches_to: {network: google_compute_network}
  google_compute_network_peering:
    controls:
      export_custom_routes: {judge: off, default: false}
      import_custom_routes: {judge: off, default: false}
      peer_network: {judge: grants}
    plain: [export_subnet_routes_with_public_ip, import_subnet_routes_with_public_ip]
    holds_nothing: true
    attaches_to: {network: google_compute_network}
  google_compute_router_nat:
    controls:
      log_config.enable: {judge: on}
      source_subnetwork_ip_ranges_to_nat: {judge: ranked, ranks: ["ALL_SUBNETWORKS_*", LIST_OF_SUBNETWORKS]}
    echoes:
      drain_nat_ips: &nat_addresses
        - {of: google_compute_router_nat_address, link: {router: [router], router_nat: [name]}}
      nat_ips: *nat_addresses
  google_compute_address:
    controls:
      address_type: {judge: ranked, ranks: [EXTERNAL, INTERNAL], default: EXTERNAL}
    state_only: [labels]
  google_compute_backend_service:
    controls:
      edge_security_policy: {judge: pinned}
      iap.enabled: {judge: on, severity: critical, default: false}
      log_config.enable: {judge: on}
      log_config.sample_rate: {judge: higher}
      security_policy: {judge: pinned}
    keys: {backend: group}
    secret: [custom_request_headers]
    plain: [cdn_policy, outlier_detection]
    traces: [iap.oauth2_client_secret_sha256]
  "google_compute_*health_check": {plain: ["*_health_check", log_config]}
  google_compute_security_policy:
    controls:
      adaptive_protection_config.layer_7_ddos_defense_config.enable: {judge: on}
      # The action tells of a rule that comes or goes. The patterns judge only a rule that is edited.
      rule.action:
        {judge: ranked, ranks: [allow, no rule, redirect, throttle, rate_based_ban, "deny*"], default: no rule}
      # Whether a wider match is safer depends on the action.
      "rule*.match": {judge: pinned}
      "rule*.preconfigured_waf_config.exclusion": {judge: grants}
      "rule*.preview": {judge: off, default: true}
      "rule*.rate_limit_threshold.count": &limit {judge: lower, unlimited: [0]}
    echoes:
      rule:
        - {of: google_compute_security_policy_rule, link: {security_policy: [name, id]}, match: {priority: priority}}
    keys: {rule: priority}
    state_only: [labels]
    guard: high
  google_compute_security_policy_rule:
    controls:
      action: {judge: ranked, ranks: [allow, redirect, throttle, rate_based_ban, "deny*"]}
      match: {judge: pinned}
      preconfigured_waf_config.exclusion: {judge: grants}
      preview: {judge: off, default: false}
      rate_limit_options.rate_limit_threshold.count: *limit
    guard: high
  google_compute_ssl_policy:
    controls:
      custom_features: {judge: grants}
      min_tls_version: {judge: ranked, ranks: [TLS_1_0, TLS_1_1, TLS_1_2, TLS_1_3]}
      profile: {judge: ranked, ranks: [CUSTOM, COMPATIBLE, MODERN, RESTRICTED, "FIPS_*"]}
  google_dns_managed_zone:
    controls:
      cloud_logging_config.enable_logging: {judge: on}
      dnssec_config.state: {judge: ranked, ranks: ["off", transfer, "on"], default: "off"}
      force_destroy: {judge: off, default: false}
      private_visibility_config.networks: {judge: grants}
      visibility: {judge: ranked, ranks: [public, private], default: public}
    state_only: [labels]
