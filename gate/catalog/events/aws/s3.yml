sources: {s3control: s3}
arns: {bucket: "arn:*:s3:::"}

types:
  aws_s3_bucket:
    service: s3
    writes:
      - {event: PutBucketAcl, names: &bucket {bucketName: [bucket]}, sets: {acl: x-amz-acl}, changes: {grant: ""}}
      - &put_cors {event: PutBucketCors, names: *bucket, changes: {cors_rule: ""}}
      - {event: DeleteBucketCors, names: *bucket, fixes: {cors_rule: ""}}
      - event: PutBucketLifecycle
        operation: PutBucketLifecycleConfiguration
        names: *bucket
        changes: {lifecycle_rule: ""}
      - {event: DeleteBucketLifecycle, names: *bucket, fixes: {lifecycle_rule: ""}}
      # Logging is switched off by a request that leaves the target out.
      - {event: PutBucketLogging, names: *bucket, changes: {logging: ""}}
      # Which of its two names CloudTrail gives Object Lock's event is unconfirmed, so both are here.
      - event: PutObjectLockConfiguration
        names: *bucket
        sets: &bucket_lock
          object_lock_configuration.rule.default_retention.days: ObjectLockConfiguration.Rule.DefaultRetention.Days
          object_lock_configuration.rule.default_retention.mode: ObjectLockConfiguration.Rule.DefaultRetention.Mode
          object_lock_configuration.rule.default_retention.years: ObjectLockConfiguration.Rule.DefaultRetention.Years
        fixes: {object_lock_enabled: true}
      - event: PutBucketObjectLockConfiguration
        operation: PutObjectLockConfiguration
        names: *bucket
        sets: *bucket_lock
        fixes: {object_lock_enabled: true}
      - &put_policy {event: PutBucketPolicy, names: *bucket, sets: {policy: bucketPolicy}}
      - &clear_policy {event: DeleteBucketPolicy, names: *bucket, fixes: {policy: ""}}
      - {event: PutBucketReplication, names: *bucket, changes: {replication_configuration: ""}}
      - {event: DeleteBucketReplication, names: *bucket, fixes: {replication_configuration: ""}}
      - event: PutBucketEncryption
        names: *bucket
        sets:
          server_side_encryption_configuration.rule.apply_server_side_encryption_by_default.kms_master_key_id:
            &key ServerSideEncryptionConfiguration.Rule.ApplyServerSideEncryptionByDefault.KMSMasterKeyID
          server_side_encryption_configuration.rule.apply_server_side_encryption_by_default.sse_algorithm:
            &algorithm ServerSideEncryptionConfiguration.Rule.ApplyServerSideEncryptionByDefault.SSEAlgorithm
      - event: PutBucketEncryption
        names: *bucket
        only_if: &keyless
          ServerSideEncryptionConfiguration.Rule.ApplyServerSideEncryptionByDefault.SSEAlgorithm: AES256
        fixes:
          server_side_encryption_configuration.rule.apply_server_side_encryption_by_default.kms_master_key_id: ""
      # A bucket is never unencrypted: it falls back to S3's own keys.
      - event: DeleteBucketEncryption
        names: *bucket
        fixes:
          server_side_encryption_configuration.rule.apply_server_side_encryption_by_default.kms_master_key_id: ""
          server_side_encryption_configuration.rule.apply_server_side_encryption_by_default.sse_algorithm: AES256
      - event: PutBucketVersioning
        names: *bucket
        only_if: {VersioningConfiguration.Status: Enabled}
        fixes: {versioning.enabled: true}
      - event: PutBucketVersioning
        names: *bucket
        only_if: {VersioningConfiguration.Status: Suspended}
        fixes: {versioning.enabled: false}
      - event: PutBucketVersioning
        names: *bucket
        only_if: {VersioningConfiguration.MfaDelete: Enabled}
        fixes: {versioning.mfa_delete: true}
      - event: PutBucketVersioning
        names: *bucket
        only_if: {VersioningConfiguration.MfaDelete: Disabled}
        fixes: {versioning.mfa_delete: false}
      - {event: PutBucketWebsite, names: *bucket, changes: {website: ""}}
      - {event: DeleteBucketWebsite, names: *bucket, fixes: {website: ""}}
      - {event: PutBucketTagging, whole: true, names: *bucket, adds: {tags: Tagging.TagSet.Tag}}
      # These are the only way to tag a bucket that has attribute-based access control.
      - {event: TagResource, service: s3control, names: {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, service: s3control, names: {resourceArn: [arn]}, removes: {tags: tagKeys}}
      - {event: DeleteBucketTagging, names: *bucket, fixes: {tags: ""}}
      - &delete_bucket {event: DeleteBucket, names: *bucket, deletes: true}

  aws_s3_bucket_public_access_block:
    service: s3
    writes:
      - event: PutBucketPublicAccessBlock
        whole: true
        operation: PutPublicAccessBlock
        names: *bucket
        sets: &blocks
          block_public_acls: PublicAccessBlockConfiguration.BlockPublicAcls
          block_public_policy: PublicAccessBlockConfiguration.BlockPublicPolicy
          ignore_public_acls: PublicAccessBlockConfiguration.IgnorePublicAcls
          restrict_public_buckets: PublicAccessBlockConfiguration.RestrictPublicBuckets
      - {event: DeleteBucketPublicAccessBlock, operation: DeletePublicAccessBlock, names: *bucket, deletes: true}
      - *delete_bucket
  aws_s3_account_public_access_block:
    service: s3control
    writes:
      - {event: PutAccountPublicAccessBlock, whole: true, operation: PutPublicAccessBlock, names: {}, sets: *blocks}
      - {event: DeleteAccountPublicAccessBlock, operation: DeletePublicAccessBlock, names: {}, deletes: true}
  aws_s3_bucket_policy:
    service: s3
    writes: [*put_policy, *clear_policy, {event: DeleteBucketPolicy, names: *bucket, deletes: true}, *delete_bucket]
  aws_s3_bucket_acl:
    service: s3
    writes:
      - {event: PutBucketAcl, names: *bucket, sets: {acl: x-amz-acl}, changes: {access_control_policy: ""}}
      - *delete_bucket
  aws_s3_bucket_ownership_controls:
    service: s3
    writes:
      - event: PutBucketOwnershipControls
        names: *bucket
        sets: {rule.object_ownership: OwnershipControls.Rule.ObjectOwnership}
      - {event: DeleteBucketOwnershipControls, names: *bucket, deletes: true}
      - *delete_bucket
  aws_s3_bucket_versioning:
    service: s3
    writes:
      - event: PutBucketVersioning
        names: *bucket
        sets:
          versioning_configuration.mfa_delete: VersioningConfiguration.MfaDelete
          versioning_configuration.status: VersioningConfiguration.Status
      - *delete_bucket
  aws_s3_bucket_server_side_encryption_configuration:
    service: s3
    writes:
      - event: PutBucketEncryption
        names: *bucket
        sets:
          rule.apply_server_side_encryption_by_default.kms_master_key_id: *key
          rule.apply_server_side_encryption_by_default.sse_algorithm: *algorithm
          rule.blocked_encryption_types: ServerSideEncryptionConfiguration.Rule.BlockedEncryptionTypes.EncryptionType
          rule.bucket_key_enabled: ServerSideEncryptionConfiguration.Rule.BucketKeyEnabled
      - event: PutBucketEncryption
        names: *bucket
        only_if: *keyless
        fixes: {rule.apply_server_side_encryption_by_default.kms_master_key_id: ""}
      - event: DeleteBucketEncryption
        names: *bucket
        fixes:
          rule.apply_server_side_encryption_by_default.kms_master_key_id: ""
          rule.apply_server_side_encryption_by_default.sse_algorithm: AES256
      - {event: DeleteBucketEncryption, names: *bucket, deletes: true}
      - *delete_bucket
  aws_s3_bucket_logging:
    service: s3
    writes:
      - event: PutBucketLogging
        whole: true
        names: *bucket
        sets:
          target_bucket: BucketLoggingStatus.LoggingEnabled.TargetBucket
          target_prefix: BucketLoggingStatus.LoggingEnabled.TargetPrefix
        changes: {target_grant: BucketLoggingStatus.LoggingEnabled.TargetGrants}
      - {event: PutBucketLogging, names: *bucket, only_if: {BucketLoggingStatus.LoggingEnabled: ""}, deletes: true}
      - *delete_bucket
  aws_s3_bucket_lifecycle_configuration:
    service: s3
    writes:
      - {event: PutBucketLifecycle, operation: PutBucketLifecycleConfiguration, names: *bucket, changes: {rule: ""}}
      - {event: DeleteBucketLifecycle, names: *bucket, deletes: true}
      - *delete_bucket
  aws_s3_bucket_object_lock_configuration:
    service: s3
    writes:
      - event: PutObjectLockConfiguration
        names: *bucket
        sets: &lock
          rule.default_retention.days: ObjectLockConfiguration.Rule.DefaultRetention.Days
          rule.default_retention.mode: ObjectLockConfiguration.Rule.DefaultRetention.Mode
          rule.default_retention.years: ObjectLockConfiguration.Rule.DefaultRetention.Years
      - {event: PutBucketObjectLockConfiguration, operation: PutObjectLockConfiguration, names: *bucket, sets: *lock}
      - *delete_bucket
  aws_s3_bucket_replication_configuration:
    service: s3
    writes:
      - {event: PutBucketReplication, names: *bucket, sets: {role: ReplicationConfiguration.Role}, changes: {rule: ""}}
      - {event: DeleteBucketReplication, names: *bucket, deletes: true}
      - *delete_bucket
  aws_s3_bucket_cors_configuration:
    service: s3
    writes: [*put_cors, {event: DeleteBucketCors, names: *bucket, deletes: true}, *delete_bucket]
  aws_s3_bucket_website_configuration:
    service: s3
    writes: [{event: DeleteBucketWebsite, names: *bucket, deletes: true}, *delete_bucket]
  aws_s3_bucket_accelerate_configuration: &goes_with_bucket {service: s3, writes: [*delete_bucket]}
  aws_s3_bucket_request_payment_configuration: *goes_with_bucket
  aws_s3_bucket_notification: *goes_with_bucket
  aws_s3_bucket_intelligent_tiering_configuration: *goes_with_bucket
  aws_s3_bucket_metric: *goes_with_bucket

  aws_s3control_access_point_policy:
    service: s3control
    writes:
      - {event: PutAccessPointPolicy, names: &by_arn {name: [access_point_arn/]}, changes: {policy: ""}}
      - {event: DeleteAccessPointPolicy, names: *by_arn, deletes: true}
  aws_s3_access_point:
    service: s3control
    immutable: [public_access_block_configuration, vpc_configuration]
    writes:
      - {event: PutAccessPointPolicy, names: &access_point {name: [name]}, changes: {policy: ""}}
      - {event: DeleteAccessPointPolicy, names: *access_point, fixes: {policy: ""}}
      - {event: DeleteAccessPoint, names: *access_point, deletes: true}
  # These are data events: a trail that selects them has them, and LookupEvents never does.
  aws_s3_object:
    service: s3
    writes:
      - {event: PutObjectAcl, names: &object {bucketName: [bucket], key: [key]}, sets: {acl: x-amz-acl}}
      - {event: PutObjectLegalHold, names: *object, sets: {object_lock_legal_hold_status: LegalHold.Status}}
      - {event: PutObjectRetention, names: *object, sets: {object_lock_mode: Retention.Mode}}
      - {event: DeleteObject, names: *object, deletes: true}
