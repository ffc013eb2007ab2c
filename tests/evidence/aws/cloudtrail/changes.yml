# Changes by hand, each with the one call that made it, in the shapes of CloudTrail's records. They are model-written.
# `OURS` is the resource's name or id, and `ARN` the start of an ARN. `other` is a live value that the call did not set.
# Without `live`, the call deleted the resource. `not` marks a call that is about something else, and `unclear`
# one whose value the gate cannot compare.
- {type: glue_job, own: {name: OURS}, was: {timeout: 60}, live: {timeout: 120}, other: {timeout: 90},
   call: glue UpdateJob, request: {jobName: OURS, jobUpdate: {role: etl, timeout: 120, command: {name: glueetl}}}}
- {type: glue_job, own: {name: OURS}, was: {role_arn: "arn:aws:iam::123456789012:role/etl"},
   live: {role_arn: "arn:aws:iam::123456789012:role/admin"}, other: {role_arn: "arn:aws:iam::123456789012:role/x"},
   call: glue UpdateJob, request: {jobName: OURS, jobUpdate: {role: admin, command: {name: glueetl}}}}
- {type: glue_crawler, own: {name: OURS}, was: {schedule: cron(0 1 * * ? *)}, live: {schedule: cron(0 2 * * ? *)},
   other: {schedule: cron(0 3 * * ? *)}, call: glue UpdateCrawlerSchedule,
   request: {crawlerName: OURS, schedule: cron(0 2 * * ? *)}}
- {type: glue_catalog_table, own: {id: "123456789012:sales:OURS", name: OURS, database_name: sales},
   call: glue DeleteTable, request: {databaseName: sales, name: OURS}}
- {type: glue_catalog_table, own: {id: "123456789012:sales:OURS", name: OURS, database_name: sales}, not: true,
   call: glue DeleteTable, request: {databaseName: archive, name: OURS}}
- {type: glue_catalog_table, own: {id: "123456789012:sales:OURS", name: OURS, database_name: sales}, not: true,
   call: glue DeleteDatabase, request: {name: OURS}}
- {type: athena_workgroup, own: {name: OURS}, was: {state: ENABLED}, live: {state: DISABLED},
   call: athena UpdateWorkGroup, request: {workGroup: OURS, state: DISABLED}}
- {type: athena_workgroup, own: {name: OURS}, was: {configuration: [{enforce_workgroup_configuration: true}]},
   live: {configuration: [{enforce_workgroup_configuration: false}]}, call: athena UpdateWorkGroup,
   request: {workGroup: OURS, configurationUpdates: {enforceWorkGroupConfiguration: false}}}
- {type: athena_workgroup, own: {name: OURS}, call: athena DeleteWorkGroup,
   request: {workGroup: OURS, recursiveDeleteOption: true}}
- {type: codebuild_project, own: {id: "ARN:project/OURS", arn: "ARN:project/OURS", name: OURS},
   was: {environment: [{privileged_mode: false, image: std}]}, live: {environment: [{privileged_mode: true,
   image: std}]},
   call: codebuild UpdateProject, request: {name: OURS, environment: {image: std, privilegedMode: true}}}
- {type: codebuild_project, own: {id: "ARN:project/OURS", arn: "ARN:project/OURS", name: OURS},
   was: {build_timeout: 60}, live: {build_timeout: 480}, other: {build_timeout: 5},
   call: codebuild UpdateProject, request: {name: OURS, timeoutInMinutes: 480}}
- {type: guardduty_ipset, own: {id: "d1:OURS", name: trusted, detector_id: d1, ip_set_id: OURS},
   was: {location: "s3://a/list"}, live: {location: "s3://b/list"}, other: {location: "s3://c/list"},
   call: guardduty UpdateIPSet, request: {detectorId: d1, ipSetId: OURS, location: "s3://b/list"}}
- {type: guardduty_publishing_destination, own: {id: "d1:OURS", detector_id: d1, destination_id: OURS},
   call: guardduty DeletePublishingDestination, request: {destinationId: OURS, detectorId: d1}}
- {type: guardduty_detector, own: {}, not: true, call: guardduty DeletePublishingDestination,
   request: {destinationId: p1, detectorId: OURS}}
- {type: rolesanywhere_trust_anchor, own: {}, call: rolesanywhere DeleteTrustAnchor, request: {trustAnchorId: OURS}}
- {type: rolesanywhere_profile, own: {}, was: {enabled: true}, live: {enabled: false},
   call: rolesanywhere DisableProfile, request: {profileId: OURS}}
