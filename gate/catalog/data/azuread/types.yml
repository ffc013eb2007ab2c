types:
  azuread_conditional_access_policy:
    controls:
      state: {judge: ranked, ranks: [disabled, enabledForReportingButNotEnforced, enabled]}
      "conditions.*.excluded_*": &grants {judge: grants}
      conditions.users.included_users: &guards {judge: guards}
      conditions.users.included_groups: *guards
      conditions.users.included_roles: *guards
      conditions.applications.included_applications: *guards
      conditions.locations.included_locations: *guards
      conditions.platforms.included_platforms: *guards
      conditions.client_app_types: *guards
      grant_controls.built_in_controls: *guards
      grant_controls.operator: {judge: ranked, ranks: [OR, AND]}
      grant_controls.authentication_strength_policy_id: &pinned {judge: pinned}
    guard: high
    holds_nothing: true
  azuread_named_location:
    controls:
      ip.ip_ranges: {judge: addresses, severity: high}
      ip.trusted: {judge: "off"}

  azuread_directory_role_assignment:
    controls:
      # Global Administrator, and the two roles that can become it.
      role_id: &directory_role
        judge: grants
        critical: [62e90394-69f5-4237-9190-012177145e10, e8611ab8-c189-46e8-94e1-60213ab1f814,
                   7be44c8a-adaf-4e2a-84d6-ab2649e08a13]
      principal_object_id: *grants
    account_wide: true
    holds_nothing: true
  azuread_directory_role_eligibility_schedule_request:
    controls: {role_definition_id: *directory_role, principal_id: *grants}
    account_wide: true
    holds_nothing: true
  azuread_directory_role_member:
    controls: {role_object_id: *grants, member_object_id: *grants}
    account_wide: true
    holds_nothing: true
  azuread_custom_directory_role:
    controls: {permissions.allowed_resource_actions: *grants}
  azuread_app_role_assignment:
    controls:
      # Microsoft Graph's permissions to hand out directory roles or permissions, and to write every application.
      app_role_id:
        judge: grants
        critical: [9e3f62cf-ca93-4989-b6ce-bf83c28f9fe8, 06b708a9-e830-4db3-a914-8e69da51d44f,
                   1bfefb4e-e0b5-418b-a88f-73c46d2cc8e9]
    attaches_to: {principal_object_id: azuread_service_principal}
    holds_nothing: true
  azuread_service_principal_delegated_permission_grant:
    controls: {claim_values: *grants}
    attaches_to: {service_principal_object_id: azuread_service_principal}
    holds_nothing: true

  azuread_application:
    controls:
      required_resource_access.resource_access: *grants
      sign_in_audience: &audience
        {judge: ranked, ranks: ["*Personal*", AzureADMultipleOrgs, AzureADMyOrg], default: AzureADMyOrg}
      owners: *grants
      web.implicit_grant.access_token_issuance_enabled: {judge: "off"}
    keys: {required_resource_access: resource_app_id}
    echoes:
      owners:
        - {of: azuread_application_owner, link: {application_id: [id]}, value: owner_object_id}
  azuread_application_registration:
    controls: {sign_in_audience: *audience}
  azuread_application_api_access:
    controls: {role_ids: *grants, scope_ids: *grants}
    attaches_to: &application {application_id: azuread_application}
    holds_nothing: true
  azuread_application_owner:
    controls: {owner_object_id: *grants}
    attaches_to: *application
    holds_nothing: true
  azuread_application_federated_identity_credential:
    controls: {issuer: *grants, subject: *grants}
    attaches_to: *application
    holds_nothing: true
  azuread_application_flexible_federated_identity_credential:
    controls: {issuer: *grants, claims_matching_expression: *pinned}
    attaches_to: *application
    holds_nothing: true
  azuread_group:
    controls: {owners: *grants}
    echoes:
      members:
        - {of: azuread_group_member, link: {group_object_id: [object_id]}, value: member_object_id}
  azuread_group_member: {holds_nothing: true}
