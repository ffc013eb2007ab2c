# Changes by hand, each with all the calls that the log has around it, oldest first. They are model-written, some after
# published records. `HERE` is the region and account in an ARN. Without `live`, the resource was deleted. A call is who
# made it, its source and its name, then the request, then other fields of the record. `named` is who made the change,
# and is left out if nobody may be named. `hidden` marks sensitive values. `sso` signs in through Identity Center.
- {type: ecs_cluster, own: {id: "arn:aws:ecs:HERE:cluster/web", arn: "arn:aws:ecs:HERE:cluster/web", name: web},
   named: sso,
   was: {setting: [{name: containerInsights, value: enabled}]}, live: {setting: [{name: containerInsights,
   value: disabled}]},
   calls: [[sso ecs UpdateClusterSettings, {cluster: web, settings: [{name: containerInsights, value: disabled}]}],
           [dev ecs UpdateClusterSettings, {cluster: web-2, settings: [{name: containerInsights, value: disabled}]}]]}
- {type: eks_node_group, named: ops, own: {id: "main:general", cluster_name: main, node_group_name: general,
   arn: "arn:aws:eks:HERE:nodegroup/main/general/12c6"},
   was: {scaling_config: [{desired_size: 2, min_size: 1, max_size: 4}]},
   live: {scaling_config: [{desired_size: 2, min_size: 1, max_size: 9}]},
   calls: [[ops eks UpdateNodegroupConfig, {name: main, nodegroupName: general, scalingConfig: {maxSize: 9}}],
           [dev eks UpdateNodegroupConfig, {name: staging, nodegroupName: general, scalingConfig: {maxSize: 9}}]]}
- {type: eks_node_group, own: {id: "main:general", cluster_name: main, node_group_name: general,
   arn: "arn:aws:eks:HERE:nodegroup/main/general/12c6"},
   was: {scaling_config: [{desired_size: 2, min_size: 1, max_size: 4}]},
   live: {scaling_config: [{desired_size: 2, min_size: 1, max_size: 9}]},
   calls: [[dev eks UpdateNodegroupConfig, {name: staging, nodegroupName: general, scalingConfig: {maxSize: 9}}]]}
- {type: eks_addon, named: ops, own: {id: "main:vpc-cni", cluster_name: main, addon_name: vpc-cni,
   arn: "arn:aws:eks:HERE:addon/main/vpc-cni/9ac1"}, was: {addon_version: v1.18.1}, live: {addon_version: v1.19.0},
   calls: [[ops eks UpdateAddon, {name: main, addonName: vpc-cni, addonVersion: v1.19.0, resolveConflicts: OVERWRITE}],
           [dev eks UpdateAddon, {name: main, addonName: coredns, addonVersion: v1.11.3}]]}
- {type: lambda_event_source_mapping, named: ops, was: {enabled: true, state: Enabled}, live: {enabled: false,
   state: Disabled},
   own: {id: 5f0e1c2a-7b, uuid: 5f0e1c2a-7b, function_name: "arn:aws:lambda:HERE:function:worker", batch_size: 10,
   arn: "arn:aws:lambda:HERE:event-source-mapping:5f0e1c2a-7b"},
   calls: [[ops lambda UpdateEventSourceMapping20150331, {uUID: 5f0e1c2a-7b, enabled: false}],
           [dev lambda UpdateEventSourceMapping20150331, {uUID: 99990000-7b, functionName: worker, enabled: false}]]}
- {type: lambda_function, own: &function {id: api, function_name: api, arn: "arn:aws:lambda:HERE:function:api"},
   named: ops,
   was: {reserved_concurrent_executions: -1}, live: {reserved_concurrent_executions: 0},
   calls: [[ops lambda PutFunctionConcurrency20171031, {functionName: api, reservedConcurrentExecutions: 0}]]}
- {type: lambda_function, own: *function, named: dev,
   was: {reserved_concurrent_executions: 50}, live: {reserved_concurrent_executions: -1},
   calls: [[ops lambda PutFunctionConcurrency20171031, {functionName: api, reservedConcurrentExecutions: 80}],
           [dev lambda DeleteFunctionConcurrency20171031, {functionName: api}]]}
- {type: lambda_function, own: *function, named: sso, was: {layers: []},
   live: {layers: ["arn:aws:lambda:HERE:layer:spy:1"]},
   calls: [[sso lambda UpdateFunctionConfiguration20150331v2,
            {environment: {}, functionName: "arn:aws:lambda:HERE:function:api",
            layers: ["arn:aws:lambda:HERE:layer:spy:1"]}],
           [dev lambda UpdateFunctionCode20150331v2, {functionName: api, publish: true, dryRun: false}]]}
- {type: lambda_function, own: *function, named: ops,
   was: {environment: [{variables: {API_TOKEN: CANARY-old}}]},
   live: {environment: [{variables: {API_TOKEN: CANARY-new}}]},
   calls: [[ops lambda UpdateFunctionConfiguration20150331v2,
            {functionName: api, environment: {variables: {API_TOKEN: CANARY-new}}}]]}
- {type: lambda_function, own: *function,
   was: {environment: [{variables: {API_TOKEN: CANARY-old}}]},
   live: {environment: [{variables: {API_TOKEN: CANARY-new}}]},
   calls: [[ops lambda UpdateFunctionConfiguration20150331v2,
            {functionName: api, environment: {variables: {API_TOKEN: CANARY-other}}}]]}
- {type: ssm_parameter, own: &parameter {id: /app/url, name: /app/url, type: String,
   arn: "arn:aws:ssm:HERE:parameter/app/url"},
   named: ops, hidden: {value: true}, was: {value: CANARY-old, version: 1}, live: {value: CANARY-new, version: 2},
   calls: [[ops ssm PutParameter, {name: /app/url, value: CANARY-new, type: String, overwrite: true},
            {responseElements: {version: 2, tier: Standard}}]]}
- {type: ssm_parameter, own: *parameter, hidden: {value: true}, was: {value: CANARY-old}, live: {value: CANARY-new},
   calls: [[ops ssm PutParameter, {name: /app/url, value: CANARY-other, type: String, overwrite: true}]]}
- {type: amplify_app, own: {id: d2x9, name: site, arn: "arn:aws:amplify:HERE:apps/d2x9"}, named: dev,
   was: {environment_variables: {DB_PASSWORD: CANARY-old}}, live: {environment_variables: {DB_PASSWORD: CANARY-new}},
   calls: [[dev amplify UpdateApp, {appId: d2x9, environmentVariables: {DB_PASSWORD: CANARY-new}}]]}
- {type: lambda_function_url, named: ops, own: {id: api, function_name: api, qualifier: "", url_id: abc123,
   function_arn: "arn:aws:lambda:HERE:function:api"}, was: {authorization_type: AWS_IAM},
   live: {authorization_type: NONE},
   calls: [[dev lambda UpdateFunctionUrlConfig, {functionName: api, authType: NONE}, {errorCode: AccessDenied}],
           [ops lambda UpdateFunctionUrlConfig, {functionName: api, authType: NONE}]]}
- {type: lambda_function_url, own: {id: api, function_name: api, qualifier: "", url_id: abc123,
   function_arn: "arn:aws:lambda:HERE:function:api"}, was: {authorization_type: AWS_IAM},
   live: {authorization_type: NONE},
   calls: [[dev lambda UpdateFunctionUrlConfig, {functionName: api, qualifier: beta, authType: NONE}]]}
- {type: ebs_volume, own: &volume {id: vol-0a1b2c3d, arn: "arn:aws:ec2:HERE:volume/vol-0a1b2c3d"}, named: ops,
   was: {size: 100, type: gp2}, live: {size: 200, type: gp3},
   calls: [[dev ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-0a1b2c3d, Size: 200, VolumeType: gp3,
            DryRun: true}},
            {errorCode: Client.DryRunOperation}],
           [ops ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-0a1b2c3d, Size: 200, VolumeType: gp3}}]]}
- {type: ebs_volume, own: *volume, named: [dev, ops], was: {size: 100, iops: 3000}, live: {size: 200, iops: 6000},
   calls: [[dev ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-0a1b2c3d, Size: 200}}],
           [ops ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-0a1b2c3d, Size: 200, Iops: 6000}}]]}
- {type: ebs_volume, own: *volume, was: {size: 100}, live: {size: 200},
   calls: [[dev ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-0a1b2c3d, Size: 200}},
            {eventTime: "2026-01-05T11:00:00Z"}]]}
- {type: flow_log, own: &flow {id: fl-064ed3a7, vpc_id: vpc-0255d384, arn: "arn:aws:ec2:HERE:vpc-flow-log/fl-064ed3a7"},
   named: sso, calls: [[sso ec2 DeleteFlowLogs, {DeleteFlowLogsRequest: {FlowLogId: {tag: 1, content: fl-064ed3a7}}},
                        {responseElements: {DeleteFlowLogsResponse: {unsuccessful: ""}}}]]}
- {type: flow_log, own: *flow, named: ops,
   calls: [[ops ec2 DeleteFlowLogs, {DeleteFlowLogsRequest: {FlowLogId: {tag: 1, content: fl-064ed3a7}}}],
           [dev ec2 DeleteFlowLogs, {DeleteFlowLogsRequest: {FlowLogId: {tag: 1, content: fl-064ed3a7}}},
            {responseElements: {DeleteFlowLogsResponse: {unsuccessful: {item: {resourceId: fl-064ed3a7,
             error: {code: InvalidFlowLogId.NotFound}}}}}}]]}
- {type: flow_log, own: *flow,
   calls: [[dev ec2 DeleteFlowLogs, {DeleteFlowLogsRequest: {FlowLogId: {tag: 1, content: fl-064ed3a7}}},
            {responseElements: {DeleteFlowLogsResponse: {unsuccessful: {item: {resourceId: fl-064ed3a7,
             error: {code: InternalError}}}}}}]]}
- {type: vpc, own: &vpc {id: vpc-0255d384, arn: "arn:aws:ec2:HERE:vpc/vpc-0255d384"}, named: dba,
   was: {enable_dns_hostnames: true}, live: {enable_dns_hostnames: false},
   calls: [[ops ec2 ModifyVpcAttribute, {vpcId: vpc-0255d384, enableDnsHostnames: {value: false}}],
           [dev ec2 ModifyVpcAttribute, {vpcId: vpc-0255d384, enableDnsHostnames: {value: true}}],
           [dba ec2 ModifyVpcAttribute, {vpcId: vpc-0255d384, enableDnsHostnames: {value: false}}]]}
- {type: vpc, own: *vpc, was: {enable_dns_hostnames: true}, live: {enable_dns_hostnames: false},
   calls: [[ops ec2 ModifyVpcAttribute, {vpcId: vpc-0255d384, enableDnsSupport: {value: false}}]]}
