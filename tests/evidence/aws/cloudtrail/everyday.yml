# The changes that people most often make by hand, in the console and with the CLI. They are model-written, in the
# shapes of published records, and model-labelled. `sequences.yml` explains the fields.

# Networks
- {type: security_group, named: sso,
   own: &group {id: sg-0a11, name: web, vpc_id: vpc-01, arn: "arn:aws:ec2:HERE:security-group/sg-0a11"},
   was: {ingress: [&https {protocol: tcp, from_port: 443, to_port: 443, cidr_blocks: [10.0.0.0/8], description: "",
   ipv6_cidr_blocks: [], prefix_list_ids: [], security_groups: [], self: false}]},
   live: {ingress: [*https, &ssh {<<: *https, from_port: 22, to_port: 22, cidr_blocks: [203.0.113.7/32],
   description: home}]},
   calls: [[sso ec2 AuthorizeSecurityGroupIngress,
            &open_ssh {groupId: sg-0a11, ipPermissions: {items: [{ipProtocol: tcp,
            fromPort: 22, toPort: 22, groups: {}, ipRanges: {items: [{cidrIp: 203.0.113.7/32, description: home}]},
            ipv6Ranges: {}, prefixListIds: {}}]}},
            {responseElements: {_return: true, securityGroupRuleSet: {items: [{groupId: sg-0a11, isEgress: false,
            securityGroupRuleId: sgr-022, ipProtocol: tcp, fromPort: 22, toPort: 22, cidrIpv4: 203.0.113.7/32}]}}}]]}
- {type: security_group, own: *group, named: ops, was: {ingress: [*https]}, live: {ingress: [*https, *ssh]},
   calls: [[ops ec2 AuthorizeSecurityGroupIngress, *open_ssh],
           [dev ec2 AuthorizeSecurityGroupIngress, *open_ssh, {errorCode: Client.InvalidPermission.Duplicate}]]}
- {type: security_group, own: *group, named: dev, was: {ingress: [*https]},
   live: {ingress: [{<<: *https, cidr_blocks: [10.0.0.0/8, 198.51.100.0/24]}]},
   calls: [[dev ec2 AuthorizeSecurityGroupIngress, {groupId: sg-0a11, ipPermissions: {}, ipProtocol: tcp, fromPort: 443,
            toPort: 443, cidrIp: 198.51.100.0/24}]]}
- {type: security_group, own: *group, named: sso, was: {ingress: [*https]},
   live: {ingress: [*https, {<<: *https, from_port: 5432, to_port: 5432, cidr_blocks: [], security_groups: [sg-0b22]}]},
   calls: [[sso ec2 AuthorizeSecurityGroupIngress, {groupId: sg-0a11, ipPermissions: {items: [{ipProtocol: tcp,
            fromPort: 5432, toPort: 5432, groups: {items: [{groupId: sg-0b22}]}, ipRanges: {}, ipv6Ranges: {},
            prefixListIds: {}}]}}]]}
- {type: security_group, own: *group, named: sso, was: {ingress: [*https, *ssh]}, live: {ingress: [*https]},
   calls: [[sso ec2 RevokeSecurityGroupIngress, {groupId: sg-0a11, ipPermissions: {},
            securityGroupRuleIds: {items: [{securityGroupRuleId: sgr-022}]}},
            {responseElements: {_return: true, revokedSecurityGroupRuleSet: {items: [{groupId: sg-0a11, isEgress: false,
            securityGroupRuleId: sgr-022, ipProtocol: tcp, fromPort: 22, toPort: 22, cidrIpv4: 203.0.113.7/32}]}}}]]}
- {type: security_group, own: *group, named: sso, was: {ingress: [*https, *ssh]},
   live: {ingress: [*https, {<<: *ssh, cidr_blocks: [203.0.113.99/32]}]},
   calls: [[sso ec2 ModifySecurityGroupRules, {ModifySecurityGroupRulesRequest: {GroupId: sg-0a11,
            SecurityGroupRule: {tag: 1,
            SecurityGroupRuleId: sgr-022, SecurityGroupRule: {CidrIpv4: 203.0.113.99/32, Description: home,
            FromPort: 22,
            ToPort: 22, IpProtocol: tcp}}}}]]}
- {type: security_group, own: *group, named: ops, was: {egress: []},
   live: {egress: [{<<: *https, protocol: "-1", from_port: 0, to_port: 0, cidr_blocks: [0.0.0.0/0]}]},
   calls: [[ops ec2 AuthorizeSecurityGroupEgress,
            {groupId: sg-0a11, ipPermissions: {items: [{ipProtocol: "-1", groups: {},
            ipRanges: {items: [{cidrIp: 0.0.0.0/0}]}, ipv6Ranges: {}, prefixListIds: {}}]}}]]}
- {type: security_group, own: *group, named: dev, was: {ingress: [*https]}, live: {ingress: [*https, *ssh]},
   calls: [[ops ec2 AuthorizeSecurityGroupIngress, *open_ssh], [ops ec2 RevokeSecurityGroupIngress, *open_ssh],
           [dev ec2 AuthorizeSecurityGroupIngress, *open_ssh]]}
- {type: vpc_security_group_ingress_rule, named: sso,
   own: {id: sgr-033, security_group_rule_id: sgr-033, ip_protocol: tcp,
   security_group_id: sg-0a11, from_port: 80, to_port: 80, cidr_ipv4: 0.0.0.0/0,
   arn: "arn:aws:ec2:HERE:security-group-rule/sgr-033"},
   calls: [[sso ec2 RevokeSecurityGroupIngress, {groupId: sg-0a11, ipPermissions: {},
            securityGroupRuleIds: {items: [{securityGroupRuleId: sgr-033}]}}],
           [dev ec2 RevokeSecurityGroupIngress, {groupId: sg-0a11, ipPermissions: {},
            securityGroupRuleIds: {items: [{securityGroupRuleId: sgr-044}]}}]]}
- {type: security_group_rule, named: ops, own: {id: sgrule-2859, type: ingress, security_group_id: sg-0a11,
   protocol: tcp,
   security_group_rule_id: sgr-055, from_port: 8080, to_port: 8080, cidr_blocks: [10.1.0.0/16], self: false},
   calls: [[ops ec2 RevokeSecurityGroupIngress,
            {groupId: sg-0a11, ipPermissions: {items: [{ipProtocol: tcp, fromPort: 8080,
            toPort: 8080, groups: {}, ipRanges: {items: [{cidrIp: 10.1.0.0/16}]}, ipv6Ranges: {},
            prefixListIds: {}}]}}]]}
- {type: route_table, named: sso, own: {id: rtb-01, vpc_id: vpc-01, arn: "arn:aws:ec2:HERE:route-table/rtb-01"},
   was: {route: [&nat {cidr_block: 0.0.0.0/0, nat_gateway_id: nat-01, gateway_id: "", transit_gateway_id: "",
   vpc_peering_connection_id: "", ipv6_cidr_block: "", network_interface_id: ""}]},
   live: {route: [*nat, {<<: *nat, cidr_block: 10.9.0.0/16, nat_gateway_id: "", vpc_peering_connection_id: pcx-09}]},
   calls: [[sso ec2 CreateRoute, {routeTableId: rtb-01, destinationCidrBlock: 10.9.0.0/16,
            vpcPeeringConnectionId: pcx-09}]]}
