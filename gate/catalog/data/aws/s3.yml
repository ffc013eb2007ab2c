types:
  aws_s3_bucket:
    controls:
      acl: &canned_acl
        judge: grants
        widens: ["public-*", authenticated-read]
        critical: ["public-*", authenticated-read]
      cors_rule.allowed_origins: {judge: grants}
      force_destroy: {judge: off, default: false}
      grant: &acl_grant
        judge: grants
        critical: ["*global/AllUsers*", "*global/AuthenticatedUsers*"]
        default: "*permissions=[FULL_CONTROL] type=CanonicalUser"  # the owner's
        # CloudFront's log delivery.
        service_writes: ["*c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0*",
                         "*a52cb28745c0c06e84ec548334e44bfa7fc2a85c54af20cd59e4969344b7af56*"]
      lifecycle_rule.expiration.days: &expiry {judge: higher, unlimited: [0], default: 0}
      lifecycle_rule.noncurrent_version_expiration.days: *expiry
      logging.target_bucket: {judge: pinned}
      object_lock_configuration.rule.default_retention.days: {judge: higher}
      object_lock_configuration.rule.default_retention.mode: &lock_mode {judge: ranked, ranks: [GOVERNANCE, COMPLIANCE]}
      object_lock_configuration.rule.default_retention.years: {judge: higher}
      object_lock_enabled: {judge: on}
      policy: {judge: policy}
      replication_configuration.rules.destination.bucket: {judge: grants}
      replication_configuration.rules.status: &enabled {judge: ranked, ranks: [Disabled, Enabled]}
      server_side_encryption_configuration.rule.apply_server_side_encryption_by_default.kms_master_key_id:
        judge: pinned
      server_side_encryption_configuration.rule.apply_server_side_encryption_by_default.sse_algorithm: &algorithm
        judge: ranked
        ranks: [AES256, "aws:kms", "aws:kms:dsse"]
      versioning.enabled: {judge: on}
      versioning.mfa_delete: {judge: on}
    echoes:
      acceleration_status:
        - {of: aws_s3_bucket_accelerate_configuration, link: &bucket {bucket: [bucket, id]}}
      acl: &acl
        - {of: aws_s3_bucket_acl, link: *bucket}
      cors_rule:
        - {of: aws_s3_bucket_cors_configuration, link: *bucket}
      grant: *acl
      lifecycle_rule:
        - {of: aws_s3_bucket_lifecycle_configuration, link: *bucket}
      logging:
        - {of: aws_s3_bucket_logging, link: *bucket}
      object_lock_configuration: &object_lock
        - {of: aws_s3_bucket_object_lock_configuration, link: *bucket}
      object_lock_enabled: *object_lock
      policy:
        - {of: aws_s3_bucket_policy, link: *bucket}
      replication_configuration:
        - {of: aws_s3_bucket_replication_configuration, link: *bucket}
      request_payer:
        - {of: aws_s3_bucket_request_payment_configuration, link: *bucket}
      server_side_encryption_configuration:
        - {of: aws_s3_bucket_server_side_encryption_configuration, link: *bucket}
      versioning:
        - {of: aws_s3_bucket_versioning, link: *bucket}
      website:
        - {of: aws_s3_bucket_website_configuration, link: *bucket}
    state_only: [force_destroy]
    plain: [logging.target_prefix, lifecycle_rule.expiration.expired_object_delete_marker]

  aws_s3_bucket_public_access_block:
    controls: &public_access_block
      block_public_acls: &blocks {judge: on, severity: critical, default: true}
      block_public_policy: *blocks
      ignore_public_acls: *blocks
      restrict_public_buckets: *blocks
    holds_nothing: true
    guard: critical
    attaches_to: &on_bucket {bucket: aws_s3_bucket}
  aws_s3_account_public_access_block:
    controls: *public_access_block
    holds_nothing: true
    guard: critical
  aws_s3_bucket_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: *on_bucket
  aws_s3_bucket_acl:
    controls:
      access_control_policy.grant: *acl_grant
      acl: *canned_acl
    computed: [access_control_policy.owner.display_name]
    holds_nothing: true
    attaches_to: *on_bucket
  aws_s3_bucket_ownership_controls:
    controls:
      rule.object_ownership: {judge: ranked, ranks: [ObjectWriter, BucketOwnerPreferred, BucketOwnerEnforced]}
    guard: high
    holds_nothing: true
  aws_s3_bucket_versioning:
    controls:
      versioning_configuration.mfa_delete: *enabled
      versioning_configuration.status: {judge: ranked, ranks: [Disabled, Suspended, Enabled]}
    state_only: [mfa]
    secret: [mfa]
    holds_nothing: true
    guard: high
  aws_s3_bucket_server_side_encryption_configuration:
    controls:
      rule.apply_server_side_encryption_by_default.kms_master_key_id: {judge: pinned}
      rule.apply_server_side_encryption_by_default.sse_algorithm: *algorithm
      rule.blocked_encryption_types: {judge: guards}
    holds_nothing: true
    guard: high
  aws_s3_bucket_logging:
    controls:
      target_bucket: {judge: pinned}
      target_grant: *acl_grant
    holds_nothing: true
    guard: high
  aws_s3_bucket_lifecycle_configuration:
    controls:
      rule.expiration.days: *expiry
      rule.noncurrent_version_expiration.newer_noncurrent_versions: {judge: higher}
      rule.noncurrent_version_expiration.noncurrent_days: *expiry
    holds_nothing: true
    plain: [rule.expiration.expired_object_delete_marker]
    attaches_to: {bucket: aws_s3_bucket}
  aws_s3_bucket_object_lock_configuration:
    controls:
      rule.default_retention.days: {judge: higher}
      rule.default_retention.mode: *lock_mode
      rule.default_retention.years: {judge: higher}
    state_only: [token]
    holds_nothing: true
    guard: high
  aws_s3_bucket_replication_configuration:
    controls:
      rule.destination.account: {judge: grants}
      rule.destination.bucket: {judge: grants}
      rule.status: *enabled
    state_only: [token]
    holds_nothing: true
    guard: high
    attaches_to: *on_bucket
  aws_s3_bucket_cors_configuration:
    controls:
      cors_rule.allowed_methods: {judge: grants}
      cors_rule.allowed_origins: {judge: grants}
    holds_nothing: true
    attaches_to: *on_bucket
  aws_s3_bucket_website_configuration: {holds_nothing: true}
  aws_s3_bucket_accelerate_configuration: {holds_nothing: true}
  aws_s3_bucket_request_payment_configuration: {holds_nothing: true}
  aws_s3_bucket_notification: {holds_nothing: true}
  aws_s3_bucket_intelligent_tiering_configuration: {holds_nothing: true}
  aws_s3_bucket_metric: {holds_nothing: true}

  aws_s3_access_point:
    controls:
      policy: {judge: policy}
      public_access_block_configuration.block_public_acls: *blocks
      public_access_block_configuration.block_public_policy: *blocks
      public_access_block_configuration.ignore_public_acls: *blocks
      public_access_block_configuration.restrict_public_buckets: *blocks
      vpc_configuration: {judge: present}
    echoes:
      policy:
        - {of: aws_s3control_access_point_policy, link: {access_point_arn: [arn]}}
  aws_s3control_access_point_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {access_point_arn: aws_s3_access_point}
  aws_s3_object:
    controls:
      acl: *canned_acl
      object_lock_legal_hold_status: {judge: ranked, ranks: ["OFF", "ON"], default: "OFF"}
      object_lock_mode: *lock_mode
    content: [etag]
    state_only: [override_provider]
    secret: [content, content_base64]
    revision: version_id

  aws_s3_bucket_object: &other_object
    content: [etag]
  aws_s3_object_copy: *other_object
  aws_s3control_multi_region_access_point:
    controls:
      "details.public_access_block.*": *blocks
  aws_s3control_access_grant:
    controls:
      grantee.grantee_identifier: {judge: grants}
      permission: {judge: ranked, ranks: [READWRITE, READ or WRITE]}
    holds_nothing: true
  aws_s3tables_table_bucket_policy: {holds_nothing: true, attaches_to: {table_bucket_arn: aws_s3tables_table_bucket}}
  aws_glacier_vault_lock: {guard: high}