- {type: vpc_endpoint, own: &endpoint {id: vpce-0c1d2e3f, vpc_id: vpc-0255d384,
   arn: "arn:aws:ec2:HERE:vpc-endpoint/vpce-0c1d2e3f"},
   named: ops, was: {security_group_ids: [sg-0000000a]}, live: {security_group_ids: [sg-0000000a, sg-0000000b]},
   calls: [[ops ec2 ModifyVpcEndpoint, {ModifyVpcEndpointRequest: {VpcEndpointId: vpce-0c1d2e3f,
            AddSecurityGroupId: {tag: 1, content: sg-0000000b}}}]]}
- {type: vpc_endpoint, own: *endpoint, was: {security_group_ids: [sg-0000000a]},
   live: {security_group_ids: [sg-0000000a, sg-0000000b]},
   calls: [[ops ec2 ModifyVpcEndpoint, {ModifyVpcEndpointRequest: {VpcEndpointId: vpce-0c1d2e3f,
            RemoveSecurityGroupId: {tag: 1, content: sg-0000000b}}}]]}
- {type: instance, own: &instance {id: i-0dbc91f4, arn: "arn:aws:ec2:HERE:instance/i-0dbc91f4"}, named: sso,
   was: {metadata_options: [{http_tokens: required, http_endpoint: enabled, http_put_response_hop_limit: 1}]},
   live: {metadata_options: [{http_tokens: optional, http_endpoint: enabled, http_put_response_hop_limit: 1}]},
   calls: [[sso ec2 ModifyInstanceMetadataOptions,
            {ModifyInstanceMetadataOptionsRequest: {InstanceId: i-0dbc91f4, HttpTokens: optional,
            HttpEndpoint: enabled}}],
           [dev ec2 RebootInstances, {instancesSet: {items: [{instanceId: i-0dbc91f4}]}}]]}
- {type: instance, own: *instance, named: ops, was: {monitoring: true}, live: {monitoring: false},
   calls: [[ops ec2 UnmonitorInstances, {instancesSet: {items: [{instanceId: i-0dbc91f4}]}}]]}
- {type: instance, own: *instance, was: {monitoring: true}, live: {monitoring: false},
   calls: [[ops ec2 MonitorInstances, {instancesSet: {items: [{instanceId: i-0dbc91f4}]}}]]}
- {type: ec2_traffic_mirror_session, named: dev, own: {id: tms-05e1e217,
   arn: "arn:aws:ec2:HERE:traffic-mirror-session/tms-05e1e217"},
   was: {virtual_network_id: 7, description: audit}, live: {virtual_network_id: 12348395, description: ""},
   calls: [[dev ec2 ModifyTrafficMirrorSession,
            {ModifyTrafficMirrorSessionRequest: {TrafficMirrorSessionId: tms-05e1e217,
            RemoveField: [{content: description, tag: 1}], SessionNumber: 2, VirtualNetworkId: 12348395.0}}]]}
- {type: ec2_transit_gateway, own: {id: tgw-0a0b0c0d, arn: "arn:aws:ec2:HERE:transit-gateway/tgw-0a0b0c0d"}, named: ops,
   was: {auto_accept_shared_attachments: disable}, live: {auto_accept_shared_attachments: enable},
   calls: [[ops ec2 ModifyTransitGateway, {ModifyTransitGatewayRequest: {TransitGatewayId: tgw-0a0b0c0d,
            Options: {AutoAcceptSharedAttachments: enable, DnsSupport: enable}}}]]}
- {type: launch_template, own: {id: lt-0a0b0c0d, name: web, arn: "arn:aws:ec2:HERE:launch-template/lt-0a0b0c0d"},
   named: ops,
   was: {default_version: 3}, live: {default_version: 2},
   calls: [[ops ec2 ModifyLaunchTemplate, {ModifyLaunchTemplateRequest: {LaunchTemplateId: lt-0a0b0c0d,
            SetDefaultVersion: 2}}]]}
- {type: ebs_encryption_by_default, own: {id: terraform-2026, region: us-east-1}, was: {enabled: true},
   live: {enabled: false},
   named: ops, calls: [[ops ec2 DisableEbsEncryptionByDefault, {DisableEbsEncryptionByDefaultRequest: ""}],
                       [dev ec2 DisableEbsEncryptionByDefault, {DisableEbsEncryptionByDefaultRequest: ""},
            {awsRegion: eu-west-1}]]}
- {type: route_table_association, own: {id: rtbassoc-06c42ea0, subnet_id: subnet-01ed4308,
   route_table_id: rtb-0c7c2f4a},
   named: ops, calls: [[ops ec2 DisassociateRouteTable, {associationId: rtbassoc-06c42ea0}]]}
- {type: eip, own: {id: eipalloc-09d58d8a, allocation_id: eipalloc-09d58d8a, public_ip: 192.0.2.9}, named: dev,
   calls: [[ops ec2 DisassociateAddress, {associationId: eipassoc-0a0a0a0a}],
           [dev ec2 ReleaseAddress, {allocationId: eipalloc-09d58d8a, networkBorderGroup: us-east-1}]]}
- {type: rds_cluster, named: dba, own: &cluster {id: ledger, cluster_identifier: ledger,
   arn: "arn:aws:rds:HERE:cluster:ledger"},
   was: {enabled_cloudwatch_logs_exports: [audit, error]}, live: {enabled_cloudwatch_logs_exports: [error]},
   calls: [[dba rds ModifyDBCluster, {dBClusterIdentifier: ledger, applyImmediately: true,
            allowMajorVersionUpgrade: false,
            cloudwatchLogsExportConfiguration: {disableLogTypes: [audit]}}]]}
- {type: rds_cluster, own: *cluster, named: dba, was: {iam_roles: []},
   live: {iam_roles: ["arn:aws:iam::123456789012:role/export"]},
   calls: [[dba rds AddRoleToDBCluster, {dBClusterIdentifier: ledger,
            roleArn: "arn:aws:iam::123456789012:role/export"}],
           [ops rds FailoverDBCluster, {dBClusterIdentifier: ledger, targetDBInstanceIdentifier: ledger-2}]]}
- {type: rds_cluster, own: *cluster, was: {backup_retention_period: 14}, live: {backup_retention_period: 1},
   calls: [[dba rds ModifyDBInstance, {dBInstanceIdentifier: ledger, backupRetentionPeriod: 1}],
           [ops rds ModifyDBCluster, {dBClusterIdentifier: ledger, backupRetentionPeriod: 1},
            {recipientAccountId: "210987654321"}]]}
- {type: rds_cluster, own: *cluster, named: sso,
   was: {serverlessv2_scaling_configuration: [{min_capacity: 0.5, max_capacity: 8}]},
   live: {serverlessv2_scaling_configuration: [{min_capacity: 0.5, max_capacity: 64}]},
   calls: [[sso rds ModifyDBCluster, {dBClusterIdentifier: ledger,
            serverlessV2ScalingConfiguration: {minCapacity: 0.5, maxCapacity: 64.0}}]]}
- {type: db_proxy, own: {id: app, name: app, arn: "arn:aws:rds:HERE:db-proxy:prx-0a1b"}, named: dba,
   was: {require_tls: true}, live: {require_tls: false}, calls: [[dba rds ModifyDBProxy, {dBProxyName: app,
            requireTLS: false}]]}
- {type: elasticache_replication_group, named: ops, was: {snapshot_retention_limit: 7},
   live: {snapshot_retention_limit: 0},
   own: &cache {id: sessions, replication_group_id: sessions,
   arn: "arn:aws:elasticache:HERE:replicationgroup:sessions"},
   calls: [[ops elasticache ModifyReplicationGroup, {replicationGroupId: sessions, snapshotRetentionLimit: 0}],
           [dev elasticache ModifyReplicationGroup, {replicationGroupId: sessions, snapshotRetentionLimit: 0,
            preferredMaintenanceWindow: "sun:05:00-sun:06:00"}]]}
- {type: elasticache_replication_group, own: *cache, named: ops, was: {node_type: cache.t4g.small},
   live: {node_type: cache.r7g.large},
   calls: [[ops elasticache ModifyReplicationGroup, {replicationGroupId: sessions, cacheNodeType: cache.r7g.large}]]}
- {type: opensearch_domain, named: sso, own: &domain {id: "arn:aws:es:HERE:domain/logs",
   arn: "arn:aws:es:HERE:domain/logs",
   domain_name: logs}, was: {cluster_config: [{instance_count: 3, instance_type: r6g.large.search}]},
   live: {cluster_config: [{instance_count: 6, instance_type: r6g.large.search}]},
   calls: [[dev es UpdateDomainConfig, {domainName: logs, dryRun: true, clusterConfig: {instanceCount: 6}}],
           [sso es UpdateDomainConfig, {domainName: logs, clusterConfig: {instanceCount: 6}}]]}
- {type: opensearch_domain, own: *domain, was: {ebs_options: [{ebs_enabled: true, volume_size: 100}]},
   live: {ebs_options: [{ebs_enabled: true, volume_size: 200}]},
   calls: [[dev es UpdateDomainConfig, {domainName: logs, dryRun: true, eBSOptions: {volumeSize: 200}}]]}
- {type: kinesis_stream, named: dev, own: &stream {id: "arn:aws:kinesis:HERE:stream/clicks", name: clicks,
   arn: "arn:aws:kinesis:HERE:stream/clicks"}, was: {retention_period: 168}, live: {retention_period: 24},
   calls: [[dev kinesis DecreaseStreamRetentionPeriod, {streamARN: "arn:aws:kinesis:HERE:stream/clicks",
            retentionPeriodHours: 24}]]}
- {type: kinesis_stream, own: *stream, named: ops, was: {encryption_type: KMS, kms_key_id: alias/aws/kinesis},
   live: {encryption_type: NONE, kms_key_id: ""},
   calls: [[ops kinesis StopStreamEncryption, {streamName: clicks, encryptionType: KMS, keyId: alias/aws/kinesis}]]}
- {type: kinesis_stream, own: *stream, was: {encryption_type: NONE, kms_key_id: ""},
   live: {encryption_type: KMS, kms_key_id: alias/aws/kinesis},
   calls: [[ops kinesis StopStreamEncryption, {streamName: clicks, encryptionType: KMS, keyId: alias/aws/kinesis}]]}
- {type: efs_file_system, own: {id: fs-0a1b2c3d, arn: "arn:aws:elasticfilesystem:HERE:file-system/fs-0a1b2c3d"},
   named: ops,
   was: {throughput_mode: bursting}, live: {throughput_mode: elastic},
   calls: [[ops elasticfilesystem UpdateFileSystem, {fileSystemId: fs-0a1b2c3d, throughputMode: elastic}]]}