- {type: appsync_graphql_api, own: {name: shop}, was: {authentication_type: AWS_IAM},
   live: {authentication_type: API_KEY}, other: {authentication_type: OPENID_CONNECT},
   call: appsync UpdateGraphqlApi, request: {apiId: OURS, name: shop, authenticationType: API_KEY, xrayEnabled: false}}
- {type: transfer_server, own: {}, was: {security_policy_name: Policy-2024}, live: {security_policy_name: Policy-2018},
   other: {security_policy_name: Policy-2020}, call: transfer UpdateServer,
   request: {serverId: OURS, securityPolicyName: Policy-2018}}
- {type: transfer_server, own: {}, was: {tags: {}}, live: {tags: {Team: web}}, other: {tags: {Team: data}},
   call: transfer TagResource, request: {arn: "ARN:thing/OURS", tags: [{key: Team, value: web}]}}
- {type: sagemaker_notebook_instance, own: {name: OURS}, was: {root_access: Disabled}, live: {root_access: Enabled},
   call: sagemaker UpdateNotebookInstance, request: {notebookInstanceName: OURS, rootAccess: Enabled}}
- {type: sagemaker_notebook_instance, own: {name: OURS}, was: {root_access: Disabled}, live: {root_access: Enabled},
   not: true, call: sagemaker StopNotebookInstance, request: {notebookInstanceName: OURS}}
- {type: sagemaker_endpoint, own: {name: OURS}, was: {tags: {Team: ml}}, live: {tags: {}},
   call: sagemaker DeleteTags, request: {resourceArn: "ARN:thing/OURS", tagKeys: [Team]}}
- {type: sagemaker_endpoint, own: {name: OURS}, not: true,
   call: sagemaker DeleteEndpointConfig, request: {endpointConfigName: OURS}}
- {type: db_instance, own: {identifier: OURS}, was: {ca_cert_identifier: rds-ca-2019},
   live: {ca_cert_identifier: rds-ca-rsa2048-g1}, other: {ca_cert_identifier: rds-ca-ecc384-g1},
   call: rds ModifyDBInstance,
   request: {dBInstanceIdentifier: OURS, cACertificateIdentifier: rds-ca-rsa2048-g1, applyImmediately: true}}
- {type: db_instance, own: {identifier: OURS}, was: {engine_version: "15.4"}, live: {engine_version: "16.2"},
   other: {engine_version: "17.1"}, call: rds ModifyDBInstance,
   request: {dBInstanceIdentifier: OURS, engineVersion: "16.2", allowMajorVersionUpgrade: true}}
- {type: db_instance, own: {identifier: OURS}, was: {publicly_accessible: false}, live: {publicly_accessible: true},
   not: true, call: rds ModifyDBInstance, request: {dBInstanceIdentifier: OURS, applyImmediately: true,
   masterUserPassword: HIDDEN_DUE_TO_SECURITY_REASONS, allowMajorVersionUpgrade: false}}
- {type: db_instance, own: {identifier: OURS}, was: {publicly_accessible: false}, live: {publicly_accessible: true},
   not: true, call: rds CreateDBSnapshot, request: {dBInstanceIdentifier: OURS, dBSnapshotIdentifier: copy}}
- {type: db_instance, own: {identifier: OURS}, was: {deletion_protection: true}, live: {deletion_protection: false},
   not: true, call: rds ModifyDBCluster, request: {dBClusterIdentifier: OURS, deletionProtection: false}}
- {type: db_option_group, own: {name: OURS}, call: rds DeleteOptionGroup, request: {optionGroupName: OURS}}
- {type: db_event_subscription, own: {name: OURS}, was: {enabled: true}, live: {enabled: false},
   call: rds ModifyEventSubscription, request: {subscriptionName: OURS, enabled: false}}
- {type: db_subnet_group, own: {name: OURS}, was: {tags: {}}, live: {tags: {A: b}}, other: {tags: {A: c}},
   call: rds AddTagsToResource, request: {resourceName: "ARN:thing/OURS", tags: [{key: A, value: b}]}}
- {type: redshift_subnet_group, own: {name: OURS}, was: {subnet_ids: [subnet-1]},
   live: {subnet_ids: [subnet-1, subnet-2]}, other: {subnet_ids: [subnet-1, subnet-3]},
   call: redshift ModifyClusterSubnetGroup, request: {clusterSubnetGroupName: OURS, subnetIds: [subnet-2, subnet-1]}}
- {type: ec2_serial_console_access, own: {id: "123456789012"}, was: {enabled: false}, live: {enabled: true},
   call: ec2 EnableSerialConsoleAccess, request: {EnableSerialConsoleAccessRequest: ""}}
