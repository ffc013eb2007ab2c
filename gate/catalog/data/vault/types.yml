types:
  "vault_*":
    controls:
      "*token_policies": &policies {judge: grants, critical: [root]}
      "*bound_cidrs": {judge: addresses, open_when_empty: true, severity: high}
      # Who may log in.
      "bound_service_account_name*": &callers {judge: grants}
      "bound_iam_*_arns": *callers
      bound_audiences: *callers
      "bound_account_id*": *callers
      "bound_project*": *callers
      "bound_service_accounts*": *callers
      "bound_service_principal_id*": *callers
      "bound_subscription_id*": *callers
      # To drop a claim lets more callers in, and so does a wildcard or another value.
      "bound_claims.*": &claim {judge: pinned}
      "bound_subject*": *claim
  vault_policy:
    controls:
      policy: {judge: vault_policy}
    holds_nothing: true
  vault_egp_policy: &sentinel
    controls:
      enforcement_level: {judge: ranked, ranks: [advisory, soft-mandatory, hard-mandatory]}
      policy: {judge: pinned}
    guard: high
  vault_rgp_policy: *sentinel
  vault_audit: {guard: high}
  vault_approle_auth_backend_role:
    controls:
      bind_secret_id: {judge: "on", severity: critical, default: "true"}
      secret_id_num_uses: {judge: lower, unlimited: [0]}
  vault_token:
    controls:
      policies: *policies
  vault_token_auth_backend_role:
    controls:
      allowed_policies: *policies
      allowed_policies_glob: *policies
      disallowed_policies: {judge: guards}
  vault_identity_entity: &holder
    controls:
      policies: *policies
  vault_identity_entity_policies: *holder
  vault_identity_group_policies: *holder
  vault_ldap_auth_backend_group: *holder
  vault_ldap_auth_backend_user: *holder
  vault_okta_auth_backend_group: *holder
  vault_github_team: *holder
  vault_github_user: *holder
  vault_identity_group:
    controls:
      policies: *policies
      member_entity_ids: {judge: grants}
      member_group_ids: {judge: grants}
    echoes:
      policies:
        - {of: vault_identity_group_policies, link: {group_id: [id]}, value: policies}
      member_entity_ids:
        - {of: vault_identity_group_member_entity_ids, link: {group_id: [id]}, value: member_entity_ids}
      member_group_ids:
        - {of: vault_identity_group_member_group_ids, link: {group_id: [id]}, value: member_group_ids}
  vault_pki_secret_backend_role:
    controls:
      allow_any_name: &opens {judge: "off"}
      allow_glob_domains: *opens
      allow_subdomains: *opens
      allowed_domains: {judge: grants}
  vault_transit_secret_backend_key:
    controls:
      exportable: *opens
      deletion_allowed: *opens
      allow_plaintext_backup: *opens
  vault_ssh_secret_backend_role:
    controls:
      allowed_users: {judge: grants}
  vault_aws_secret_backend_role:
    controls:
      policy_arns: {judge: grants}
      role_arns: {judge: grants}
  vault_mount:
    controls:
      seal_wrap: {judge: "on"}
