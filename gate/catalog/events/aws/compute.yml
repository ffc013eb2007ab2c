sources: {stepfunctions: states}

types:
  aws_instance:
    service: ec2
    immutable: [key_name]
    writes:
      - event: ModifyInstanceAttribute
        names: &instance {instanceId: [id]}
        sets:
          disable_api_stop: disableApiStop.value
          disable_api_termination: disableApiTermination.value
          ebs_optimized: ebsOptimized.value
          instance_type: instanceType.value
          source_dest_check: sourceDestCheck.value
          vpc_security_group_ids: groupSet.groupId
        changes: {user_data: userData, user_data_base64: userData}
      - event: ModifyInstanceAttribute
        names: *instance
        only_if: {attribute: disableApiStop}
        sets: {disable_api_stop: value}
      - event: ModifyInstanceAttribute
        names: *instance
        only_if: {attribute: disableApiTermination}
        sets: {disable_api_termination: value}
      - event: ModifyInstanceAttribute
        names: *instance
        only_if: {attribute: instanceType}
        sets: {instance_type: value}
      - event: ModifyNetworkInterfaceAttribute
        names: &interface {networkInterfaceId: [primary_network_interface_id]}
        sets:
          associate_public_ip_address: associatePublicIpAddress
          source_dest_check: sourceDestCheck.value
          vpc_security_group_ids: groupSet.groupId
      - {event: AssociateAddress, names: *instance, fixes: {associate_public_ip_address: "true"}}
      - {event: AssociateAddress, names: *interface, fixes: {associate_public_ip_address: "true"}}
      - event: ModifyInstanceMetadataOptions
        names: {ModifyInstanceMetadataOptionsRequest.InstanceId: [id]}
        sets:
          metadata_options.http_endpoint: ModifyInstanceMetadataOptionsRequest.HttpEndpoint
          metadata_options.http_put_response_hop_limit: ModifyInstanceMetadataOptionsRequest.HttpPutResponseHopLimit
          metadata_options.http_tokens: ModifyInstanceMetadataOptionsRequest.HttpTokens
          metadata_options.instance_metadata_tags: ModifyInstanceMetadataOptionsRequest.InstanceMetadataTags
      # A request may give the profile's ARN, where Terraform holds its name.
      - event: AssociateIamInstanceProfile
        names: {AssociateIamInstanceProfileRequest.InstanceId: [id]}
        changes: {iam_instance_profile: ""}
      - event: ReplaceIamInstanceProfileAssociation
        names: {response.ReplaceIamInstanceProfileAssociationResponse.iamInstanceProfileAssociation.instanceId: [id]}
        changes: {iam_instance_profile: ""}
      - event: DisassociateIamInstanceProfile
        names: {response.DisassociateIamInstanceProfileResponse.iamInstanceProfileAssociation.instanceId: [id]}
        fixes: {iam_instance_profile: ""}
      # A volume's encryption is fixed, so it changes only with the volume.
      - event: AttachVolume
        names: *instance
        block: device
        sets: {ebs_block_device.device_name: device, ebs_block_device.volume_id: volumeId}
        changes: {ebs_block_device.encrypted: volumeId}
      - {event: DetachVolume, names: {response.instanceId: [id]}, block: response.device, fixes: {ebs_block_device: ""}}
      # These calls name only the volume.
      - event: ModifyVolume
        names: {ModifyVolumeRequest.VolumeId: [root_block_device.volume_id]}
        sets:
          root_block_device.iops: ModifyVolumeRequest.Iops
          root_block_device.throughput: ModifyVolumeRequest.Throughput
          root_block_device.volume_size: ModifyVolumeRequest.Size
          root_block_device.volume_type: ModifyVolumeRequest.VolumeType
      - event: ModifyVolume
        names: {ModifyVolumeRequest.VolumeId: [ebs_block_device.volume_id]}
        block: ModifyVolumeRequest.VolumeId
        sets:
          ebs_block_device.iops: ModifyVolumeRequest.Iops
          ebs_block_device.throughput: ModifyVolumeRequest.Throughput
          ebs_block_device.volume_size: ModifyVolumeRequest.Size
          ebs_block_device.volume_type: ModifyVolumeRequest.VolumeType
      - event: CreateReplaceRootVolumeTask
        names: {CreateReplaceRootVolumeTaskRequest.InstanceId: [id]}
        changes: {root_block_device.encrypted: "", root_block_device.kms_key_id: "", root_block_device.volume_id: ""}
      - {event: MonitorInstances, names: &instances {instancesSet.instanceId: [id]}, fixes: {monitoring: "true"}}
      - {event: UnmonitorInstances, names: *instances, fixes: {monitoring: "false"}}
      - {event: CreateTags, names: &tagged {resourcesSet.resourceId: [id]}, adds: {tags: tagSet}}
      - {event: DeleteTags, names: *tagged, removes: {tags: tagSet}}
      - {event: TerminateInstances, names: *instances, deletes: true}
  aws_launch_template:
    service: ec2
    writes:
      # Terraform reads the latest version.
      - event: CreateLaunchTemplateVersion
        names: {response.CreateLaunchTemplateVersionResponse.launchTemplateVersion.launchTemplateId: [id]}
        sets:
          block_device_mappings.ebs.encrypted:
            CreateLaunchTemplateVersionRequest.LaunchTemplateData.BlockDeviceMapping.Ebs.Encrypted
          block_device_mappings.ebs.kms_key_id:
            CreateLaunchTemplateVersionRequest.LaunchTemplateData.BlockDeviceMapping.Ebs.KmsKeyId
          disable_api_termination: CreateLaunchTemplateVersionRequest.LaunchTemplateData.DisableApiTermination
          image_id: CreateLaunchTemplateVersionRequest.LaunchTemplateData.ImageId
          instance_type: CreateLaunchTemplateVersionRequest.LaunchTemplateData.InstanceType
          key_name: CreateLaunchTemplateVersionRequest.LaunchTemplateData.KeyName
          latest_version: response.CreateLaunchTemplateVersionResponse.launchTemplateVersion.versionNumber
          metadata_options.http_endpoint:
            CreateLaunchTemplateVersionRequest.LaunchTemplateData.MetadataOptions.HttpEndpoint
          metadata_options.http_put_response_hop_limit:
            CreateLaunchTemplateVersionRequest.LaunchTemplateData.MetadataOptions.HttpPutResponseHopLimit
          metadata_options.http_tokens: CreateLaunchTemplateVersionRequest.LaunchTemplateData.MetadataOptions.HttpTokens
          network_interfaces.associate_public_ip_address:
            CreateLaunchTemplateVersionRequest.LaunchTemplateData.NetworkInterface.AssociatePublicIpAddress
          vpc_security_group_ids: CreateLaunchTemplateVersionRequest.LaunchTemplateData.SecurityGroupId.content
        changes:
          iam_instance_profile: CreateLaunchTemplateVersionRequest.LaunchTemplateData.IamInstanceProfile
          network_interfaces.security_groups:
            CreateLaunchTemplateVersionRequest.LaunchTemplateData.NetworkInterface.SecurityGroupId
          user_data: CreateLaunchTemplateVersionRequest.LaunchTemplateData.UserData
      - event: ModifyLaunchTemplate
        names: {response.ModifyLaunchTemplateResponse.launchTemplate.launchTemplateId: [id]}
        sets: {default_version: ModifyLaunchTemplateRequest.SetDefaultVersion}
      - {event: CreateTags, names: *tagged, adds: {tags: tagSet}}
      - {event: DeleteTags, names: *tagged, removes: {tags: tagSet}}
      - event: DeleteLaunchTemplate
        names: {response.DeleteLaunchTemplateResponse.launchTemplate.launchTemplateId: [id]}
        deletes: true
  aws_launch_configuration:
    service: autoscaling
    immutable: [associate_public_ip_address, ebs_block_device, metadata_options, root_block_device, security_groups]
    writes:
      - {event: DeleteLaunchConfiguration, names: {launchConfigurationName: [name]}, deletes: true}
  aws_key_pair:
    service: ec2
    immutable: [public_key]
    writes:
      - {event: CreateTags, names: {resourcesSet.resourceId: [key_pair_id]}, adds: {tags: tagSet}}
      - {event: DeleteTags, names: {resourcesSet.resourceId: [key_pair_id]}, removes: {tags: tagSet}}
      - {event: DeleteKeyPair, names: {keyName: [key_name]}, deletes: true}
      - {event: DeleteKeyPair, names: {keyPairId: [key_pair_id]}, deletes: true}
  aws_ec2_instance_metadata_defaults:
    service: ec2
    writes:
      - event: ModifyInstanceMetadataDefaults
        names: {}
        sets:
          http_endpoint: ModifyInstanceMetadataDefaultsRequest.HttpEndpoint
          http_put_response_hop_limit: ModifyInstanceMetadataDefaultsRequest.HttpPutResponseHopLimit
          http_tokens: ModifyInstanceMetadataDefaultsRequest.HttpTokens
  aws_ami: &ami
    service: ec2
    writes:
      - event: ModifyImageAttribute
        names: &image {imageId: [id]}
        sets: {description: description.value, imds_support: imdsSupport.value}
      - event: ModifyImageAttribute
        names: *image
        only_if: {launchPermission.add.group: all}
        fixes: {public: "true"}
      - event: ModifyImageAttribute
        names: *image
        only_if: {launchPermission.remove.group: all}
        fixes: {public: "false"}
      - {event: ResetImageAttribute, names: *image, fixes: {public: "false"}}
      - {event: CreateTags, names: *tagged, adds: {tags: tagSet}}
      - {event: DeleteTags, names: *tagged, removes: {tags: tagSet}}
      - {event: DeregisterImage, names: *image, deletes: true}
  aws_ami_copy: *ami
  # Each field is the permission's identity: another grantee is another permission.
  aws_ami_launch_permission:
    service: ec2
    immutable: [account_id, group, organization_arn, organizational_unit_arn]
    writes:
      - event: ModifyImageAttribute
        names: {imageId: [image_id], launchPermission.remove.userId: [account_id]}
        deletes: true
      - event: ModifyImageAttribute
        names: {imageId: [image_id], launchPermission.remove.group: [group]}
        deletes: true
      - event: ModifyImageAttribute
        names: {imageId: [image_id], launchPermission.remove.organizationArn: [organization_arn]}
        deletes: true
      - event: ModifyImageAttribute
        names: {imageId: [image_id], launchPermission.remove.organizationalUnitArn: [organizational_unit_arn]}
        deletes: true
      - {event: ResetImageAttribute, names: {imageId: [image_id]}, deletes: true}
  aws_ec2_image_block_public_access:
    service: ec2
    writes:
      - {event: EnableImageBlockPublicAccess, names: {}, fixes: {state: block-new-sharing}}
      - {event: DisableImageBlockPublicAccess, names: {}, fixes: {state: unblocked}}

  aws_lambda_function:
    service: lambda
    writes:
      - event: UpdateFunctionConfiguration20150331v2
        operation: UpdateFunctionConfiguration
        names: &function {functionName: [function_name, arn]}
        sets:
          description: description
          ephemeral_storage.size: ephemeralStorage.size
          handler: handler
          kms_key_arn: kMSKeyArn
          layers: layers
          memory_size: memorySize
          role: role
          runtime: runtime
          timeout: timeout
          tracing_config.mode: tracingConfig.mode
          vpc_config.security_group_ids: vpcConfig.securityGroupIds
          vpc_config.subnet_ids: vpcConfig.subnetIds
          dead_letter_config.target_arn: deadLetterConfig.targetArn
        changes: {environment: environment}
      - event: CreateFunction20150331
        operation: CreateFunction
        names: *function
        sets: {handler: handler, memory_size: memorySize, role: role, runtime: runtime, timeout: timeout}
      - event: UpdateFunctionCode20150331v2
        operation: UpdateFunctionCode
        names: *function
        sets: {architectures: architectures, image_uri: imageUri, code_sha256: response.codeSha256}
      - {event: PutFunctionCodeSigningConfig, names: *function, sets: {code_signing_config_arn: codeSigningConfigArn}}
      - {event: DeleteFunctionCodeSigningConfig, names: *function, fixes: {code_signing_config_arn: ""}}
      - event: PutFunctionConcurrency20171031
        operation: PutFunctionConcurrency
        names: *function
        sets: {reserved_concurrent_executions: reservedConcurrentExecutions}
      - event: DeleteFunctionConcurrency20171031
        operation: DeleteFunctionConcurrency
        names: *function
        fixes: {reserved_concurrent_executions: "-1"}
      - {event: TagResource20170331v2, operation: TagResource, names: {resource: [arn]}, adds: {tags: tags}}
      - {event: UntagResource20170331v2, operation: UntagResource, names: {resource: [arn]}, removes: {tags: tagKeys}}
      # With a qualifier, only that version goes.
      - event: DeleteFunction20150331
        operation: DeleteFunction
        names: *function
        only_if: {qualifier: ""}
        deletes: true
  aws_lambda_permission:
    service: lambda
    writes:
      # A statement is edited by removing it and adding it again.
      - event: AddPermission20150331v2
        operation: AddPermission
        names: &statement {functionName: [function_name], statementId: [statement_id]}
        sets:
          action: action
          function_url_auth_type: functionUrlAuthType
          principal: principal
          principal_org_id: principalOrgID
          source_account: sourceAccount
          source_arn: sourceArn
      - {event: RemovePermission20150331v2, operation: RemovePermission, names: *statement, deletes: true}
  aws_lambda_function_url:
    service: lambda
    writes:
      - event: UpdateFunctionUrlConfig
        names: {response.functionUrl: [function_url]}
        sets: &url {authorization_type: authType, cors.allow_origins: cors.allowOrigins, invoke_mode: invokeMode}
      - {event: UpdateFunctionUrlConfig, names: {functionName: [id]}, only_if: {qualifier: ""}, sets: *url}
      # The id is the function's name alone when the URL has no qualifier.
      - {event: DeleteFunctionUrlConfig, names: {functionName: [id]}, only_if: {qualifier: ""}, deletes: true}
      - {event: DeleteFunctionUrlConfig, names: {functionName: [function_name], qualifier: [qualifier]}, deletes: true}
  aws_lambda_alias:
    service: lambda
    writes:
      - event: UpdateAlias20150331
        operation: UpdateAlias
        names: {response.aliasArn: [arn]}
        sets: {description: description, function_version: functionVersion}
        changes: {routing_config: routingConfig}
      - event: DeleteAlias20150331
        operation: DeleteAlias
        names: {functionName: [function_name], name: [name]}
        deletes: true
  aws_lambda_event_source_mapping:
    service: lambda
    writes:
      - event: UpdateEventSourceMapping20150331
        operation: UpdateEventSourceMapping
        names: &mapping {uUID: [uuid]}
        sets:
          batch_size: batchSize
          enabled: enabled
          maximum_batching_window_in_seconds: maximumBatchingWindowInSeconds
          maximum_retry_attempts: maximumRetryAttempts
        changes: {filter_criteria: filterCriteria}
      - {event: DeleteEventSourceMapping20150331, operation: DeleteEventSourceMapping, names: *mapping, deletes: true}
  aws_lambda_provisioned_concurrency_config:
    service: lambda
    writes:
      - event: PutProvisionedConcurrencyConfig
        names: &qualified {functionName: [function_name], qualifier: [qualifier]}
        sets: {provisioned_concurrent_executions: provisionedConcurrentExecutions}
      - {event: DeleteProvisionedConcurrencyConfig, names: *qualified, deletes: true}
  aws_lambda_function_event_invoke_config:
    service: lambda
    writes:
      - {event: DeleteFunctionEventInvokeConfig, names: *qualified, deletes: true}
      - {event: DeleteFunctionEventInvokeConfig, names: {functionName: [id]}, only_if: {qualifier: ""}, deletes: true}
  aws_lambda_layer_version:
    service: lambda
    writes:
      - event: DeleteLayerVersion20181031
        operation: DeleteLayerVersion
        names: {layerName: [layer_name, layer_arn], versionNumber: [version]}
        deletes: true
  aws_sfn_state_machine:
    service: stepfunctions
    writes:
      - event: UpdateStateMachine
        names: &machine {stateMachineArn: [arn]}
        sets:
          encryption_configuration.kms_key_id: encryptionConfiguration.kmsKeyId
          logging_configuration.level: loggingConfiguration.level
          role_arn: roleArn
          tracing_configuration.enabled: tracingConfiguration.enabled
        changes: {definition: definition}
      - {event: TagResource, names: {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceArn: [arn]}, removes: {tags: tagKeys}}
      - {event: DeleteStateMachine, names: *machine, deletes: true}
  aws_codebuild_project:
    service: codebuild
    writes:
      - event: UpdateProject
        names: &project {name: [name, arn]}
        sets:
          secondary_sources.insecure_ssl: secondarySources.insecureSsl
          artifacts.encryption_disabled: artifacts.encryptionDisabled
          build_timeout: timeoutInMinutes
          encryption_key: response.project.encryptionKey
          environment.compute_type: environment.computeType
          environment.image: environment.image
          environment.privileged_mode: environment.privilegedMode
          service_role: serviceRole
          source.insecure_ssl: source.insecureSsl
      - {event: UpdateProjectVisibility, names: {projectArn: [arn]}, sets: {project_visibility: projectVisibility}}
      - {event: DeleteProject, names: *project, deletes: true}