- {type: route, named: ops, own: {id: r-rtb-011080289494, route_table_id: rtb-01, destination_cidr_block: 0.0.0.0/0},
   was: {nat_gateway_id: nat-01, gateway_id: ""}, live: {nat_gateway_id: "", gateway_id: igw-01},
   calls: [[ops ec2 ReplaceRoute, {routeTableId: rtb-01, destinationCidrBlock: 0.0.0.0/0, gatewayId: igw-01}],
           [dev ec2 CreateRoute, {routeTableId: rtb-01, destinationCidrBlock: 192.0.2.0/24, gatewayId: igw-01}]]}
- {type: subnet, named: sso, own: {id: subnet-01, vpc_id: vpc-01, arn: "arn:aws:ec2:HERE:subnet/subnet-01"},
   was: {map_public_ip_on_launch: false}, live: {map_public_ip_on_launch: true},
   calls: [[sso ec2 ModifySubnetAttribute, {subnetId: subnet-01, mapPublicIpOnLaunch: {value: true}}]]}
- {type: network_acl, named: ops, own: {id: acl-01, vpc_id: vpc-01, arn: "arn:aws:ec2:HERE:network-acl/acl-01"},
   was: {ingress: []}, live: {ingress: [{rule_no: 90, action: deny, protocol: "-1", from_port: 0, to_port: 0,
   icmp_code: 0,
   icmp_type: 0, cidr_block: 198.51.100.4/32, ipv6_cidr_block: ""}]},
   calls: [[ops ec2 CreateNetworkAclEntry, {networkAclId: acl-01, ruleNumber: 90, egress: false, ruleAction: deny,
            icmpTypeCode: {}, portRange: {}, aclProtocol: "-1", cidrBlock: 198.51.100.4/32}]]}
- {type: route_table_association, named: sso, own: {id: rtbassoc-01, subnet_id: subnet-01, route_table_id: rtb-01},
   calls: [[sso ec2 ReplaceRouteTableAssociation, {associationId: rtbassoc-01, routeTableId: rtb-02},
            {responseElements: {newAssociationId: rtbassoc-02, associationState: {state: associated}}}]]}
- {type: nat_gateway, named: ops, own: {id: nat-01, subnet_id: subnet-01, allocation_id: eipalloc-01},
   calls: [[ops ec2 DeleteNatGateway, {DeleteNatGatewayRequest: {NatGatewayId: nat-01}}],
           [dev ec2 ReleaseAddress, {allocationId: eipalloc-01}]]}
- {type: eip, named: sso, own: {id: eipalloc-02, allocation_id: eipalloc-02, public_ip: 192.0.2.8, domain: vpc},
   was: {instance: i-0aaa, association_id: eipassoc-01}, live: {instance: i-0bbb, association_id: eipassoc-02},
   calls: [[sso ec2 AssociateAddress, {allocationId: eipalloc-02, instanceId: i-0bbb, allowReassociation: true},
            {responseElements: {_return: true, associationId: eipassoc-02}}]]}
- {type: flow_log, named: dev, own: {id: fl-01, vpc_id: vpc-01, arn: "arn:aws:ec2:HERE:vpc-flow-log/fl-01"},
   calls: [[dev ec2 DeleteFlowLogs, {DeleteFlowLogsRequest: {FlowLogId: {tag: 1, content: fl-01}}},
            {responseElements: {DeleteFlowLogsResponse: {unsuccessful: ""}}}]]}

# Instances
- {type: instance, named: sso, own: &instance {id: i-0aaa, ami: ami-01, subnet_id: subnet-01, instance_type: t3.small,
   primary_network_interface_id: eni-0aaa, arn: "arn:aws:ec2:HERE:instance/i-0aaa"}, live: {instance_type: t3.large},
   calls: [[sso ec2 StopInstances, {instancesSet: {items: [{instanceId: i-0aaa}]}, force: false}],
           [sso ec2 ModifyInstanceAttribute, {instanceId: i-0aaa, instanceType: {value: t3.large}}],
           [dev ec2 StartInstances, {instancesSet: {items: [{instanceId: i-0aaa}]}}]]}
- {type: instance, own: *instance, named: ops, live: {instance_type: m6i.xlarge},
   calls: [[dev ec2 ModifyInstanceAttribute, {instanceId: i-0aaa, instanceType: {value: m6i.large}}],
           [ops ec2 ModifyInstanceAttribute, {instanceId: i-0aaa, instanceType: {value: m6i.xlarge}}]]}
- {type: instance, own: *instance, named: sso, was: {vpc_security_group_ids: [sg-0a11]},
   live: {vpc_security_group_ids: [sg-0a11, sg-0b22]},
   calls: [[sso ec2 ModifyNetworkInterfaceAttribute, {networkInterfaceId: eni-0aaa,
            groupSet: {items: [{groupId: sg-0a11}, {groupId: sg-0b22}]}}]]}
- {type: instance, own: *instance, named: dev,
   was: {metadata_options: [{http_endpoint: enabled, http_tokens: required, http_put_response_hop_limit: 1}]},
   live: {metadata_options: [{http_endpoint: enabled, http_tokens: optional, http_put_response_hop_limit: 1}]},
   calls: [[dev ec2 ModifyInstanceMetadataOptions, {ModifyInstanceMetadataOptionsRequest: {InstanceId: i-0aaa,
            HttpTokens: optional, HttpEndpoint: enabled}}]]}
- {type: instance, own: *instance, named: sso, was: {disable_api_termination: true},
   live: {disable_api_termination: false},
   calls: [[sso ec2 ModifyInstanceAttribute, {instanceId: i-0aaa, disableApiTermination: {value: false}}]]}
- {type: instance, own: *instance, named: sso, was: {iam_instance_profile: ""},
   live: {iam_instance_profile: ssm-access},
   calls: [[sso ec2 AssociateIamInstanceProfile, {AssociateIamInstanceProfileRequest: {InstanceId: i-0aaa,
            IamInstanceProfile: {Arn: "arn:aws:iam::123456789012:instance-profile/ssm-access"}}}]]}
- {type: instance, own: *instance, named: ops, was: {tags: {Name: web}, tags_all: {Name: web}},
   live: {tags: {Name: web, Schedule: office}, tags_all: {Name: web, Schedule: office}},
   calls: [[ops ec2 CreateTags, {resourcesSet: {items: [{resourceId: i-0zzz}, {resourceId: i-0aaa}]},
            tagSet: {items: [{key: Schedule, value: office}]}}]]}
- {type: instance, own: *instance, named: ops,
   calls: [[dev ec2 TerminateInstances, {instancesSet: {items: [{instanceId: i-0aaa}]}},
            {errorCode: Client.OperationNotPermitted}],
           [ops ec2 ModifyInstanceAttribute, {instanceId: i-0aaa, disableApiTermination: {value: false}}],
           [ops ec2 TerminateInstances, {instancesSet: {items: [{instanceId: i-0aaa}]}}]]}