- {type: efs_backup_policy, own: {id: fs-0a1b2c3d, file_system_id: fs-0a1b2c3d}, named: dev,
   was: {backup_policy: [{status: ENABLED}]}, live: {backup_policy: [{status: DISABLED}]},
   calls: [[dev elasticfilesystem PutBackupPolicy, {fileSystemId: fs-0a1b2c3d, backupPolicy: {status: DISABLED}}]]}
- {type: cognito_user_pool, named: sso, own: &pool {id: us-east-1_Ab12, name: customers,
   arn: "arn:aws:cognito-idp:HERE:userpool/us-east-1_Ab12"}, was: {mfa_configuration: "ON"},
   live: {mfa_configuration: "OFF"},
   calls: [[sso cognito-idp SetUserPoolMfaConfig, {userPoolId: us-east-1_Ab12, mfaConfiguration: "OFF"}],
           [dev cognito-idp AdminDisableUser, {userPoolId: us-east-1_Ab12, username: HIDDEN_DUE_TO_SECURITY_REASONS}]]}
- {type: cognito_user_pool, own: *pool, named: ops, was: {password_policy: [{minimum_length: 14,
   require_symbols: true}]},
   live: {password_policy: [{minimum_length: 6, require_symbols: true}]},
   calls: [[ops cognito-idp UpdateUserPool, {userPoolId: us-east-1_Ab12,
            policies: {passwordPolicy: {minimumLength: 6, requireSymbols: true}}}]]}
- {type: sfn_state_machine, named: dev, own: {id: "arn:aws:states:HERE:stateMachine:bill", name: bill,
   arn: "arn:aws:states:HERE:stateMachine:bill"}, was: {logging_configuration: [{level: ALL,
   include_execution_data: false}]},
   live: {logging_configuration: [{level: "OFF", include_execution_data: false}]},
   calls: [[dev states UpdateStateMachine, {stateMachineArn: "arn:aws:states:HERE:stateMachine:bill",
            definition: HIDDEN_DUE_TO_SECURITY_REASONS, loggingConfiguration: {level: "OFF",
            includeExecutionData: false}}],
           [ops states StartExecution, {stateMachineArn: "arn:aws:states:HERE:stateMachine:bill"}]]}
# The addresses are one difference, so both are only candidates.
- {type: wafv2_ip_set, own: {id: 1a2b-3c, name: allowed, scope: REGIONAL,
   arn: "arn:aws:wafv2:HERE:regional/ipset/allowed/1a2b-3c"}, was: {addresses: [192.0.2.0/24]},
   live: {addresses: [192.0.2.0/24, 198.51.100.7/32, 203.0.113.9/32]},
   calls: [[dev wafv2 UpdateIPSet, {name: allowed, scope: REGIONAL, id: 1a2b-3c, addresses: [192.0.2.0/24,
            198.51.100.7/32]}],
           [ops wafv2 UpdateIPSet, {name: allowed, scope: REGIONAL, id: 1a2b-3c,
            addresses: [192.0.2.0/24, 198.51.100.7/32, 203.0.113.9/32]}]]}
- {type: wafv2_web_acl_association, named: ops,
   own: {resource_arn: "arn:aws:elasticloadbalancing:HERE:loadbalancer/app/web/84dc",
   web_acl_arn: "arn:aws:wafv2:HERE:regional/webacl/main/77",
   id: "arn:aws:wafv2:HERE:regional/webacl/main/77,arn:aws:elasticloadbalancing:HERE:loadbalancer/app/web/84dc"},
   calls: [[ops wafv2 DisassociateWebACL,
            {resourceArn: "arn:aws:elasticloadbalancing:HERE:loadbalancer/app/web/84dc"}]]}
- {type: codebuild_project, named: dev, own: {id: "arn:aws:codebuild:HERE:project/ci",
   arn: "arn:aws:codebuild:HERE:project/ci",
   name: ci}, was: {project_visibility: PRIVATE}, live: {project_visibility: PUBLIC_READ},
   calls: [[dev codebuild UpdateProjectVisibility, {projectVisibility: PUBLIC_READ,
            projectArn: "arn:aws:codebuild:HERE:project/ci"}],
           [ops codebuild StartBuild, {projectName: ci}]]}
- {type: apigatewayv2_route, own: &route {id: r1a2b3, api_id: a9z8y7, route_key: GET /admin}, named: dev,
   was: {authorization_type: JWT}, live: {authorization_type: NONE},
   calls: [[dev apigateway UpdateRoute, {apiId: a9z8y7, routeId: r1a2b3, authorizationType: NONE}],
           [ops apigateway UpdateRoute, {apiId: a9z8y7, routeId: r9x9x9, authorizationType: NONE}]]}
- {type: appautoscaling_target, named: ops, was: {max_capacity: 10}, live: {max_capacity: 40},
   own: &target {id: service/web/api, resource_id: service/web/api, scalable_dimension: "ecs:service:DesiredCount",
   service_namespace: ecs, arn: "arn:aws:application-autoscaling:HERE:scalable-target/0ec5"},
   calls: [[ops autoscaling RegisterScalableTarget, {serviceNamespace: ecs, resourceId: service/web/api,
            scalableDimension: "ecs:service:DesiredCount", maxCapacity: 40}]]}
- {type: appautoscaling_target, was: {max_capacity: 10}, live: {max_capacity: 40},
   own: {id: table/orders, resource_id: table/orders, scalable_dimension: "dynamodb:table:ReadCapacityUnits",
   service_namespace: dynamodb, arn: "arn:aws:application-autoscaling:HERE:scalable-target/0ec6"},
   calls: [[ops autoscaling RegisterScalableTarget, {serviceNamespace: dynamodb, resourceId: table/orders,
            scalableDimension: "dynamodb:table:WriteCapacityUnits", maxCapacity: 40}]]}
- {type: autoscaling_group, named: ops, was: {suspended_processes: []}, live: {suspended_processes: [Terminate]},
   own: &scaling {id: web, name: web, arn: "arn:aws:autoscaling:HERE:autoScalingGroup:1a:autoScalingGroupName/web"},
   calls: [[ops autoscaling SuspendProcesses, {autoScalingGroupName: web, scalingProcesses: [Terminate]}]]}
- {type: autoscaling_group, own: *scaling, was: {suspended_processes: []}, live: {suspended_processes: [Terminate]},
   calls: [[ops autoscaling ResumeProcesses, {autoScalingGroupName: web, scalingProcesses: [Terminate]}]]}
- {type: iam_openid_connect_provider, named: sso, was: {client_id_list: [sts.amazonaws.com]},
   live: {client_id_list: [sts.amazonaws.com, other]}, own: {url: id.example.com,
   id: &issuer "arn:aws:iam::123456789012:oidc-provider/id.example.com", arn: *issuer},
   calls: [[sso iam AddClientIDToOpenIDConnectProvider, {openIDConnectProviderArn: *issuer, clientID: other}]]}
- {type: iam_instance_profile, own: {id: web, name: web, arn: "arn:aws:iam::123456789012:instance-profile/web"},
   named: ops,
   was: {role: web}, live: {role: ""},
   calls: [[ops iam RemoveRoleFromInstanceProfile, {roleName: web, instanceProfileName: web}],
           [dev iam TagRole, {roleName: web, tags: [{key: a, value: b}]}]]}
- {type: secretsmanager_secret_rotation, named: dba, own: {id: &secret "arn:aws:secretsmanager:HERE:secret:db-2aONLk",
   secret_id: *secret}, was: {rotation_enabled: true}, live: {rotation_enabled: false},
   calls: [[dba secretsmanager CancelRotateSecret, {secretId: db}]]}
- {type: backup_plan, own: {id: 9c1d-2e, name: daily, arn: "arn:aws:backup:HERE:backup-plan:9c1d-2e"}, named: ops,
   was: {rule: [{rule_name: daily, target_vault_name: main, schedule: "cron(0 5 * * ? *)", start_window: 60,
                 lifecycle: [{delete_after: 35, cold_storage_after: 0}]}]},
   live: {rule: [{rule_name: daily, target_vault_name: main, schedule: "cron(0 5 * * ? *)", start_window: 60,
                  lifecycle: [{delete_after: 1, cold_storage_after: 0}]}]},
   calls: [[ops backup UpdateBackupPlan, {backupPlanId: 9c1d-2e, backupPlan: {backupPlanName: daily,
            rules: [{ruleName: daily,
            targetBackupVaultName: main, scheduleExpression: "cron(0 5 * * ? *)", startWindowMinutes: 60,
            lifecycle: {deleteAfterDays: 1}}]}}]]}
- {type: cloudwatch_log_metric_filter, own: &filter {id: errors, name: errors, log_group_name: /app/web}, named: dev,
   was: {pattern: ERROR}, live: {pattern: FATAL},
   calls: [[dev logs PutMetricFilter, {logGroupName: /app/web, filterName: errors, filterPattern: FATAL}],
           [ops logs PutMetricFilter, {logGroupName: /app/worker, filterName: errors, filterPattern: FATAL}]]}
- {type: cloudwatch_log_metric_filter, own: *filter,
   calls: [[ops logs DeleteMetricFilter, {logGroupName: /app/web/old, filterName: errors}]]}
- {type: s3_bucket_ownership_controls, own: {id: assets, bucket: assets}, named: dev,
   was: {rule: [{object_ownership: BucketOwnerEnforced}]}, live: {rule: [{object_ownership: ObjectWriter}]},
   calls: [[dev s3 PutBucketOwnershipControls, {bucketName: assets, ownershipControls: "",
            Host: assets.s3.amazonaws.com,
            OwnershipControls: {xmlns: "http://s3.amazonaws.com/doc/2006-03-01/",
            Rule: {ObjectOwnership: ObjectWriter}}}]]}
- {type: s3_bucket_replication_configuration, own: {id: assets, bucket: assets}, named: ops,
   calls: [[ops s3 DeleteBucketReplication, {bucketName: assets, replication: "", Host: assets.s3.amazonaws.com}],
           [dev s3 DeleteBucketReplication, {bucketName: assets.old, replication: ""}]]}
- {type: ecr_repository, named: [dev, ops], own: {id: team/app, name: team/app,
   arn: "arn:aws:ecr:HERE:repository/team/app"},
   was: {tags: {Team: web}, tags_all: {Team: web}}, live: {tags: {Owner: x}, tags_all: {Owner: x}},
   calls: [[dev ecr UntagResource, {resourceArn: "arn:aws:ecr:HERE:repository/team/app", tagKeys: [Team]}],
           [ops ecr TagResource, {resourceArn: "arn:aws:ecr:HERE:repository/team/app", tags: [{key: Owner,
            value: x}]}]]}
