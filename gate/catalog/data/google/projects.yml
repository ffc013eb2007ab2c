# An import leaves `labels` empty, so it is `state_only` here and in the other files. `effective_labels` is what the
# cloud holds, and shows any real change.
types:
  "google_*":
    state_only: [deletion_protection, terraform_labels]
    cosmetic: [effective_labels, terraform_labels]
  google_project:
    controls:
      auto_create_network: {judge: off, default: true}
      billing_account: {judge: pinned}
      deletion_policy: {judge: ranked, ranks: [DELETE, ABANDON, PREVENT], default: PREVENT}
      folder_id: {judge: pinned}
      org_id: {judge: pinned}
    echoes:
      billing_account:
        - {of: google_billing_project_info, link: {project: [project_id, id]}}
    state_only: [auto_create_network, labels]
  google_project_service:
    state_only: [disable_dependent_services]
  google_org_policy_policy:
    controls:
      spec.inherit_from_parent: {judge: on}
      spec.reset: {judge: off, default: false}
      spec.rules.allow_all: {judge: ranked, ranks: ["TRUE", "FALSE"], default: "FALSE"}
      # The condition of a rule that goes is not missed, which is why this is a pattern.
      "spec.rules.condition*.expression": {judge: pinned}
      spec.rules.deny_all: {judge: ranked, ranks: ["FALSE", "TRUE"], default: "FALSE"}
      spec.rules.enforce: {judge: ranked, ranks: ["FALSE", inherited, "TRUE"], default: inherited}
      spec.rules.parameters: {judge: pinned}
      spec.rules.values.allowed_values: &allowed {judge: grants, open_when_empty: true}
      spec.rules.values.denied_values: {judge: guards}
    guard: high
  "google_*organization_policy":
    controls:
      list_policy.allow.all: {judge: off, default: false}
      list_policy.allow.values: *allowed
      list_policy.deny.all: {judge: on}
      list_policy.deny.values: {judge: guards}
      restore_policy.default: {judge: off, default: false}
    guard: high
  "google_*_iam_audit_config":
    controls:
      audit_log_config.exempted_members: {judge: grants}
      audit_log_config.log_type: {judge: guards}
      service: {judge: ranked, ranks: ["*.*", allServices]}
    keys: {audit_log_config: log_type}
    guard: high
  google_logging_project_sink: &sink
    controls:
      destination: {judge: pinned}
      disabled: {judge: off, default: false}
      exclusions: {judge: grants}
      filter: {judge: grants}
    guard: high
  google_logging_folder_sink: *sink
  google_logging_organization_sink: *sink
  google_logging_project_bucket_config:
    controls:
      cmek_settings.kms_key_name: {judge: pinned}
      locked: {judge: on}
      retention_days: {judge: higher}
    # A bucket that was deleted by hand stays for a week, and only its state says so.
    traces: [lifecycle_state]

  google_service_account:
    controls:
      disabled: {judge: on}
    state_only: [create_ignore_already_exists]
    cosmetic: [display_name]
  google_service_account_key:
    controls:
      service_account_id: {judge: grants}
    state_only: [keepers]
    attaches_to: {service_account_id: google_service_account}
  google_project_iam_custom_role: &custom_role
    controls:
      # Whoever can set one of these policies can give themselves everything beneath it.
      permissions:
        judge: grants
        critical: [resourcemanager.projects.setIamPolicy, resourcemanager.folders.setIamPolicy,
                   resourcemanager.organizations.setIamPolicy]
    traces: [deleted]
    cosmetic: [title]
  google_organization_iam_custom_role: *custom_role
  google_iam_workload_identity_pool_provider:
    controls:
      attribute_condition: {judge: pinned}
      attribute_mapping: {judge: pinned}
      aws.account_id: {judge: pinned}
      disabled: {judge: on}
      oidc.allowed_audiences: {judge: grants}
      # These give a token to anyone with an account.
      oidc.issuer_uri:
        judge: grants
        critical: ["https://token.actions.githubusercontent.com", "https://gitlab.com*", "https://app.terraform.io*",
                   "https://accounts.google.com*"]
        unless: [attribute_condition]
      oidc.jwks_json: {judge: grants}
    cosmetic: [display_name]

  google_kms_crypto_key:
    controls:
      destroy_scheduled_duration: {judge: higher, default: 2592000}
      rotation_period: &rotation {judge: lower, unlimited: [0]}
      version_template.protection_level: {judge: ranked, ranks: [SOFTWARE, "HSM*", "EXTERNAL*"]}
    # It tells of a version that was disabled or destroyed by hand.
    traces: [primary.state]
    state_only: [labels, skip_initial_version_creation]
  google_secret_manager_secret:
    controls:
      deletion_protection: {judge: on}
      replication.auto.customer_managed_encryption.kms_key_name: {judge: pinned}
      rotation.rotation_period: *rotation
      version_destroy_ttl: {judge: higher}
    computed: [rotation.next_rotation_time]
    state_only: [annotations, labels]
    cosmetic: [annotations, effective_annotations]
  google_secret_manager_secret_version:
    state_only: [is_secret_data_base64]
  google_monitoring_alert_policy: {plain: [alert_strategy, conditions]}