- {type: instance, own: *instance, named: sso,
   was: {root_block_device: [&root {volume_id: vol-0aaa, device_name: /dev/xvda, volume_size: 20, volume_type: gp3,
   iops: 3000}]},
   live: {root_block_device: [{<<: *root, volume_size: 100}]},
   calls: [[sso ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-0aaa, Size: 100, VolumeType: gp3, Iops: 3000}}]]}
- {type: instance, own: *instance, was: {user_data: "echo one"}, live: {user_data: "echo two"},
   calls: [[dev ec2 ModifyInstanceAttribute, {instanceId: i-0aaa, userData: <sensitiveDataRemoved>}]]}
- {type: ebs_volume, named: ops, own: {id: vol-0bbb, type: gp3, arn: "arn:aws:ec2:HERE:volume/vol-0bbb"},
   was: {size: 100}, live: {size: 250},
   calls: [[ops ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-0bbb, Size: 250}}],
           [dev ec2 CreateSnapshot, {volumeId: vol-0bbb, description: before upgrade}]]}
- {type: autoscaling_group, named: sso, own: &scaling {id: web, name: web, min_size: 2, max_size: 4,
   desired_capacity: 2,
   arn: "arn:aws:autoscaling:HERE:autoScalingGroup:1f2e:autoScalingGroupName/web"},
   live: {max_size: 10, desired_capacity: 6},
   calls: [[sso autoscaling UpdateAutoScalingGroup,
            {autoScalingGroupName: web, minSize: 2, maxSize: 10, desiredCapacity: 6}]]}
- {type: autoscaling_group, own: *scaling, named: ops, live: {max_size: 10},
   calls: [[ops autoscaling UpdateAutoScalingGroup, {autoScalingGroupName: web, maxSize: 10}],
           [sso autoscaling UpdateAutoScalingGroup,
            {autoScalingGroupName: web, minSize: 2, maxSize: 10, desiredCapacity: 2}]]}
- {type: autoscaling_group, own: *scaling, named: ops, was: {suspended_processes: []},
   live: {suspended_processes: [HealthCheck, Terminate]},
   calls: [[ops autoscaling SuspendProcesses, {autoScalingGroupName: web, scalingProcesses: [Terminate, HealthCheck]}]]}
- {type: launch_template, named: sso, own: {id: lt-01, name: web, arn: "arn:aws:ec2:HERE:launch-template/lt-01"},
   was: {image_id: ami-01, latest_version: 3}, live: {image_id: ami-02, latest_version: 4},
   calls: [[sso ec2 CreateLaunchTemplateVersion, {CreateLaunchTemplateVersionRequest: {LaunchTemplateId: lt-01,
            LaunchTemplateData: {ImageId: ami-02, InstanceType: t3.small}}},
            {responseElements: {CreateLaunchTemplateVersionResponse: {launchTemplateVersion: {launchTemplateId: lt-01,
            versionNumber: 4, defaultVersion: false}}}}]]}

# Load balancers, DNS and content delivery
- {type: lb, named: sso, own: &lb {id: &lb_arn "arn:aws:elasticloadbalancing:HERE:loadbalancer/app/web/50dc",
   arn: *lb_arn,
   name: web, idle_timeout: 60, enable_deletion_protection: true, enable_http2: true}, live: {idle_timeout: 300},
   calls: [[sso elasticloadbalancing ModifyLoadBalancerAttributes, {loadBalancerArn: *lb_arn, attributes: [
            {key: idle_timeout.timeout_seconds, value: "300"}, {key: deletion_protection.enabled, value: "true"},
            {key: routing.http2.enabled, value: "true"}]}]]}
- {type: lb, own: *lb, named: ops, was: {access_logs: [{enabled: true, bucket: lb-logs, prefix: ""}]},
   live: {access_logs: [{enabled: false, bucket: lb-logs, prefix: ""}]},
   calls: [[ops elasticloadbalancing ModifyLoadBalancerAttributes, {loadBalancerArn: *lb_arn,
            attributes: [{key: access_logs.s3.enabled, value: "false"}]}]]}
- {type: lb, own: *lb, named: dev, was: {security_groups: [sg-0a11]}, live: {security_groups: [sg-0a11, sg-0c33]},
   calls: [[dev elasticloadbalancing SetSecurityGroups,
            {loadBalancerArn: *lb_arn, securityGroups: [sg-0c33, sg-0a11]}]]}
- {type: lb_listener, named: sso, own: {id: &listener "arn:aws:elasticloadbalancing:HERE:listener/app/web/50dc/f2f7",
   arn: *listener, load_balancer_arn: *lb_arn, port: 443, protocol: HTTPS},
   was: {certificate_arn: "arn:aws:acm:HERE:certificate/1111"},
   live: {certificate_arn: "arn:aws:acm:HERE:certificate/2222"},
   calls: [[sso elasticloadbalancing ModifyListener, {listenerArn: *listener, port: 443, protocol: HTTPS,
            certificates: [{certificateArn: "arn:aws:acm:HERE:certificate/2222"}]}]]}
- {type: lb_target_group, named: sso, own: &targets {name: web, port: 80,
   id: &targets_arn "arn:aws:elasticloadbalancing:HERE:targetgroup/web/73e2", arn: *targets_arn},
   was: {health_check: [&health {enabled: true, path: /health, interval: 30, timeout: 5, matcher: "200",
   healthy_threshold: 3}]},
   live: {health_check: [{<<: *health, path: /, matcher: 200-399}]},
   calls: [[sso elasticloadbalancing ModifyTargetGroup, {targetGroupArn: *targets_arn, healthCheckPath: /,
            healthCheckIntervalSeconds: 30, healthCheckTimeoutSeconds: 5, healthyThresholdCount: 3,
            matcher: {httpCode: 200-399}}]]}
- {type: lb_target_group, own: *targets, named: ops, was: {deregistration_delay: "300"},
   live: {deregistration_delay: "30"},
   calls: [[ops elasticloadbalancing ModifyTargetGroupAttributes, {targetGroupArn: *targets_arn,
            attributes: [{key: deregistration_delay.timeout_seconds, value: "30"}]}],
           [deploy elasticloadbalancing RegisterTargets,
            {targetGroupArn: *targets_arn, targets: [{id: 10.0.1.9, port: 80}]}]]}
- {type: lb_listener_rule, named: sso, own: {id: &rule "arn:aws:elasticloadbalancing:HERE:listener-rule/app/web/50dc/f2f7/9683",
   arn: *rule, listener_arn: *listener}, was: {priority: 20}, live: {priority: 5},
   calls: [[sso elasticloadbalancing SetRulePriorities, {rulePriorities: [{ruleArn: *rule, priority: 5},
            {ruleArn: "arn:aws:elasticloadbalancing:HERE:listener-rule/app/web/50dc/f2f7/aaaa", priority: 20}]}]]}
