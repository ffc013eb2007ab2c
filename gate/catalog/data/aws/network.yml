rule_fields:
  protocol: [protocol, ip_protocol]
  port_bounds: [from_port, to_port]
  peers: [cidr_blocks, ipv6_cidr_blocks, prefix_list_ids, security_groups, self, source_security_group_id,
          cidr_ipv4, cidr_ipv6, prefix_list_id, referenced_security_group_id, cidr_block, ipv6_cidr_block]
  direction: [type, egress]
  verdict: [action, rule_action]
  order: [rule_no, rule_number]
  notes: [description]

types:
  aws_security_group: &security_group
    controls:
      ingress: {judge: network, direction: ingress}
      egress: {judge: network, direction: egress}
    echoes:
      ingress:
        - {of: aws_vpc_security_group_ingress_rule, link: {security_group_id: [id]}}
        - {of: aws_security_group_rule, link: {security_group_id: [id]}}
      egress:
        - {of: aws_vpc_security_group_egress_rule, link: {security_group_id: [id]}}
        - {of: aws_security_group_rule, link: {security_group_id: [id]}}
      tags: &ec2_tag
        - {of: aws_ec2_tag, link: {resource_id: [id]}, value: key}
      tags_all: *ec2_tag
  aws_default_security_group: *security_group
  aws_vpc_security_group_ingress_rule:
    rule: {judge: network, direction: ingress}
    holds_nothing: true
    attaches_to: {security_group_id: aws_security_group}
  aws_vpc_security_group_egress_rule:
    rule: {judge: network, direction: egress}
    holds_nothing: true
    attaches_to: {security_group_id: aws_security_group}
  aws_security_group_rule:
    rule: {judge: network}
    holds_nothing: true
    attaches_to: {security_group_id: aws_security_group}
  # Only the rules themselves say what they admit, so the ids are no control.
  aws_vpc_security_group_rules_exclusive:
    holds_nothing: true
    guard: high
  aws_ec2_managed_prefix_list:
    controls:
      entry.cidr: {judge: addresses}
    echoes:
      entry:
        - {of: aws_ec2_managed_prefix_list_entry, link: {prefix_list_id: [id]}, match: {cidr: cidr}}
    keys: {entry: cidr}
    cosmetic: [entry.description]
    revision: version
  aws_ec2_managed_prefix_list_entry:
    controls:
      cidr: {judge: addresses}
    holds_nothing: true
    attaches_to: {prefix_list_id: aws_ec2_managed_prefix_list}

  # Never critical: most ACLs admit everything, as AWS's default does, and leave the filtering to security groups.
  aws_network_acl:
    controls:
      ingress: &acl_ingress {judge: network, direction: ingress, severity: high}
      egress: &acl_egress {judge: network, direction: egress, severity: high}
      subnet_ids: {judge: guards}
    echoes:
      ingress: &acl_rule
        - {of: aws_network_acl_rule, link: {network_acl_id: [id]}}
      egress: *acl_rule
      subnet_ids:
        - {of: aws_network_acl_association, link: {network_acl_id: [id]}, value: subnet_id}
      tags: *ec2_tag
      tags_all: *ec2_tag
    guard: high
  aws_default_network_acl:
    controls:
      ingress: *acl_ingress
      egress: *acl_egress
    echoes:
      ingress: *acl_rule
      egress: *acl_rule
    # Every subnet without an ACL of its own joins this list.
    computed: [subnet_ids]
    holds_nothing: true
  aws_network_acl_rule:
    rule: {judge: network, severity: high}
    holds_nothing: true
    attaches_to: {network_acl_id: aws_network_acl}
  aws_network_acl_association:
    controls:
      network_acl_id: {judge: pinned}
    holds_nothing: true

  aws_route_table:
    controls: &route_controls
      route: {judge: grants, widens: ["*=igw-*", "*=pcx-*", "*=tgw-*", "*=vgw-*", "*=eni-*"]}
    echoes: &route_echoes
      route:
        - of: aws_route
          link: {route_table_id: [id]}
          match:
            cidr_block: destination_cidr_block
            ipv6_cidr_block: destination_ipv6_cidr_block
            destination_prefix_list_id: destination_prefix_list_id
      propagating_vgws:
        - {of: aws_vpn_gateway_route_propagation, link: {route_table_id: [id]}, value: vpn_gateway_id}
      tags: *ec2_tag
      tags_all: *ec2_tag
    holds_nothing: true
  aws_default_route_table:
    controls: *route_controls
    echoes: *route_echoes
    holds_nothing: true
  aws_route:
    controls:
      gateway_id: {judge: grants, widens: ["igw-*", "vgw-*"]}
      network_interface_id: {judge: grants}
      transit_gateway_id: {judge: grants}
      vpc_peering_connection_id: {judge: grants}
    holds_nothing: true
    attaches_to: {route_table_id: aws_route_table}
  aws_route_table_association:
    controls:
      route_table_id: {judge: pinned}
    holds_nothing: true
  aws_main_route_table_association:
    controls:
      route_table_id: {judge: pinned}
    holds_nothing: true
  aws_vpn_gateway_route_propagation: {holds_nothing: true}

  aws_vpc:
    echoes:
      dhcp_options_id:
        - {of: aws_vpc_dhcp_options_association, link: {vpc_id: [id]}}
      main_route_table_id: &main_route_table
        - {of: aws_main_route_table_association, link: {vpc_id: [id]}}
      default_route_table_id: *main_route_table
      assign_generated_ipv6_cidr_block: &ipv6_block
        - {of: aws_vpc_ipv6_cidr_block_association, link: {vpc_id: [id]}}
      ipv6_association_id: *ipv6_block
      ipv6_cidr_block: *ipv6_block
      ipv6_cidr_block_network_border_group: *ipv6_block
      ipv6_ipam_pool_id: *ipv6_block
      tags: *ec2_tag
      tags_all: *ec2_tag
    state_only: [ipv4_ipam_pool_id, ipv4_netmask_length, ipv6_netmask_length]
  aws_vpc_dhcp_options_association: {holds_nothing: true}
  aws_subnet:
    controls:
      map_public_ip_on_launch: {judge: off, default: false}
    echoes:
      tags: *ec2_tag
      tags_all: *ec2_tag
  aws_ec2_tag:
    cosmetic: [value]
    holds_nothing: true
  aws_internet_gateway:
    controls:
      vpc_id: {judge: grants}
    echoes:
      vpc_id:
        - {of: aws_internet_gateway_attachment, link: {internet_gateway_id: [id]}}
    holds_nothing: true
  aws_internet_gateway_attachment: {holds_nothing: true}
  aws_vpn_gateway:
    echoes:
      vpc_id:
        - {of: aws_vpn_gateway_attachment, link: {vpn_gateway_id: [id]}}
  aws_vpn_gateway_attachment: {holds_nothing: true}
  aws_nat_gateway:
    controls:
      connectivity_type: {judge: ranked, ranks: [public, private], default: public}
    echoes:
      secondary_allocation_ids:
        - {of: aws_nat_gateway_eip_association, link: {nat_gateway_id: [id]}, value: allocation_id}
    computed: [secondary_private_ip_address_count, secondary_private_ip_addresses]
  aws_eip:
    controls:
      instance: {judge: grants}
      network_interface: {judge: grants}
    echoes:
      instance:
        - &by_allocation {of: aws_eip_association, link: &allocation {allocation_id: [id, allocation_id]}}
      network_interface:
        - *by_allocation
        - {of: aws_nat_gateway, link: *allocation}
        - {of: aws_nat_gateway, link: {secondary_allocation_ids: [id]}}
        - {of: aws_nat_gateway, link: {availability_zone_address.allocation_ids: [id]}}
        - {of: aws_nat_gateway_eip_association, link: *allocation}
        - {of: aws_lb, link: {subnet_mapping.allocation_id: [id]}}
        - {of: aws_transfer_server, link: {endpoint_details.address_allocation_ids: [id]}}
    state_only: [associate_with_private_ip]
    plain: [public_ipv4_pool]
  aws_eip_association:
    controls:
      instance_id: {judge: grants}
    state_only: [allow_reassociation]
    plain: [public_ip]
    holds_nothing: true
    attaches_to: {instance_id: aws_instance}
  aws_network_interface:
    controls:
      security_groups: &groups {judge: grants, default: "sg-*"}  # the network's default group
      source_dest_check: {judge: on, default: true}
    echoes:
      security_groups:
        - {of: aws_network_interface_sg_attachment, link: {network_interface_id: [id]}, value: security_group_id}
    # An instance or a launch template can claim the interface as well as an attachment can.
    computed: [attachment]
    state_only: [ipv6_address_list_enabled, private_ip_list_enabled]
  aws_network_interface_attachment: {holds_nothing: true}
  aws_network_interface_sg_attachment:
    controls:
      security_group_id: {judge: grants}
    holds_nothing: true
    attaches_to: {network_interface_id: aws_network_interface}

  aws_vpc_endpoint:
    controls:
      # The default endpoint policy allows everything to everyone, and grants nothing by itself.
      policy: &endpoint_policy {judge: policy, severity: high}
      security_group_ids: *groups
    echoes:
      policy:
        - {of: aws_vpc_endpoint_policy, link: {vpc_endpoint_id: [id]}}
      private_dns_enabled:
        - {of: aws_vpc_endpoint_private_dns, link: {vpc_endpoint_id: [id]}}
      route_table_ids:
        - {of: aws_vpc_endpoint_route_table_association, link: {vpc_endpoint_id: [id]}, value: route_table_id}
      security_group_ids:
        - {of: aws_vpc_endpoint_security_group_association, link: {vpc_endpoint_id: [id]}, value: security_group_id}
      subnet_ids:
        - {of: aws_vpc_endpoint_subnet_association, link: {vpc_endpoint_id: [id]}, value: subnet_id}
      subnet_configuration:
        - {of: aws_vpc_endpoint_subnet_association, link: {vpc_endpoint_id: [id]}, match: {subnet_id: subnet_id}}
    keys: {subnet_configuration: subnet_id}
    plain: [subnet_configuration, subnet_ids]
    state_only: [auto_accept]
  aws_vpc_endpoint_policy:
    controls:
      policy: *endpoint_policy
    holds_nothing: true
    guard: high
  aws_vpc_endpoint_route_table_association: {holds_nothing: true}
  aws_vpc_endpoint_subnet_association: {holds_nothing: true}
  aws_vpc_endpoint_security_group_association:
    controls:
      security_group_id: {judge: grants}
    state_only: [replace_default_association]
    holds_nothing: true
    attaches_to: {vpc_endpoint_id: aws_vpc_endpoint}
  aws_vpc_endpoint_service:
    controls:
      acceptance_required: {judge: on}
      allowed_principals: {judge: grants}
    echoes:
      allowed_principals:
        - {of: aws_vpc_endpoint_service_allowed_principal, link: {vpc_endpoint_service_id: [id]}, value: principal_arn}
  aws_vpc_endpoint_service_allowed_principal:
    controls:
      principal_arn: {judge: grants}
    holds_nothing: true
    attaches_to: {vpc_endpoint_service_id: aws_vpc_endpoint_service}
  aws_vpc_peering_connection:
    controls:
      peer_owner_id: {judge: grants}
    echoes:
      accepter: &peering_options
        - {of: aws_vpc_peering_connection_options, link: {vpc_peering_connection_id: [id]}}
        - {of: aws_vpc_peering_connection_accepter, link: {vpc_peering_connection_id: [id]}}
      requester: *peering_options
    state_only: [auto_accept]
    plain: [accepter, auto_accept, requester]
  aws_vpc_peering_connection_accepter:
    echoes:
      accepter: &accepted_options
        - {of: aws_vpc_peering_connection_options, link: {vpc_peering_connection_id: [id]}}
      requester: *accepted_options
    plain: [accepter, requester]
  aws_ec2_transit_gateway:
    controls:
      auto_accept_shared_attachments: {judge: ranked, ranks: [enable, disable], default: disable}
  aws_vpn_connection:
    controls:
      "tunnel*_ike_versions": {judge: grants, widens: [ikev1]}
  aws_flow_log:
    controls:
      log_destination: {judge: pinned}
      traffic_type: {judge: ranked, ranks: [ACCEPT, REJECT, ALL]}
    guard: high

  aws_vpc_peering_connection_options: {plain: [accepter, requester]}
  aws_ec2_transit_gateway_peering_attachment:
    controls:
      peer_account_id: {judge: grants}
  aws_network_interface_permission:
    controls:
      aws_account_id: {judge: grants}
    attaches_to: {network_interface_id: aws_network_interface}
  "aws_dx_hosted_*":
    controls:
      owner_account_id: {judge: grants}
  aws_vpc_block_public_access_options:
    controls:
      internet_gateway_block_mode: {judge: ranked, ranks: ["off", block-ingress, block-bidirectional]}
    guard: high
  aws_vpc_block_public_access_exclusion:
    controls:
      internet_gateway_exclusion_mode:
        judge: ranked
        ranks: [allow-bidirectional, allow-egress, no exclusion]
        default: no exclusion
    attaches_to: {subnet_id: aws_subnet, vpc_id: aws_vpc}
  aws_ec2_client_vpn_authorization_rule:
    controls:
      access_group_id: {judge: grants}
      authorize_all_groups: {judge: off, default: false}
      target_network_cidr: {judge: addresses, severity: high}
    holds_nothing: true
    attaches_to: {client_vpn_endpoint_id: aws_ec2_client_vpn_endpoint}
  aws_networkfirewall_firewall:
    controls:
      firewall_policy_arn: {judge: pinned}
    guard: high
  aws_networkfirewall_firewall_policy:
    controls:
      firewall_policy.stateful_default_actions: {judge: guards}
      firewall_policy.stateful_rule_group_reference.resource_arn: {judge: guards}
      firewall_policy.stateless_default_actions: &passes {judge: grants, widens: ["aws:pass"]}
      firewall_policy.stateless_fragment_default_actions: *passes
      firewall_policy.stateless_rule_group_reference.resource_arn: {judge: guards}
    keys:
      firewall_policy.stateful_rule_group_reference: resource_arn
      firewall_policy.stateless_rule_group_reference: resource_arn
  aws_networkfirewall_rule_group: {content: [rule_group.rules_source, rules]}
  aws_networkfirewall_logging_configuration: {guard: high}
  aws_route53_resolver_firewall_rule_group_association: {guard: high}
  aws_route53_resolver_query_log_config_association: {guard: high}
  "aws_verifiedaccess_*": {content: [policy_document]}
  aws_vpclattice_auth_policy:
    controls:
      # Like an API's policy, it mostly names everyone and narrows by its conditions.
      policy: {judge: policy, severity: high}
    guard: high
