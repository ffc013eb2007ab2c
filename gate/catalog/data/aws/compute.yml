types:
  aws_instance:
    controls:
      # The provider reads this as "has a public address now", so an Elastic IP turns it on.
      associate_public_ip_address: {judge: off, default: false}
      disable_api_stop: {judge: on}
      disable_api_termination: {judge: on}
      ebs_block_device.encrypted: {judge: on}
      iam_instance_profile: {judge: grants}
      key_name: {judge: grants}
      metadata_options.http_endpoint: &metadata_endpoint {judge: ranked, ranks: [enabled, disabled], default: enabled}
      metadata_options.http_put_response_hop_limit: &hop_limit {judge: lower, default: 1}
      metadata_options.http_tokens: &tokens {judge: ranked, ranks: [optional, required], default: optional}
      root_block_device.encrypted: {judge: on}
      root_block_device.kms_key_id: {judge: pinned}
      source_dest_check: {judge: on, default: true}
      vpc_security_group_ids: {judge: grants}
    echoes:
      associate_public_ip_address:
        - {of: aws_eip, link: {instance: [id]}}
        - {of: aws_eip_association, link: {instance_id: [id]}}
      ebs_block_device:
        - {of: aws_volume_attachment, link: {instance_id: [id]}, match: {volume_id: volume_id}}
      tags: &ec2_tag
        - {of: aws_ec2_tag, link: {resource_id: [id]}, value: key}
      tags_all: *ec2_tag
      vpc_security_group_ids:
        - of: aws_network_interface_sg_attachment
          link: {network_interface_id: [primary_network_interface_id]}
          value: security_group_id
    keys: {ebs_block_device: device_name}
    # `security_groups` repeats `vpc_security_group_ids` by name.
    computed: [security_groups]
    state_only: [get_password_data, user_data_replace_on_change]
    secret: [password_data, user_data, user_data_base64]
    cosmetic: [ebs_block_device.tags, ebs_block_device.tags_all, root_block_device.tags, root_block_device.tags_all,
               volume_tags]
    content: [user_data, user_data_base64]
  aws_launch_template:
    controls:
      block_device_mappings.ebs.encrypted: {judge: on}
      block_device_mappings.ebs.kms_key_id: {judge: pinned}
      disable_api_termination: {judge: on}
      iam_instance_profile: {judge: grants}
      key_name: {judge: grants}
      metadata_options.http_endpoint: *metadata_endpoint
      metadata_options.http_put_response_hop_limit: *hop_limit
      metadata_options.http_tokens: *tokens
      network_interfaces.associate_public_ip_address: {judge: off, default: false}
      network_interfaces.security_groups: {judge: grants}
      vpc_security_group_ids: {judge: grants}
    keys: {block_device_mappings: device_name, network_interfaces: device_index, tag_specifications: resource_type}
    state_only: [update_default_version]
    secret: [user_data]
    cosmetic: [tag_specifications]
    revision: latest_version
    holds_nothing: true
    content: [image_id, user_data]
  aws_launch_configuration:
    controls:
      associate_public_ip_address: {judge: off, default: false}
      ebs_block_device.encrypted: {judge: on}
      metadata_options.http_put_response_hop_limit: *hop_limit
      metadata_options.http_tokens: *tokens
      root_block_device.encrypted: {judge: on}
      security_groups: {judge: grants}
    keys: {ebs_block_device: device_name}
    secret: [user_data, user_data_base64]
    holds_nothing: true
  aws_key_pair:
    controls:
      public_key: {judge: pinned}
    # The key itself is never read back.
    content: [fingerprint]
  aws_ec2_instance_metadata_defaults:
    controls:
      http_put_response_hop_limit: {judge: lower, unlimited: [-1]}
      http_tokens: {judge: ranked, ranks: [optional, no-preference, required]}
    guard: high
  aws_ami: &image
    controls:
      imds_support: {judge: present}
      public: {judge: off, severity: critical, default: false}
  aws_ami_copy: *image
  aws_ami_launch_permission:
    controls:
      account_id: {judge: grants}
      group: {judge: grants, critical: [all]}
      organization_arn: {judge: grants}
      organizational_unit_arn: {judge: grants}
    holds_nothing: true
    attaches_to: {image_id: aws_ami}
  aws_ec2_image_block_public_access:
    controls:
      state: {judge: ranked, ranks: [unblocked, block-new-sharing], severity: critical}
    guard: high

  aws_lambda_function:
    controls:
      code_signing_config_arn: {judge: pinned}
      dead_letter_config.target_arn: {judge: present}
      kms_key_arn: {judge: pinned}
      role: {judge: pinned}
      vpc_config.security_group_ids: {judge: grants}
      vpc_config.subnet_ids: {judge: present}
    state_only: [publish, replacement_security_group_ids]
    secret: [environment.variables]
    plain: [logging_config]
    revision: last_modified
    content: [handler, layers]
  aws_lambda_permission:
    controls:
      action: {judge: grants}
      function_url_auth_type: {judge: grants, widens: [NONE], critical: [NONE]}
      principal: {judge: grants, critical: ['\*'], unless: [principal_org_id, source_account, source_arn]}
      principal_org_id: {judge: pinned}
      source_account: {judge: pinned}
      source_arn: {judge: pinned}
    holds_nothing: true
    attaches_to: {function_name: aws_lambda_function}
  aws_lambda_function_url:
    controls:
      authorization_type: {judge: ranked, ranks: [NONE, AWS_IAM], critical: [NONE]}
      cors.allow_origins: {judge: grants}
    attaches_to: {function_name: aws_lambda_function}
  aws_lambda_alias: {holds_nothing: true}
  aws_lambda_event_source_mapping: {holds_nothing: true}
  aws_lambda_function_event_invoke_config: {holds_nothing: true}
  aws_lambda_provisioned_concurrency_config:
    autoscaled: [provisioned_concurrent_executions]
    holds_nothing: true
  aws_lambda_layer_version: {holds_nothing: true}
  aws_sfn_state_machine:
    controls:
      encryption_configuration.kms_key_id: {judge: pinned}
      logging_configuration.level: {judge: ranked, ranks: ["OFF", FATAL, ERROR, ALL], default: "OFF"}
      role_arn: {judge: pinned}
    state_only: [publish]
    revision: revision_id
    content: [definition]
  aws_codebuild_project:
    controls:
      artifacts.encryption_disabled: {judge: off, default: false}
      encryption_key: {judge: pinned}
      environment.privileged_mode: {judge: off, default: false}
      project_visibility: {judge: ranked, ranks: [PUBLIC_READ, PRIVATE], default: PRIVATE, critical: [PUBLIC_READ]}
      secondary_sources.insecure_ssl: {judge: off, default: false}
      service_role: {judge: pinned}
      source.insecure_ssl: {judge: off, default: false}
    secret: [environment.environment_variable.value]
    content: [environment.image, secondary_sources.buildspec, source.buildspec, source.location]

  aws_ami_from_instance: *image
  aws_ec2_serial_console_access:
    controls:
      enabled: {judge: off, default: false}
    account_wide: true
  aws_imagebuilder_distribution_configuration:
    controls:
      distribution.ami_distribution_configuration.launch_permission.organization_arns: {judge: grants}
      distribution.ami_distribution_configuration.launch_permission.user_groups: {judge: grants, critical: [all]}
      distribution.ami_distribution_configuration.launch_permission.user_ids: {judge: grants}
      distribution.ami_distribution_configuration.target_account_ids: {judge: grants}
  aws_lambda_layer_version_permission:
    controls:
      organization_id: {judge: pinned}
      # A star is also how a layer is shared with one organization, so it is not critical by itself.
      principal: {judge: grants}
    holds_nothing: true
    attaches_to: {layer_name: aws_lambda_layer_version}
  aws_lambda_code_signing_config:
    controls:
      allowed_publishers.signing_profile_version_arns: {judge: grants}
  aws_codebuild_resource_policy: {holds_nothing: true, attaches_to: {resource_arn: aws_codebuild_project}}
  aws_codeartifact_domain_permissions_policy: {holds_nothing: true, attaches_to: {domain: aws_codeartifact_domain}}
  aws_codeartifact_repository_permissions_policy:
    holds_nothing: true
    attaches_to: {repository: aws_codeartifact_repository}
  aws_codecommit_approval_rule_template: {content: [content], guard: high}
  aws_codecommit_approval_rule_template_association: {guard: high}
  aws_cloudformation_stack:
    controls:
      notification_arns: {judge: present}
    content: [template_body]
  aws_cloudformation_stack_set: {content: [template_body]}
  aws_cloudformation_type: {content: [default_version_id]}
  aws_elastic_beanstalk_environment:
    controls:
      setting.value.DisableIMDSv1: {judge: on}
      setting.value.ManagedActionsEnabled: {judge: on}
  "aws_amplify_*":
    controls:
      # Here a password keeps strangers out of a site that is otherwise public.
      auto_branch_creation_config.enable_basic_auth: {judge: on}
      enable_basic_auth: {judge: on}
    content: [auto_branch_creation_config.build_spec, build_spec]
  aws_synthetics_canary: {content: [handler, source_location_arn]}
  aws_workspaces_directory:
    controls:
      workspace_creation_properties.user_enabled_as_local_administrator: {judge: off}
  aws_workspaces_ip_group:
    controls:
      rules.source: {judge: addresses}
    keys: {rules: source}
  aws_lightsail_instance_public_ports:
    controls:
      port_info.cidrs: {judge: addresses, severity: high}
      port_info.ipv6_cidrs: {judge: addresses, severity: high}