- {type: route53_record, named: sso, own: &record {id: Z01_api.example.com_CNAME, zone_id: Z01, name: api.example.com,
   fqdn: api.example.com, type: CNAME, ttl: 300, records: [blue.example.net]}, live: {records: [green.example.net]},
   calls: [[sso route53 ChangeResourceRecordSets, {hostedZoneId: Z01, changeBatch: {changes: [
            {action: DELETE, resourceRecordSet: {name: api.example.com., type: CNAME, tTL: 300,
            resourceRecords: [{value: blue.example.net}]}},
            {action: CREATE, resourceRecordSet: {name: api.example.com., type: CNAME, tTL: 300,
            resourceRecords: [{value: green.example.net}]}}]}}]]}
- {type: route53_record, own: *record, named: ops, live: {ttl: 60},
   calls: [[ops route53 ChangeResourceRecordSets,
            &short_ttl {hostedZoneId: Z01, changeBatch: {changes: [{action: UPSERT,
            resourceRecordSet: {name: api.example.com, type: CNAME, tTL: 60,
            resourceRecords: [{value: blue.example.net}]}}]}}],
           [dev route53 ChangeResourceRecordSets, {<<: *short_ttl, hostedZoneId: Z02}]]}
- {type: route53_record, own: *record, named: dev,
   calls: [[dev route53 ChangeResourceRecordSets, {hostedZoneId: Z01, changeBatch: {changes: [{action: DELETE,
            resourceRecordSet: {name: api.example.com., type: CNAME, tTL: 300,
            resourceRecords: [{value: blue.example.net}]}}]}}]]}
- {type: cloudfront_distribution, named: sso, own: {id: E2QW, enabled: true,
   arn: "arn:aws:cloudfront::123456789012:distribution/E2QW"},
   was: {aliases: [www.example.com]}, live: {aliases: [shop.example.com, www.example.com]},
   calls: [[sso cloudfront UpdateDistribution, {id: E2QW, ifMatch: E1X, distributionConfig: {enabled: true,
            comment: HIDDEN_DUE_TO_SECURITY_REASONS,
            aliases: {quantity: 2, items: [www.example.com, shop.example.com]}}}],
           [deploy cloudfront CreateInvalidation,
            {distributionId: E2QW, invalidationBatch: {paths: {quantity: 1, items: ["/*"]}}}]]}
- {type: wafv2_ip_set, named: ops, own: {id: a1b2, name: blocked, scope: REGIONAL,
   arn: "arn:aws:wafv2:HERE:regional/ipset/blocked/a1b2"},
   was: {addresses: [192.0.2.1/32]}, live: {addresses: [192.0.2.1/32, 192.0.2.2/32]},
   calls: [[ops wafv2 UpdateIPSet, {name: blocked, scope: REGIONAL, id: a1b2, addresses: [192.0.2.2/32, 192.0.2.1/32],
            lockToken: 7c}]]}

# Buckets
- {type: s3_bucket_public_access_block, named: sso, own: &block {id: assets, bucket: assets, block_public_acls: true,
   block_public_policy: true, ignore_public_acls: true, restrict_public_buckets: true},
   live: &unblocked {block_public_acls: false, block_public_policy: false, ignore_public_acls: false,
   restrict_public_buckets: false},
   calls: [[sso s3 PutBucketPublicAccessBlock, &unblock {bucketName: assets, publicAccessBlock: "",
            Host: assets.s3.amazonaws.com, PublicAccessBlockConfiguration: {BlockPublicAcls: false,
            BlockPublicPolicy: false,
            IgnorePublicAcls: false, RestrictPublicBuckets: false}}]]}
- {type: s3_bucket_public_access_block, own: *block, live: *unblocked,
   calls: [[dev s3 PutBucketPublicAccessBlock, {<<: *unblock, bucketName: assets-dev,
            Host: assets-dev.s3.amazonaws.com}]]}
- {type: s3_bucket_public_access_block, own: *block, named: ops,
   calls: [[ops s3 DeleteBucketPublicAccessBlock, {bucketName: assets, publicAccessBlock: ""}]]}
- {type: s3_bucket_policy, named: sso, own: &bucket_part {id: assets, bucket: assets},
   was: {policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"arn:aws:iam::123456789012:role/app"},
   "Action":"s3:GetObject","Resource":"arn:aws:s3:::assets/*"}]}'},
   live: {policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"s3:GetObject",
   "Resource":"arn:aws:s3:::assets/*"}]}'},
   calls: [[dev s3 PutBucketPolicy, &public {bucketName: assets, policy: "", bucketPolicy: {Version: "2012-10-17",
            Statement: [{Effect: Allow, Principal: "*", Action: ["s3:GetObject"],
            Resource: ["arn:aws:s3:::assets/*"]}]}},
            {errorCode: AccessDenied}],
           [sso s3 PutBucketPublicAccessBlock, *unblock], [sso s3 PutBucketPolicy, *public]]}
- {type: s3_bucket_policy, own: *bucket_part, named: dev, was: {policy: '{"Statement":[]}'},
   calls: [[dev s3 DeleteBucketPolicy, {bucketName: assets, policy: ""}]]}
- {type: s3_bucket_versioning, own: *bucket_part, named: sso,
   was: {versioning_configuration: [{status: Enabled, mfa_delete: ""}]},
   live: {versioning_configuration: [{status: Suspended, mfa_delete: ""}]},
   calls: [[sso s3 PutBucketVersioning, {bucketName: assets, versioning: "",
            VersioningConfiguration: {Status: Suspended}}]]}
- {type: s3_bucket_lifecycle_configuration, own: *bucket_part, named: sso,
   was: {rule: [{id: expire, status: Enabled, filter: [{prefix: tmp/}], expiration: [{days: 90}], transition: []}]},
   live: {rule: [{id: expire, status: Enabled, filter: [{prefix: tmp/}], expiration: [{days: 7}], transition: []}]},
   calls: [[sso s3 PutBucketLifecycle, {bucketName: assets, lifecycle: "", LifecycleConfiguration: {Rule: {ID: expire,
            Status: Enabled, Filter: {Prefix: tmp/}, Expiration: {Days: 7}}}}]]}
- {type: s3_bucket_cors_configuration, own: *bucket_part, named: dev,
   was: {cors_rule: [{allowed_methods: [GET], allowed_origins: ["https://example.com"], allowed_headers: [],
   max_age_seconds: 0}]},
   live: {cors_rule: [{allowed_methods: [GET, PUT], allowed_origins: ["*"], allowed_headers: [], max_age_seconds: 0}]},
   calls: [[dev s3 PutBucketCors, {bucketName: assets, cors: "",
            CORSConfiguration: {CORSRule: {AllowedMethod: [GET, PUT], AllowedOrigin: "*"}}}]]}
- {type: s3_bucket_server_side_encryption_configuration, own: *bucket_part, named: sso,
   was: {rule: [{bucket_key_enabled: true, apply_server_side_encryption_by_default: [{sse_algorithm: "aws:kms",
   kms_master_key_id: "arn:aws:kms:HERE:key/1234"}]}]},
   live: {rule: [{bucket_key_enabled: true, apply_server_side_encryption_by_default: [{sse_algorithm: AES256,
   kms_master_key_id: ""}]}]},
   calls: [[sso s3 PutBucketEncryption, {bucketName: assets, encryption: "", ServerSideEncryptionConfiguration: {Rule: {
            BucketKeyEnabled: true, ApplyServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}}}]]}
