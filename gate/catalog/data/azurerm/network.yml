rule_fields:
  protocol: [protocol]
  ports: [destination_port_range, destination_port_ranges]
  source_ports: [source_port_range, source_port_ranges]
  address_bounds: [start_ip_address, end_ip_address]
  sources: [source_address_prefix, source_address_prefixes, source_application_security_group_ids]
  destinations: [destination_address_prefix, destination_address_prefixes, destination_application_security_group_ids]
  direction: [direction]
  verdict: [access]
  order: [priority]
  notes: [description]

types:
  azurerm_network_security_group:
    controls:
      security_rule: {judge: network}
    echoes:
      security_rule:
        - of: azurerm_network_security_rule
          link: {network_security_group_name: [name], resource_group_name: [resource_group_name]}
    guard: high
  azurerm_network_security_rule:
    rule: {judge: network}
    holds_nothing: true
    attaches_to: {network_security_group_name: azurerm_network_security_group}
  azurerm_subnet_network_security_group_association: &group_association
    controls:
      network_security_group_id: {judge: pinned}
    holds_nothing: true
    guard: high
  azurerm_network_interface_security_group_association: *group_association

  azurerm_virtual_network:
    controls:
      ddos_protection_plan.enable: {judge: on}
      encryption.enforcement: {judge: ranked, ranks: [AllowUnencrypted, DropUnencrypted]}
      subnet.route_table_id: {judge: pinned}
      subnet.security_group: {judge: pinned}
    echoes:
      dns_servers:
        - {of: azurerm_virtual_network_dns_servers, link: {virtual_network_id: [id]}}
      subnet:
        - of: azurerm_subnet
          link: {virtual_network_name: [name], resource_group_name: [resource_group_name]}
          match: {name: name}
          set_by:
            route_table_id: [azurerm_subnet_route_table_association, subnet_id]
            security_group: [azurerm_subnet_network_security_group_association, subnet_id]
  azurerm_virtual_network_dns_servers: {holds_nothing: true}
  azurerm_subnet:
    controls:
      default_outbound_access_enabled: {judge: off, default: true}
      private_endpoint_network_policies:
        judge: ranked
        ranks: [Disabled, RouteTableEnabled, NetworkSecurityGroupEnabled, Enabled]
  azurerm_virtual_network_peering:
    controls:
      allow_forwarded_traffic: {judge: off, default: false}
      allow_gateway_transit: {judge: off, default: false}
      remote_virtual_network_id: {judge: grants}
    state_only: [triggers]
    holds_nothing: true
    attaches_to: {virtual_network_name: azurerm_virtual_network}
  azurerm_route_table:
    controls:
      route: {judge: grants, widens: ["*next_hop_type=Internet*", "*next_hop_type=Virtual*"]}
    echoes:
      route:
        - of: azurerm_route
          link: {route_table_name: [name], resource_group_name: [resource_group_name]}
          match: {name: name}
    holds_nothing: true
  azurerm_route:
    controls:
      next_hop_in_ip_address: {judge: pinned}
      next_hop_type: {judge: grants, widens: [Internet, "Virtual*"]}
    holds_nothing: true
    attaches_to: {route_table_name: azurerm_route_table}
  azurerm_subnet_route_table_association:
    controls:
      route_table_id: {judge: pinned}
    holds_nothing: true
  azurerm_subnet_nat_gateway_association: {holds_nothing: true}
  azurerm_nat_gateway_public_ip_association: {holds_nothing: true}

  azurerm_public_ip:
    controls:
      ddos_protection_mode: {judge: ranked, ranks: [Disabled, VirtualNetworkInherited, Enabled]}
  azurerm_network_interface:
    controls:
      ip_configuration.public_ip_address_id: {judge: grants}
      ip_forwarding_enabled: {judge: off, default: false}
    computed: [ip_configuration.private_ip_address]
  azurerm_network_interface_backend_address_pool_association: {holds_nothing: true}
  azurerm_lb:
    controls:
      frontend_ip_configuration.public_ip_address_id: {judge: grants}
  azurerm_lb_backend_address_pool:
    holds_nothing: true
  azurerm_application_gateway:
    controls:
      firewall_policy_id: {judge: pinned}
      frontend_ip_configuration.public_ip_address_id: {judge: grants}
      http_listener.protocol: {judge: ranked, ranks: [Http, Https]}
      ssl_policy.cipher_suites: {judge: grants, widens: ["*_3DES_*", "*_CBC_*", "TLS_RSA_*"]}
      ssl_policy.min_protocol_version: {judge: ranked, ranks: [TLSv1_0, TLSv1_1, TLSv1_2, TLSv1_3]}
      waf_configuration.disabled_rule_group: {judge: grants}
      waf_configuration.enabled: {judge: on}
      waf_configuration.exclusion: {judge: grants}
      waf_configuration.firewall_mode: &firewall_mode {judge: ranked, ranks: [Detection, Prevention]}
    plain: [probe]
  azurerm_web_application_firewall_policy:
    controls:
      custom_rules.action: {judge: ranked, ranks: [Allow, Log, JSChallenge, Block]}
      custom_rules.enabled: {judge: on}
      managed_rules.exclusion: {judge: grants}
      managed_rules.managed_rule_set.rule_group_override: {judge: grants}
      policy_settings.enabled: {judge: on}
      policy_settings.mode: *firewall_mode
      policy_settings.request_body_check: {judge: on}
    guard: high
  "azurerm_*frontdoor_firewall_policy":
    controls:
      managed_rule.exclusion: {judge: grants}
      managed_rule.override: {judge: grants}
    guard: high
  azurerm_dns_zone: &zone
    computed: [soa_record.serial_number]
  azurerm_private_dns_zone: *zone
