types:
  azurerm_role_assignment:
    controls:
      condition: {judge: pinned}
      principal_id: {judge: grants}
      # The same three roles as below, by their fixed ids.
      role_definition_id:
        judge: grants
        critical:
          - "*8e3af657-a8ff-443c-a75c-2fe8c4bcb635"
          - "*18d7d88d-d35e-4fb5-a5c3-7773c20a72d9"
          - "*f58310d9-a9f6-439a-9e8d-f62e7b41a168"
      role_definition_name:
        judge: grants
        critical: [Owner, User Access Administrator, Role Based Access Control Administrator]
      scope: {judge: pinned}
    state_only: [skip_service_principal_aad_check]
    holds_nothing: true
    attaches_to: {scope: azurerm_resource_group}
  azurerm_role_definition:
    controls:
      assignable_scopes: {judge: grants}
      # Whoever can write assignments or definitions can give themselves everything else.
      permissions.actions:
        judge: grants
        critical: ['\*', '\*/write', 'Microsoft.Authorization/\*', 'Microsoft.Authorization/\*/write',
                   'Microsoft.Authorization/roleAssignments/\*', Microsoft.Authorization/roleAssignments/write,
                   'Microsoft.Authorization/roleDefinitions/\*', Microsoft.Authorization/roleDefinitions/write,
                   "Microsoft.Authorization/elevateAccess/*"]
      permissions.data_actions: {judge: grants}
      permissions.not_actions: {judge: guards}
      permissions.not_data_actions: {judge: guards}
  azurerm_federated_identity_credential:
    controls:
      audience: {judge: grants}
      issuer: {judge: grants}
      subject: {judge: grants}
    holds_nothing: true
    attaches_to: {parent_id: azurerm_user_assigned_identity, user_assigned_identity_id: azurerm_user_assigned_identity}
  azurerm_management_lock:
    controls:
      lock_level: {judge: ranked, ranks: [CanNotDelete, ReadOnly]}
    cosmetic: [notes]
    guard: high
  azurerm_policy_definition: {content: [policy_rule]}

  azurerm_key_vault:
    controls:
      access_policy.certificate_permissions: {judge: grants}
      access_policy.key_permissions: {judge: grants}
      access_policy.secret_permissions: {judge: grants}
      access_policy.storage_permissions: {judge: grants}
      enable_rbac_authorization: {judge: on}
      enabled_for_deployment: {judge: off, default: false}
      enabled_for_disk_encryption: {judge: off, default: false}
      enabled_for_template_deployment: {judge: off, default: false}
      network_acls.bypass: {judge: ranked, ranks: [AzureServices, None]}
      network_acls.default_action: {judge: ranked, ranks: [Allow, Deny], default: Allow, severity: critical}
      network_acls.ip_rules: {judge: addresses}
      network_acls.virtual_network_subnet_ids: {judge: grants}
      public_network_access_enabled: {judge: off, severity: critical, default: true}
      purge_protection_enabled: {judge: on}
      rbac_authorization_enabled: {judge: on}
      soft_delete_retention_days: {judge: higher}
    echoes:
      access_policy:
        - of: azurerm_key_vault_access_policy
          link: {key_vault_id: [id]}
          match: {object_id: object_id, application_id: application_id}
      contact:
        - {of: azurerm_key_vault_certificate_contacts, link: {key_vault_id: [id]}}
    keys: {access_policy: object_id}
  azurerm_key_vault_access_policy:
    controls:
      certificate_permissions: {judge: grants}
      key_permissions: {judge: grants}
      secret_permissions: {judge: grants}
      storage_permissions: {judge: grants}
    holds_nothing: true
    attaches_to: {key_vault_id: azurerm_key_vault}
  azurerm_key_vault_key:
    controls:
      expiration_date: {judge: present}
      key_opts: {judge: grants}
      key_size: {judge: higher}
      key_type: {judge: ranked, ranks: [RSA or EC, "*-HSM"]}
      rotation_policy.automatic: {judge: present}
    # Rotation makes a version, with a new id.
    computed: [id]
    revision: version
  azurerm_key_vault_secret:
    controls:
      expiration_date: {judge: present}
    computed: [id]
    # A value that is only written leaves nothing else to compare.
    traces: [version]
    revision: version
  azurerm_key_vault_certificate:
    computed: [id]
    revision: version