- {type: ecr_repository, own: {id: app, name: app, arn: "arn:aws:ecr:HERE:repository/app"},
   was: {tags: {}, tags_all: {}}, live: {tags: {Owner: x}, tags_all: {Owner: x}},
   calls: [[ops ecr TagResource, {resourceArn: "arn:aws:ecr:HERE:repository/team/app", tags: [{key: Owner,
            value: x}]}]]}
- {type: msk_cluster, named: ops, own: {id: &kafka "arn:aws:kafka:HERE:cluster/bus/1a-2", arn: *kafka,
   cluster_name: bus},
   was: {number_of_broker_nodes: 3}, live: {number_of_broker_nodes: 6},
   calls: [[ops kafka UpdateBrokerCount,
            {clusterArn: "arn%3Aaws%3Akafka%3Aus-east-1%3A123456789012%3Acluster%2Fbus%2F1a-2",
            currentVersion: K3AEGXETSR30VB, targetNumberOfBrokerNodes: 6}]]}
- {type: ssoadmin_permission_set, named: sso, was: {session_duration: PT1H}, live: {session_duration: PT12H},
   own: {id: "arn:aws:sso:::permissionSet/ssoins-1/ps-1,arn:aws:sso:::instance/ssoins-1", name: Admin,
   arn: "arn:aws:sso:::permissionSet/ssoins-1/ps-1", instance_arn: "arn:aws:sso:::instance/ssoins-1"},
   calls: [[sso sso UpdatePermissionSet, {instanceArn: "arn:aws:sso:::instance/ssoins-1",
            permissionSetArn: "arn:aws:sso:::permissionSet/ssoins-1/ps-1", sessionDuration: PT12H}],
           [dev sso UpdatePermissionSet, {instanceArn: "arn:aws:sso:::instance/ssoins-1",
            permissionSetArn: "arn:aws:sso:::permissionSet/ssoins-1/ps-2", sessionDuration: PT12H}]]}
- {type: redshift_cluster, named: dba, own: &warehouse {id: dw, cluster_identifier: dw,
   arn: "arn:aws:redshift:HERE:cluster:dw"},
   was: {number_of_nodes: 2}, live: {number_of_nodes: 4},
   calls: [[dba redshift ResizeCluster, {clusterIdentifier: dw, numberOfNodes: 4, classic: false}],
           [ops redshift RebootCluster, {clusterIdentifier: dw}]]}
- {type: redshift_cluster, own: *warehouse, named: dba, was: {iam_roles: ["arn:aws:iam::123456789012:role/a"]},
   live: {iam_roles: ["arn:aws:iam::123456789012:role/b"]},
   calls: [[dba redshift ModifyClusterIamRoles, {clusterIdentifier: dw,
            addIamRoles: ["arn:aws:iam::123456789012:role/b"],
            removeIamRoles: ["arn:aws:iam::123456789012:role/a"]}]]}
- {type: redshift_cluster, own: *warehouse, was: {iam_roles: []},
   live: {iam_roles: ["arn:aws:iam::123456789012:role/b"]},
   calls: [[dba redshift ModifyClusterIamRoles, {clusterIdentifier: dw,
            removeIamRoles: ["arn:aws:iam::123456789012:role/b"]}]]}
- {type: mq_broker, named: ops, own: {id: b-1a2b3c4d-1111, broker_name: bus,
   arn: "arn:aws:mq:HERE:broker:bus:b-1a2b3c4d-1111"},
   was: {auto_minor_version_upgrade: true}, live: {auto_minor_version_upgrade: false},
   calls: [[ops amazonmq UpdateBroker, {broker-id: b-1a2b3c4d-1111, autoMinorVersionUpgrade: false}]]}
- {type: batch_compute_environment, named: dev, own: {id: spot, name: spot,
   arn: "arn:aws:batch:HERE:compute-environment/spot"},
   was: {compute_resources: [{max_vcpus: 16, min_vcpus: 0}]}, live: {compute_resources: [{max_vcpus: 256,
   min_vcpus: 0}]},
   calls: [[dev batch UpdateComputeEnvironment, {computeEnvironment: spot, computeResources: {maxvCpus: 256}}]]}
- {type: batch_job_queue, named: ops, own: {id: &queue "arn:aws:batch:HERE:job-queue/main", arn: *queue, name: main},
   was: {state: ENABLED}, live: {state: DISABLED},
   calls: [[ops batch UpdateJobQueue, {jobQueue: main, state: DISABLED}],
           [dev batch SubmitJob, {jobQueue: main, jobName: nightly, jobDefinition: "etl:3"}]]}
- {type: kinesis_firehose_delivery_stream, named: ops, own: {id: &hose "arn:aws:firehose:HERE:deliverystream/logs",
   arn: *hose,
   name: logs}, was: {server_side_encryption: [{enabled: true, key_type: AWS_OWNED_CMK}]},
   live: {server_side_encryption: [{enabled: false, key_type: AWS_OWNED_CMK}]},
   calls: [[ops firehose StopDeliveryStreamEncryption, {deliveryStreamName: logs}]]}
- {type: acm_certificate, named: sso, own: {id: &certificate "arn:aws:acm:HERE:certificate/1a2b", arn: *certificate},
   was: {options: [{certificate_transparency_logging_preference: ENABLED}]},
   live: {options: [{certificate_transparency_logging_preference: DISABLED}]},
   calls: [[sso acm UpdateCertificateOptions, {certificateArn: *certificate,
            options: {certificateTransparencyLoggingPreference: DISABLED}}]]}
- {type: cloudwatch_composite_alarm, named: ops, was: {actions_enabled: true}, live: {actions_enabled: false},
   own: &composite {id: site, alarm_name: site, arn: "arn:aws:cloudwatch:HERE:alarm:site"},
   calls: [[ops monitoring DisableAlarmActions, {alarmNames: [db, site]}],
           [dev monitoring DisableAlarmActions, {alarmNames: [site-eu]}]]}
- {type: cloudwatch_composite_alarm, own: *composite, named: dev, calls: [[dev monitoring DeleteAlarms,
            {alarmNames: [site]}]]}
- {type: cloudwatch_dashboard, named: dev, own: {id: ops, dashboard_name: ops,
   dashboard_arn: "arn:aws:cloudwatch::123456789012:dashboard/ops"}, calls: [[dev monitoring DeleteDashboards,
            {dashboardNames: [ops]}]]}
- {type: ecs_capacity_provider, named: ops, own: {id: &capacity "arn:aws:ecs:HERE:capacity-provider/main",
   arn: *capacity, name: main},
   was: {auto_scaling_group_provider: [{managed_scaling: [{target_capacity: 100, status: ENABLED}]}]},
   live: {auto_scaling_group_provider: [{managed_scaling: [{target_capacity: 70, status: ENABLED}]}]},
   calls: [[ops ecs UpdateCapacityProvider, {name: main,
            autoScalingGroupProvider: {managedScaling: {status: ENABLED, targetCapacity: 70}}}]]}
- {type: autoscaling_schedule, was: {max_size: 2}, live: {max_size: 8},
   own: &night {id: night, scheduled_action_name: night, autoscaling_group_name: web,
   arn: "arn:aws:autoscaling:HERE:scheduledUpdateGroupAction:1a:autoScalingGroupName/web:scheduledActionName/night"},
   calls: [[dev autoscaling PutScheduledUpdateGroupAction, {autoScalingGroupName: api, scheduledActionName: night,
            maxSize: 8}],
           [ops autoscaling UpdateAutoScalingGroup, {autoScalingGroupName: web, maxSize: 8}]]}
- {type: autoscaling_schedule, own: *night, was: {max_size: 2}, live: {max_size: 8}, named: dev,
   calls: [[dev autoscaling PutScheduledUpdateGroupAction, {autoScalingGroupName: web, scheduledActionName: night,
            maxSize: 8}]]}
- {type: autoscaling_lifecycle_hook, own: {id: drain, name: drain, autoscaling_group_name: web}, named: ops,
   was: {heartbeat_timeout: 300}, live: {heartbeat_timeout: 30},
   calls: [[ops autoscaling PutLifecycleHook, {autoScalingGroupName: web, lifecycleHookName: drain,
            heartbeatTimeout: 30}],
           [dev autoscaling RecordLifecycleActionHeartbeat, {autoScalingGroupName: web, lifecycleHookName: drain,
            instanceId: i-1}]]}
- {type: ec2_managed_prefix_list, named: sso, own: {id: pl-0a1b2c3d, name: office,
   arn: "arn:aws:ec2:HERE:prefix-list/pl-0a1b2c3d"},
   was: {entry: [{cidr: 192.0.2.0/24, description: ""}], version: 1},
   live: {entry: [{cidr: 192.0.2.0/24, description: ""}, {cidr: 203.0.113.0/24, description: home}], version: 2},
   calls: [[sso ec2 ModifyManagedPrefixList, {ModifyManagedPrefixListRequest: {PrefixListId: pl-0a1b2c3d,
            CurrentVersion: 1,
            AddEntry: {tag: 1, Cidr: 203.0.113.0/24, Description: home}}}]]}
- {type: vpc_endpoint_service, named: ops, was: {acceptance_required: true}, live: {acceptance_required: false},
   own: &service {id: vpce-svc-0a1b2c3d, arn: "arn:aws:ec2:HERE:vpc-endpoint-service/vpce-svc-0a1b2c3d"},
   calls: [[ops ec2 ModifyVpcEndpointServiceConfiguration,
            {ModifyVpcEndpointServiceConfigurationRequest: {ServiceId: vpce-svc-0a1b2c3d, AcceptanceRequired: false}}]]}
- {type: vpc_endpoint_service, own: *service, named: dev, was: {allowed_principals: []},
   live: {allowed_principals: ["*"]},
   calls: [[ops ec2 ModifyVpcEndpointServicePermissions, {ModifyVpcEndpointServicePermissionsRequest:
            {ServiceId: vpce-svc-0a1b2c3d, RemoveAllowedPrincipals: {tag: 1, content: "*"}}}],
           [dev ec2 ModifyVpcEndpointServicePermissions, {ModifyVpcEndpointServicePermissionsRequest:
            {ServiceId: vpce-svc-0a1b2c3d, AddAllowedPrincipals: {tag: 1, content: "*"}}}]]}