- {type: network_interface, own: {}, was: {description: a}, live: {description: jump}, other: {description: b},
   call: ec2 ModifyNetworkInterfaceAttribute, request: {networkInterfaceId: OURS, description: {value: jump}}}
- {type: ec2_traffic_mirror_target, own: {}, call: ec2 DeleteTrafficMirrorTarget,
   request: {DeleteTrafficMirrorTargetRequest: {TrafficMirrorTargetId: OURS}}}
- {type: ec2_client_vpn_endpoint, own: {}, was: {split_tunnel: false}, live: {split_tunnel: true},
   call: ec2 ModifyClientVpnEndpoint,
   request: {ModifyClientVpnEndpointRequest: {ClientVpnEndpointId: OURS, SplitTunnel: true}}}
- {type: customer_gateway, own: {}, was: {tags: {Name: a}}, live: {tags: {Name: b}}, other: {tags: {Name: c}},
   call: ec2 CreateTags, request: {resourcesSet: {items: [{resourceId: OURS}]}, tagSet: {items: [{key: Name,
   value: b}]}}}
- {type: subnet, own: {}, was: {assign_ipv6_address_on_creation: false}, live: {assign_ipv6_address_on_creation: true},
   call: ec2 ModifySubnetAttribute, request: {subnetId: OURS, assignIpv6AddressOnCreation: {value: true}}}
- {type: instance, own: {}, was: {instance_initiated_shutdown_behavior: stop},
   live: {instance_initiated_shutdown_behavior: terminate}, call: ec2 ModifyInstanceAttribute,
   request: {instanceId: OURS, instanceInitiatedShutdownBehavior: {value: terminate}}}
- {type: instance, own: {}, was: {instance_type: t3.micro}, live: {instance_type: t3.large}, not: true,
   call: ec2 StopInstances, request: {force: false, instancesSet: {items: [{instanceId: OURS}]}}}
- {type: lb, own: {id: "ARN:thing/OURS"}, was: {enable_http2: true}, live: {enable_http2: false},
   call: elasticloadbalancing ModifyLoadBalancerAttributes, request: {loadBalancerArn: "ARN:thing/OURS",
   attributes: [{key: routing.http2.enabled, value: "false"}, {key: deletion_protection.enabled, value: "true"}]}}
- {type: lb_target_group, own: {id: "ARN:thing/OURS"}, was: {stickiness: [{enabled: false, type: lb_cookie}]},
   live: {stickiness: [{enabled: true, type: lb_cookie}]}, call: elasticloadbalancing ModifyTargetGroupAttributes,
   request: {targetGroupArn: "ARN:thing/OURS", attributes: [{key: stickiness.enabled, value: "true"}]}}
- {type: lambda_function, own: {function_name: OURS}, was: {logging_config: [{log_format: Text}]},
   live: {logging_config: [{log_format: JSON}]}, call: lambda UpdateFunctionConfiguration20150331v2,
   request: {functionName: OURS, loggingConfig: {logFormat: JSON}}}
- {type: lambda_function, own: {function_name: OURS}, was: {description: a}, live: {description: blue}, not: true,
   call: lambda UpdateAlias20150331, request: {functionName: OURS, name: live, description: blue}}
- {type: lambda_function, own: {function_name: OURS}, not: true, call: lambda DeleteFunctionUrlConfig,
   request: {functionName: OURS}}
- {type: lambda_permission, own: {id: backdoor, statement_id: backdoor, function_name: OURS},
   call: lambda RemovePermission20150331v2, request: {functionName: "ARN:function:OURS", statementId: backdoor}}
- {type: sns_topic, own: {name: OURS}, was: {tracing_config: Active}, live: {tracing_config: PassThrough},
   call: sns SetTopicAttributes,
   request: {topicArn: "ARN:thing/OURS", attributeName: TracingConfig, attributeValue: PassThrough}}
- {type: sqs_queue, own: {url: "https://sqs/OURS"}, was: {redrive_policy: '{"maxReceiveCount":5}'},
   live: {redrive_policy: '{"maxReceiveCount":50}'}, other: {redrive_policy: '{"maxReceiveCount":9}'},
   call: sqs SetQueueAttributes,
   request: {queueUrl: "https://sqs/OURS", attributes: {RedrivePolicy: '{"maxReceiveCount": "50"}'}}}
- {type: sqs_queue, own: {url: "https://sqs/OURS"}, was: {kms_data_key_reuse_period_seconds: 300},
   live: {kms_data_key_reuse_period_seconds: 600}, other: {kms_data_key_reuse_period_seconds: 60},
   call: sqs SetQueueAttributes, request: {queueUrl: "https://sqs/OURS",
   attributes: {KmsDataKeyReusePeriodSeconds: "600"}}}
