sources: {accessanalyzer: access-analyzer, cloudwatch: monitoring}

types:
  aws_cloudwatch_log_group:
    service: logs
    writes:
      - {event: PutRetentionPolicy, names: &group {logGroupName: [name]}, sets: {retention_in_days: retentionInDays}}
      - {event: DeleteRetentionPolicy, names: *group, fixes: {retention_in_days: ""}}
      - {event: AssociateKmsKey, names: *group, sets: {kms_key_id: kmsKeyId}}
      - {event: AssociateKmsKey, names: {resourceIdentifier: [arn]}, sets: {kms_key_id: kmsKeyId}}
      - {event: DisassociateKmsKey, names: *group, fixes: {kms_key_id: ""}}
      - {event: DisassociateKmsKey, names: {resourceIdentifier: [arn]}, fixes: {kms_key_id: ""}}
      - event: PutLogGroupDeletionProtection
        names: {logGroupIdentifier: [name, arn]}
        sets: {deletion_protection_enabled: deletionProtectionEnabled}
      - {event: TagResource, names: &arn {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: TagLogGroup, names: *group, adds: {tags: tags}}
      - {event: UntagLogGroup, names: *group, removes: {tags: tags}}
      - {event: DeleteLogGroup, names: *group, deletes: true}
  aws_cloudwatch_log_resource_policy:
    service: logs
    writes:
      - {event: PutResourcePolicy, names: {policyName: [policy_name]}, sets: {policy_document: policyDocument}}
      - {event: PutResourcePolicy, names: {resourceArn: [resource_arn]}, sets: {policy_document: policyDocument}}
      - {event: DeleteResourcePolicy, names: {policyName: [policy_name]}, deletes: true}
      - {event: DeleteResourcePolicy, names: {resourceArn: [resource_arn]}, deletes: true}
  aws_cloudwatch_log_subscription_filter:
    service: logs
    writes:
      - event: PutSubscriptionFilter
        names: &filter {logGroupName: [log_group_name], filterName: [name]}
        sets: {destination_arn: destinationArn, filter_pattern: filterPattern, role_arn: roleArn}
      - {event: DeleteSubscriptionFilter, names: *filter, deletes: true}
      - &delete_group {event: DeleteLogGroup, names: {logGroupName: [log_group_name]}, deletes: true}
  aws_cloudwatch_log_metric_filter:
    service: logs
    writes:
      - {event: PutMetricFilter, names: *filter, sets: {pattern: filterPattern}}
      - {event: DeleteMetricFilter, names: *filter, deletes: true}
      - *delete_group
  aws_cloudwatch_metric_alarm:
    service: cloudwatch
    writes:
      - event: PutMetricAlarm
        names: &alarm {alarmName: [alarm_name]}
        whole: true
        defaults: {actions_enabled: true, treat_missing_data: missing}
        sets:
          actions_enabled: actionsEnabled
          alarm_actions: alarmActions
          alarm_description: alarmDescription
          comparison_operator: comparisonOperator
          evaluation_periods: evaluationPeriods
          period: period
          threshold: threshold
          treat_missing_data: treatMissingData
      - &enable {event: EnableAlarmActions, names: &alarms {alarmNames: [alarm_name]}, fixes: {actions_enabled: true}}
      - &disable {event: DisableAlarmActions, names: *alarms, fixes: {actions_enabled: false}}
      - &tag {event: TagResource, names: *arn, adds: {tags: tags}}
      - &untag {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - &delete_alarm {event: DeleteAlarms, names: *alarms, deletes: true}
  aws_cloudwatch_composite_alarm:
    service: cloudwatch
    writes:
      - event: PutCompositeAlarm
        names: *alarm
        whole: true
        defaults: {actions_enabled: true}
        sets: {actions_enabled: actionsEnabled, alarm_actions: alarmActions, alarm_rule: alarmRule}
      - *enable
      - *disable
      - *tag
      - *untag
      - *delete_alarm
  aws_cloudwatch_dashboard:
    service: cloudwatch
    writes:
      - {event: PutDashboard, names: {dashboardName: [dashboard_name]}, changes: {dashboard_body: ""}}
      - {event: DeleteDashboards, names: {dashboardNames: [dashboard_name]}, deletes: true}

  aws_cloudtrail:
    service: cloudtrail
    writes:
      - event: UpdateTrail
        names: &trail {name: [name, arn]}
        sets:
          sns_topic_name: snsTopicName
          cloud_watch_logs_group_arn: cloudWatchLogsLogGroupArn
          cloud_watch_logs_role_arn: cloudWatchLogsRoleArn
          enable_log_file_validation: enableLogFileValidation
          include_global_service_events: includeGlobalServiceEvents
          is_multi_region_trail: isMultiRegionTrail
          is_organization_trail: isOrganizationTrail
          s3_bucket_name: s3BucketName
          s3_key_prefix: s3KeyPrefix
        # The request may give an id or an alias, where Terraform keeps the ARN.
        changes: {kms_key_id: kmsKeyId}
      - {event: StartLogging, names: *trail, fixes: {enable_logging: true}}
      - {event: StopLogging, names: *trail, fixes: {enable_logging: false}}
      # Either kind of selector replaces the other.
      - event: PutEventSelectors
        names: {trailName: [name, arn]}
        changes: {advanced_event_selector: "", event_selector: ""}
      - {event: PutInsightSelectors, names: {trailName: [name, arn]}, changes: {insight_selector: ""}}
      - {event: AddTags, names: {resourceId: [arn]}, adds: {tags: tagsList}}
      - {event: RemoveTags, names: {resourceId: [arn]}, removes: {tags: tagsList}}
      - {event: DeleteTrail, names: *trail, deletes: true}
  aws_config_configuration_recorder:
    service: config
    writes:
      - event: PutConfigurationRecorder
        names: {configurationRecorder.name: [name]}
        sets:
          recording_group.all_supported: configurationRecorder.recordingGroup.allSupported
          recording_group.exclusion_by_resource_types.resource_types:
            configurationRecorder.recordingGroup.exclusionByResourceTypes.resourceTypes
          recording_group.include_global_resource_types: configurationRecorder.recordingGroup.includeGlobalResourceTypes
          recording_group.resource_types: configurationRecorder.recordingGroup.resourceTypes
          role_arn: configurationRecorder.roleARN
      - &delete_recorder
        {event: DeleteConfigurationRecorder, names: &recorder {configurationRecorderName: [name]}, deletes: true}
  aws_config_configuration_recorder_status:
    service: config
    writes:
      - {event: StartConfigurationRecorder, names: *recorder, fixes: {is_enabled: true}}
      - {event: StopConfigurationRecorder, names: *recorder, fixes: {is_enabled: false}}
      - *delete_recorder
  aws_config_delivery_channel:
    service: config
    writes:
      - event: PutDeliveryChannel
        names: {deliveryChannel.name: [name]}
        sets: {s3_bucket_name: deliveryChannel.s3BucketName, s3_kms_key_arn: deliveryChannel.s3KmsKeyArn}
      - {event: DeleteDeliveryChannel, names: {deliveryChannelName: [name]}, deletes: true}
  aws_config_config_rule:
    service: config
    writes:
      - {event: DeleteConfigRule, names: {configRuleName: [name]}, deletes: true}
  aws_guardduty_detector:
    service: guardduty
    writes:
      - event: UpdateDetector
        names: {detectorId: [id]}
        sets:
          datasources.kubernetes.audit_logs.enable: dataSources.kubernetes.auditLogs.enable
          datasources.malware_protection.scan_ec2_instance_with_findings.ebs_volumes.enable:
            dataSources.malwareProtection.scanEc2InstanceWithFindings.ebsVolumes
          datasources.s3_logs.enable: dataSources.s3Logs.enable
          enable: enable
          finding_publishing_frequency: findingPublishingFrequency
      - {event: DeleteDetector, names: {detectorId: [id]}, deletes: true}
  aws_guardduty_detector_feature:
    service: guardduty
    writes:
      - event: UpdateDetector
        names: {detectorId: [detector_id], features.name: [name]}
        sets: {status: features.status}
        changes: {additional_configuration: features.additionalConfiguration}
      - {event: DeleteDetector, names: {detectorId: [detector_id]}, deletes: true}
  aws_securityhub_account:
    service: securityhub
    writes:
      - {event: UpdateSecurityHubConfiguration, names: {}, sets: {auto_enable_controls: autoEnableControls}}
      - {event: DisableSecurityHub, names: {}, deletes: true}
  aws_accessanalyzer_analyzer:
    service: accessanalyzer
    writes:
      - {event: DeleteAnalyzer, names: {analyzerName: [analyzer_name]}, deletes: true}
