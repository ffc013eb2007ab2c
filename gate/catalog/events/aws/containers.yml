types:
  aws_ecr_repository:
    service: ecr
    immutable: [encryption_configuration]
    writes:
      - event: PutImageScanningConfiguration
        names: &repository {repositoryName: [name]}
        sets: {image_scanning_configuration.scan_on_push: imageScanningConfiguration.scanOnPush}
      - {event: PutImageTagMutability, names: *repository, sets: {image_tag_mutability: imageTagMutability}}
      - {event: TagResource, names: &arn {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeleteRepository, names: *repository, deletes: true}
  aws_ecr_repository_policy:
    service: ecr
    writes:
      - {event: SetRepositoryPolicy, names: &of_repository {repositoryName: [repository]}, sets: {policy: policyText}}
      - {event: DeleteRepositoryPolicy, names: *of_repository, deletes: true}
      - {event: DeleteRepository, names: *of_repository, deletes: true}
  aws_ecr_registry_policy:
    service: ecr
    writes:
      - {event: PutRegistryPolicy, names: &registry {response.registryId: [registry_id]}, sets: {policy: policyText}}
      - {event: DeleteRegistryPolicy, names: *registry, deletes: true}
  aws_ecr_lifecycle_policy:
    service: ecr
    writes:
      - {event: PutLifecyclePolicy, names: *of_repository, changes: {policy: lifecyclePolicyText}}
      - {event: DeleteLifecyclePolicy, names: *of_repository, deletes: true}
      - {event: DeleteRepository, names: *of_repository, deletes: true}

  aws_ecs_cluster:
    service: ecs
    writes:
      - event: UpdateCluster
        names: &cluster {cluster: [name, arn]}
        sets:
          configuration.execute_command_configuration.kms_key_id: configuration.executeCommandConfiguration.kmsKeyId
          configuration.execute_command_configuration.logging: configuration.executeCommandConfiguration.logging
          setting.value: settings.value
      - {event: UpdateClusterSettings, names: *cluster, sets: {setting.value: settings.value}}
      - {event: TagResource, names: *arn, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeleteCluster, names: *cluster, deletes: true}
  aws_ecs_cluster_capacity_providers:
    service: ecs
    writes:
      - event: PutClusterCapacityProviders
        names: {cluster: [cluster_name]}
        sets: {capacity_providers: capacityProviders}
      - {event: DeleteCluster, names: {cluster: [cluster_name]}, deletes: true}
  aws_ecs_service:
    service: ecs
    writes:
      # A service's name is unique only in its cluster, which a request may leave out. The response has the whole ARN.
      - event: UpdateService
        names: &service {response.service.serviceArn: [id]}
        sets:
          desired_count: desiredCount
          enable_execute_command: enableExecuteCommand
          health_check_grace_period_seconds: healthCheckGracePeriodSeconds
          deployment_maximum_percent: deploymentConfiguration.maximumPercent
          deployment_minimum_healthy_percent: deploymentConfiguration.minimumHealthyPercent
          network_configuration.security_groups: networkConfiguration.awsvpcConfiguration.securityGroups
          network_configuration.subnets: networkConfiguration.awsvpcConfiguration.subnets
        changes: {task_definition: taskDefinition}
      - event: UpdateService
        names: *service
        only_if: {networkConfiguration.awsvpcConfiguration.assignPublicIp: ENABLED}
        fixes: {network_configuration.assign_public_ip: "true"}
      - event: UpdateService
        names: *service
        only_if: {networkConfiguration.awsvpcConfiguration.assignPublicIp: DISABLED}
        fixes: {network_configuration.assign_public_ip: "false"}
      - {event: TagResource, names: {resourceArn: [id]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceArn: [id]}, removes: {tags: tagKeys}}
      - {event: DeleteService, names: *service, deletes: true}
  aws_ecs_task_definition:
    service: ecs
    immutable: [execution_role_arn, ipc_mode, network_mode, pid_mode, task_role_arn, volume]
    writes:
      - {event: TagResource, names: *arn, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeregisterTaskDefinition, names: {response.taskDefinition.taskDefinitionArn: [arn]}, deletes: true}

  aws_eks_cluster:
    service: eks
    immutable: [role_arn]
    writes:
      - event: UpdateClusterConfig
        names: &eks {name: [name]}
        sets:
          access_config.authentication_mode: accessConfig.authenticationMode
          deletion_protection: deletionProtection
          vpc_config.endpoint_private_access: resourcesVpcConfig.endpointPrivateAccess
          vpc_config.endpoint_public_access: resourcesVpcConfig.endpointPublicAccess
          vpc_config.public_access_cidrs: resourcesVpcConfig.publicAccessCidrs
          vpc_config.security_group_ids: resourcesVpcConfig.securityGroupIds
          vpc_config.subnet_ids: resourcesVpcConfig.subnetIds
      - event: UpdateClusterConfig
        names: *eks
        only_if: {logging.clusterLogging.enabled: "true"}
        adds: {enabled_cluster_log_types: logging.clusterLogging.types}
      - event: UpdateClusterConfig
        names: *eks
        only_if: {logging.clusterLogging.enabled: "false"}
        removes: {enabled_cluster_log_types: logging.clusterLogging.types}
      - event: AssociateEncryptionConfig
        names: {clusterName: [name]}
        sets:
          encryption_config.provider.key_arn: encryptionConfig.provider.keyArn
          encryption_config.resources: encryptionConfig.resources
      - {event: UpdateClusterVersion, names: *eks, sets: {version: version}}
      - {event: TagResource, names: *arn, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeleteCluster, names: *eks, deletes: true}
  aws_eks_node_group:
    service: eks
    immutable: [node_role_arn, remote_access]
    writes:
      - event: UpdateNodegroupConfig
        names: &nodes {clusterName: [cluster_name], nodegroupName: [node_group_name]}
        sets:
          scaling_config.desired_size: scalingConfig.desiredSize
          scaling_config.max_size: scalingConfig.maxSize
          scaling_config.min_size: scalingConfig.minSize
        changes: {labels: labels, taint: taints}
      - event: UpdateNodegroupVersion
        names: *nodes
        sets: {launch_template.version: launchTemplate.version, release_version: releaseVersion, version: version}
      - {event: TagResource, names: *arn, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeleteNodegroup, names: *nodes, deletes: true}
  aws_eks_addon:
    service: eks
    writes:
      - event: UpdateAddon
        names: &addon {clusterName: [cluster_name], addonName: [addon_name]}
        sets: {addon_version: addonVersion, service_account_role_arn: serviceAccountRoleArn}
        changes: {configuration_values: configurationValues}
      - {event: DeleteAddon, names: *addon, deletes: true}
  aws_eks_access_entry:
    service: eks
    immutable: [principal_arn]
    writes:
      - event: UpdateAccessEntry
        names: &entry {clusterName: [cluster_name], principalArn: [principal_arn]}
        sets: {kubernetes_groups: kubernetesGroups, user_name: username}
      - {event: DeleteAccessEntry, names: *entry, deletes: true}
  aws_eks_access_policy_association:
    service: eks
    immutable: [policy_arn, principal_arn]
    writes:
      - event: AssociateAccessPolicy
        names: &association {clusterName: [cluster_name], principalArn: [principal_arn], policyArn: [policy_arn]}
        sets: {access_scope.namespaces: accessScope.namespaces, access_scope.type: accessScope.type}
      - {event: DisassociateAccessPolicy, names: *association, deletes: true}
      - {event: DeleteAccessEntry, names: *entry, deletes: true}
  aws_eks_pod_identity_association:
    service: eks
    writes:
      - event: UpdatePodIdentityAssociation
        names: &pod {clusterName: [cluster_name], associationId: [association_id]}
        sets: {role_arn: roleArn}
      - {event: DeletePodIdentityAssociation, names: *pod, deletes: true}