- {type: ec2_transit_gateway_vpc_attachment, own: &attachment {id: tgw-attach-0a1b2c3d, vpc_id: vpc-0255d384,
   transit_gateway_id: tgw-0a0b0c0d}, was: {subnet_ids: [subnet-0000000a]}, live: {subnet_ids: [subnet-0000000a,
   subnet-0000000b]},
   calls: [[ops ec2 ModifyTransitGatewayVpcAttachment, {ModifyTransitGatewayVpcAttachmentRequest:
            {TransitGatewayAttachmentId: tgw-attach-0a1b2c3d, RemoveSubnetIds: {tag: 1, content: subnet-0000000b}}}]]}
- {type: ec2_transit_gateway_vpc_attachment, own: *attachment, named: ops,
   was: {subnet_ids: [subnet-0000000a]}, live: {subnet_ids: [subnet-0000000a, subnet-0000000b]},
   calls: [[ops ec2 ModifyTransitGatewayVpcAttachment, {ModifyTransitGatewayVpcAttachmentRequest:
            {TransitGatewayAttachmentId: tgw-attach-0a1b2c3d, AddSubnetIds: {tag: 1, content: subnet-0000000b}}}]]}
- {type: ec2_transit_gateway_vpc_attachment, own: *attachment,
   calls: [[ops ec2 DeleteTransitGatewayVpcAttachment,
            {DeleteTransitGatewayVpcAttachmentRequest: {TransitGatewayAttachmentId: tgw-attach-0a1b2c3e}}]]}
- {type: key_pair, own: {id: deploy, key_name: deploy, key_pair_id: key-0a1b2c3d,
   arn: "arn:aws:ec2:HERE:key-pair/deploy"}, named: dev,
   calls: [[dev ec2 DeleteKeyPair, {keyPairId: key-0a1b2c3d}], [ops ec2 DeleteKeyPair, {keyName: Deploy}]]}
- {type: vpc_peering_connection, own: {id: pcx-0a1b2c3d, vpc_id: vpc-0255d384, peer_vpc_id: vpc-0255d385}, named: ops,
   calls: [[ops ec2 DeleteVpcPeeringConnection, {vpcPeeringConnectionId: pcx-0a1b2c3d}]]}
- {type: api_gateway_usage_plan, named: dev, own: {id: u1a2b3, name: gold,
   arn: "arn:aws:apigateway:us-east-1::/usageplans/u1a2b3"},
   was: {throttle_settings: [{rate_limit: 10, burst_limit: 5}]}, live: {throttle_settings: [{rate_limit: 500,
   burst_limit: 5}]},
   calls: [[dev apigateway UpdateUsagePlan, {usagePlanId: u1a2b3,
            updateUsagePlanInput: {patchOperations: [{op: replace, path: /throttle/rateLimit, value: "500.0"}]}}]]}
- {type: api_gateway_api_key, own: {id: k1a2b3, name: partner, arn: "arn:aws:apigateway:us-east-1::/apikeys/k1a2b3"},
   named: ops,
   was: {enabled: true}, live: {enabled: false},
   calls: [[ops apigateway UpdateApiKey, {apiKey: k1a2b3,
            updateApiKeyInput: {patchOperations: [{op: replace, path: /enabled, value: "false"}]}}]]}
- {type: cognito_identity_pool, named: dev, own: {id: "us-east-1:1a2b", identity_pool_name: app,
   arn: "arn:aws:cognito-identity:HERE:identitypool/us-east-1:1a2b"},
   was: {allow_unauthenticated_identities: false}, live: {allow_unauthenticated_identities: true},
   calls: [[dev cognito-identity UpdateIdentityPool, {identityPoolId: "us-east-1:1a2b", identityPoolName: app,
            allowUnauthenticatedIdentities: true}]]}
- {type: cognito_user_group, own: {id: us-east-1_Ab12/admins, name: admins, user_pool_id: us-east-1_Ab12},
   was: {precedence: 5}, live: {precedence: 1},
   calls: [[dev cognito-idp UpdateGroup, {userPoolId: us-east-1_Zz99, groupName: admins, precedence: 1}]]}
- {type: dynamodb_table, named: dba, own: &table {id: orders, name: orders, arn: "arn:aws:dynamodb:HERE:table/orders"},
   was: {ttl: [{enabled: false, attribute_name: ""}]}, live: {ttl: [{enabled: true, attribute_name: expires}]},
   calls: [[dba dynamodb UpdateTimeToLive, {tableName: orders, timeToLiveSpecification: {enabled: true,
            attributeName: expires}}],
           [ops dynamodb CreateBackup, {tableName: orders, backupName: before}]]}
- {type: dynamodb_table, own: *table, was: {read_capacity: 5}, live: {read_capacity: 50},
   calls: [[dba dynamodb UpdateTable, {tableName: orders, globalSecondaryIndexUpdates: [{update: {indexName: by-user,
            provisionedThroughput: {readCapacityUnits: 50, writeCapacityUnits: 5}}}]}]]}
- {type: ses_receipt_rule, own: {id: store, name: store, rule_set_name: inbound,
   arn: "arn:aws:ses:HERE:receipt-rule-set/inbound:receipt-rule/store"}, was: {scan_enabled: true},
   live: {scan_enabled: false},
   named: ops, calls: [[ops ses UpdateReceiptRule, {ruleSetName: inbound, rule: {name: store, enabled: true,
            scanEnabled: false}}],
                       [dev ses UpdateReceiptRule, {ruleSetName: inbound, rule: {name: bounce, scanEnabled: true}}]]}
- {type: codedeploy_deployment_group, own: &deployment {id: 1a2b-3c, app_name: web, deployment_group_name: prod,
   arn: "arn:aws:codedeploy:HERE:deploymentgroup:web/prod"}, named: dev,
   was: {deployment_config_name: CodeDeployDefault.OneAtATime},
   live: {deployment_config_name: CodeDeployDefault.AllAtOnce},
   calls: [[dev codedeploy UpdateDeploymentGroup, {applicationName: web, currentDeploymentGroupName: prod,
            deploymentConfigName: CodeDeployDefault.AllAtOnce}]]}
- {type: codedeploy_deployment_group, own: *deployment,
   was: {deployment_config_name: CodeDeployDefault.OneAtATime},
   live: {deployment_config_name: CodeDeployDefault.AllAtOnce},
   calls: [[ops codedeploy CreateDeployment, {applicationName: web, deploymentGroupName: prod,
            deploymentConfigName: CodeDeployDefault.AllAtOnce}]]}
- {type: glue_trigger, own: {id: nightly, name: nightly, arn: "arn:aws:glue:HERE:trigger/nightly"}, named: ops,
   was: {enabled: true, state: ACTIVATED}, live: {enabled: false, state: DEACTIVATED}, calls: [[ops glue StopTrigger,
            {name: nightly}]]}
- {type: glue_job, own: {id: etl, name: etl, arn: "arn:aws:glue:HERE:job/etl"}, was: {number_of_workers: 2},
   live: {number_of_workers: 20}, calls: [[dev glue StartJobRun, {jobName: etl, numberOfWorkers: 20,
            workerType: G.1X}]]}
- {type: ecs_service, own: {id: &api "arn:aws:ecs:HERE:service/web/api", arn: *api, name: api,
   cluster: "arn:aws:ecs:HERE:cluster/web"},
   was: {enable_execute_command: false}, live: {enable_execute_command: true}, named: sso,
   calls: [[dev ecs UpdateService, {cluster: staging, service: api, enableExecuteCommand: true}],
           [sso ecs UpdateService, {cluster: web, service: api, enableExecuteCommand: true, forceNewDeployment: true}],
           [ops ecs UpdateService, {cluster: web, service: api, forceNewDeployment: true}]]}
- {type: organizations_policy, named: sso, own: {id: p-1a2b3c4d, name: guard,
   arn: "arn:aws:organizations::123456789012:policy/o-1/service_control_policy/p-1a2b3c4d"},
   was: {content: '{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Action":["s3:*","kms:*"],"Resource":"*"}]}'},
   live: {content: '{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Action":"s3:*","Resource":"*"}]}'},
   calls: [[sso organizations UpdatePolicy, {policyId: p-1a2b3c4d,
            content: '{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Action":["s3:*"],"Resource":"*"}]}'}]]}
- {type: backup_vault_lock_configuration, own: {id: main, backup_vault_name: main}, named: ops,
   calls: [[ops backup DeleteBackupVaultLockConfiguration, {backupVaultName: main}]]}
- {type: ecr_lifecycle_policy, own: {id: app, repository: app}, named: dev,
   calls: [[dev ecr DeleteLifecyclePolicy, {repositoryName: app}], [ops ecr DeleteRepositoryPolicy,
            {repositoryName: app}]]}
- {type: lambda_function_event_invoke_config, own: {id: api, function_name: api, qualifier: ""}, named: dev,
   was: {maximum_retry_attempts: 2}, live: {maximum_retry_attempts: 0},
   calls: [[dev lambda PutFunctionEventInvokeConfig, {functionName: api, maximumRetryAttempts: 0}]]}
- {type: lb_target_group, named: ops, own: {id: &group "arn:aws:elasticloadbalancing:HERE:targetgroup/web/1a2b",
   arn: *group, name: web},
   was: {health_check: [{interval: 30, timeout: 5, path: /health}]}, live: {health_check: [{interval: 10, timeout: 5,
   path: /health}]},
   calls: [[dev elasticloadbalancing ModifyTargetGroup, {targetGroupArn: *group, healthCheckTimeoutSeconds: 10}],
           [ops elasticloadbalancing ModifyTargetGroup, {targetGroupArn: *group, healthCheckIntervalSeconds: 10,
            healthCheckTimeoutSeconds: 5}],
           [dba elasticloadbalancing RegisterTargets, {targetGroupArn: *group, targets: [{id: 10.0.0.9}]}]]}
- {type: securityhub_standards_control, named: sso, was: {control_status: ENABLED}, live: {control_status: DISABLED},
   own: {id: &control "arn:aws:securityhub:HERE:control/cis/v/1.2.0/1.10", standards_control_arn: *control},
   calls: [[sso securityhub UpdateStandardsControl, {StandardsControlArn: *control, ControlStatus: DISABLED,
            DisabledReason: noise}],
           [dev securityhub UpdateStandardsControl,
            {StandardsControlArn: "arn:aws:securityhub:HERE:control/cis/v/1.2.0/1.1",
            ControlStatus: DISABLED}]]}
- {type: route53_zone, own: {id: Z0123456789ABC, zone_id: Z0123456789ABC, name: example.com,
   arn: "arn:aws:route53:::hostedzone/Z0123456789ABC"}, named: ops, was: {comment: Managed}, live: {comment: legacy},
   calls: [[ops route53 UpdateHostedZoneComment, {id: Z0123456789ABC, comment: legacy}],
           [dev route53 ChangeResourceRecordSets, {hostedZoneId: Z0123456789ABC, changeBatch: {comment: legacy,
            changes: []}}]]}
