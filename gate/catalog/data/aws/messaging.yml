types:
  aws_sqs_queue:
    controls:
      kms_master_key_id: {judge: pinned}
      message_retention_seconds: {judge: higher}
      policy: {judge: policy}
      sqs_managed_sse_enabled: {judge: on, or_else: kms_master_key_id}
    echoes:
      policy:
        - {of: aws_sqs_queue_policy, link: &queue {queue_url: [url, id]}}
      redrive_allow_policy:
        - {of: aws_sqs_queue_redrive_allow_policy, link: *queue}
      redrive_policy:
        - {of: aws_sqs_queue_redrive_policy, link: *queue}
  aws_sqs_queue_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {queue_url: aws_sqs_queue}
  aws_sqs_queue_redrive_policy: {holds_nothing: true}
  aws_sqs_queue_redrive_allow_policy: {holds_nothing: true}

  aws_sns_topic:
    controls:
      kms_master_key_id: {judge: pinned}
      policy: {judge: policy}
    echoes:
      policy:
        - {of: aws_sns_topic_policy, link: {arn: [arn]}}
    cosmetic: [display_name]
  aws_sns_topic_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {arn: aws_sns_topic}
  aws_sns_topic_subscription:
    controls:
      endpoint: {judge: pinned}
    state_only: [confirmation_timeout_in_minutes, endpoint_auto_confirms]
    # A webhook's address is its credential.
    secret: [endpoint]
    holds_nothing: true

  aws_cloudwatch_event_bus:
    controls:
      kms_key_identifier: {judge: pinned}
  aws_cloudwatch_event_bus_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {event_bus_name: aws_cloudwatch_event_bus}
  aws_cloudwatch_event_rule:
    controls:
      is_enabled: {judge: on, default: true}
      state: {judge: ranked, ranks: [DISABLED, "ENABLED*"], default: ENABLED}
    plain: [force_destroy]
    holds_nothing: true
  aws_cloudwatch_event_target:
    controls:
      arn: {judge: pinned}
    secret: [http_target.header_parameters]
    plain: [force_destroy]
    holds_nothing: true

  aws_kinesis_stream:
    controls:
      encryption_type: {judge: ranked, ranks: [NONE, KMS], default: NONE}
      kms_key_id: {judge: pinned}
      retention_period: {judge: higher}
    autoscaled: [shard_count]
    state_only: [enforce_consumer_deletion]
  aws_kinesis_firehose_delivery_stream:
    controls:
      extended_s3_configuration.bucket_arn: {judge: pinned}
      extended_s3_configuration.kms_key_arn: {judge: pinned}
      http_endpoint_configuration.url: {judge: pinned}
      server_side_encryption.enabled: {judge: on}
      server_side_encryption.key_arn: {judge: pinned}
    computed: [version_id]
    secret: [splunk_configuration.hec_token]
    revision: version_id
  aws_msk_cluster:
    controls:
      broker_node_group_info.connectivity_info.public_access.type:
        judge: ranked
        ranks: [SERVICE_PROVIDED_EIPS, DISABLED]
        default: DISABLED
        severity: critical
      broker_node_group_info.security_groups: {judge: grants}
      client_authentication.unauthenticated: {judge: off, default: false}
      encryption_info.encryption_in_transit.client_broker: {judge: ranked, ranks: [PLAINTEXT, TLS_PLAINTEXT, TLS]}
      encryption_info.encryption_in_transit.in_cluster: {judge: on}
    autoscaled: [broker_node_group_info.storage_info.ebs_storage_info.volume_size]
    revision: current_version
  aws_mq_broker:
    controls:
      encryption_options.kms_key_id: {judge: pinned}
      encryption_options.use_aws_owned_key: {judge: off}
      publicly_accessible: {judge: off, severity: critical, default: false}
      security_groups: {judge: grants}
    keys: {user: username}
    computed: [engine_version]

  aws_cloudwatch_event_permission:
    controls:
      condition: {judge: pinned}
      principal: {judge: grants}
    holds_nothing: true
    # Without a name it is on the default bus, which always exists.
    account_wide: true
  aws_sns_topic_data_protection_policy:
    controls:
      policy: {judge: pinned}
    guard: high
  aws_kinesis_resource_policy: {holds_nothing: true, attaches_to: {resource_arn: aws_kinesis_stream}}
  aws_msk_cluster_policy: {holds_nothing: true, attaches_to: {cluster_arn: aws_msk_cluster}}
  aws_msk_configuration: {content: [server_properties]}
  aws_mq_configuration: {content: [data]}
  aws_iot_topic_rule: {content: [sql]}
  aws_iot_provisioning_template: {content: [template_body]}
  "aws_connect_contact_flow*": {content: [content]}
