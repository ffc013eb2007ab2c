sources: {docdb: rds, neptune: rds, opensearch: es}

types:
  aws_db_instance:
    service: rds
    immutable: [kms_key_id, storage_encrypted]
    writes:
      - event: ModifyDBInstance
        names: &instance {dBInstanceIdentifier: [identifier, arn]}
        sets:
          manage_master_user_password: manageMasterUserPassword
          allocated_storage: allocatedStorage
          auto_minor_version_upgrade: autoMinorVersionUpgrade
          backup_retention_period: backupRetentionPeriod
          backup_window: preferredBackupWindow
          copy_tags_to_snapshot: copyTagsToSnapshot
          deletion_protection: deletionProtection
          iam_database_authentication_enabled: enableIAMDatabaseAuthentication
          instance_class: dBInstanceClass
          iops: iops
          maintenance_window: preferredMaintenanceWindow
          max_allocated_storage: maxAllocatedStorage
          monitoring_interval: monitoringInterval
          multi_az: multiAZ
          parameter_group_name: dBParameterGroupName
          performance_insights_enabled: enablePerformanceInsights
          publicly_accessible: publiclyAccessible
          storage_type: storageType
          vpc_security_group_ids: vpcSecurityGroupIds
        adds: {enabled_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.enableLogTypes}
        removes: {enabled_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.disableLogTypes}
      - {event: AddTagsToResource, names: &tagged {resourceName: [arn]}, adds: {tags: tags}}
      - {event: RemoveTagsFromResource, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteDBInstance, names: *instance, deletes: true}
  aws_rds_cluster:
    service: rds
    immutable: [kms_key_id, storage_encrypted]
    writes:
      - event: ModifyDBCluster
        names: &cluster {dBClusterIdentifier: [cluster_identifier, arn]}
        sets:
          manage_master_user_password: manageMasterUserPassword
          backtrack_window: backtrackWindow
          backup_retention_period: backupRetentionPeriod
          db_cluster_instance_class: dBClusterInstanceClass
          db_cluster_parameter_group_name: dBClusterParameterGroupName
          deletion_protection: deletionProtection
          enable_http_endpoint: enableHttpEndpoint
          iam_database_authentication_enabled: enableIAMDatabaseAuthentication
          preferred_backup_window: preferredBackupWindow
          preferred_maintenance_window: preferredMaintenanceWindow
          serverlessv2_scaling_configuration.max_capacity: serverlessV2ScalingConfiguration.maxCapacity
          serverlessv2_scaling_configuration.min_capacity: serverlessV2ScalingConfiguration.minCapacity
          vpc_security_group_ids: vpcSecurityGroupIds
        adds: {enabled_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.enableLogTypes}
        removes: {enabled_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.disableLogTypes}
      - {event: EnableHttpEndpoint, names: &arn {resourceArn: [arn]}, fixes: {enable_http_endpoint: "true"}}
      - {event: DisableHttpEndpoint, names: *arn, fixes: {enable_http_endpoint: "false"}}
      - {event: AddRoleToDBCluster, names: *cluster, adds: {iam_roles: roleArn}}
      - {event: RemoveRoleFromDBCluster, names: *cluster, removes: {iam_roles: roleArn}}
      - {event: AddTagsToResource, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTagsFromResource, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteDBCluster, names: *cluster, deletes: true}
  aws_rds_cluster_instance:
    service: rds
    writes:
      - event: ModifyDBInstance
        names: *instance
        sets:
          auto_minor_version_upgrade: autoMinorVersionUpgrade
          instance_class: dBInstanceClass
          monitoring_interval: monitoringInterval
          promotion_tier: promotionTier
          publicly_accessible: publiclyAccessible
      - {event: AddTagsToResource, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTagsFromResource, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteDBInstance, names: *instance, deletes: true}
  aws_rds_cluster_role_association:
    service: rds
    immutable: [role_arn]
    writes:
      - event: RemoveRoleFromDBCluster
        names: {dBClusterIdentifier: [db_cluster_identifier], roleArn: [role_arn]}
        deletes: true
  aws_rds_global_cluster:
    service: rds
    immutable: [storage_encrypted]
    writes:
      - event: ModifyGlobalCluster
        names: &global {globalClusterIdentifier: [global_cluster_identifier]}
        sets: {deletion_protection: deletionProtection}
      - {event: DeleteGlobalCluster, names: *global, deletes: true}
  aws_db_parameter_group:
    service: rds
    writes:
      - event: ModifyDBParameterGroup
        names: &parameters {dBParameterGroupName: [name]}
        block: parameters.parameterName
        sets: {parameter.name: parameters.parameterName, parameter.value: parameters.parameterValue}
      - {event: DeleteDBParameterGroup, names: *parameters, deletes: true}
  aws_rds_cluster_parameter_group:
    service: rds
    writes:
      - event: ModifyDBClusterParameterGroup
        names: &cluster_parameters {dBClusterParameterGroupName: [name]}
        block: parameters.parameterName
        sets: {parameter.name: parameters.parameterName, parameter.value: parameters.parameterValue}
      - {event: DeleteDBClusterParameterGroup, names: *cluster_parameters, deletes: true}
  aws_db_subnet_group:
    service: rds
    writes:
      - {event: ModifyDBSubnetGroup, names: &subnets {dBSubnetGroupName: [name]}, sets: {subnet_ids: subnetIds}}
      - {event: DeleteDBSubnetGroup, names: *subnets, deletes: true}
  aws_db_snapshot:
    service: rds
    writes:
      - event: ModifyDBSnapshotAttribute
        names: &snapshot {dBSnapshotIdentifier: [db_snapshot_identifier, db_snapshot_arn]}
        only_if: {attributeName: restore}
        adds: {shared_accounts: valuesToAdd}
        removes: {shared_accounts: valuesToRemove}
      - {event: DeleteDBSnapshot, names: *snapshot, deletes: true}
  aws_db_cluster_snapshot:
    service: rds
    writes:
      - event: ModifyDBClusterSnapshotAttribute
        names: &cluster_snapshot
          dBClusterSnapshotIdentifier: [db_cluster_snapshot_identifier, db_cluster_snapshot_arn]
        only_if: {attributeName: restore}
        adds: {shared_accounts: valuesToAdd}
        removes: {shared_accounts: valuesToRemove}
      - {event: DeleteDBClusterSnapshot, names: *cluster_snapshot, deletes: true}
  aws_db_proxy:
    service: rds
    writes:
      - event: ModifyDBProxy
        names: &proxy {dBProxyName: [name]}
        sets:
          auth.iam_auth: auth.iAMAuth
          debug_logging: debugLogging
          idle_client_timeout: idleClientTimeout
          require_tls: requireTLS
          role_arn: roleArn
          vpc_security_group_ids: securityGroups
      - {event: DeleteDBProxy, names: *proxy, deletes: true}

  aws_dynamodb_table:
    service: dynamodb
    writes:
      - event: UpdateTable
        names: &table {tableName: [name, arn]}
        sets:
          billing_mode: billingMode
          deletion_protection_enabled: deletionProtectionEnabled
          read_capacity: provisionedThroughput.readCapacityUnits
          write_capacity: provisionedThroughput.writeCapacityUnits
          server_side_encryption.enabled: sSESpecification.enabled
          stream_enabled: streamSpecification.streamEnabled
          table_class: tableClass
        changes: {server_side_encryption.kms_key_arn: sSESpecification}
      # A replica's own settings are changed, and logged, in its region. Only its coming and going are logged here.
      - event: UpdateTable
        names: *table
        block: replicaUpdates.create.regionName
        sets: {replica.region_name: replicaUpdates.create.regionName}
      - {event: UpdateTable, names: *table, block: replicaUpdates.delete.regionName, fixes: {replica: ""}}
      - event: UpdateContinuousBackups
        names: *table
        sets:
          point_in_time_recovery.enabled: pointInTimeRecoverySpecification.pointInTimeRecoveryEnabled
          point_in_time_recovery.recovery_period_in_days: pointInTimeRecoverySpecification.recoveryPeriodInDays
      - {event: UpdateTimeToLive, names: *table, sets: {ttl.enabled: timeToLiveSpecification.enabled}}
      - {event: TagResource, names: *arn, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeleteTable, names: *table, deletes: true}
  aws_dynamodb_table_replica:
    service: dynamodb
    writes:
      - event: UpdateTable
        names: &replica {response.tableDescription.tableArn: [arn]}
        sets: {deletion_protection_enabled: deletionProtectionEnabled}
        changes: {kms_key_arn: sSESpecification}
      # The replica has no field for the table's name, so only a request by ARN is recognised.
      - event: UpdateContinuousBackups
        names: {tableName: [arn]}
        sets: {point_in_time_recovery: pointInTimeRecoverySpecification.pointInTimeRecoveryEnabled}
      - {event: DeleteTable, names: *replica, deletes: true}
  aws_dynamodb_resource_policy:
    service: dynamodb
    writes:
      - {event: PutResourcePolicy, names: &resource {resourceArn: [resource_arn]}, sets: {policy: policy}}
      - {event: DeleteResourcePolicy, names: *resource, deletes: true}

  aws_docdb_cluster:
    service: docdb
    immutable: [kms_key_id, storage_encrypted]
    writes:
      - event: ModifyDBCluster
        names: *cluster
        sets:
          backup_retention_period: backupRetentionPeriod
          deletion_protection: deletionProtection
          vpc_security_group_ids: vpcSecurityGroupIds
        adds: {enabled_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.enableLogTypes}
        removes: {enabled_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.disableLogTypes}
      - {event: AddTagsToResource, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTagsFromResource, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteDBCluster, names: *cluster, deletes: true}
  aws_docdb_cluster_instance:
    service: docdb
    writes:
      - {event: ModifyDBInstance, names: *instance, sets: {instance_class: dBInstanceClass}}
      - {event: DeleteDBInstance, names: *instance, deletes: true}
  aws_neptune_cluster:
    service: neptune
    immutable: [kms_key_arn, storage_encrypted]
    writes:
      - event: ModifyDBCluster
        names: *cluster
        sets:
          backup_retention_period: backupRetentionPeriod
          deletion_protection: deletionProtection
          iam_database_authentication_enabled: enableIAMDatabaseAuthentication
          vpc_security_group_ids: vpcSecurityGroupIds
        adds: {enable_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.enableLogTypes}
        removes: {enable_cloudwatch_logs_exports: cloudwatchLogsExportConfiguration.disableLogTypes}
      - {event: AddRoleToDBCluster, names: *cluster, adds: {iam_roles: roleArn}}
      - {event: RemoveRoleFromDBCluster, names: *cluster, removes: {iam_roles: roleArn}}
      - {event: AddTagsToResource, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTagsFromResource, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteDBCluster, names: *cluster, deletes: true}
  aws_redshift_cluster:
    service: redshift
    writes:
      - event: ModifyCluster
        names: &warehouse {clusterIdentifier: [cluster_identifier]}
        sets:
          automated_snapshot_retention_period: automatedSnapshotRetentionPeriod
          encrypted: encrypted
          enhanced_vpc_routing: enhancedVpcRouting
          manual_snapshot_retention_period: manualSnapshotRetentionPeriod
          node_type: nodeType
          number_of_nodes: numberOfNodes
          publicly_accessible: publiclyAccessible
          vpc_security_group_ids: vpcSecurityGroupIds
        changes: {kms_key_id: kmsKeyId}
      - {event: ResizeCluster, names: *warehouse, sets: {node_type: nodeType, number_of_nodes: numberOfNodes}}
      - event: ModifyClusterIamRoles
        names: *warehouse
        sets: {default_iam_role_arn: defaultIamRoleArn}
        adds: {iam_roles: addIamRoles}
        removes: {iam_roles: removeIamRoles}
      - {event: CreateTags, names: *tagged, adds: {tags: tags}}
      - {event: DeleteTags, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteCluster, names: *warehouse, deletes: true}
  aws_redshift_cluster_iam_roles:
    service: redshift
    writes:
      - event: ModifyClusterIamRoles
        names: *warehouse
        sets: {default_iam_role_arn: defaultIamRoleArn}
        adds: {iam_role_arns: addIamRoles}
        removes: {iam_role_arns: removeIamRoles}
      - {event: DeleteCluster, names: *warehouse, deletes: true}

  aws_elasticache_replication_group:
    service: elasticache
    immutable: [at_rest_encryption_enabled, kms_key_id]
    writes:
      - event: ModifyReplicationGroup
        names: &group {replicationGroupId: [replication_group_id]}
        sets:
          automatic_failover_enabled: automaticFailoverEnabled
          multi_az_enabled: multiAZEnabled
          node_type: cacheNodeType
          security_group_ids: securityGroupIds
          snapshot_retention_limit: snapshotRetentionLimit
          transit_encryption_enabled: transitEncryptionEnabled
          transit_encryption_mode: transitEncryptionMode
        adds: {user_group_ids: userGroupIdsToAdd}
        removes: {user_group_ids: userGroupIdsToRemove}
        changes: {auth_token: authTokenUpdateStrategy, log_delivery_configuration: logDeliveryConfigurations}
      - {event: ModifyReplicationGroup, names: *group, only_if: {removeUserGroups: "true"}, fixes: {user_group_ids: ""}}
      - {event: ModifyReplicationGroupShardConfiguration, names: *group, sets: {num_node_groups: nodeGroupCount}}
      - event: IncreaseReplicaCount
        names: *group
        sets: {replicas_per_node_group: newReplicaCount}
        changes: {num_cache_clusters: ""}
      - event: DecreaseReplicaCount
        names: *group
        sets: {replicas_per_node_group: newReplicaCount}
        changes: {num_cache_clusters: ""}
      - {event: AddTagsToResource, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTagsFromResource, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteReplicationGroup, names: *group, deletes: true}
  aws_elasticache_cluster:
    service: elasticache
    immutable: [transit_encryption_enabled]
    writes:
      - event: ModifyCacheCluster
        names: &cache {cacheClusterId: [cluster_id]}
        sets:
          node_type: cacheNodeType
          num_cache_nodes: numCacheNodes
          security_group_ids: securityGroupIds
          snapshot_retention_limit: snapshotRetentionLimit
      - {event: AddTagsToResource, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTagsFromResource, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteCacheCluster, names: *cache, deletes: true}
  aws_elasticache_subnet_group:
    service: elasticache
    writes:
      - event: ModifyCacheSubnetGroup
        names: &cache_subnets {cacheSubnetGroupName: [name]}
        sets: {subnet_ids: subnetIds}
      - {event: DeleteCacheSubnetGroup, names: *cache_subnets, deletes: true}

  # Either API changes a domain of either type. A dry run succeeds, and changes nothing.
  aws_opensearch_domain: &opensearch_domain
    service: opensearch
    writes:
      - event: UpdateDomainConfig
        names: &domain {domainName: [domain_name]}
        only_if: {dryRun: ""}
        sets:
          access_policies: accessPolicies
          advanced_security_options.enabled: advancedSecurityOptions.enabled
          domain_endpoint_options.enforce_https: domainEndpointOptions.enforceHTTPS
          domain_endpoint_options.tls_security_policy: domainEndpointOptions.tLSSecurityPolicy
          ebs_options.volume_size: eBSOptions.volumeSize
          encrypt_at_rest.enabled: encryptionAtRestOptions.enabled
          node_to_node_encryption.enabled: nodeToNodeEncryptionOptions.enabled
          vpc_options.security_group_ids: vPCOptions.securityGroupIds
          vpc_options.subnet_ids: vPCOptions.subnetIds
          cluster_config.instance_count: clusterConfig.instanceCount
          cluster_config.instance_type: clusterConfig.instanceType
        changes:
          encrypt_at_rest.kms_key_id: encryptionAtRestOptions.kmsKeyId
          log_publishing_options.enabled: logPublishingOptions
      - event: UpdateDomainConfig
        names: *domain
        only_if: {dryRun: "false"}
        sets:
          access_policies: accessPolicies
          advanced_security_options.enabled: advancedSecurityOptions.enabled
          domain_endpoint_options.enforce_https: domainEndpointOptions.enforceHTTPS
          domain_endpoint_options.tls_security_policy: domainEndpointOptions.tLSSecurityPolicy
          ebs_options.volume_size: eBSOptions.volumeSize
          encrypt_at_rest.enabled: encryptionAtRestOptions.enabled
          node_to_node_encryption.enabled: nodeToNodeEncryptionOptions.enabled
          vpc_options.security_group_ids: vPCOptions.securityGroupIds
          vpc_options.subnet_ids: vPCOptions.subnetIds
          cluster_config.instance_count: clusterConfig.instanceCount
          cluster_config.instance_type: clusterConfig.instanceType
        changes:
          encrypt_at_rest.kms_key_id: encryptionAtRestOptions.kmsKeyId
          log_publishing_options.enabled: logPublishingOptions
      - event: UpdateElasticsearchDomainConfig
        names: *domain
        service: es
        only_if: {dryRun: ""}
        sets:
          access_policies: accessPolicies
          advanced_security_options.enabled: advancedSecurityOptions.enabled
          domain_endpoint_options.enforce_https: domainEndpointOptions.enforceHTTPS
          domain_endpoint_options.tls_security_policy: domainEndpointOptions.tLSSecurityPolicy
          ebs_options.volume_size: eBSOptions.volumeSize
          encrypt_at_rest.enabled: encryptionAtRestOptions.enabled
          node_to_node_encryption.enabled: nodeToNodeEncryptionOptions.enabled
          vpc_options.security_group_ids: vPCOptions.securityGroupIds
          vpc_options.subnet_ids: vPCOptions.subnetIds
          cluster_config.instance_count: elasticsearchClusterConfig.instanceCount
          cluster_config.instance_type: elasticsearchClusterConfig.instanceType
        changes:
          encrypt_at_rest.kms_key_id: encryptionAtRestOptions.kmsKeyId
          log_publishing_options.enabled: logPublishingOptions
      - {event: AddTags, names: {aRN: [arn]}, adds: {tags: tagList}}
      - {event: RemoveTags, names: {aRN: [arn]}, removes: {tags: tagKeys}}
      - {event: DeleteDomain, names: *domain, deletes: true}
      - {event: DeleteElasticsearchDomain, names: *domain, service: es, deletes: true}
  aws_elasticsearch_domain: *opensearch_domain
  aws_opensearch_domain_policy: &opensearch_domain_policy
    service: opensearch
    writes:
      - {event: UpdateDomainConfig, names: *domain, only_if: {dryRun: ""}, sets: {access_policies: accessPolicies}}
      - {event: UpdateDomainConfig, names: *domain, only_if: {dryRun: "false"}, sets: {access_policies: accessPolicies}}
      - event: UpdateElasticsearchDomainConfig
        names: *domain
        service: es
        only_if: {dryRun: ""}
        sets: {access_policies: accessPolicies}
      - {event: DeleteDomain, names: *domain, deletes: true}
      - {event: DeleteElasticsearchDomain, names: *domain, service: es, deletes: true}
  aws_elasticsearch_domain_policy: *opensearch_domain_policy
  aws_athena_workgroup:
    service: athena
    writes:
      - event: UpdateWorkGroup
        names: &workgroup {workGroup: [name]}
        sets:
          state: state
          configuration.enforce_workgroup_configuration: configurationUpdates.enforceWorkGroupConfiguration
          configuration.result_configuration.output_location:
            configurationUpdates.resultConfigurationUpdates.outputLocation
          configuration.result_configuration.encryption_configuration.encryption_option:
            configurationUpdates.resultConfigurationUpdates.encryptionConfiguration.encryptionOption
          configuration.result_configuration.encryption_configuration.kms_key_arn:
            configurationUpdates.resultConfigurationUpdates.encryptionConfiguration.kmsKey
      - event: UpdateWorkGroup
        names: *workgroup
        only_if: {configurationUpdates.resultConfigurationUpdates.removeEncryptionConfiguration: "true"}
        fixes: {configuration.result_configuration.encryption_configuration: ""}
      - event: UpdateWorkGroup
        names: *workgroup
        only_if: {configurationUpdates.resultConfigurationUpdates.removeOutputLocation: "true"}
        fixes: {configuration.result_configuration.output_location: ""}
      - {event: DeleteWorkGroup, names: *workgroup, deletes: true}