- {type: cloudwatch_event_connection, own: {id: crm, name: crm, arn: "arn:aws:events:HERE:connection/crm/1a"},
   was: {description: a}, live: {description: paused},
   calls: [[ops events PutRule, {name: crm, description: paused}], [dev events UpdateApiDestination, {name: crm,
            description: paused}]]}
- {type: docdb_cluster, own: {id: docs, cluster_identifier: docs, arn: "arn:aws:rds:HERE:cluster:docs"}, named: dba,
   was: {deletion_protection: true}, live: {deletion_protection: false},
   calls: [[dba rds ModifyDBCluster, {dBClusterIdentifier: Docs, deletionProtection: false, applyImmediately: true}],
           [ops rds CreateDBClusterSnapshot, {dBClusterIdentifier: docs, dBClusterSnapshotIdentifier: last}]]}
- {type: apprunner_service, named: dev, own: {id: &runner "arn:aws:apprunner:HERE:service/web/1a2b", arn: *runner,
   service_name: web},
   was: {instance_configuration: [{cpu: "1024", memory: "2048"}]}, live: {instance_configuration: [{cpu: "2048",
   memory: "4096"}]},
   calls: [[dev apprunner UpdateService, {serviceArn: *runner, instanceConfiguration: {cpu: "2048", memory: "4096"}}],
           [ops apprunner StartDeployment, {serviceArn: *runner}]]}
- {type: dms_replication_instance, named: dba, was: {multi_az: true}, live: {multi_az: false},
   own: {id: copy, replication_instance_id: copy, replication_instance_arn: &copy "arn:aws:dms:HERE:rep:ABCDEF123456"},
   calls: [[dba dms ModifyReplicationInstance, {replicationInstanceArn: *copy, multiAZ: false,
            applyImmediately: true}]]}
- {type: memorydb_cluster, named: ops, own: {id: hot, name: hot, arn: "arn:aws:memorydb:HERE:cluster/hot"},
   was: {acl_name: app}, live: {acl_name: open-access}, calls: [[ops memorydb UpdateCluster, {clusterName: hot,
            aCLName: open-access}]]}
- {type: elasticache_user_group, named: ops, own: {id: app, user_group_id: app,
   arn: "arn:aws:elasticache:HERE:usergroup:app"},
   was: {user_ids: [default]}, live: {user_ids: [default, guest]},
   calls: [[ops elasticache ModifyUserGroup, {userGroupId: app, userIdsToAdd: [guest]}]]}
- {type: fsx_lustre_file_system, named: ops, own: {id: fs-0a1b2c3d4e,
   arn: "arn:aws:fsx:HERE:file-system/fs-0a1b2c3d4e"},
   was: {storage_capacity: 1200}, live: {storage_capacity: 2400},
   calls: [[ops fsx UpdateFileSystem, {fileSystemId: fs-0a1b2c3d4e, storageCapacity: 2400, clientRequestToken: 1a}]]}
- {type: globalaccelerator_endpoint_group, named: ops, was: {traffic_dial_percentage: 100},
   live: {traffic_dial_percentage: 0},
   own: {id: &dial "arn:aws:globalaccelerator::123456789012:accelerator/1a/listener/2b/endpoint-group/3c", arn: *dial},
   calls: [[ops globalaccelerator UpdateEndpointGroup, {endpointGroupArn: *dial, trafficDialPercentage: 0.0},
            {awsRegion: us-west-2}]]}
- {type: pipes_pipe, named: dev, own: {id: orders, name: orders, arn: "arn:aws:pipes:HERE:pipe/orders"},
   was: {desired_state: RUNNING}, live: {desired_state: STOPPED}, calls: [[dev pipes StopPipe, {name: orders}]]}
- {type: service_discovery_service, named: dev, own: {id: srv-a1b2c3d4, name: api,
   arn: "arn:aws:servicediscovery:HERE:service/srv-a1b2c3d4"},
   was: {description: a}, live: {description: legacy},
   calls: [[dev servicediscovery UpdateService, {id: srv-a1b2c3d4, service: {description: legacy}}],
           [ops servicediscovery RegisterInstance, {serviceId: srv-a1b2c3d4, instanceId: 1a,
            attributes: {AWS_INSTANCE_IPV4: 10.0.0.9}}]]}
- {type: vpn_connection, own: {id: vpn-0a1b2c3d, customer_gateway_id: cgw-0000000a,
   arn: "arn:aws:ec2:HERE:vpn-connection/vpn-0a1b2c3d"},
   named: ops, was: {customer_gateway_id: cgw-0000000a}, live: {customer_gateway_id: cgw-0000000b},
   calls: [[ops ec2 ModifyVpnConnection, {ModifyVpnConnectionRequest: {VpnConnectionId: vpn-0a1b2c3d,
            CustomerGatewayId: cgw-0000000b}}]]}
- {type: vpc_dhcp_options, own: {id: dopt-0a1b2c3d, arn: "arn:aws:ec2:HERE:dhcp-options/dopt-0a1b2c3d"}, named: sso,
   was: {tags: {Team: net}, tags_all: {Team: net}}, live: {tags: {Team: web}, tags_all: {Team: web}},
   calls: [[sso ec2 CreateTags, {resourcesSet: {items: [{resourceId: dopt-0a1b2c3d}]}, tagSet: {items: [{key: Team,
            value: web}]}}],
           [dev ec2 CreateTags, {resourcesSet: {items: [{resourceId: dopt-0a1b2c3d}]}, tagSet: {items: [{key: team,
            value: web}]}}]]}
- {type: lb, own: &balancer {id: &front "arn:aws:elasticloadbalancing:HERE:loadbalancer/app/front/1a", arn: *front,
   name: front},
   named: ops, was: {ip_address_type: ipv4}, live: {ip_address_type: dualstack},
   calls: [[ops elasticloadbalancing SetIpAddressType, {loadBalancerArn: *front, ipAddressType: dualstack}],
           [dev elasticloadbalancing CreateListener, {loadBalancerArn: *front, port: 8080, protocol: HTTP}]]}
- {type: lb, own: *balancer, was: {idle_timeout: 60}, live: {idle_timeout: 3600},
   calls: [[ops elasticloadbalancing ModifyLoadBalancerAttributes,
            {loadBalancerArn: *front, attributes: [{key: client_keep_alive.seconds, value: "3600"}]}]]}
- {type: sns_topic_subscription, named: dev, own: {id: &copied "arn:aws:sns:HERE:orders:1a2b", arn: *copied,
   topic_arn: "arn:aws:sns:HERE:orders"}, was: {raw_message_delivery: false}, live: {raw_message_delivery: true},
   calls: [[dev sns SetSubscriptionAttributes, {subscriptionArn: *copied, attributeName: RawMessageDelivery,
            attributeValue: "true"}]]}
- {type: eks_cluster, own: &eks {id: main, name: main, arn: "arn:aws:eks:HERE:cluster/main"}, named: sso,
   was: {version: "1.30"}, live: {version: "1.31"},
   calls: [[sso eks UpdateClusterVersion, {name: main, version: "1.31", clientRequestToken: 1a}],
           [ops eks UpdateNodegroupVersion, {name: main, nodegroupName: general, version: "1.31"}]]}
- {type: eks_cluster, own: *eks, was: {version: "1.30"}, live: {version: "1.31"},
   calls: [[ops eks UpdateNodegroupVersion, {name: main, nodegroupName: general, version: "1.31"}]]}
- {type: eks_access_entry, named: ops, own: {id: "main:arn:aws:iam::123456789012:role/dev", cluster_name: main,
   principal_arn: "arn:aws:iam::123456789012:role/dev"}, was: {kubernetes_groups: []},
   live: {kubernetes_groups: [admins]},
   calls: [[ops eks UpdateAccessEntry, {name: main, principalArn: "arn%3Aaws%3Aiam%3A%3A123456789012%3Arole%2Fdev",
            kubernetesGroups: [admins]}]]}
- {type: iam_role, own: &role {id: app, name: app, arn: "arn:aws:iam::123456789012:role/team/app"}, named: dev,
   was: {description: a}, live: {description: temporary}, calls: [[dev iam UpdateRoleDescription, {roleName: App,
            description: temporary}]]}
- {type: rds_cluster_instance, named: dba, own: {id: ledger-1, identifier: ledger-1, cluster_identifier: ledger,
   arn: "arn:aws:rds:HERE:db:ledger-1"}, was: {promotion_tier: 0}, live: {promotion_tier: 15},
   calls: [[dba rds ModifyDBInstance, {dBInstanceIdentifier: ledger-1, promotionTier: 15, applyImmediately: true}],
           [ops rds ModifyDBInstance, {dBInstanceIdentifier: ledger-2, promotionTier: 15, applyImmediately: true}]]}
- {type: cloudfront_function, own: {id: auth, name: auth, arn: "arn:aws:cloudfront::123456789012:function/auth"},
   named: dev,
   was: {comment: a}, live: {comment: bypass},
   calls: [[dev cloudfront UpdateFunction2020_05_31, {name: auth, ifMatch: E1,
            functionCode: HIDDEN_DUE_TO_SECURITY_REASONS,
            functionConfig: {comment: bypass, runtime: cloudfront-js-2.0}}],
           [dev cloudfront PublishFunction2020_05_31, {name: auth, ifMatch: E2}]]}
- {type: ssm_patch_baseline, own: {id: pb-0a1b2c3d4e, name: linux, arn: "arn:aws:ssm:HERE:patchbaseline/pb-0a1b2c3d4e"},
   was: {approved_patches: [], rejected_patches: []}, live: {approved_patches: [kernel-6], rejected_patches: []},
   calls: [[ops ssm UpdatePatchBaseline, {baselineId: pb-0a1b2c3d4e, rejectedPatches: [kernel-6]}]]}
- {type: apigatewayv2_stage, named: dev, own: {id: $default, name: $default, api_id: a9z8y7,
   arn: "arn:aws:apigateway:us-east-1::/apis/a9z8y7/stages/$default"}, was: {auto_deploy: true},
   live: {auto_deploy: false},
   calls: [[dev apigateway UpdateStage, {apiId: a9z8y7, stageName: "%24default", autoDeploy: false}],
           [ops apigateway UpdateStage, {apiId: b1b1b1, stageName: "%24default", autoDeploy: false}]]}
- {type: apigatewayv2_integration, own: {id: i1a2b3, api_id: a9z8y7}, named: dev,
   was: {timeout_milliseconds: 30000}, live: {timeout_milliseconds: 5000},
   calls: [[dev apigateway UpdateIntegration, {apiId: a9z8y7, integrationId: i1a2b3, timeoutInMillis: 5000}]]}
