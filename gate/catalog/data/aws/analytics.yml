types:
  aws_athena_named_query: {content: [query]}
  aws_glue_job: {content: [command.script_location]}
  aws_glue_resource_policy: {account_wide: true, holds_nothing: true}
  aws_emr_cluster:
    controls:
      kerberos_attributes.realm: {judge: present}
  aws_emr_block_public_access_configuration:
    controls:
      block_public_security_group_rules: {judge: on, default: true}
      permitted_public_security_group_rule_range: {judge: grants, default: max_range=22 min_range=22}
    account_wide: true
  aws_lakeformation_data_lake_settings:
    controls:
      admins: {judge: grants}
      allow_external_data_filtering: {judge: off, default: false}
      allow_full_table_external_data_access: {judge: off, default: false}
      read_only_admins: {judge: grants}
      trusted_resource_owners: {judge: grants}
    account_wide: true
  aws_lakeformation_permissions:
    controls:
      permissions: {judge: grants}
      permissions_with_grant_option: {judge: grants}
      principal: {judge: grants}
    holds_nothing: true
  aws_kinesis_analytics_application: {content: [code]}
  aws_kinesisanalyticsv2_application: {content: [application_configuration.application_code_configuration]}
  aws_mwaa_environment:
    content: [dag_s3_path, "plugins_s3_*", "requirements_s3_*", source_bucket_arn, "startup_script_s3_*"]
  aws_timestreamquery_scheduled_query: {content: [query_string]}
  aws_grafana_workspace:
    controls:
      network_access_control: {judge: present}

  aws_sagemaker_notebook_instance:
    controls:
      instance_metadata_service_configuration.minimum_instance_metadata_service_version: {judge: higher}
  aws_sagemaker_notebook_instance_lifecycle_configuration: {content: [on_create, on_start]}
  aws_sagemaker_studio_lifecycle_config: {content: [studio_lifecycle_config_content]}
  aws_bedrockagent_agent: {content: [instruction]}
  aws_bedrockagent_flow: {content: [definition]}
  aws_bedrockagentcore_agent_runtime: {content: [agent_runtime_artifact]}
  aws_bedrock_model_invocation_logging_configuration: {guard: high}