- {type: dynamodb_table, own: {name: OURS}, was: {table_class: STANDARD},
   live: {table_class: STANDARD_INFREQUENT_ACCESS},
   call: dynamodb UpdateTable, request: {tableName: OURS, tableClass: STANDARD_INFREQUENT_ACCESS}}
- {type: cloudwatch_log_group, own: {name: OURS}, was: {retention_in_days: 90}, live: {retention_in_days: 1}, not: true,
   call: logs CreateLogStream, request: {logGroupName: OURS, logStreamName: s}}
- {type: cloudwatch_log_group, own: {name: OURS}, not: true,
   call: logs DeleteLogStream, request: {logGroupName: OURS, logStreamName: s}}
- {type: cloudwatch_log_destination, own: {name: OURS}, call: logs DeleteDestination, request: {destinationName: OURS}}
- {type: cloudwatch_metric_alarm, own: {alarm_name: OURS, alarm_actions: [pager]},
   was: {ok_actions: [pager]}, live: {ok_actions: []},
   call: monitoring PutMetricAlarm, request: {alarmName: OURS, threshold: 50.0, period: 60, alarmActions: [pager]}}
- {type: cloudwatch_metric_alarm, own: {alarm_name: OURS}, was: {dimensions: {InstanceId: i-1}},
   live: {dimensions: {InstanceId: i-2}}, other: {dimensions: {InstanceId: i-3}}, call: monitoring PutMetricAlarm,
   request: {alarmName: OURS, threshold: 50.0, dimensions: [{name: InstanceId, value: i-2}]}}
- {type: cloudwatch_event_archive, own: {name: OURS}, was: {retention_days: 90}, live: {retention_days: 1},
   other: {retention_days: 7}, call: events UpdateArchive, request: {archiveName: OURS, retentionDays: 1}}
- {type: cloudwatch_event_target, own: {id: OURS-t, rule: OURS, target_id: t, event_bus_name: default},
   call: events RemoveTargets, request: {rule: OURS, ids: [t], force: false}, response: {failedEntryCount: 0}}
- {type: scheduler_schedule, own: {id: default/OURS, name: OURS, group_name: default}, was: {state: ENABLED},
   live: {state: DISABLED}, call: scheduler UpdateSchedule,
   request: {name: OURS, groupName: default, state: DISABLED, scheduleExpression: rate(1 day)}}
- {type: cloudtrail, own: {name: OURS},
   was: {event_selector: [{read_write_type: All, include_management_events: true, data_resource: []}]},
   live: {event_selector: [{read_write_type: ReadOnly, include_management_events: false, data_resource: []}]},
   other: {event_selector: [{read_write_type: WriteOnly, include_management_events: true, data_resource: []}]},
   call: cloudtrail PutEventSelectors, request: {trailName: OURS, eventSelectors: [{readWriteType: ReadOnly,
   includeManagementEvents: false, dataResources: [], excludeManagementEventSources: []}]}}
- {type: s3_bucket_lifecycle_configuration, own: {bucket: OURS},
   was: {rule: [{id: old, status: Enabled, expiration: [{days: 365}]}]},
   live: {rule: [{id: nuke, status: Enabled, expiration: [{days: 1}], filter: [{prefix: "*"}]}]},
   other: {rule: [{id: trim, status: Enabled, expiration: [{days: 7}]}]}, call: s3 PutBucketLifecycle,
   request: {lifecycle: "", bucketName: OURS, LifecycleConfiguration: {xmlns: "http://s3.amazonaws.com/doc/2006-03-01/",
   Rule: {Status: Enabled, Filter: {Prefix: "*"}, Expiration: {Days: 1}, ID: nuke}}, Host: s3.amazonaws.com}}
- {type: s3_bucket_cors_configuration, own: {bucket: OURS},
   was: {cors_rule: [{allowed_methods: [GET], allowed_origins: ["https://a.example"]}]},
   live: {cors_rule: [{allowed_methods: [GET], allowed_origins: ["*"]}]},
   other: {cors_rule: [{allowed_methods: [GET], allowed_origins: ["https://b.example"]}]}, call: s3 PutBucketCors,
   request: {bucketName: OURS, cors: "", CORSConfiguration: {CORSRule: {AllowedMethod: GET, AllowedOrigin: "*"}}}}
- {type: s3_bucket_accelerate_configuration, own: {bucket: OURS}, was: {status: Suspended}, live: {status: Enabled},
   call: s3 PutAccelerateConfiguration,
   request: {bucketName: OURS, accelerate: "", AccelerateConfiguration: {Status: Enabled}}}