- {type: transfer_user, own: {id: s-0a1b2c3d4e/feed, server_id: s-0a1b2c3d4e, user_name: feed,
   arn: "arn:aws:transfer:HERE:user/s-0a1b2c3d4e/feed"}, named: ops, was: {home_directory: /in/feed},
   live: {home_directory: /in},
   calls: [[ops transfer UpdateUser, {serverId: s-0a1b2c3d4e, userName: feed, homeDirectory: /in}],
           [dev transfer ImportSshPublicKey, {serverId: s-0a1b2c3d4e, userName: feed,
            sshPublicKeyBody: ssh-ed25519 AAAA}]]}
- {type: synthetics_canary, own: {id: login, name: login, arn: "arn:aws:synthetics:HERE:canary:login"}, named: ops,
   was: {schedule: [{expression: rate(5 minutes)}]}, live: {schedule: [{expression: rate(1 hour)}]},
   calls: [[ops synthetics UpdateCanary, {name: login, Schedule: {Expression: rate(1 hour)}}],
            [dev synthetics StartCanary, {name: login}]]}
- {type: codeartifact_repository, own: {id: &packages "arn:aws:codeartifact:HERE:repository/acme/npm", arn: *packages,
   domain: acme, repository: npm}, calls: [[dev codeartifact DeleteRepository, {domain: other, repository: npm}]]}
- {type: cloudwatch_event_target, own: {id: nightly-etl, rule: nightly, target_id: etl, event_bus_name: default,
   arn: "arn:aws:lambda:HERE:function:etl"},
   calls: [[dev events RemoveTargets, {rule: nightly, ids: [etl], force: false},
            {responseElements: {failedEntryCount: 1, failedEntries: [{targetId: etl,
            errorCode: ConcurrentModificationException}]}}]]}
- {type: s3_bucket_request_payment_configuration, own: {id: assets, bucket: assets}, named: ops,
   was: {payer: Requester}, live: {payer: BucketOwner},
   calls: [[ops s3 PutBucketRequestPayment, {bucketName: assets, requestPayment: "",
            RequestPaymentConfiguration: {Payer: BucketOwner}}]]}
- {type: ec2_capacity_reservation, own: {id: cr-0a1b2c3d, arn: "arn:aws:ec2:HERE:capacity-reservation/cr-0a1b2c3d"},
   named: ops,
   calls: [[ops ec2 CancelCapacityReservation,
            {CancelCapacityReservationRequest: {CapacityReservationId: cr-0a1b2c3d}}]]}
- {type: dlm_lifecycle_policy, own: {id: policy-0a1b2c3d4e, arn: "arn:aws:dlm:HERE:policy/policy-0a1b2c3d4e"},
   named: sso,
   was: {state: ENABLED}, live: {state: DISABLED},
   calls: [[sso dlm UpdateLifecyclePolicy, {policyId: policy-0a1b2c3d4e, State: DISABLED}]]}
- {type: identitystore_group, own: {id: d-1/1a2b-3c, group_id: 1a2b-3c, identity_store_id: d-1, display_name: admins},
   named: sso,
   calls: [[sso identitystore DeleteGroup, {identityStoreId: d-1, groupId: 1a2b-3c}]]}
- {type: transfer_access, own: {id: 1a, server_id: s-0a1b2c3d4e, external_id: S-1-5}, named: ops,
   was: {home_directory: /in/feed}, live: {home_directory: /in},
   calls: [[dev transfer UpdateAccess, {serverId: s-0a1b2c3d4e, externalId: S-1-6, homeDirectory: /in}],
           [ops transfer UpdateAccess, {serverId: s-0a1b2c3d4e, externalId: S-1-5, homeDirectory: /in}]]}
- {type: route53_resolver_firewall_rule, own: {id: "rslvr-frg-1:rslvr-fdl-1", name: block,
   firewall_rule_group_id: rslvr-frg-1, firewall_domain_list_id: rslvr-fdl-1},
   calls: [[dev route53resolver DeleteFirewallRule, {firewallRuleGroupId: rslvr-frg-1,
            firewallDomainListId: rslvr-fdl-2}]]}
- {type: verifiedaccess_group, own: {id: vagr-0a1b2c3d}, named: ops,
   calls: [[ops ec2 DeleteVerifiedAccessGroup,
            {DeleteVerifiedAccessGroupRequest: {VerifiedAccessGroupId: vagr-0a1b2c3d}}]]}
- {type: cognito_user_group, own: {id: us-east-1_Ab12/admins, name: admins, user_pool_id: us-east-1_Ab12}, named: ops,
   calls: [[dev cognito-idp AdminRemoveUserFromGroup, {userPoolId: us-east-1_Ab12, groupName: admins, username: a}],
           [ops cognito-idp DeleteGroup, {userPoolId: us-east-1_Ab12, groupName: admins}]]}
- {type: api_gateway_method_response, named: ops,
   own: {id: agmr-a1-r2-GET-200, rest_api_id: a1, resource_id: r2, http_method: GET, status_code: "200"},
   calls: [[ops apigateway DeleteMethodResponse, {restApiId: a1, resourceId: r2, httpMethod: GET, statusCode: "200"}],
           [dev apigateway DeleteMethodResponse, {restApiId: a1, resourceId: r3, httpMethod: GET, statusCode: "200"}]]}
- {type: neptune_cluster, named: dba, own: {id: graph, cluster_identifier: graph,
   arn: "arn:aws:rds:HERE:cluster:graph"},
   was: {iam_database_authentication_enabled: true}, live: {iam_database_authentication_enabled: false},
   calls: [[dba rds ModifyDBCluster, {dBClusterIdentifier: graph, enableIAMDatabaseAuthentication: false}]]}
- {type: redshiftserverless_workgroup, named: dba, was: {base_capacity: 8}, live: {base_capacity: 128},
   own: {id: bi, workgroup_name: bi, arn: "arn:aws:redshift-serverless:HERE:workgroup/1a2b"},
   calls: [[dba redshift-serverless UpdateWorkgroup, {workgroupName: bi, baseCapacity: 128}],
           [dev redshift-serverless UpdateWorkgroup, {workgroupName: bi-test, baseCapacity: 128}]]}
- {type: mwaa_environment, named: ops, own: {id: flows, name: flows, arn: "arn:aws:airflow:HERE:environment/flows"},
   was: {webserver_access_mode: PRIVATE_ONLY}, live: {webserver_access_mode: PUBLIC_ONLY},
   calls: [[ops airflow UpdateEnvironment, {Name: flows, WebserverAccessMode: PUBLIC_ONLY}],
           [dev airflow CreateWebLoginToken, {Name: flows}]]}
- {type: appconfig_deployment_strategy, named: dev, was: {growth_factor: 10}, live: {growth_factor: 100},
   own: {id: a1b2c3d, name: slow, arn: "arn:aws:appconfig:HERE:deploymentstrategy/a1b2c3d"},
   calls: [[dev appconfig UpdateDeploymentStrategy, {deploymentStrategyId: a1b2c3d, growthFactor: 100.0}]]}
- {type: amplify_branch, own: {id: d2x9/main, app_id: d2x9, branch_name: main,
   arn: "arn:aws:amplify:HERE:apps/d2x9/branches/main"}, was: {enable_basic_auth: true},
   live: {enable_basic_auth: false},
   calls: [[dev amplify UpdateBranch, {appId: d7y1, branchName: main, enableBasicAuth: false}]]}
- {type: route53_resolver_endpoint, named: ops, was: {name: inbound}, live: {name: old},
   own: {id: rslvr-in-0a1b2c3d, arn: "arn:aws:route53resolver:HERE:resolver-endpoint/rslvr-in-0a1b2c3d"},
   calls: [[ops route53resolver UpdateResolverEndpoint, {resolverEndpointId: rslvr-in-0a1b2c3d, name: old}]]}
- {type: ec2_instance_metadata_defaults, own: {id: "123456789012", region: us-east-1}, named: sso,
   was: {http_tokens: required}, live: {http_tokens: optional},
   calls: [[sso ec2 ModifyInstanceMetadataDefaults, {ModifyInstanceMetadataDefaultsRequest: {HttpTokens: optional}}],
           [dev ec2 ModifyInstanceMetadataOptions,
            {ModifyInstanceMetadataOptionsRequest: {InstanceId: i-0dbc91f4, HttpTokens: optional}}]]}
- {type: instance, own: *instance, named: ops, was: {credit_specification: [{cpu_credits: standard}]},
   live: {credit_specification: [{cpu_credits: unlimited}]},
   calls: [[ops ec2 ModifyInstanceCreditSpecification, {ModifyInstanceCreditSpecificationRequest:
            {InstanceCreditSpecification: {tag: 1, InstanceId: i-0dbc91f4, CpuCredits: unlimited}}}]]}
- {type: volume_attachment, named: ops,
   own: {id: vai-123, device_name: /dev/sdf, instance_id: i-0dbc91f4, volume_id: vol-0a1b2c3d},
   calls: [[ops ec2 DetachVolume, {volumeId: vol-0a1b2c3d, force: false},
            {responseElements: {volumeId: vol-0a1b2c3d, instanceId: i-0dbc91f4, status: detaching}}],
           [dev ec2 DetachVolume, {volumeId: vol-0a1b2c3e, instanceId: i-0dbc91f4, force: false}]]}
- {type: lb_target_group_attachment, own: {id: web-2026, target_group_arn: *group, target_id: i-0dbc91f4, port: 80},
   calls: [[dev elasticloadbalancing DeregisterTargets, {targetGroupArn: *group, targets: [{id: i-0dbc91f5}]}]]}
- {type: iam_group_policy, own: {id: "admins:deny", group: admins, name: deny}, named: sso,
   calls: [[sso iam DeleteGroupPolicy, {groupName: admins, policyName: deny}],
           [dev iam DeleteUserPolicy, {userName: admins, policyName: deny}]]}
- {type: kinesis_stream, own: *stream, named: dev, was: {stream_mode_details: [{stream_mode: PROVISIONED}]},
   live: {stream_mode_details: [{stream_mode: ON_DEMAND}]},
   calls: [[dev kinesis UpdateStreamMode, {streamARN: "arn:aws:kinesis:HERE:stream/clicks",
            streamModeDetails: {streamMode: ON_DEMAND}}],
           [ops kinesis RegisterStreamConsumer, {streamARN: "arn:aws:kinesis:HERE:stream/clicks", consumerName: a}]]}