- {type: s3_bucket, own: &bucket {id: assets, bucket: assets, arn: "arn:aws:s3:::assets"}, named: [dev, ops],
   was: {tags: {Env: prod}, tags_all: {Env: prod}},
   live: {tags: &three {Env: prod, Owner: web, Cost: "42"}, tags_all: *three},
   calls: [[ops s3 PutBucketTagging, {bucketName: assets, tagging: "",
            Tagging: {TagSet: {Tag: [{Key: Env, Value: prod}, {Key: Owner, Value: web}]}}}],
           [dev s3 PutBucketTagging, {bucketName: assets, tagging: "",
            Tagging: {TagSet: {Tag: [{Key: Env, Value: prod}, {Key: Owner, Value: web}, {Key: Cost, Value: "42"}]}}}]]}
- {type: s3_bucket, own: *bucket, named: dev, was: {tags: {Env: prod}}, live: {tags: {Env: prod, Owner: web}},
   calls: [[dev s3 TagResource, {resourceArn: "arn:aws:s3:::assets",
            TagResourceRequest: {Tags: {Tag: {Key: Owner, Value: web}}}}]]}
- {type: s3_bucket, own: *bucket, named: dev, was: {tags: {Env: prod, Owner: web}}, live: {tags: {Env: prod}},
   calls: [[dev s3 UntagResource, {resourceArn: "arn:aws:s3:::assets", tagKeys: Owner}]]}
- {type: s3_bucket, own: *bucket, named: ops,
   calls: [[dev s3 DeleteBucket, {bucketName: assets}, {errorCode: BucketNotEmpty}],
           [ops s3 DeleteBucket, {bucketName: assets}]]}
- {type: s3_bucket_notification, own: *bucket_part, named: sso, was: {lambda_function: []},
   live: {lambda_function: [{id: thumbs, events: ["s3:ObjectCreated:*"], filter_prefix: "", filter_suffix: "",
   lambda_function_arn: "arn:aws:lambda:HERE:function:thumbs"}]},
   calls: [[sso s3 PutBucketNotification, {bucketName: assets, notification: "", NotificationConfiguration: {
            CloudFunctionConfiguration: {Id: thumbs, Event: "s3:ObjectCreated:*",
            CloudFunction: "arn:aws:lambda:HERE:function:thumbs"}}}]]}

# Identity
- {type: iam_role, named: sso, own: &role {id: app, name: app, path: /, arn: "arn:aws:iam::123456789012:role/app"},
   was: {managed_policy_arns: []}, live: {managed_policy_arns: [&full "arn:aws:iam::aws:policy/AmazonS3FullAccess"]},
   calls: [[sso iam AttachRolePolicy, {roleName: app, policyArn: *full}],
           [dev iam AttachRolePolicy, {roleName: app-staging, policyArn: *full}]]}
- {type: iam_role, own: *role, was: {managed_policy_arns: []}, live: {managed_policy_arns: [*full]},
   calls: [[dev iam AttachRolePolicy, {roleName: app, policyArn: *full}, {recipientAccountId: "210987654321"}]]}
- {type: iam_role, own: *role, named: dev, was: {inline_policy: []},
   live: {inline_policy: [{name: debug, policy: &queues '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sqs:*",
   "Resource":"*"}]}'}]}, calls: [[dev iam PutRolePolicy, {roleName: app, policyName: debug, policyDocument: *queues}]]}
- {type: iam_role, own: *role, named: sso,
   was: {assume_role_policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole",
   "Principal":{"Service":"ec2.amazonaws.com"}}]}'},
   live: {assume_role_policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole",
   "Principal":{"Service":"ec2.amazonaws.com","AWS":"arn:aws:iam::210987654321:root"}}]}'},
   calls: [[sso iam UpdateAssumeRolePolicy, {roleName: app, policyDocument: '{"Version": "2012-10-17", "Statement": [{
            "Effect": "Allow", "Principal": {"AWS": "210987654321", "Service": ["ec2.amazonaws.com"]},
            "Action": "sts:AssumeRole"}]}'}]]}
- {type: iam_role, own: *role, named: ops, was: {max_session_duration: 3600}, live: {max_session_duration: 43200},
   calls: [[ops iam UpdateRole, {roleName: app, maxSessionDuration: 43200}]]}
- {type: iam_role, own: *role, named: ops, was: {permissions_boundary: "arn:aws:iam::123456789012:policy/boundary"},
   live: {permissions_boundary: ""}, calls: [[ops iam DeleteRolePermissionsBoundary, {roleName: app}]]}
- {type: iam_policy, named: sso, own: &policy {id: &policy_arn "arn:aws:iam::123456789012:policy/app", arn: *policy_arn,
   name: app,
   policy: &sending '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sqs:SendMessage","Resource":"*"}]}'},
   live: {policy: *queues},
   calls: [[sso iam DeletePolicyVersion, {policyArn: *policy_arn, versionId: v1}],
           [sso iam CreatePolicyVersion, {policyArn: *policy_arn, policyDocument: *queues, setAsDefault: true},
            {responseElements: {policyVersion: {versionId: v6, isDefaultVersion: true}}}]]}