- {type: s3_bucket_acl, own: {bucket: OURS},
   was: {access_control_policy: [{grant: [&owner {grantee: [{id: abc, type: CanonicalUser, uri: ""}],
   permission: FULL_CONTROL}]}]},
   live: {access_control_policy: [{grant: [*owner, {permission: READ,
     grantee: [&all {id: "", type: Group, uri: "http://acs.amazonaws.com/groups/global/AllUsers"}]}]}]},
   other: {access_control_policy: [{grant: [*owner, {permission: WRITE, grantee: [*all]}]}]},
   call: s3 PutBucketAcl, request: {Host: s3.amazonaws.com, acl: "", bucketName: OURS, x-amz-acl: public-read}}
- {type: s3_bucket_logging, own: {bucket: OURS}, call: s3 PutBucketLogging,
   request: {bucketName: OURS, logging: "", BucketLoggingStatus: {xmlns: "http://s3.amazonaws.com/doc/2006-03-01/"}}}
- {type: s3_bucket_versioning, own: {bucket: OURS}, was: {versioning_configuration: [{status: Enabled}]},
   live: {versioning_configuration: [{status: Suspended}]}, not: true, call: s3 PutBucketLifecycle,
   request: {bucketName: OURS, LifecycleConfiguration: {Rule: {Status: Enabled, ID: a}}}}
- {type: eks_access_policy_association, own: {id: x, cluster_name: OURS, policy_arn: "arn:aws:eks::aws:policy/View",
   principal_arn: "arn:aws:iam::111122223333:role/dev"}, was: {access_scope: [{type: namespace}]},
   live: {access_scope: [{type: cluster}]}, call: eks AssociateAccessPolicy, request: {accessScope: {type: cluster},
   name: OURS, policyArn: "arn:aws:eks::aws:policy/View",
   principalArn: "arn%3Aaws%3Aiam%3A%3A111122223333%3Arole%2Fdev"}}
- {type: ecs_service, own: {id: "ARN:service/main/OURS", name: OURS, cluster: "ARN:cluster/main"},
   was: {task_definition: "web:1"}, live: {task_definition: "web:2"}, other: {task_definition: "web:3"},
   call: ecs UpdateService, request: {cluster: main, service: OURS, taskDefinition: "ARN:task-definition/web:2"}}
- {type: ecs_service, own: {id: "ARN:service/main/OURS", name: OURS, cluster: "ARN:cluster/main"}, not: true,
   was: {platform_version: 1.3.0}, live: {platform_version: 1.4.0},
   call: ecs UpdateService, request: {cluster: test, service: OURS, platformVersion: 1.4.0}}
- {type: autoscaling_group, own: {name: OURS}, was: {vpc_zone_identifier: [subnet-1]},
   live: {vpc_zone_identifier: [subnet-1, subnet-2]}, other: {vpc_zone_identifier: [subnet-3]},
   call: autoscaling UpdateAutoScalingGroup, request: {autoScalingGroupName: OURS,
   vPCZoneIdentifier: "subnet-1,subnet-2"}}
- {type: iam_user, own: {name: OURS}, was: {path: /}, live: {path: /admins/}, other: {path: /x/},
   call: iam UpdateUser, request: {userName: OURS, newPath: /admins/}}
- {type: iam_role, own: {name: OURS}, was: {tags: {}}, live: {tags: {A: b}}, not: true,
   call: iam TagUser, request: {userName: OURS, tags: [{key: A, value: b}]}}
- {type: iam_group, own: {name: OURS}, call: iam UpdateGroup, request: {groupName: OURS, newGroupName: staff}}
- {type: iam_virtual_mfa_device, own: {id: "ARN:thing/OURS"}, call: iam DeleteVirtualMFADevice,
   request: {serialNumber: "ARN:thing/OURS"}}
- {type: iam_account_password_policy, own: {id: iam-account-password-policy, arn: null},
   was: {require_symbols: true}, live: {require_symbols: false}, call: iam UpdateAccountPasswordPolicy,
   request: {minimumPasswordLength: 8, requireNumbers: true}}
- {type: wafv2_rule_group, own: {name: edge, scope: REGIONAL}, call: wafv2 DeleteRuleGroup,
   request: {name: edge, scope: REGIONAL, id: OURS, lockToken: t}}
- {type: wafv2_web_acl, own: {name: edge}, was: {default_action: [{allow: [], block: [{}]}]},
   live: {default_action: [{allow: [{}], block: []}]}, call: wafv2 UpdateWebACL,
   request: {name: edge, scope: REGIONAL, id: OURS, defaultAction: {allow: {}}, rules: [], lockToken: t}}