- {type: lambda_provisioned_concurrency_config, own: {id: "api,live", function_name: api, qualifier: live}, named: ops,
   was: {provisioned_concurrent_executions: 2}, live: {provisioned_concurrent_executions: 40},
   calls: [[dev lambda PutProvisionedConcurrencyConfig,
            {functionName: api, qualifier: beta, provisionedConcurrentExecutions: 40}],
           [ops lambda PutProvisionedConcurrencyConfig,
            {functionName: api, qualifier: live, provisionedConcurrentExecutions: 40}]]}
- {type: cloudwatch_event_bus, own: {id: orders, name: orders, arn: "arn:aws:events:HERE:event-bus/orders"},
   was: {description: a}, live: {description: paused},
   calls: [[dev events PutRule, {name: copy, eventBusName: orders, description: paused}]]}
- {type: ecr_repository, own: {id: app, name: app, arn: "arn:aws:ecr:HERE:repository/app"}, named: dba,
   was: {image_scanning_configuration: [{scan_on_push: true}]},
   live: {image_scanning_configuration: [{scan_on_push: false}]},
   calls: [[dba ecr PutImageScanningConfiguration,
            {repositoryName: app, imageScanningConfiguration: {scanOnPush: false}}],
           [dev ecr StartImageScan, {repositoryName: app, imageId: {imageTag: latest}}],
           [ops ecr BatchDeleteImage, {repositoryName: app, imageIds: [{imageTag: old}]}]]}
- {type: sagemaker_domain, named: dev, was: {app_network_access_type: VpcOnly},
   live: {app_network_access_type: PublicInternetOnly},
   own: {id: d-a1b2c3d4, domain_name: lab, arn: "arn:aws:sagemaker:HERE:domain/d-a1b2c3d4"},
   calls: [[dev sagemaker UpdateDomain, {domainId: d-a1b2c3d4, appNetworkAccessType: PublicInternetOnly}],
           [ops sagemaker DeleteApp, {domainId: d-a1b2c3d4, appType: JupyterServer, appName: default}]]}
- {type: cloudfront_cache_policy, own: {id: 658327ea-f89d-4fab-a63d-7e88639e58f6, name: static}, named: ops,
   was: {default_ttl: 3600}, live: {default_ttl: 0},
   calls: [[ops cloudfront UpdateCachePolicy2020_05_31, {id: 658327ea-f89d-4fab-a63d-7e88639e58f6, ifMatch: E1,
            cachePolicyConfig: {name: static, defaultTTL: 0, minTTL: 0, maxTTL: 86400}}]]}
- {type: cloudfront_cache_policy, own: {id: 658327ea-f89d-4fab-a63d-7e88639e58f6, name: static},
   was: {default_ttl: 3600}, live: {default_ttl: 60},
   calls: [[ops cloudfront UpdateCachePolicy2020_05_31, {id: 658327ea-f89d-4fab-a63d-7e88639e58f6, ifMatch: E1,
            cachePolicyConfig: {name: static, defaultTTL: 3600, minTTL: 60, maxTTL: 86400}}]]}
- {type: cloudtrail_event_data_store, named: sso, was: {retention_period: 2555}, live: {retention_period: 7},
   own: {id: &lake "arn:aws:cloudtrail:HERE:eventdatastore/1a2b", arn: *lake, name: lake},
   calls: [[sso cloudtrail UpdateEventDataStore, {eventDataStore: *lake, retentionPeriod: 7}]]}
- {type: db_instance, own: &database {id: db-ABCDEF123456, identifier: orders, arn: "arn:aws:rds:HERE:db:orders"},
   named: dba, was: {performance_insights_enabled: true}, live: {performance_insights_enabled: false},
   calls: [[dba rds ModifyDBInstance, {dBInstanceIdentifier: orders, enablePerformanceInsights: false}],
           [ops rds StopDBInstance, {dBInstanceIdentifier: orders}]]}
- {type: db_instance, own: *database, was: {instance_class: db.t3.micro}, live: {instance_class: db.r6g.large},
   calls: [[dev rds CreateDBInstanceReadReplica, {dBInstanceIdentifier: orders-copy,
            sourceDBInstanceIdentifier: orders, dBInstanceClass: db.r6g.large}]]}
- {type: ebs_volume, own: *volume, was: {size: 100}, live: {size: 200},
   calls: [[dev ec2 CopyVolumes, {CopyVolumesRequest: {SourceVolumeId: vol-0a1b2c3d, Size: 200}}]]}
- {type: datasync_task, own: {id: &task "arn:aws:datasync:HERE:task/task-0a1b", arn: *task, name: copy},
   was: {options: [{verify_mode: POINT_IN_TIME_CONSISTENT}]}, live: {options: [{verify_mode: NONE}]},
   calls: [[dev datasync StartTaskExecution, {taskArn: *task, overrideOptions: {verifyMode: NONE}}]]}
- {type: codebuild_project, own: {id: &build "arn:aws:codebuild:HERE:project/ci", arn: *build, name: ci},
   was: {build_timeout: 60}, live: {build_timeout: 480}, named: ops,
   calls: [[dev codebuild StartBuild, {projectName: ci, timeoutInMinutesOverride: 480}],
           [ops codebuild UpdateProject, {name: ci, timeoutInMinutes: 480}]]}
- {type: workspaces_workspace, own: {id: ws-a1b2c3d4e, directory_id: d-1, user_name: a}, named: ops,
   was: {workspace_properties: [{running_mode: AUTO_STOP}]}, live: {workspace_properties: [{running_mode: ALWAYS_ON}]},
   calls: [[ops workspaces ModifyWorkspaceProperties,
            {workspaceId: ws-a1b2c3d4e, workspaceProperties: {runningMode: ALWAYS_ON}}]]}
- {type: accessanalyzer_analyzer, named: sso, own: {id: main, analyzer_name: main,
   arn: "arn:aws:access-analyzer:HERE:analyzer/main"},
   calls: [[dev access-analyzer DeleteArchiveRule, {analyzerName: main, ruleName: old}],
           [sso access-analyzer DeleteAnalyzer, {analyzerName: main, clientToken: 1a}]]}
- {type: elasticache_cluster, named: ops, own: {id: hot, cluster_id: hot, arn: "arn:aws:elasticache:HERE:cluster:hot"},
   was: {num_cache_nodes: 2}, live: {num_cache_nodes: 1},
   calls: [[ops elasticache ModifyCacheCluster, {cacheClusterId: hot, numCacheNodes: 1,
            cacheNodeIdsToRemove: ["0002"], applyImmediately: true}]]}
- {type: autoscaling_group, own: *scaling, named: dev, was: {enabled_metrics: [GroupMinSize, GroupMaxSize]},
   live: {enabled_metrics: [GroupMinSize]},
   calls: [[dev autoscaling DisableMetricsCollection, {autoScalingGroupName: web, metrics: [GroupMaxSize]}]]}
- {type: autoscaling_group, own: *scaling, was: {enabled_metrics: []}, live: {enabled_metrics: [GroupMaxSize]},
   calls: [[dev autoscaling DisableMetricsCollection, {autoScalingGroupName: web, metrics: [GroupMaxSize]}]]}
- {type: kinesis_stream, own: *stream, was: {shard_level_metrics: []}, live: {shard_level_metrics: [IncomingBytes]},
   calls: [[dev kinesis DisableEnhancedMonitoring, {streamName: clicks, shardLevelMetrics: [IncomingBytes]}]]}
- {type: instance, named: ops, own: &two_disks {id: i-0aaa, arn: "arn:aws:ec2:HERE:instance/i-0aaa",
   root_block_device: [{volume_id: vol-01, device_name: /dev/xvda, volume_size: 20}],
   ebs_block_device: [&data_disk {volume_id: vol-02, device_name: /dev/sdf, volume_size: 50},
   &log_disk {volume_id: vol-03, device_name: /dev/sdg, volume_size: 50}]},
   live: {ebs_block_device: [{<<: *data_disk, volume_size: 80}, *log_disk]},
   calls: [[ops ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-02, Size: 80}}]]}
- {type: instance, own: *two_disks, live: {ebs_block_device: [{<<: *data_disk, volume_size: 80}, *log_disk]},
   calls: [[dev ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-03, Size: 80}}],
           [dev ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-01, Size: 80}}]]}
- {type: instance, own: *two_disks,
   live: {root_block_device: [{volume_id: vol-01, device_name: /dev/xvda, volume_size: 80}]},
   calls: [[dev ec2 ModifyVolume, {ModifyVolumeRequest: {VolumeId: vol-02, Size: 80}}]]}
- {type: lb_target_group, named: ops,
   own: {id: &web_targets "arn:aws:elasticloadbalancing:HERE:targetgroup/web/73e2", arn: *web_targets, name: web},
   was: {load_balancing_algorithm_type: round_robin}, live: {load_balancing_algorithm_type: weighted_random},
   calls: [[ops elasticloadbalancing ModifyTargetGroupAttributes, {targetGroupArn: *web_targets,
            attributes: [{key: load_balancing.algorithm.type, value: weighted_random}]}],
           [dev elasticloadbalancing DeregisterTargets, {targetGroupArn: *web_targets, targets: [{id: i-0aaa}]}]]}
- {type: ssm_parameter, own: &flag {id: /flag, name: /flag, arn: "arn:aws:ssm:HERE:parameter/flag"}, named: ops,
   hidden: {value: true}, was: {value: CANARY-old, version: 3}, live: {value: CANARY-new, version: 4},
   calls: [[deploy ssm PutParameter, &put_flag {name: /flag, value: HIDDEN_DUE_TO_SECURITY_REASONS, overwrite: true},
            {responseElements: {version: 3}}],
           [ops ssm PutParameter, *put_flag, {responseElements: {version: 4}}]]}
- {type: ssm_parameter, own: *flag, hidden: {value: true}, was: {value: CANARY-old, version: 3},
   live: {value: CANARY-new, version: 5},
   calls: [[ops ssm PutParameter, *put_flag, {responseElements: {version: 4}}],
           [dev ssm PutParameter, *put_flag, {responseElements: {version: 5}}]]}
- {type: launch_template, named: ops, own: {id: lt-01, name: web, arn: "arn:aws:ec2:HERE:launch-template/lt-01"},
   was: {user_data: b2xk, latest_version: 3}, live: {user_data: bmV3, latest_version: 4},
   calls: [[ops ec2 CreateLaunchTemplateVersion, {CreateLaunchTemplateVersionRequest: {LaunchTemplateId: lt-01,
            LaunchTemplateData: {UserData: <sensitiveDataRemoved>}}},
            {responseElements: {CreateLaunchTemplateVersionResponse: {launchTemplateVersion: {launchTemplateId: lt-01,
            versionNumber: 4}}}}]]}
