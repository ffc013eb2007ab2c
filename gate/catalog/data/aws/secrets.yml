types:
  aws_kms_key:
    controls:
      bypass_policy_lockout_safety_check: {judge: off, default: false}
      deletion_window_in_days: {judge: higher, default: 30}
      enable_key_rotation: {judge: on}
      is_enabled: {judge: on}
      policy: {judge: policy}
      rotation_period_in_days: {judge: lower, unlimited: [0]}
    echoes:
      policy: &key_policy
        - {of: aws_kms_key_policy, link: {key_id: [id, arn, key_id]}}
    state_only: [bypass_policy_lockout_safety_check, deletion_window_in_days]
  aws_kms_replica_key:
    controls:
      deletion_window_in_days: {judge: higher, default: 30}
      enabled: {judge: on}
      policy: {judge: policy}
    echoes:
      policy: *key_policy
    state_only: [deletion_window_in_days]
  aws_kms_key_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {key_id: aws_kms_key}
  aws_kms_alias:
    controls:
      target_key_id: {judge: pinned}
    holds_nothing: true
  aws_kms_grant:
    controls:
      constraints: {judge: present}
      grantee_principal: {judge: grants}
      operations: {judge: grants}
    state_only: [grant_creation_tokens]
    secret: [grant_creation_tokens]
    holds_nothing: true
    attaches_to: {key_id: aws_kms_key}

  aws_secretsmanager_secret:
    controls:
      kms_key_id: {judge: pinned}
      policy: {judge: policy}
      recovery_window_in_days: {judge: higher, default: 30}
    echoes:
      policy:
        - {of: aws_secretsmanager_secret_policy, link: {secret_arn: [arn, id]}}
    keys: {replica: region}
    state_only: [force_overwrite_replica_secret, recovery_window_in_days]
  aws_secretsmanager_secret_policy:
    controls:
      block_public_policy: {judge: on}
      policy: {judge: policy}
    state_only: [block_public_policy]
    holds_nothing: true
    attaches_to: {secret_arn: aws_secretsmanager_secret}
  aws_secretsmanager_secret_version:
    # Rotation moves the AWSCURRENT label to a newer version.
    computed: [version_stages]
    state_only: [has_secret_string_wo]
    revision: version_id
  aws_secretsmanager_secret_rotation:
    controls:
      rotation_enabled: {judge: on}
      rotation_lambda_arn: {judge: pinned}
      rotation_rules.automatically_after_days: {judge: lower}
    state_only: [rotate_immediately]
    plain: [rotate_immediately]
    holds_nothing: true
    guard: high

  aws_ssm_parameter:
    controls:
      key_id: {judge: pinned}
      type: {judge: ranked, ranks: ["String*", SecureString]}
    state_only: [has_value_wo, overwrite]
    revision: version
  aws_ssm_document:
    controls:
      permissions: {judge: grants, critical: ["*account_ids=all*"]}
    revision: latest_version
    # The text is the latest version's, and the default version is the one that runs.
    content: [content, default_version]

  aws_acm_certificate:
    controls:
      options.certificate_transparency_logging_preference: {judge: ranked, ranks: [DISABLED, ENABLED], default: ENABLED}
      options.export: {judge: ranked, ranks: [ENABLED, DISABLED], default: DISABLED}
    state_only: [early_renewal_duration]
  aws_acm_certificate_validation: {holds_nothing: true}

  aws_acmpca_certificate_authority:
    controls:
      revocation_configuration.crl_configuration.enabled: {judge: on}
      revocation_configuration.ocsp_configuration.enabled: {judge: on}
  aws_acmpca_policy: {holds_nothing: true, attaches_to: {resource_arn: aws_acmpca_certificate_authority}}
  aws_signer_signing_profile_permission:
    controls:
      principal: {judge: grants}
    holds_nothing: true
    attaches_to: {profile_name: aws_signer_signing_profile}
