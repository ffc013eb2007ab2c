types:
  aws_kms_key:
    service: kms
    writes:
      - event: EnableKeyRotation
        names: &key {keyId: [key_id, arn]}
        fixes: {enable_key_rotation: true}
        sets: {rotation_period_in_days: rotationPeriodInDays}
      - {event: DisableKeyRotation, names: *key, fixes: {enable_key_rotation: false, rotation_period_in_days: ""}}
      - {event: EnableKey, names: *key, fixes: {is_enabled: true}}
      - {event: DisableKey, names: *key, fixes: {is_enabled: false}}
      - &put_policy {event: PutKeyPolicy, names: *key, sets: {policy: policy}}
      - &describe {event: UpdateKeyDescription, names: *key, sets: {description: description}}
      - &tag {event: TagResource, names: *key, adds: {tags: tags}}
      - &untag {event: UntagResource, names: *key, removes: {tags: tagKeys}}
      # Terraform counts a key that awaits deletion as gone.
      - &delete_key {event: ScheduleKeyDeletion, names: *key, deletes: true}
  aws_kms_replica_key:
    service: kms
    writes:
      - {event: EnableKey, names: *key, fixes: {enabled: true}}
      - {event: DisableKey, names: *key, fixes: {enabled: false}}
      - *put_policy
      - *describe
      - *tag
      - *untag
      - *delete_key
  aws_kms_key_policy:
    service: kms
    writes:
      - {event: PutKeyPolicy, names: {keyId: [key_id]}, sets: {policy: policy}}
      - {event: ScheduleKeyDeletion, names: {keyId: [key_id]}, deletes: true}
  aws_kms_alias:
    service: kms
    writes:
      - event: UpdateAlias
        names: &alias {aliasName: [name]}
        sets: {target_key_arn: targetKeyId, target_key_id: targetKeyId}
      - {event: DeleteAlias, names: *alias, deletes: true}
  aws_kms_grant:
    service: kms
    immutable: [constraints, grantee_principal, operations]
    writes:
      - {event: RevokeGrant, names: {grantId: [grant_id]}, deletes: true}
      - {event: RetireGrant, names: {grantId: [grant_id]}, deletes: true}

  aws_secretsmanager_secret:
    service: secretsmanager
    writes:
      - event: UpdateSecret
        names: &secret {secretId: [arn, name]}
        sets: {description: description, kms_key_id: kmsKeyId}
      - {event: PutResourcePolicy, names: *secret, sets: {policy: resourcePolicy}}
      - {event: DeleteResourcePolicy, names: *secret, fixes: {policy: ""}}
      - {event: TagResource, names: *secret, adds: {tags: tags}}
      - {event: UntagResource, names: *secret, removes: {tags: tagKeys}}
      - {event: DeleteSecret, names: *secret, deletes: true}
  # The types below hold the secret's ARN but not its name. When a request gives the name, the response has the ARN.
  aws_secretsmanager_secret_policy:
    service: secretsmanager
    writes:
      - {event: PutResourcePolicy, names: &asked {secretId: [secret_arn]}, sets: {policy: resourcePolicy}}
      - {event: PutResourcePolicy, names: &answered {response.arn: [secret_arn]}, sets: {policy: resourcePolicy}}
      - {event: DeleteResourcePolicy, names: *asked, fixes: {policy: ""}}
      - {event: DeleteResourcePolicy, names: *answered, fixes: {policy: ""}}
      - {event: DeleteResourcePolicy, names: *asked, deletes: true}
      - {event: DeleteResourcePolicy, names: *answered, deletes: true}
      - {event: DeleteSecret, names: *asked, deletes: true}
  aws_secretsmanager_secret_version:
    service: secretsmanager
    writes:
      - &delete_secret {event: DeleteSecret, names: &by_id {secretId: [secret_id]}, deletes: true}
  aws_secretsmanager_secret_rotation:
    service: secretsmanager
    writes:
      - event: RotateSecret
        names: *by_id
        sets: &rotation
          rotation_lambda_arn: rotationLambdaARN
          rotation_rules.automatically_after_days: rotationRules.automaticallyAfterDays
          rotation_rules.schedule_expression: rotationRules.scheduleExpression
        fixes: {rotation_enabled: true}
      - {event: RotateSecret, names: &by_arn {response.arn: [id]}, sets: *rotation, fixes: {rotation_enabled: true}}
      - {event: CancelRotateSecret, names: *by_id, fixes: {rotation_enabled: false}}
      - {event: CancelRotateSecret, names: *by_arn, fixes: {rotation_enabled: false}}
      - {event: CancelRotateSecret, names: *by_id, deletes: true}
      - {event: CancelRotateSecret, names: *by_arn, deletes: true}
      - *delete_secret

  aws_ssm_parameter:
    service: ssm
    writes:
      - event: PutParameter
        names: &name {name: [name]}
        sets: {description: description, key_id: keyId, type: type, version: response.version}
        changes: {insecure_value: "", value: ""}
      - event: AddTagsToResource
        names: {resourceId: [name, arn]}
        only_if: {resourceType: Parameter}
        adds: {tags: tags}
      - event: RemoveTagsFromResource
        names: {resourceId: [name, arn]}
        only_if: {resourceType: Parameter}
        removes: {tags: tagKeys}
      - {event: DeleteParameter, names: *name, deletes: true}
      - {event: DeleteParameters, names: {names: [name]}, deletes: true}
  aws_ssm_document:
    service: ssm
    writes:
      - {event: ModifyDocumentPermission, names: *name, changes: {permissions: ""}}
      - {event: UpdateDocument, names: *name, changes: {content: ""}}
      - {event: DeleteDocument, names: *name, deletes: true}

  aws_acm_certificate:
    service: acm
    immutable: [options.export]
    writes:
      - event: UpdateCertificateOptions
        names: &certificate {certificateArn: [arn]}
        sets: {options.certificate_transparency_logging_preference: options.certificateTransparencyLoggingPreference}
      - {event: AddTagsToCertificate, names: *certificate, adds: {tags: tags}}
      - {event: RemoveTagsFromCertificate, names: *certificate, removes: {tags: tags}}
      - {event: DeleteCertificate, names: *certificate, deletes: true}
  aws_acm_certificate_validation:
    service: acm
    writes:
      - {event: DeleteCertificate, names: {certificateArn: [certificate_arn]}, deletes: true}
