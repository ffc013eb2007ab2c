types:
  aws_cloudwatch_log_group:
    controls:
      deletion_protection_enabled: {judge: on}
      kms_key_id: {judge: pinned}
      retention_in_days: {judge: higher, unlimited: [0], default: 0}
  aws_cloudwatch_log_resource_policy:
    controls:
      policy_document: {judge: policy}
    holds_nothing: true
  aws_cloudwatch_log_subscription_filter:
    controls:
      destination_arn: {judge: pinned}
    holds_nothing: true
  aws_cloudwatch_log_metric_filter: {holds_nothing: true, watches: true}
  aws_cloudwatch_metric_alarm: &alarm
    watches: true
    controls:
      actions_enabled: {judge: on}
      alarm_actions: {judge: guards}
    cosmetic: [alarm_description]
    holds_nothing: true
  aws_cloudwatch_composite_alarm: *alarm
  aws_cloudwatch_dashboard: {holds_nothing: true}

  aws_cloudtrail:
    controls:
      advanced_event_selector: {judge: guards}
      cloud_watch_logs_group_arn: {judge: pinned}
      enable_log_file_validation: {judge: on}
      enable_logging: {judge: on, severity: critical, default: true}
      event_selector.data_resource: {judge: guards}
      event_selector.exclude_management_event_sources: {judge: grants}
      event_selector.include_management_events: {judge: on, default: true}
      event_selector.read_write_type: {judge: ranked, ranks: [ReadOnly, WriteOnly, All], default: All}
      include_global_service_events: {judge: on}
      insight_selector: {judge: guards}
      is_multi_region_trail: {judge: on}
      is_organization_trail: {judge: on}
      kms_key_id: {judge: pinned}
      s3_bucket_name: {judge: pinned}
      sns_topic_name: {judge: present}
    guard: critical
  aws_config_configuration_recorder:
    controls:
      recording_group.all_supported: {judge: on}
      recording_group.exclusion_by_resource_types.resource_types: {judge: grants}
      recording_group.include_global_resource_types: {judge: on}
      recording_group.resource_types: {judge: guards}
    guard: high
  aws_config_configuration_recorder_status:
    controls:
      is_enabled: {judge: on, severity: critical, default: true}
    guard: high
  aws_config_delivery_channel:
    controls:
      s3_bucket_name: {judge: pinned}
      s3_kms_key_arn: {judge: pinned}
    guard: high
  aws_config_config_rule:
    guard: high
    content: [source.custom_policy_details.policy_text]
  aws_guardduty_detector:
    controls:
      datasources.kubernetes.audit_logs.enable: {judge: on}
      datasources.malware_protection.scan_ec2_instance_with_findings.ebs_volumes.enable: {judge: on}
      datasources.s3_logs.enable: {judge: on}
      enable: {judge: on, severity: critical, default: true}
    echoes:
      datasources:
        - {of: aws_guardduty_detector_feature, link: {detector_id: [id]}}
    guard: critical
  aws_guardduty_detector_feature:
    controls:
      additional_configuration.status: &enabled {judge: ranked, ranks: [DISABLED, ENABLED]}
      status: *enabled
    guard: high
  aws_securityhub_account:
    controls:
      auto_enable_controls: {judge: on}
    guard: high
  aws_accessanalyzer_analyzer: {guard: high}

  aws_cloudtrail_event_data_store:
    controls:
      advanced_event_selector: {judge: guards}
      organization_enabled: {judge: on}
      suspend: {judge: ranked, ranks: [true, false], default: false}
    guard: high
  aws_config_configuration_aggregator:
    controls:
      account_aggregation_source.all_regions: {judge: on}
      organization_aggregation_source.all_regions: {judge: on}
  aws_config_aggregate_authorization:
    controls:
      account_id: {judge: grants}
    account_wide: true
  "aws_config_*conformance_pack": {guard: high}
  "aws_config_organization_*":
    controls:
      excluded_accounts: {judge: grants}
    content: [policy_text]
    guard: high
  "aws_guardduty_organization_configuration*":
    controls:
      "*auto_enable*": {judge: ranked, ranks: [NONE or false, NEW or true, ALL]}
    guard: high
  aws_guardduty_member: {traces: [relationship_status]}
  aws_securityhub_member: {traces: [member_status]}
  aws_guardduty_member_detector_feature:
    controls:
      additional_configuration.status: *enabled
      status: *enabled
  aws_guardduty_publishing_destination:
    controls:
      destination_arn: {judge: pinned}
    guard: high
  # GuardDuty raises no finding for the addresses in this list.
  aws_guardduty_ipset:
    controls:
      activate: {judge: off, default: false}
      location: {judge: pinned}
    attaches_to: {detector_id: aws_guardduty_detector}
  aws_securityhub_organization_configuration:
    controls:
      auto_enable: {judge: on}
  aws_securityhub_configuration_policy:
    controls:
      configuration_policy.enabled_standard_arns: {judge: guards}
      configuration_policy.security_controls_configuration.disabled_control_identifiers: {judge: grants}
      configuration_policy.security_controls_configuration.enabled_control_identifiers: {judge: guards}
      configuration_policy.service_enabled: {judge: on}
  "aws_securityhub_standards_control*":
    controls:
      association_status: &checked {judge: ranked, ranks: [DISABLED, ENABLED], default: ENABLED}
      control_status: *checked
    account_wide: true
  aws_securityhub_standards_subscription: {guard: high}
  aws_inspector2_enabler:
    controls:
      resource_types: {judge: guards}
    guard: high
  aws_inspector2_organization_configuration:
    controls:
      "auto_enable.*": {judge: on}
  aws_macie2_account:
    controls:
      status: {judge: ranked, ranks: [PAUSED, ENABLED], default: ENABLED}
    guard: high
  aws_cloudwatch_log_data_protection_policy:
    controls:
      # It says what is masked, and grants nothing.
      policy_document: {judge: pinned}
    guard: high
  aws_cloudwatch_log_destination_policy:
    holds_nothing: true
    attaches_to: {destination_name: aws_cloudwatch_log_destination}
  aws_oam_sink_policy: {holds_nothing: true, attaches_to: {sink_identifier: aws_oam_sink}}
  aws_prometheus_alert_manager_definition: {content: [definition]}
  aws_prometheus_rule_group_namespace: {content: [data]}
