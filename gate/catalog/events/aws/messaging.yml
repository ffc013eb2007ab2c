sources: {mq: amazonmq}

types:
  aws_sqs_queue:
    service: sqs
    writes:
      - event: SetQueueAttributes
        names: &queue {queueUrl: [url, id]}
        sets:
          delay_seconds: attributes.DelaySeconds
          kms_master_key_id: attributes.KmsMasterKeyId
          max_message_size: attributes.MaximumMessageSize
          message_retention_seconds: attributes.MessageRetentionPeriod
          policy: attributes.Policy
          receive_wait_time_seconds: attributes.ReceiveMessageWaitTimeSeconds
          sqs_managed_sse_enabled: attributes.SqsManagedSseEnabled
          visibility_timeout_seconds: attributes.VisibilityTimeout
        changes: {redrive_allow_policy: attributes.RedriveAllowPolicy, redrive_policy: attributes.RedrivePolicy}
      - {event: AddPermission, names: *queue, changes: {policy: ""}}
      - {event: RemovePermission, names: *queue, changes: {policy: ""}}
      - {event: TagQueue, names: *queue, adds: {tags: tags}}
      - {event: UntagQueue, names: *queue, removes: {tags: tagKeys}}
      - {event: DeleteQueue, names: *queue, deletes: true}
  aws_sqs_queue_policy:
    service: sqs
    writes:
      - {event: SetQueueAttributes, names: &of_queue {queueUrl: [queue_url]}, sets: {policy: attributes.Policy}}
      - {event: AddPermission, names: *of_queue, changes: {policy: ""}}
      - {event: RemovePermission, names: *of_queue, changes: {policy: ""}}
      - {event: DeleteQueue, names: *of_queue, deletes: true}
  aws_sqs_queue_redrive_policy:
    service: sqs
    writes:
      - {event: SetQueueAttributes, names: *of_queue, changes: {redrive_policy: attributes.RedrivePolicy}}
      - {event: DeleteQueue, names: *of_queue, deletes: true}
  aws_sqs_queue_redrive_allow_policy:
    service: sqs
    writes:
      - {event: SetQueueAttributes, names: *of_queue, changes: {redrive_allow_policy: attributes.RedriveAllowPolicy}}
      - {event: DeleteQueue, names: *of_queue, deletes: true}

  aws_sns_topic:
    service: sns
    writes:
      - event: SetTopicAttributes
        names: &topic {topicArn: [arn]}
        only_if: {attributeName: DisplayName}
        sets: {display_name: attributeValue}
      - event: SetTopicAttributes
        names: *topic
        only_if: {attributeName: KmsMasterKeyId}
        sets: {kms_master_key_id: attributeValue}
      - {event: SetTopicAttributes, names: *topic, only_if: {attributeName: Policy}, sets: {policy: attributeValue}}
      - {event: AddPermission, names: *topic, changes: {policy: ""}}
      - {event: RemovePermission, names: *topic, changes: {policy: ""}}
      - {event: TagResource, names: &arn {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeleteTopic, names: *topic, deletes: true}
  aws_sns_topic_policy:
    service: sns
    writes:
      - {event: SetTopicAttributes, names: *topic, only_if: {attributeName: Policy}, sets: {policy: attributeValue}}
      - {event: AddPermission, names: *topic, changes: {policy: ""}}
      - {event: RemovePermission, names: *topic, changes: {policy: ""}}
      - {event: DeleteTopic, names: *topic, deletes: true}
  aws_sns_topic_subscription:
    service: sns
    immutable: [endpoint]
    checked_on: topic_arn
    writes:
      - event: SetSubscriptionAttributes
        names: &subscription {subscriptionArn: [arn]}
        only_if: {attributeName: FilterPolicy}
        sets: {filter_policy: attributeValue}
      - event: SetSubscriptionAttributes
        names: *subscription
        only_if: {attributeName: RawMessageDelivery}
        sets: {raw_message_delivery: attributeValue}
      - {event: Unsubscribe, names: *subscription, deletes: true}
      - {event: DeleteTopic, names: {topicArn: [topic_arn]}, deletes: true}

  aws_cloudwatch_event_bus:
    service: events
    writes:
      - event: UpdateEventBus
        names: &bus {name: [name, arn]}
        sets: {description: description, kms_key_identifier: kmsKeyIdentifier}
      - {event: DeleteEventBus, names: *bus, deletes: true}
  aws_cloudwatch_event_bus_policy:
    service: events
    writes:
      - {event: PutPermission, names: &of_bus {eventBusName: [event_bus_name]}, sets: {policy: policy}}
      - {event: PutPermission, names: *of_bus, changes: {policy: statementId}}
      - {event: RemovePermission, names: *of_bus, changes: {policy: statementId}}
      - {event: RemovePermission, names: *of_bus, only_if: {removeAllPermissions: "true"}, deletes: true}
  aws_cloudwatch_event_rule:
    service: events
    writes:
      - event: PutRule
        names: &put_rule {response.ruleArn: [arn]}
        sets: {description: description, role_arn: roleArn, schedule_expression: scheduleExpression, state: state}
        changes: {event_pattern: eventPattern}
      - {event: PutRule, names: *put_rule, only_if: {state: ENABLED}, fixes: {is_enabled: "true"}}
      - {event: PutRule, names: *put_rule, only_if: {state: DISABLED}, fixes: {is_enabled: "false"}}
      - event: EnableRule
        names: &rule {name: [name], eventBusName: [event_bus_name]}
        fixes: {is_enabled: "true", state: ENABLED}
      - {event: DisableRule, names: *rule, fixes: {is_enabled: "false", state: DISABLED}}
      - {event: DeleteRule, names: *rule, deletes: true}
      # A request without a bus means the default one, and only there is a rule's id its bare name.
      - event: EnableRule
        names: &default_rule {name: [id]}
        only_if: {eventBusName: ""}
        fixes: {is_enabled: "true", state: ENABLED}
      - event: DisableRule
        names: *default_rule
        only_if: {eventBusName: ""}
        fixes: {is_enabled: "false", state: DISABLED}
      - {event: DeleteRule, names: *default_rule, only_if: {eventBusName: ""}, deletes: true}
      - {event: TagResource, names: {resourceARN: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceARN: [arn]}, removes: {tags: tagKeys}}
  aws_cloudwatch_event_target:
    service: events
    writes:
      # These calls succeed even when they refuse a target.
      - event: PutTargets
        names: {rule: [rule], eventBusName: [event_bus_name], targets.id: [target_id]}
        only_if: {response.failedEntryCount: "0"}
        sets: {arn: targets.arn, role_arn: targets.roleArn}
      - event: RemoveTargets
        names: {rule: [rule], eventBusName: [event_bus_name], ids: [target_id]}
        only_if: {response.failedEntryCount: "0"}
        deletes: true

  aws_kinesis_stream:
    service: kinesis
    writes:
      - event: StartStreamEncryption
        names: &stream {streamName: [name]}
        sets: {encryption_type: encryptionType, kms_key_id: keyId}
      - event: StartStreamEncryption
        names: &stream_arn {streamARN: [arn]}
        sets: {encryption_type: encryptionType, kms_key_id: keyId}
      - {event: StopStreamEncryption, names: *stream, fixes: {encryption_type: NONE, kms_key_id: ""}}
      - {event: StopStreamEncryption, names: *stream_arn, fixes: {encryption_type: NONE, kms_key_id: ""}}
      - {event: IncreaseStreamRetentionPeriod, names: *stream, sets: {retention_period: retentionPeriodHours}}
      - {event: IncreaseStreamRetentionPeriod, names: *stream_arn, sets: {retention_period: retentionPeriodHours}}
      - {event: DecreaseStreamRetentionPeriod, names: *stream, sets: {retention_period: retentionPeriodHours}}
      - {event: DecreaseStreamRetentionPeriod, names: *stream_arn, sets: {retention_period: retentionPeriodHours}}
      - {event: UpdateShardCount, names: *stream, sets: {shard_count: targetShardCount}}
      - {event: UpdateShardCount, names: *stream_arn, sets: {shard_count: targetShardCount}}
      - {event: SplitShard, names: *stream, steps: {shard_count: 1}}
      - {event: MergeShards, names: *stream, steps: {shard_count: -1}}
      - {event: AddTagsToStream, names: *stream, adds: {tags: tags}}
      - {event: RemoveTagsFromStream, names: *stream, removes: {tags: tagKeys}}
      - {event: AddTagsToStream, names: *stream_arn, adds: {tags: tags}}
      - {event: RemoveTagsFromStream, names: *stream_arn, removes: {tags: tagKeys}}
      - {event: DeleteStream, names: *stream, deletes: true}
      - {event: DeleteStream, names: *stream_arn, deletes: true}
      - event: UpdateStreamMode
        names: *stream_arn
        sets: {stream_mode_details.stream_mode: streamModeDetails.streamMode}
  aws_kinesis_firehose_delivery_stream:
    service: firehose
    writes:
      - event: UpdateDestination
        names: &delivery {deliveryStreamName: [name]}
        sets:
          http_endpoint_configuration.url: httpEndpointDestinationUpdate.endpointConfiguration.url
          extended_s3_configuration.bucket_arn: extendedS3DestinationUpdate.bucketARN
          extended_s3_configuration.kms_key_arn:
            extendedS3DestinationUpdate.encryptionConfiguration.kMSEncryptionConfig.aWSKMSKeyARN
      - event: UpdateDestination
        names: *delivery
        only_if: {extendedS3DestinationUpdate.encryptionConfiguration.noEncryptionConfig: NoEncryption}
        fixes: {extended_s3_configuration.kms_key_arn: ""}
      - event: StartDeliveryStreamEncryption
        names: *delivery
        sets: {server_side_encryption.key_arn: deliveryStreamEncryptionConfigurationInput.keyARN}
        fixes: {server_side_encryption.enabled: "true"}
      - event: StopDeliveryStreamEncryption
        names: *delivery
        fixes: {server_side_encryption.enabled: "false", server_side_encryption.key_arn: ""}
      - {event: TagDeliveryStream, names: *delivery, adds: {tags: tags}}
      - {event: UntagDeliveryStream, names: *delivery, removes: {tags: tagKeys}}
      - {event: DeleteDeliveryStream, names: *delivery, deletes: true}
  aws_msk_cluster:
    service: kafka
    immutable: [broker_node_group_info.security_groups, encryption_info.encryption_in_transit.in_cluster]
    writes:
      - event: UpdateConnectivity
        names: &cluster {clusterArn: [arn]}
        sets: {broker_node_group_info.connectivity_info.public_access.type: connectivityInfo.publicAccess.type}
      - event: UpdateSecurity
        names: *cluster
        sets:
          client_authentication.unauthenticated: clientAuthentication.unauthenticated.enabled
          encryption_info.encryption_in_transit.client_broker: encryptionInfo.encryptionInTransit.clientBroker
      - event: UpdateMonitoring
        names: *cluster
        sets:
          enhanced_monitoring: enhancedMonitoring
          logging_info.broker_logs.cloudwatch_logs.enabled: loggingInfo.brokerLogs.cloudWatchLogs.enabled
          logging_info.broker_logs.firehose.enabled: loggingInfo.brokerLogs.firehose.enabled
          logging_info.broker_logs.s3.enabled: loggingInfo.brokerLogs.s3.enabled
      - {event: UpdateBrokerCount, names: *cluster, sets: {number_of_broker_nodes: targetNumberOfBrokerNodes}}
      - {event: UpdateBrokerType, names: *cluster, sets: {broker_node_group_info.instance_type: targetInstanceType}}
      - event: UpdateBrokerStorage
        names: *cluster
        sets: {broker_node_group_info.storage_info.ebs_storage_info.volume_size: targetBrokerEBSVolumeInfo.volumeSizeGB}
      - {event: TagResource, names: *arn, adds: {tags: tags}}
      - {event: UntagResource, names: *arn, removes: {tags: tagKeys}}
      - {event: DeleteCluster, names: *cluster, deletes: true}
  aws_mq_broker:
    service: mq
    immutable: [encryption_options, publicly_accessible]
    writes:
      # The broker is recorded under its name in the request's URL.
      - event: UpdateBroker
        names: &broker {broker-id: [id]}
        sets:
          auto_minor_version_upgrade: autoMinorVersionUpgrade
          host_instance_type: hostInstanceType
          logs.audit: logs.audit
          logs.general: logs.general
          security_groups: securityGroups
      - {event: DeleteBroker, names: *broker, deletes: true}