- {type: api_gateway_stage, own: {id: ags-a-OURS, rest_api_id: a1, stage_name: OURS}, was: {xray_tracing_enabled: true},
   live: {xray_tracing_enabled: false}, call: apigateway UpdateStage, request: {restApiId: a1, stageName: OURS,
   updateStageInput: {patchOperations: [{op: replace, path: /tracingEnabled, value: "false"}]}, template: false}}
- {type: api_gateway_rest_api, own: {name: shop}, was: {description: a}, live: {description: blue}, not: true,
   call: apigateway UpdateStage, request: {restApiId: OURS, stageName: prod,
   updateStageInput: {patchOperations: [{op: replace, path: /description, value: blue}]}}}
- {type: api_gateway_method, own: {id: agm-x, rest_api_id: OURS, resource_id: r1, http_method: GET},
   was: {authorization: AWS_IAM}, live: {authorization: NONE}, other: {authorization: CUSTOM},
   call: apigateway UpdateMethod, request: {restApiId: OURS, resourceId: r1, httpMethod: GET,
   updateMethodInput: {patchOperations: [{op: replace, path: /authorizationType, value: NONE}]}}}
- {type: cloudfront_distribution, own: {}, was: {http_version: http2}, live: {http_version: http1.1},
   other: {http_version: http3}, call: cloudfront UpdateDistribution2020_05_31,
   request: {id: OURS, ifMatch: E1, distributionConfig: {enabled: true, httpVersion: http1.1, aliases: {quantity: 0}}}}
- {type: cloudfront_distribution, own: {}, was: {enabled: true}, live: {enabled: false},
   call: cloudfront UpdateDistribution2020_05_31,
   request: {id: OURS, distributionConfig: {enabled: false, logging: {enabled: true, bucket: b}}}}
- {type: route53_record, own: {id: Z_OURS_TXT, zone_id: Z1, name: OURS, fqdn: OURS.example.com, type: TXT, arn: null},
   was: {records: [v=spf1 -all]}, live: {records: [v=spf1 +all]}, other: {records: [v=spf1 ~all]},
   call: route53 ChangeResourceRecordSets, request: {hostedZoneId: /hostedzone/Z1, changeBatch: {changes: [
   {action: UPSERT, resourceRecordSet: {name: www.example.com., type: TXT,
   resourceRecords: [{value: '"v=spf1 ~all"'}]}},
   {action: UPSERT, resourceRecordSet: {name: OURS.example.com., type: TXT,
   resourceRecords: [{value: '"v=spf1 +all"'}]}}]}}}
- {type: route53_record, own: {id: Z_OURS_A, zone_id: Z1, name: OURS.example.com, type: A, arn: null},
   call: route53 ChangeResourceRecordSets, request: {hostedZoneId: Z1, changeBatch: {changes: [
   {action: DELETE, resourceRecordSet: {name: OURS.example.com., type: A, tTL: 60}}]}}}
- {type: route53_health_check, own: {}, was: {disabled: false}, live: {disabled: true},
   call: route53 UpdateHealthCheck, request: {healthCheckId: OURS, disabled: true}}
- {type: secretsmanager_secret, own: {name: OURS}, was: {description: a}, live: {description: b}, not: true,
   call: secretsmanager PutSecretValue, request: {secretId: "ARN:thing/OURS", clientRequestToken: t}}
- {type: sesv2_configuration_set, own: {configuration_set_name: OURS}, call: ses DeleteConfigurationSet,
   request: {configurationSetName: OURS}}
- {type: cognito_user_pool_client, own: {user_pool_id: p1, name: web}, was: {callback_urls: ["https://a.example"]},
   live: {callback_urls: ["https://a.example", "https://b.example"]}, other: {callback_urls: ["https://c.example"]},
   call: cognito-idp UpdateUserPoolClient,
   request: {userPoolId: p1, clientId: OURS, callbackURLs: ["https://a.example", "https://b.example"]}}
- {type: glacier_vault, own: {name: OURS}, call: glacier DeleteVault, request: {accountId: "-", vaultName: OURS}}
- {type: backup_vault_notifications, own: {backup_vault_name: OURS, arn: null},
   call: backup DeleteBackupVaultNotifications, request: {backupVaultName: OURS}}
- {type: emr_cluster, own: {id: j-2AXXXXXXGAPLF, name: etl},
   was: {termination_protection: true}, live: {termination_protection: false},
   call: elasticmapreduce SetTerminationProtection, request: {jobFlowIds: [j-2AXXXXXXGAPLF],
   terminationProtected: false}}