- {type: iam_policy, own: *policy, named: ops, live: {policy: *queues},
   calls: [[dev iam CreatePolicyVersion, {policyArn: *policy_arn, setAsDefault: true,
            policyDocument: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}'}],
           [ops iam CreatePolicyVersion, {policyArn: *policy_arn, policyDocument: *queues, setAsDefault: true}]]}
- {type: iam_role_policy, named: dev, own: {id: "app:queues", role: app, name: queues}, was: {policy: *sending},
   live: {policy: *queues},
   calls: [[dev iam PutRolePolicy, {roleName: app, policyName: queues, policyDocument: *queues}],
           [ops iam PutRolePolicy, {roleName: app, policyName: other, policyDocument: *sending}]]}
- {type: iam_role_policy_attachment, named: sso, own: {id: app-2025010100000001, role: app, policy_arn: *policy_arn},
   calls: [[sso iam DetachRolePolicy, {roleName: app, policyArn: *policy_arn}],
           [dev iam DetachRolePolicy, {roleName: app, policyArn: *full}]]}
- {type: iam_user_group_membership, named: ops, own: {id: terraform-2025, user: builder}, was: {groups: [ci, readers]},
   live: {groups: [readers]}, calls: [[ops iam RemoveUserFromGroup, {groupName: ci, userName: builder}]]}
- {type: iam_access_key, named: sso, own: {id: AKIAEXAMPLE1, user: builder, status: Active},
   calls: [[dev iam UpdateAccessKey, {userName: builder, accessKeyId: AKIAEXAMPLE1, status: Inactive}],
           [sso iam DeleteAccessKey, {userName: builder, accessKeyId: AKIAEXAMPLE1}]]}
- {type: iam_account_password_policy, named: sso, own: {id: iam-account-password-policy, minimum_password_length: 14,
   require_symbols: true}, was: {max_password_age: 90}, live: {max_password_age: 0},
   calls: [[sso iam UpdateAccountPasswordPolicy,
            {minimumPasswordLength: 14, requireSymbols: true, requireNumbers: true}]]}

# Databases
- {type: db_instance, named: sso, own: &db {id: db-2IQH, resource_id: db-2IQH, identifier: orders, engine: postgres,
   instance_class: db.t3.medium, allocated_storage: 100, arn: "arn:aws:rds:HERE:db:orders"},
   live: {instance_class: db.r6g.large},
   calls: [[sso rds ModifyDBInstance, {dBInstanceIdentifier: orders, dBInstanceClass: db.r6g.large,
            applyImmediately: true,
            allowMajorVersionUpgrade: false}, {responseElements: {dBInstanceIdentifier: orders,
            dBInstanceClass: db.t3.medium,
            pendingModifiedValues: {dBInstanceClass: db.r6g.large}}}]]}
- {type: db_instance, own: *db, named: dev, was: {publicly_accessible: false}, live: {publicly_accessible: true},
   calls: [[dev rds ModifyDBInstance, {dBInstanceIdentifier: orders, publiclyAccessible: true, applyImmediately: true}],
           [ops rds ModifyDBInstance, {dBInstanceIdentifier: orders, masterUserPassword: HIDDEN_DUE_TO_SECURITY_REASONS,
            applyImmediately: true}, {responseElements: {dBInstanceIdentifier: orders, publiclyAccessible: true}}]]}
- {type: db_instance, own: *db, named: ops, live: {allocated_storage: 200},
   calls: [[ops rds ModifyDBInstance, {dBInstanceIdentifier: orders, allocatedStorage: 200, applyImmediately: true}],
           [dev rds RebootDBInstance, {dBInstanceIdentifier: orders}]]}
- {type: db_instance, own: *db, was: {deletion_protection: true}, live: {deletion_protection: false},
   calls: [[dev rds ModifyDBInstance, {dBInstanceIdentifier: orders, deletionProtection: false},
            {awsRegion: eu-west-1}]]}
- {type: db_instance, own: *db, named: sso, was: {enabled_cloudwatch_logs_exports: []},
   live: {enabled_cloudwatch_logs_exports: [postgresql]},
   calls: [[sso rds ModifyDBInstance, {dBInstanceIdentifier: orders, applyImmediately: true,
            cloudwatchLogsExportConfiguration: {enableLogTypes: [postgresql], disableLogTypes: []}}]]}
- {type: db_instance, own: *db, named: sso, was: {vpc_security_group_ids: [sg-0a11], backup_retention_period: 7},
   live: {vpc_security_group_ids: [sg-0a11, sg-0b22], backup_retention_period: 1},
   calls: [[sso rds ModifyDBInstance, {dBInstanceIdentifier: orders, vpcSecurityGroupIds: [sg-0b22, sg-0a11],
            backupRetentionPeriod: 1}]]}
- {type: rds_cluster, named: sso, own: {id: main, cluster_identifier: main, arn: "arn:aws:rds:HERE:cluster:main"},
   was: {serverlessv2_scaling_configuration: [{min_capacity: 0.5, max_capacity: 4}]},
   live: {serverlessv2_scaling_configuration: [{min_capacity: 0.5, max_capacity: 16}]},
   calls: [[sso rds ModifyDBCluster, {dBClusterIdentifier: main, applyImmediately: true,
            serverlessV2ScalingConfiguration: {minCapacity: 0.5, maxCapacity: 16.0}}]]}
- {type: db_parameter_group, named: ops, own: {id: pg16, name: pg16, family: postgres16,
   arn: "arn:aws:rds:HERE:pg:pg16"},
   was: {parameter: [{name: log_min_duration_statement, value: "1000", apply_method: immediate}]},
   live: {parameter: [{name: log_min_duration_statement, value: "100", apply_method: immediate}]},
   calls: [[ops rds ModifyDBParameterGroup, {dBParameterGroupName: pg16,
            parameters: [{parameterName: log_min_duration_statement, parameterValue: "100", applyMethod: immediate,
            isModifiable: false}]}]]}
- {type: dynamodb_table, named: sso, own: &table {id: carts, name: carts, hash_key: id,
   arn: "arn:aws:dynamodb:HERE:table/carts"},
   was: {billing_mode: PROVISIONED, read_capacity: 5, write_capacity: 5},
   live: {billing_mode: PAY_PER_REQUEST, read_capacity: 0, write_capacity: 0},
   calls: [[sso dynamodb UpdateTable, {tableName: carts, billingMode: PAY_PER_REQUEST}]]}
- {type: dynamodb_table, own: *table, named: ops, was: {point_in_time_recovery: [{enabled: true}]},
   live: {point_in_time_recovery: [{enabled: false}]},
   calls: [[ops dynamodb UpdateContinuousBackups,
            {tableName: carts, pointInTimeRecoverySpecification: {pointInTimeRecoveryEnabled: false}}]]}
- {type: dynamodb_table, own: *table, named: dev, was: {ttl: [{enabled: false, attribute_name: ""}]},
   live: {ttl: [{enabled: true, attribute_name: expires}]},
   calls: [[dev dynamodb UpdateTimeToLive, {tableName: carts,
            timeToLiveSpecification: {enabled: true, attributeName: expires}}]]}
- {type: elasticache_replication_group, named: sso, own: {id: cache, replication_group_id: cache,
   arn: "arn:aws:elasticache:HERE:replicationgroup:cache"}, was: {node_type: cache.t4g.small},
   live: {node_type: cache.r7g.large},
   calls: [[sso elasticache ModifyReplicationGroup,
            {replicationGroupId: cache, cacheNodeType: cache.r7g.large, applyImmediately: true}]]}
- {type: opensearch_domain, named: ops, own: {id: &search "arn:aws:es:HERE:domain/search", arn: *search,
   domain_name: search},
   was: {ebs_options: [{ebs_enabled: true, volume_size: 50, volume_type: gp3}]},
   live: {ebs_options: [{ebs_enabled: true, volume_size: 150, volume_type: gp3}]},
   calls: [[dev es UpdateDomainConfig, {domainName: search, dryRun: true,
            eBSOptions: {eBSEnabled: true, volumeSize: 150}}],
           [ops es UpdateDomainConfig, {domainName: search,
            eBSOptions: {eBSEnabled: true, volumeSize: 150, volumeType: gp3}}]]}

# Functions and containers
- {type: lambda_function, named: sso, own: &function {id: api, function_name: api, memory_size: 128, timeout: 3,
   runtime: python3.11, handler: app.main, arn: &function_arn "arn:aws:lambda:HERE:function:api"},
   live: {memory_size: 1024, timeout: 30},
   calls: [[sso lambda UpdateFunctionConfiguration20150331v2, {functionName: api, description: "", timeout: 30,
            memorySize: 1024, ephemeralStorage: {size: 512}, snapStart: {applyOn: None}}]]}
- {type: lambda_function, own: *function, named: ops, live: {timeout: 60},
   calls: [[ops lambda UpdateFunctionConfiguration20150331v2, {functionName: api, timeout: 60}],
           [deploy lambda UpdateFunctionCode20150331v2, {functionName: api, publish: false, dryRun: false},
            {responseElements: {functionName: api, functionArn: *function_arn, timeout: 60, memorySize: 128}}]]}
- {type: lambda_function, own: *function, was: {environment: [{variables: {LOG_LEVEL: info}}]},
   live: {environment: [{variables: {LOG_LEVEL: debug}}]},
   calls: [[sso lambda UpdateFunctionConfiguration20150331v2, {functionName: api, environment: {}}]]}
- {type: lambda_function, own: *function, named: dev, live: {runtime: python3.13},
   calls: [[dev lambda UpdateFunctionConfiguration20150331v2,
            {functionName: *function_arn, runtime: python3.13, handler: app.main}]]}
- {type: lambda_function, own: *function, named: dev, was: {code_sha256: b2xk}, live: {code_sha256: bmV3},
   calls: [[dev lambda UpdateFunctionCode20150331v2, {functionName: api, publish: false, dryRun: false},
            {responseElements: {functionName: api, functionArn: *function_arn, codeSha256: bmV3, codeSize: 812}}]]}
- {type: lambda_permission, named: sso, own: {id: AllowEvents, statement_id: AllowEvents, function_name: api,
   principal: events.amazonaws.com, action: "lambda:InvokeFunction"},
   calls: [[sso lambda RemovePermission20150331v2, {functionName: *function_arn, statementId: AllowEvents}],
           [dev lambda RemovePermission20150331v2, {functionName: worker, statementId: AllowEvents}]]}
- {type: ecs_service, named: sso, own: &service {id: &service_arn "arn:aws:ecs:HERE:service/prod/web", name: web,
   cluster: "arn:aws:ecs:HERE:cluster/prod", desired_count: 2,
   task_definition: "arn:aws:ecs:HERE:task-definition/web:7"},
   live: {desired_count: 6},
   calls: [[sso ecs UpdateService, {cluster: prod, service: web, desiredCount: 6, forceNewDeployment: false}],
           [dev ecs UpdateService, {cluster: staging, service: web, desiredCount: 6, forceNewDeployment: false}]]}
- {type: ecs_service, own: *service, named: ops, live: {task_definition: "arn:aws:ecs:HERE:task-definition/web:8"},
   calls: [[ops ecs UpdateService, {cluster: prod, service: web, taskDefinition: "web:8", forceNewDeployment: false}],
           [dev ecs UpdateService, {cluster: prod, service: web, forceNewDeployment: true}]]}
- {type: ecs_service, own: *service, named: dev, was: {enable_execute_command: false},
   live: {enable_execute_command: true},
   calls: [[dev ecs UpdateService, {cluster: prod, service: *service_arn, enableExecuteCommand: true,
            forceNewDeployment: true}]]}
- {type: ecr_repository, named: sso, own: {id: web, name: web, registry_id: "123456789012",
   arn: "arn:aws:ecr:HERE:repository/web"},
   was: {image_tag_mutability: IMMUTABLE}, live: {image_tag_mutability: MUTABLE},
   calls: [[sso ecr PutImageTagMutability, {repositoryName: web, imageTagMutability: MUTABLE}],
           [deploy ecr PutImage, {registryId: "123456789012", repositoryName: web, imageTag: latest,
            imageManifest: "{}"}]]}
- {type: eks_cluster, named: ops, own: &cluster {id: main, name: main, arn: "arn:aws:eks:HERE:cluster/main"},
   was: {vpc_config: [{endpoint_public_access: true, endpoint_private_access: true,
   public_access_cidrs: [192.0.2.0/24]}]},
   live: {vpc_config: [{endpoint_public_access: true, endpoint_private_access: true,
   public_access_cidrs: [0.0.0.0/0]}]},
   calls: [[ops eks UpdateClusterConfig, {name: main, clientRequestToken: 5e,
            resourcesVpcConfig: {endpointPublicAccess: true,
            endpointPrivateAccess: true, publicAccessCidrs: [0.0.0.0/0]}}]]}
- {type: eks_cluster, own: *cluster, named: sso, was: {version: "1.30"}, live: {version: "1.31"},
   calls: [[sso eks UpdateClusterVersion, {name: main, version: "1.31", clientRequestToken: 6f}],
           [ops eks UpdateNodegroupVersion, {name: main, nodegroupName: general, version: "1.31"}]]}
- {type: eks_cluster, own: *cluster, named: sso, was: {enabled_cluster_log_types: [api, audit]},
   live: {enabled_cluster_log_types: [api]},
   calls: [[sso eks UpdateClusterConfig, {name: main, logging: {clusterLogging: [{types: [api], enabled: true},
            {types: [audit, authenticator, controllerManager, scheduler], enabled: false}]}}]]}

# Messages and schedules
- {type: sqs_queue, named: sso, own: &queue {id: &url "https://sqs.us-east-1.amazonaws.com/123456789012/jobs",
   url: *url, name: jobs,
   arn: "arn:aws:sqs:HERE:jobs", visibility_timeout_seconds: 30, message_retention_seconds: 345600, delay_seconds: 0},
   live: {visibility_timeout_seconds: 900},
   calls: [[sso sqs SetQueueAttributes, {queueUrl: *url, attributes: {VisibilityTimeout: "900", DelaySeconds: "0",
            MessageRetentionPeriod: "345600", MaximumMessageSize: "262144"}}], [dev sqs PurgeQueue, {queueUrl: *url}]]}
- {type: sqs_queue, own: *queue, named: ops, was: {redrive_policy: '{"deadLetterTargetArn":"arn:aws:sqs:HERE:dead","maxReceiveCount":3}'},
   live: {redrive_policy: '{"deadLetterTargetArn":"arn:aws:sqs:HERE:dead","maxReceiveCount":10}'},
   calls: [[ops sqs SetQueueAttributes, {queueUrl: *url,
            attributes: {RedrivePolicy: '{"deadLetterTargetArn":"arn:aws:sqs:HERE:dead","maxReceiveCount":"10"}'}}]]}
- {type: sns_topic, named: sso, own: {id: &topic "arn:aws:sns:HERE:alerts", arn: *topic, name: alerts},
   was: {kms_master_key_id: alias/aws/sns}, live: {kms_master_key_id: ""},
   calls: [[sso sns SetTopicAttributes, {topicArn: *topic, attributeName: KmsMasterKeyId, attributeValue: ""}]]}
- {type: sns_topic_subscription, named: dev, own: {id: &subscription "arn:aws:sns:HERE:alerts:8a21", arn: *subscription,
   topic_arn: *topic, protocol: email, endpoint: oncall@example.com},
   calls: [[dev sns Unsubscribe, {subscriptionArn: *subscription}]]}
- {type: cloudwatch_event_rule, named: ops, own: &nightly {id: nightly, name: nightly, event_bus_name: default,
   state: ENABLED,
   is_enabled: true, schedule_expression: rate(1 day), arn: "arn:aws:events:HERE:rule/nightly"},
   live: {state: DISABLED, is_enabled: false},
   calls: [[dev events DisableRule, {name: nightly, eventBusName: default}], [dev events EnableRule, {name: nightly}],
           [ops events DisableRule, {name: nightly}]]}
- {type: cloudwatch_event_rule, own: *nightly, named: sso, live: {schedule_expression: rate(1 hour)},
   calls: [[sso events PutRule, {name: nightly, scheduleExpression: rate(1 hour), state: ENABLED,
            eventBusName: default}],
           [sso events PutTargets, {rule: nightly, targets: [{id: api, arn: *function_arn}]}]]}
- {type: sfn_state_machine, named: sso, own: {id: &machine "arn:aws:states:HERE:stateMachine:etl", arn: *machine,
   name: etl},
   was: {role_arn: "arn:aws:iam::123456789012:role/etl"}, live: {role_arn: "arn:aws:iam::123456789012:role/app"},
   calls: [[sso states UpdateStateMachine, {stateMachineArn: *machine, definition: HIDDEN_DUE_TO_SECURITY_REASONS,
            roleArn: "arn:aws:iam::123456789012:role/app", publish: false}]]}
- {type: kinesis_stream, named: ops, own: {id: &stream "arn:aws:kinesis:HERE:stream/clicks", arn: *stream,
   name: clicks},
   was: {retention_period: 24}, live: {retention_period: 168},
   calls: [[ops kinesis IncreaseStreamRetentionPeriod, {streamName: clicks, retentionPeriodHours: 168}]]}
- {type: api_gateway_stage, named: sso, own: {id: ags-a1b2-prod, rest_api_id: a1b2, stage_name: prod,
   arn: "arn:aws:apigateway:us-east-1::/restapis/a1b2/stages/prod"}, was: {xray_tracing_enabled: false},
   live: {xray_tracing_enabled: true},
   calls: [[sso apigateway UpdateStage, {restApiId: a1b2, stageName: prod,
            updateStageInput: {patchOperations: [{op: replace, path: /tracingEnabled, value: "true"}]},
            template: false}]]}

# Monitoring, keys and secrets
- {type: cloudwatch_log_group, named: sso, own: &logs {id: /app/web, name: /app/web, retention_in_days: 90,
   arn: "arn:aws:logs:HERE:log-group:/app/web"}, live: {retention_in_days: 7},
   calls: [[sso logs PutRetentionPolicy, {logGroupName: /app/web, retentionInDays: 7}],
           [app logs CreateLogStream, {logGroupName: /app/web, logStreamName: web/1}]]}
- {type: cloudwatch_log_group, own: *logs, named: ops, live: {retention_in_days: 0},
   calls: [[ops logs DeleteRetentionPolicy, {logGroupName: /app/web}]]}
- {type: cloudwatch_metric_alarm, named: ops, own: &alarm {id: cpu, alarm_name: cpu, metric_name: CPUUtilization,
   period: 300,
   namespace: AWS/EC2, statistic: Average, threshold: 80, evaluation_periods: 2, actions_enabled: true,
   alarm_actions: [*topic],
   comparison_operator: GreaterThanThreshold, arn: "arn:aws:cloudwatch:HERE:alarm:cpu"}, live: {threshold: 95},
   calls: [[ops monitoring PutMetricAlarm, &put_alarm {alarmName: cpu, metricName: CPUUtilization, namespace: AWS/EC2,
            period: 300,
            statistic: Average, threshold: 95.0, evaluationPeriods: 2, actionsEnabled: true, alarmActions: [*topic],
            comparisonOperator: GreaterThanThreshold}]]}
- {type: cloudwatch_metric_alarm, own: *alarm, named: [ops, sso], live: {threshold: 95, evaluation_periods: 5},
   calls: [[ops monitoring PutMetricAlarm, *put_alarm],
           [sso monitoring PutMetricAlarm, {<<: *put_alarm, evaluationPeriods: 5}]]}
- {type: cloudwatch_metric_alarm, own: *alarm, named: dev, live: {actions_enabled: false},
   calls: [[dev monitoring DisableAlarmActions, {alarmNames: [memory, cpu]}]]}
- {type: cloudwatch_dashboard, named: sso, own: {id: ops, dashboard_name: ops,
   dashboard_arn: "arn:aws:cloudwatch::123456789012:dashboard/ops"},
   was: {dashboard_body: '{"widgets":[]}'},
   live: {dashboard_body: '{"widgets":[{"height":2,"properties":{"markdown":"Runbook"},"type":"text","width":6}]}'},
   calls: [[sso monitoring PutDashboard, {dashboardName: ops,
            dashboardBody: '{"widgets": [{"type": "text", "width": 6, "height": 2, "properties": {"markdown": "Runbook"}}]}'}]]}
- {type: cloudtrail, named: dev, own: {id: &trail "arn:aws:cloudtrail:HERE:trail/audit", arn: *trail, name: audit},
   was: {enable_logging: true}, live: {enable_logging: false}, calls: [[dev cloudtrail StopLogging, {name: *trail}]]}
- {type: guardduty_detector, named: sso, own: {id: 12ab, arn: "arn:aws:guardduty:HERE:detector/12ab"},
   was: {enable: true}, live: {enable: false}, calls: [[sso guardduty UpdateDetector,
            {detectorId: 12ab, enable: false}]]}
- {type: kms_key, named: ops, own: &key {id: 1234abcd, key_id: 1234abcd, arn: &key_arn "arn:aws:kms:HERE:key/1234abcd"},
   was: {is_enabled: true}, live: {is_enabled: false},
   calls: [[ops kms DisableKey, {keyId: *key_arn}], [dev kms DisableKey, {keyId: 1234abcd}]]}
- {type: kms_key, own: *key, named: sso,
   calls: [[sso kms ScheduleKeyDeletion, {keyId: 1234abcd, pendingWindowInDays: 7},
            {responseElements: {keyId: *key_arn, keyState: PendingDeletion}}]]}
- {type: secretsmanager_secret, named: ops, own: {id: &secret "arn:aws:secretsmanager:HERE:secret:prod/db-Ab12Cd",
   arn: *secret,
   name: prod/db}, was: {description: ""}, live: {description: Orders database},
   calls: [[ops secretsmanager UpdateSecret, {secretId: prod/db, description: Orders database}],
           [dev secretsmanager PutSecretValue, {secretId: *secret, clientRequestToken: 9d}]]}
- {type: ssm_parameter, named: sso, own: {id: /app/flag, name: /app/flag, type: String,
   arn: "arn:aws:ssm:HERE:parameter/app/flag"},
   hidden: {value: true}, was: {value: CANARY-off, version: 3}, live: {value: CANARY-on, version: 4},
   calls: [[sso ssm PutParameter, {name: /app/flag, value: HIDDEN_DUE_TO_SECURITY_REASONS, type: String,
            overwrite: true,
            tier: Standard}, {responseElements: {version: 4, tier: Standard}}]]}
- {type: cognito_user_pool_client, named: sso, own: {id: 3n4b, name: web, user_pool_id: us-east-1_Ab1},
   was: {callback_urls: ["https://example.com/cb"]},
   live: {callback_urls: ["http://localhost:3000/cb", "https://example.com/cb"]},
   calls: [[sso cognito-idp UpdateUserPoolClient, {userPoolId: us-east-1_Ab1, clientId: 3n4b, clientName: web,
            callbackURLs: ["https://example.com/cb", "http://localhost:3000/cb"]}]]}
