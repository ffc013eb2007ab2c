opposites:
  Delete: [Create, Put]
  Detach: [Attach]
  Disassociate: [Associate]
  Revoke: [Authorize]
  Remove: [Add]
  Deregister: [Register]
  Schedule: [Cancel]

# EC2 records its newer operations inside OperationRequest, where an entry of a list of texts is {tag, content}.
types:
  aws_security_group: &security_group
    service: ec2
    writes:
      - {event: AuthorizeSecurityGroupIngress, names: &group {groupId: [id]}, adds: {ingress: ipPermissions}}
      - {event: RevokeSecurityGroupIngress, names: *group, removes: {ingress: ipPermissions}}
      - {event: AuthorizeSecurityGroupEgress, names: *group, adds: {egress: ipPermissions}}
      - {event: RevokeSecurityGroupEgress, names: *group, removes: {egress: ipPermissions}}
      # The older form has one rule at the top of the request.
      - {event: AuthorizeSecurityGroupIngress, names: *group, adds: {ingress: ""}, only_if: &flat {ipPermissions: ""}}
      - {event: RevokeSecurityGroupIngress, names: *group, removes: {ingress: ""}, only_if: *flat}
      # When a request names the other group by its name, only the response has that group's id.
      - {event: AuthorizeSecurityGroupIngress, names: *group, adds: {ingress: response.securityGroupRuleSet}}
      # When a rule is revoked by its id, only the response says what it admitted, and older ones do not.
      - event: RevokeSecurityGroupIngress
        names: *group
        only_if: &unlisted {response.revokedSecurityGroupRuleSet: ""}
        changes: {ingress: securityGroupRuleIds.securityGroupRuleId}
      - event: RevokeSecurityGroupEgress
        names: *group
        only_if: *unlisted
        changes: {egress: securityGroupRuleIds.securityGroupRuleId}
      - {event: RevokeSecurityGroupIngress, names: *group, removes: {ingress: response.revokedSecurityGroupRuleSet}}
      - {event: RevokeSecurityGroupEgress, names: *group, removes: {egress: response.revokedSecurityGroupRuleSet}}
      - event: ModifySecurityGroupRules
        replaces: true
        names: {ModifySecurityGroupRulesRequest.GroupId: [id]}
        adds:
          ingress: &modified ModifySecurityGroupRulesRequest.SecurityGroupRule.SecurityGroupRule
          egress: *modified
      - {event: UpdateSecurityGroupRuleDescriptionsIngress, names: *group, describes: {ingress: ipPermissions}}
      - {event: UpdateSecurityGroupRuleDescriptionsEgress, names: *group, describes: {egress: ipPermissions}}
      - {event: DeleteSecurityGroup, names: *group, deletes: true}
      - &tag {event: CreateTags, names: {resourcesSet.resourceId: [id]}, adds: {tags: tagSet}}
      - &untag {event: DeleteTags, names: {resourcesSet.resourceId: [id]}, removes: {tags: tagSet}}
  aws_default_security_group: *security_group
  aws_vpc_security_group_ingress_rule:
    service: ec2
    writes:
      - &modify_rule
        event: ModifySecurityGroupRules
        replaces: true
        names: {ModifySecurityGroupRulesRequest.SecurityGroupRule.SecurityGroupRuleId: [security_group_rule_id]}
        adds: {rule: *modified}
      - &revoke_ingress_id
        event: RevokeSecurityGroupIngress
        names: &rule_id {securityGroupRuleIds.securityGroupRuleId: [security_group_rule_id]}
        deletes: true
      - &revoked_ingress_id
        event: RevokeSecurityGroupIngress
        names: &revoked_id {response.revokedSecurityGroupRuleSet.securityGroupRuleId: [security_group_rule_id]}
        deletes: true
      - &revoke_ingress
        event: RevokeSecurityGroupIngress
        names: &in_group {groupId: [security_group_id]}
        removes: {rule: ipPermissions}
      - &revoke_flat {event: RevokeSecurityGroupIngress, names: *in_group, removes: {rule: ""}, only_if: *flat}
      - &describe_ingress
        {event: UpdateSecurityGroupRuleDescriptionsIngress, names: *in_group, describes: {rule: ipPermissions}}
      - &delete_group {event: DeleteSecurityGroup, names: *in_group, deletes: true}
      - *tag
      - *untag
  aws_vpc_security_group_egress_rule:
    service: ec2
    writes:
      - *modify_rule
      - &revoke_egress_id {event: RevokeSecurityGroupEgress, names: *rule_id, deletes: true}
      - &revoked_egress_id {event: RevokeSecurityGroupEgress, names: *revoked_id, deletes: true}
      - &revoke_egress {event: RevokeSecurityGroupEgress, names: *in_group, removes: {rule: ipPermissions}}
      - *delete_group
      - *tag
      - *untag
  aws_security_group_rule:
    service: ec2
    writes: [*modify_rule, *revoke_ingress_id, *revoked_ingress_id, *revoke_ingress, *revoke_flat, *describe_ingress,
             *revoke_egress_id, *revoked_egress_id, *revoke_egress, *delete_group]
  aws_vpc_security_group_rules_exclusive: {service: ec2, writes: [*delete_group]}
  aws_ec2_managed_prefix_list:
    service: ec2
    writes:
      - event: ModifyManagedPrefixList
        names: {ModifyManagedPrefixListRequest.PrefixListId: [id]}
        adds: {entry.cidr: ModifyManagedPrefixListRequest.AddEntry.Cidr}
        removes: {entry.cidr: ModifyManagedPrefixListRequest.RemoveEntry.Cidr}
      - event: RestoreManagedPrefixListVersion
        names: {RestoreManagedPrefixListVersionRequest.PrefixListId: [id]}
        changes: {entry: ""}
      - {event: DeleteManagedPrefixList, names: {DeleteManagedPrefixListRequest.PrefixListId: [id]}, deletes: true}
      - *tag
      - *untag
  aws_ec2_managed_prefix_list_entry:
    service: ec2
    immutable: [cidr]
    writes:
      - event: ModifyManagedPrefixList
        names:
          ModifyManagedPrefixListRequest.PrefixListId: [prefix_list_id]
          ModifyManagedPrefixListRequest.RemoveEntry.Cidr: [cidr]
        deletes: true

  # ReplaceNetworkAclAssociation names neither the subnet nor the ACL that it leaves, so `subnet_ids` has no event.
  aws_network_acl: &network_acl
    service: ec2
    writes:
      - event: CreateNetworkAclEntry
        names: &acl {networkAclId: [id]}
        only_if: &in {egress: false}
        adds: {ingress: ""}
      - {event: CreateNetworkAclEntry, names: *acl, only_if: &out {egress: true}, adds: {egress: ""}}
      - {event: ReplaceNetworkAclEntry, replaces: true, names: *acl, only_if: *in, adds: {ingress: ""}}
      - {event: ReplaceNetworkAclEntry, replaces: true, names: *acl, only_if: *out, adds: {egress: ""}}
      - {event: DeleteNetworkAclEntry, names: *acl, only_if: *in, removes: {ingress: ""}}
      - {event: DeleteNetworkAclEntry, names: *acl, only_if: *out, removes: {egress: ""}}
      # It names the ACL that a subnet moves to, but neither the subnet nor the ACL that it leaves.
      - {event: ReplaceNetworkAclAssociation, names: *acl, changes: {subnet_ids: ""}, only_adds: true}
      - {event: DeleteNetworkAcl, names: *acl, deletes: true}
      - *tag
      - *untag
  aws_default_network_acl: *network_acl
  aws_network_acl_rule:
    service: ec2
    writes:
      - event: ReplaceNetworkAclEntry
        replaces: true
        names: &acl_entry {networkAclId: [network_acl_id], ruleNumber: [rule_number], egress: [egress]}
        adds: {rule: ""}
      - {event: CreateNetworkAclEntry, names: *acl_entry, adds: {rule: ""}}
      - {event: DeleteNetworkAclEntry, names: *acl_entry, deletes: true}
      - {event: DeleteNetworkAcl, names: {networkAclId: [network_acl_id]}, deletes: true}
  # Replacing an association gives it a new id, so Terraform may see it as changed or as gone.
  aws_network_acl_association:
    service: ec2
    writes:
      - event: ReplaceNetworkAclAssociation
        names: &association {associationId: [id]}
        sets: {network_acl_id: networkAclId}
      - {event: ReplaceNetworkAclAssociation, names: *association, deletes: true}

  aws_route_table: &route_table
    service: ec2
    writes:
      - {event: CreateRoute, names: &table {routeTableId: [id]}, adds: {route: ""}}
      - {event: ReplaceRoute, replaces: true, names: *table, adds: {route: ""}}
      - {event: DeleteRoute, names: *table, removes: {route: destinationCidrBlock}}
      - {event: DeleteRoute, names: *table, removes: {route: destinationIpv6CidrBlock}}
      - {event: DeleteRoute, names: *table, removes: {route: destinationPrefixListId}}
      - {event: EnableVgwRoutePropagation, names: *table, adds: {propagating_vgws: gatewayId}}
      - {event: DisableVgwRoutePropagation, names: *table, removes: {propagating_vgws: gatewayId}}
      - {event: DeleteRouteTable, names: *table, deletes: true}
      - *tag
      - *untag
  aws_default_route_table: *route_table
  aws_route:
    service: ec2
    writes:
      - event: ReplaceRoute
        whole: true
        names: &to_ipv4 {routeTableId: [route_table_id], destinationCidrBlock: [destination_cidr_block]}
        sets: &target
          egress_only_gateway_id: egressOnlyInternetGatewayId
          gateway_id: gatewayId
          nat_gateway_id: natGatewayId
          network_interface_id: networkInterfaceId
          transit_gateway_id: transitGatewayId
          vpc_endpoint_id: vpcEndpointId
          vpc_peering_connection_id: vpcPeeringConnectionId
      - event: ReplaceRoute
        whole: true
        names: &to_ipv6 {routeTableId: [route_table_id], destinationIpv6CidrBlock: [destination_ipv6_cidr_block]}
        sets: *target
      - event: ReplaceRoute
        whole: true
        names: &to_list {routeTableId: [route_table_id], destinationPrefixListId: [destination_prefix_list_id]}
        sets: *target
      - {event: CreateRoute, whole: true, names: *to_ipv4, sets: *target}
      - {event: CreateRoute, whole: true, names: *to_ipv6, sets: *target}
      - {event: CreateRoute, whole: true, names: *to_list, sets: *target}
      - {event: DeleteRoute, names: *to_ipv4, deletes: true}
      - {event: DeleteRoute, names: *to_ipv6, deletes: true}
      - {event: DeleteRoute, names: *to_list, deletes: true}
      - {event: DeleteRouteTable, names: {routeTableId: [route_table_id]}, deletes: true}
  aws_route_table_association: &table_association
    service: ec2
    writes:
      - {event: ReplaceRouteTableAssociation, names: *association, sets: {route_table_id: routeTableId}}
      - {event: ReplaceRouteTableAssociation, names: *association, deletes: true}
      - {event: DisassociateRouteTable, names: *association, deletes: true}
  aws_main_route_table_association: *table_association
  aws_vpn_gateway_route_propagation:
    service: ec2
    writes:
      - event: DisableVgwRoutePropagation
        names: {routeTableId: [route_table_id], gatewayId: [vpn_gateway_id]}
        deletes: true

  aws_vpc:
    service: ec2
    writes:
      - event: ModifyVpcAttribute
        names: &vpc {vpcId: [id]}
        sets: {enable_dns_hostnames: enableDnsHostnames.value, enable_dns_support: enableDnsSupport.value}
      - {event: AssociateDhcpOptions, names: *vpc, sets: {dhcp_options_id: dhcpOptionsId}}
      - {event: DeleteVpc, names: *vpc, deletes: true}
      - *tag
      - *untag
  aws_subnet:
    service: ec2
    writes:
      - event: ModifySubnetAttribute
        names: &subnet {subnetId: [id]}
        sets: {map_public_ip_on_launch: mapPublicIpOnLaunch.value}
      - {event: DeleteSubnet, names: *subnet, deletes: true}
      - *tag
      - *untag
  aws_ec2_tag:
    service: ec2
    writes:
      - event: CreateTags
        names: &one_tag {resourcesSet.resourceId: [resource_id], tagSet.key: [key]}
        sets: {value: tagSet.value}
      - {event: DeleteTags, names: *one_tag, deletes: true}
  aws_internet_gateway:
    service: ec2
    writes:
      - {event: AttachInternetGateway, names: &gateway {internetGatewayId: [id]}, sets: {vpc_id: vpcId}}
      - {event: DetachInternetGateway, names: *gateway, fixes: {vpc_id: ""}}
      - {event: DeleteInternetGateway, names: *gateway, deletes: true}
      - *tag
      - *untag
  aws_internet_gateway_attachment:
    service: ec2
    writes:
      - event: DetachInternetGateway
        names: {internetGatewayId: [internet_gateway_id], vpcId: [vpc_id]}
        deletes: true
  aws_vpn_gateway:
    service: ec2
    writes:
      - {event: AttachVpnGateway, names: &vpn_gateway {vpnGatewayId: [id]}, sets: {vpc_id: vpcId}}
      - {event: DetachVpnGateway, names: *vpn_gateway, fixes: {vpc_id: ""}}
      - {event: DeleteVpnGateway, names: *vpn_gateway, deletes: true}
      - *tag
      - *untag
  aws_vpn_gateway_attachment:
    service: ec2
    writes:
      - {event: DetachVpnGateway, names: {vpnGatewayId: [vpn_gateway_id], vpcId: [vpc_id]}, deletes: true}
  aws_nat_gateway:
    service: ec2
    immutable: [connectivity_type]
    writes:
      - {event: DeleteNatGateway, names: {DeleteNatGatewayRequest.NatGatewayId: [id]}, deletes: true}
      - *tag
      - *untag
  aws_eip:
    service: ec2
    writes:
      - event: AssociateAddress
        names: &address {allocationId: [id, allocation_id]}
        sets: &holder {instance: instanceId, network_interface: networkInterfaceId}
      - {event: AssociateAddress, names: {publicIp: [public_ip]}, sets: *holder}
      - event: DisassociateAddress
        names: {associationId: [association_id]}
        fixes: &no_holder {instance: "", network_interface: ""}
      - {event: DisassociateAddress, names: {publicIp: [public_ip]}, fixes: *no_holder}
      - {event: ReleaseAddress, names: *address, deletes: true}
      - *tag
      - *untag
  aws_eip_association:
    service: ec2
    writes:
      - {event: AssociateAddress, names: {allocationId: [allocation_id]}, sets: {instance_id: instanceId}}
      - {event: DisassociateAddress, names: *association, deletes: true}
  aws_network_interface:
    service: ec2
    writes:
      - event: ModifyNetworkInterfaceAttribute
        names: &interface {networkInterfaceId: [id]}
        sets: {security_groups: groupSet.groupId, source_dest_check: sourceDestCheck.value}
      - {event: DeleteNetworkInterface, names: *interface, deletes: true}
      - *tag
      - *untag
  aws_network_interface_attachment:
    service: ec2
    writes:
      - {event: DetachNetworkInterface, names: {attachmentId: [attachment_id]}, deletes: true}
  # A request lists the groups that stay, so none names the attachment that it ends.
  aws_network_interface_sg_attachment:
    service: ec2
    immutable: [security_group_id]
    writes:
      - {event: DeleteNetworkInterface, names: {networkInterfaceId: [network_interface_id]}, deletes: true}

  aws_vpc_endpoint:
    service: ec2
    writes:
      - event: ModifyVpcEndpoint
        names: &endpoint {ModifyVpcEndpointRequest.VpcEndpointId: [id]}
        sets:
          policy: ModifyVpcEndpointRequest.PolicyDocument
          private_dns_enabled: ModifyVpcEndpointRequest.PrivateDnsEnabled
        adds:
          route_table_ids: ModifyVpcEndpointRequest.AddRouteTableId.content
          security_group_ids: ModifyVpcEndpointRequest.AddSecurityGroupId.content
          subnet_ids: ModifyVpcEndpointRequest.AddSubnetId.content
        removes:
          route_table_ids: ModifyVpcEndpointRequest.RemoveRouteTableId.content
          security_group_ids: ModifyVpcEndpointRequest.RemoveSecurityGroupId.content
          subnet_ids: ModifyVpcEndpointRequest.RemoveSubnetId.content
      - &reset_policy
        event: ModifyVpcEndpoint
        names: *endpoint
        only_if: {ModifyVpcEndpointRequest.ResetPolicy: true}
        changes: {policy: ModifyVpcEndpointRequest.ResetPolicy}
      - &delete_endpoint
        {event: DeleteVpcEndpoints, names: {DeleteVpcEndpointsRequest.VpcEndpointId.content: [id]}, deletes: true}
      - *tag
      - *untag
  aws_vpc_endpoint_policy:
    service: ec2
    writes:
      - {event: ModifyVpcEndpoint, names: *endpoint, sets: {policy: ModifyVpcEndpointRequest.PolicyDocument}}
      - *reset_policy
      - *delete_endpoint
  aws_vpc_endpoint_route_table_association:
    service: ec2
    writes:
      - event: ModifyVpcEndpoint
        names:
          ModifyVpcEndpointRequest.VpcEndpointId: [vpc_endpoint_id]
          ModifyVpcEndpointRequest.RemoveRouteTableId.content: [route_table_id]
        deletes: true
  aws_vpc_endpoint_subnet_association:
    service: ec2
    writes:
      - event: ModifyVpcEndpoint
        names:
          ModifyVpcEndpointRequest.VpcEndpointId: [vpc_endpoint_id]
          ModifyVpcEndpointRequest.RemoveSubnetId.content: [subnet_id]
        deletes: true
  aws_vpc_endpoint_security_group_association:
    service: ec2
    immutable: [security_group_id]
    writes:
      - event: ModifyVpcEndpoint
        names:
          ModifyVpcEndpointRequest.VpcEndpointId: [vpc_endpoint_id]
          ModifyVpcEndpointRequest.RemoveSecurityGroupId.content: [security_group_id]
        deletes: true
  aws_vpc_endpoint_service:
    service: ec2
    writes:
      - event: ModifyVpcEndpointServiceConfiguration
        names: {ModifyVpcEndpointServiceConfigurationRequest.ServiceId: [id]}
        sets: {acceptance_required: ModifyVpcEndpointServiceConfigurationRequest.AcceptanceRequired}
      - event: ModifyVpcEndpointServicePermissions
        names: {ModifyVpcEndpointServicePermissionsRequest.ServiceId: [id]}
        adds: {allowed_principals: ModifyVpcEndpointServicePermissionsRequest.AddAllowedPrincipals.content}
        removes: {allowed_principals: ModifyVpcEndpointServicePermissionsRequest.RemoveAllowedPrincipals.content}
      - event: DeleteVpcEndpointServiceConfigurations
        names: {DeleteVpcEndpointServiceConfigurationsRequest.ServiceId.content: [id]}
        deletes: true
      - *tag
      - *untag
  aws_vpc_endpoint_service_allowed_principal:
    service: ec2
    immutable: [principal_arn]
    writes:
      - event: ModifyVpcEndpointServicePermissions
        names:
          ModifyVpcEndpointServicePermissionsRequest.ServiceId: [vpc_endpoint_service_id]
          ModifyVpcEndpointServicePermissionsRequest.RemoveAllowedPrincipals.content: [principal_arn]
        deletes: true
  aws_vpc_peering_connection:
    service: ec2
    immutable: [peer_owner_id]
    writes: &peering
      - {event: DeleteVpcPeeringConnection, names: {vpcPeeringConnectionId: [id]}, deletes: true}
      - *tag
      - *untag
  aws_vpc_peering_connection_accepter: {service: ec2, writes: *peering}
  aws_ec2_transit_gateway:
    service: ec2
    writes:
      - event: ModifyTransitGateway
        names: {ModifyTransitGatewayRequest.TransitGatewayId: [id]}
        sets: {auto_accept_shared_attachments: ModifyTransitGatewayRequest.Options.AutoAcceptSharedAttachments}
      - {event: DeleteTransitGateway, names: {DeleteTransitGatewayRequest.TransitGatewayId: [id]}, deletes: true}
      - *tag
      - *untag
  aws_vpn_connection:
    service: ec2
    writes: [{event: DeleteVpnConnection, names: {vpnConnectionId: [id]}, deletes: true}, *tag, *untag]
  aws_flow_log:
    service: ec2
    immutable: [log_destination, traffic_type]
    writes:
      - {event: DeleteFlowLogs, names: {DeleteFlowLogsRequest.FlowLogId.content: [id]}, deletes: true}
      - *tag
      - *untag