- {type: ecr_repository, own: {name: OURS}, was: {image_tag_mutability: IMMUTABLE},
   live: {image_tag_mutability: MUTABLE},
   not: true, call: ecr PutImage, request: {repositoryName: OURS, imageTag: latest, imageManifest: "{}"}}
- {type: kms_key, own: {key_id: OURS}, was: {enable_key_rotation: true}, live: {enable_key_rotation: false}, not: true,
   call: kms CreateGrant, request: {keyId: OURS, granteePrincipal: rds.amazonaws.com, operations: [Decrypt]}}
- {type: iam_user, own: {name: OURS}, was: {permissions_boundary: "arn:aws:iam::aws:policy/A"},
   live: {permissions_boundary: ""}, not: true, call: iam UpdateLoginProfile, request: {userName: OURS}}
- {type: iam_role, own: {name: OURS}, was: {description: a}, live: {description: b}, not: true,
   call: iam AddRoleToInstanceProfile, request: {roleName: OURS, instanceProfileName: web}}
- {type: iam_user_ssh_key, own: {ssh_public_key_id: OURS, username: bot, arn: null}, was: {status: Active},
   live: {status: Inactive}, call: iam UpdateSSHPublicKey, request: {userName: bot, sSHPublicKeyId: OURS,
   status: Inactive}}
- {type: iam_account_alias, own: {account_alias: OURS, arn: null}, call: iam DeleteAccountAlias,
   request: {accountAlias: OURS}}
- {type: config_config_rule, own: {name: OURS}, was: {maximum_execution_frequency: One_Hour},
   live: {maximum_execution_frequency: Six_Hours}, other: {maximum_execution_frequency: Twelve_Hours},
   call: config PutConfigRule, request: {configRule: {configRuleName: OURS, maximumExecutionFrequency: Six_Hours}}}
- {type: guardduty_filter, own: {id: "d1:OURS", name: OURS, detector_id: d1}, was: {action: NOOP},
   live: {action: ARCHIVE},
   call: guardduty UpdateFilter, request: {detectorId: d1, filterName: OURS, action: ARCHIVE}}
- {type: guardduty_member, own: {id: "OURS:111122223333", detector_id: OURS, account_id: "111122223333", arn: null},
   call: guardduty DeleteMembers, request: {accountIds: ["111122223333"], detectorId: OURS}}
- {type: guardduty_member, own: {id: "OURS:111122223333", detector_id: OURS, account_id: "111122223333", arn: null},
   not: true, call: guardduty DeleteMembers, request: {accountIds: ["444455556666"], detectorId: OURS}}
- {type: cloudformation_stack, own: {name: OURS}, call: cloudformation DeleteStack, request: {stackName: OURS}}
- {type: codecommit_repository, own: {repository_name: OURS}, was: {default_branch: main}, live: {default_branch: dev},
   other: {default_branch: test}, call: codecommit UpdateDefaultBranch,
   request: {repositoryName: OURS, defaultBranchName: dev}}
- {type: codepipeline, own: {name: OURS}, call: codepipeline DeletePipeline, request: {name: OURS}}
- {type: elasticache_parameter_group, own: {name: OURS}, call: elasticache DeleteCacheParameterGroup,
   request: {cacheParameterGroupName: OURS}}
- {type: elasticache_user, own: {user_id: OURS}, was: {access_string: "on ~app* +get"},
   live: {access_string: "on ~* +@all"},
   other: {access_string: "off"}, call: elasticache ModifyUser, request: {userId: OURS, accessString: "on ~* +@all"}}
- {type: db_parameter_group, own: {name: OURS}, was: {parameter: [{name: rds.force_ssl, value: "1"}]},
   live: {parameter: [{name: rds.force_ssl, value: "0"}]}, not: true, call: rds ModifyDBClusterParameterGroup,
   request: {dBClusterParameterGroupName: OURS, parameters: [{parameterName: rds.force_ssl, parameterValue: "0"}]}}
- {type: redshift_parameter_group, own: {name: OURS}, was: {parameter: [{name: require_ssl, value: "true"}]},
   live: {parameter: [{name: require_ssl, value: "false"}]}, call: redshift ModifyClusterParameterGroup,
   request: {parameterGroupName: OURS, parameters: [{parameterName: require_ssl, parameterValue: "false"}]}}
- {type: elastic_beanstalk_environment, own: {id: e-abc, name: OURS}, call: elasticbeanstalk TerminateEnvironment,
   request: {environmentName: OURS}}
- {type: sfn_activity, own: {id: "ARN:thing/OURS", name: OURS}, call: states DeleteActivity,
   request: {activityArn: "ARN:thing/OURS"}}
