types:
  aws_iam_role:
    controls:
      assume_role_policy: {judge: policy}
      inline_policy.policy: {judge: policy}
      managed_policy_arns: &managed_policy
        judge: grants
        critical: ["*:aws:policy/AdministratorAccess", "*:aws:policy/IAMFullAccess", "*:aws:policy/PowerUserAccess"]
      max_session_duration: {judge: lower, default: 3600}
      permissions_boundary: {judge: pinned}
    echoes:
      inline_policy:
        - {of: aws_iam_role_policy, link: {role: [name]}, match: {name: name}}
      managed_policy_arns:
        - {of: aws_iam_role_policy_attachment, link: {role: [name]}, value: policy_arn}
        - {of: aws_iam_role_policy_attachments_exclusive, link: {role_name: [name]}, value: policy_arns}
        - {of: aws_iam_policy_attachment, link: {roles: [name]}, value: policy_arn}
    state_only: [force_detach_policies]
    # Only this tells that it was deleted and made again under its name.
    traces: [unique_id]
  aws_iam_role_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {role: aws_iam_role}
  aws_iam_role_policy_attachment:
    controls:
      policy_arn: *managed_policy
    holds_nothing: true
    attaches_to: {role: aws_iam_role}
  aws_iam_role_policies_exclusive:
    controls:
      policy_names: {judge: grants}
    echoes:
      policy_names:
        - {of: aws_iam_role_policy, link: {role: [role_name]}, value: name}
    holds_nothing: true
  aws_iam_role_policy_attachments_exclusive:
    controls:
      policy_arns: *managed_policy
    echoes:
      policy_arns:
        - {of: aws_iam_role_policy_attachment, link: {role: [role_name]}, value: policy_arn}
    holds_nothing: true
    attaches_to: {role_name: aws_iam_role}
  aws_iam_instance_profile:
    controls:
      role: {judge: grants}
    holds_nothing: true

  aws_iam_user:
    controls:
      permissions_boundary: {judge: pinned}
    traces: [unique_id]
  aws_iam_user_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {user: aws_iam_user}
  aws_iam_user_policy_attachment:
    controls:
      policy_arn: *managed_policy
    holds_nothing: true
    attaches_to: {user: aws_iam_user}
  aws_iam_user_policies_exclusive:
    controls:
      policy_names: {judge: grants}
    echoes:
      policy_names:
        - {of: aws_iam_user_policy, link: {user: [user_name]}, value: name}
    holds_nothing: true
  aws_iam_user_policy_attachments_exclusive:
    controls:
      policy_arns: *managed_policy
    echoes:
      policy_arns:
        - {of: aws_iam_user_policy_attachment, link: {user: [user_name]}, value: policy_arn}
    holds_nothing: true
    attaches_to: {user_name: aws_iam_user}
  aws_iam_access_key:
    controls:
      status: {judge: grants, widens: [Active]}
    secret: [encrypted_secret, encrypted_ses_smtp_password_v4]
    attaches_to: {user: aws_iam_user}
  aws_iam_user_login_profile:
    # The flag clears when the person first signs in.
    computed: [password_reset_required]
    state_only: [password_length, pgp_key]
    secret: [encrypted_password]

  aws_iam_group: {}
  aws_iam_group_policy:
    controls:
      policy: {judge: policy}
    holds_nothing: true
    attaches_to: {group: aws_iam_group}
  aws_iam_group_policy_attachment:
    controls:
      policy_arn: *managed_policy
    holds_nothing: true
    attaches_to: {group: aws_iam_group}
  aws_iam_group_policies_exclusive:
    controls:
      policy_names: {judge: grants}
    echoes:
      policy_names:
        - {of: aws_iam_group_policy, link: {group: [group_name]}, value: name}
    holds_nothing: true
  aws_iam_group_policy_attachments_exclusive:
    controls:
      policy_arns: *managed_policy
    echoes:
      policy_arns:
        - {of: aws_iam_group_policy_attachment, link: {group: [group_name]}, value: policy_arn}
    holds_nothing: true
    attaches_to: {group_name: aws_iam_group}
  aws_iam_group_membership:
    controls:
      users: {judge: grants}
    echoes:
      users:
        - {of: aws_iam_user_group_membership, link: {groups: [group]}, value: user}
    holds_nothing: true
    attaches_to: {group: aws_iam_group}
  aws_iam_user_group_membership:
    controls:
      groups: {judge: grants}
    holds_nothing: true
    attaches_to: {user: aws_iam_user}

  aws_iam_policy:
    controls:
      policy: {judge: policy}
    state_only: [delay_after_policy_creation_in_ms]
  aws_iam_policy_attachment:
    controls:
      groups: {judge: grants}
      policy_arn: *managed_policy
      roles: {judge: grants}
      users: {judge: grants}
    echoes:
      groups:
        - {of: aws_iam_group_policy_attachment, link: {policy_arn: [policy_arn]}, value: group}
      roles:
        - {of: aws_iam_role_policy_attachment, link: {policy_arn: [policy_arn]}, value: role}
      users:
        - {of: aws_iam_user_policy_attachment, link: {policy_arn: [policy_arn]}, value: user}
    # Not `holds_nothing`: deleting it detaches the policy from everyone in the account.
    attaches_to: {roles: aws_iam_role, users: aws_iam_user, groups: aws_iam_group}
  aws_iam_account_password_policy:
    controls:
      max_password_age: {judge: lower, unlimited: [0], default: 0}
      minimum_password_length: {judge: higher}
      password_reuse_prevention: {judge: higher, default: 0}
      require_lowercase_characters: {judge: on}
      require_numbers: {judge: on}
      require_symbols: {judge: on}
      require_uppercase_characters: {judge: on}
    guard: high
  aws_iam_openid_connect_provider:
    controls:
      client_id_list: {judge: grants}
      thumbprint_list: {judge: grants}
  aws_iam_saml_provider:
    controls:
      saml_metadata_document: {judge: pinned}

  aws_organizations_policy:
    controls:
      # A service control policy only caps what others grant, and most begin by allowing everything.
      content: {judge: policy, severity: high}
    guard: high
  aws_organizations_policy_attachment:
    guard: high
  aws_ssoadmin_account_assignment:
    controls:
      principal_id: {judge: grants}
    holds_nothing: true
    attaches_to: {permission_set_arn: aws_ssoadmin_permission_set}
  aws_ssoadmin_managed_policy_attachment:
    controls:
      managed_policy_arn: *managed_policy
    holds_nothing: true
    attaches_to: {permission_set_arn: aws_ssoadmin_permission_set}
  aws_ssoadmin_permission_set_inline_policy:
    controls:
      inline_policy: {judge: policy}
    holds_nothing: true
    attaches_to: {permission_set_arn: aws_ssoadmin_permission_set}
  aws_cognito_user_pool:
    controls:
      admin_create_user_config.allow_admin_create_user_only: {judge: on}
      deletion_protection: {judge: ranked, ranks: [INACTIVE, ACTIVE], default: INACTIVE}
      mfa_configuration: {judge: ranked, ranks: ["OFF", OPTIONAL, "ON"], default: "OFF"}
      password_policy.minimum_length: {judge: higher}
      password_policy.temporary_password_validity_days: {judge: lower, default: 7}
      user_pool_add_ons.advanced_security_mode: {judge: ranked, ranks: ["OFF", AUDIT, ENFORCED], default: "OFF"}
    echoes:
      custom_domain: &pool_domain
        - {of: aws_cognito_user_pool_domain, link: {user_pool_id: [id]}}
      domain: *pool_domain

  aws_cognito_user_pool_client:
    controls:
      allowed_oauth_flows: {judge: grants, widens: [implicit]}
      enable_token_revocation: {judge: on, default: true}
  aws_cognito_identity_pool:
    controls:
      allow_classic_flow: {judge: off, default: false}
  aws_cognito_identity_pool_roles_attachment:
    controls:
      roles: {judge: grants}
    attaches_to: {identity_pool_id: aws_cognito_identity_pool}
  aws_rolesanywhere_profile:
    controls:
      role_arns: {judge: grants}
      # It only caps what the roles grant.
      session_policy: {judge: policy, severity: high}
  aws_rolesanywhere_trust_anchor:
    controls:
      source.source_data: {judge: pinned}
  "aws_verifiedpermissions_*": {content: [definition, statement]}

  aws_ssoadmin_managed_policy_attachments_exclusive:
    controls:
      managed_policy_arns: *managed_policy
    echoes:
      managed_policy_arns:
        - of: aws_ssoadmin_managed_policy_attachment
          link: {permission_set_arn: [permission_set_arn]}
          value: managed_policy_arn
    holds_nothing: true
    attaches_to: &on_permission_set {permission_set_arn: aws_ssoadmin_permission_set}
  "aws_ssoadmin_customer_managed_policy_attachment*":
    controls:
      customer_managed_policy_reference: {judge: grants}
    holds_nothing: true
    attaches_to: *on_permission_set
  aws_ssoadmin_permissions_boundary_attachment:
    controls:
      permissions_boundary: {judge: pinned}
    guard: high
  aws_ssoadmin_application_assignment:
    controls:
      principal_id: {judge: grants}
    holds_nothing: true
    attaches_to: {application_arn: aws_ssoadmin_application}
  aws_identitystore_group_membership:
    controls:
      member_id: {judge: grants}
    holds_nothing: true
    attaches_to: {group_id: aws_identitystore_group}

  aws_organizations_organization:
    controls:
      aws_service_access_principals: {judge: guards}
      enabled_policy_types: {judge: guards}
  aws_organizations_resource_policy: {account_wide: true}
  # Each of these makes an account the administrator of a service for the whole organization.
  aws_organizations_delegated_administrator: &delegates
    controls:
      "*account_id": {judge: grants}
    account_wide: true
  "aws_*_admin_account*": *delegates
  aws_ram_principal_association:
    controls:
      principal: {judge: grants}
    holds_nothing: true
    attaches_to: &on_share {resource_share_arn: aws_ram_resource_share}
  aws_ram_resource_association:
    controls:
      resource_arn: {judge: grants}
    holds_nothing: true
    attaches_to: *on_share
  aws_ram_resource_share_associations_exclusive:
    controls:
      principals: {judge: grants}
      resource_arns: {judge: grants}
    attaches_to: *on_share
  aws_servicecatalog_portfolio_share:
    controls:
      principal_id: {judge: grants}
    attaches_to: {portfolio_id: aws_servicecatalog_portfolio}