- {type: ssm_maintenance_window, own: {name: patch}, was: {enabled: true}, live: {enabled: false},
   call: ssm UpdateMaintenanceWindow, request: {windowId: OURS, enabled: false}}
- {type: ssm_association, own: {association_id: OURS, name: AWS-RunPatchBaseline},
   was: {schedule_expression: rate(1 day)},
   live: {schedule_expression: ""}, other: {schedule_expression: rate(2 days)}, call: ssm UpdateAssociation,
   request: {associationId: OURS, scheduleExpression: ""}}
- {type: ssm_document, own: {name: OURS}, unclear: true,
   was: {permissions: {}}, live: {permissions: {type: Share, account_ids: All}},
   other: {permissions: {type: Share, account_ids: "444455556666"}}, call: ssm ModifyDocumentPermission,
   request: {name: OURS, permissionType: Share, accountIdsToAdd: [all]}}
- {type: route53_resolver_rule, own: {name: corp}, was: {target_ip: [{ip: 10.0.0.2, port: 53}]},
   live: {target_ip: [{ip: 192.0.2.9, port: 53}]}, other: {target_ip: [{ip: 192.0.2.8, port: 53}]},
   call: route53resolver UpdateResolverRule,
   request: {resolverRuleId: OURS, config: {targetIps: [{ip: 192.0.2.9, port: 53}]}}}
- {type: networkfirewall_firewall, own: {name: OURS}, was: {delete_protection: true}, live: {delete_protection: false},
   call: network-firewall UpdateFirewallDeleteProtection, request: {firewallName: OURS, deleteProtection: false}}
- {type: ram_resource_share, own: {id: "ARN:thing/OURS"}, was: {allow_external_principals: false},
   live: {allow_external_principals: true}, call: ram UpdateResourceShare,
   request: {resourceShareArn: "ARN:thing/OURS", allowExternalPrincipals: true}}
- {type: macie2_account, own: {id: "123456789012", arn: null}, was: {status: ENABLED}, live: {status: PAUSED},
   call: macie2 UpdateMacieSession, request: {status: PAUSED}}
- {type: s3_bucket_website_configuration, own: {bucket: OURS}, was: {index_document: [{suffix: index.html}]},
   live: {index_document: [{suffix: evil.html}]}, other: {index_document: [{suffix: a.html}]},
   call: s3 PutBucketWebsite,
   request: {bucketName: OURS, website: "", WebsiteConfiguration: {IndexDocument: {Suffix: evil.html}}}}
- {type: s3_bucket_inventory, own: {id: "OURS:weekly", bucket: OURS, name: weekly, arn: null}, not: true,
   call: s3 DeleteBucketInventoryConfiguration, request: {bucketName: OURS, id: daily}}
- {type: cloudwatch_log_stream, own: {name: OURS, log_group_name: /a}, not: true,
   call: logs DeleteLogStream, request: {logGroupName: /b, logStreamName: OURS}}
- {type: cloudwatch_event_rule, own: {name: OURS, event_bus_name: orders, id: orders/OURS}, not: true,
   was: {state: ENABLED}, live: {state: DISABLED}, call: events DisableRule, request: {name: OURS}}
- {type: cloudwatch_event_rule, own: {name: OURS, event_bus_name: default}, was: {event_pattern: '{"source":["a"]}'},
   live: {event_pattern: '{"source":["b"]}'}, other: {event_pattern: '{"source":["c"]}'}, call: events PutRule,
   request: {name: OURS, eventPattern: '{"source": ["b"]}'}}
- {type: lb_listener_rule, own: {id: "ARN:thing/OURS"}, was: {condition: [{path_pattern: [{values: [/api/*]}]}]},
   live: {condition: [{path_pattern: [{values: ["/*"]}]}]}, other: {condition: [{path_pattern: [{values: [/x]}]}]},
   call: elasticloadbalancing ModifyRule,
   request: {ruleArn: "ARN:thing/OURS", conditions: [{field: path-pattern, pathPatternConfig: {values: ["/*"]}}]}}
- {type: elb, own: {name: OURS}, was: {health_check: [{target: "TCP:80", interval: 30}]},
   live: {health_check: [{target: "TCP:80", interval: 300}]}, other: {health_check: [{target: "TCP:80", interval: 5}]},
   call: elasticloadbalancing ConfigureHealthCheck,
   request: {loadBalancerName: OURS, healthCheck: {target: "TCP:80", interval: 300, timeout: 5}}}
- {type: ebs_snapshot, own: {}, call: ec2 DeleteSnapshot, request: {snapshotId: OURS, force: false}}
