sources: {sso-admin: sso}

types:
  aws_iam_role:
    service: iam
    writes:
      - {event: AttachRolePolicy, names: &role {roleName: [name]}, adds: {managed_policy_arns: policyArn}}
      - {event: DetachRolePolicy, names: *role, removes: {managed_policy_arns: policyArn}}
      - {event: UpdateAssumeRolePolicy, names: *role, sets: {assume_role_policy: policyDocument}}
      - event: PutRolePolicy
        names: *role
        block: policyName
        sets: {inline_policy.policy: policyDocument, inline_policy.name: policyName}
      - {event: DeleteRolePolicy, names: *role, block: policyName, fixes: {inline_policy: ""}}
      - {event: UpdateRole, names: *role, sets: {max_session_duration: maxSessionDuration, description: description}}
      - {event: UpdateRoleDescription, names: *role, sets: {description: description}}
      - {event: PutRolePermissionsBoundary, names: *role, sets: {permissions_boundary: permissionsBoundary}}
      - {event: DeleteRolePermissionsBoundary, names: *role, fixes: {permissions_boundary: ""}}
      - {event: TagRole, names: *role, adds: {tags: tags}}
      - {event: UntagRole, names: *role, removes: {tags: tagKeys}}
      - {event: DeleteRole, names: *role, deletes: true}
  aws_iam_instance_profile:
    service: iam
    writes:
      - {event: AddRoleToInstanceProfile, names: &profile {instanceProfileName: [name]}, sets: {role: roleName}}
      - {event: RemoveRoleFromInstanceProfile, names: *profile, fixes: {role: ""}}
      - {event: TagInstanceProfile, names: *profile, adds: {tags: tags}}
      - {event: UntagInstanceProfile, names: *profile, removes: {tags: tagKeys}}
      - {event: DeleteInstanceProfile, names: *profile, deletes: true}
  aws_iam_user:
    service: iam
    writes:
      - event: PutUserPermissionsBoundary
        names: &user {userName: [name]}
        sets: {permissions_boundary: permissionsBoundary}
      - {event: DeleteUserPermissionsBoundary, names: *user, fixes: {permissions_boundary: ""}}
      - {event: TagUser, names: *user, adds: {tags: tags}}
      - {event: UntagUser, names: *user, removes: {tags: tagKeys}}
      - {event: DeleteUser, names: *user, deletes: true}
  aws_iam_access_key:
    service: iam
    writes:
      - {event: UpdateAccessKey, names: &key {accessKeyId: [id]}, sets: {status: status}}
      - {event: DeleteAccessKey, names: *key, deletes: true}
  aws_iam_user_login_profile:
    service: iam
    writes:
      - {event: DeleteLoginProfile, names: {userName: [user]}, deletes: true}
  aws_iam_group:
    service: iam
    writes:
      - {event: DeleteGroup, names: {groupName: [name]}, deletes: true}
  aws_iam_group_membership:
    service: iam
    writes:
      - {event: AddUserToGroup, names: {groupName: [group]}, adds: {users: userName}}
      - {event: RemoveUserFromGroup, names: {groupName: [group]}, removes: {users: userName}}
      - {event: DeleteGroup, names: {groupName: [group]}, deletes: true}
  aws_iam_user_group_membership:
    service: iam
    writes:
      - {event: AddUserToGroup, names: {userName: [user]}, adds: {groups: groupName}}
      - {event: RemoveUserFromGroup, names: {userName: [user]}, removes: {groups: groupName}}
      - {event: DeleteUser, names: {userName: [user]}, deletes: true}

  aws_iam_role_policy:
    service: iam
    writes:
      - event: PutRolePolicy
        names: &role_policy {roleName: [role], policyName: [name]}
        sets: {policy: policyDocument}
      - {event: DeleteRolePolicy, names: *role_policy, deletes: true}
  aws_iam_role_policy_attachment:
    service: iam
    immutable: [policy_arn]
    writes:
      - {event: DetachRolePolicy, names: {roleName: [role], policyArn: [policy_arn]}, deletes: true}
  aws_iam_role_policies_exclusive:
    service: iam
    writes:
      - {event: PutRolePolicy, names: &of_role {roleName: [role_name]}, adds: {policy_names: policyName}}
      - {event: DeleteRolePolicy, names: *of_role, removes: {policy_names: policyName}}
      - {event: DeleteRole, names: *of_role, deletes: true}
  aws_iam_role_policy_attachments_exclusive:
    service: iam
    writes:
      - {event: AttachRolePolicy, names: *of_role, adds: {policy_arns: policyArn}}
      - {event: DetachRolePolicy, names: *of_role, removes: {policy_arns: policyArn}}
      - {event: DeleteRole, names: *of_role, deletes: true}

  aws_iam_user_policy:
    service: iam
    writes:
      - event: PutUserPolicy
        names: &user_policy {userName: [user], policyName: [name]}
        sets: {policy: policyDocument}
      - {event: DeleteUserPolicy, names: *user_policy, deletes: true}
  aws_iam_user_policy_attachment:
    service: iam
    immutable: [policy_arn]
    writes:
      - {event: DetachUserPolicy, names: {userName: [user], policyArn: [policy_arn]}, deletes: true}
  aws_iam_user_policies_exclusive:
    service: iam
    writes:
      - {event: PutUserPolicy, names: &of_user {userName: [user_name]}, adds: {policy_names: policyName}}
      - {event: DeleteUserPolicy, names: *of_user, removes: {policy_names: policyName}}
      - {event: DeleteUser, names: *of_user, deletes: true}
  aws_iam_user_policy_attachments_exclusive:
    service: iam
    writes:
      - {event: AttachUserPolicy, names: *of_user, adds: {policy_arns: policyArn}}
      - {event: DetachUserPolicy, names: *of_user, removes: {policy_arns: policyArn}}
      - {event: DeleteUser, names: *of_user, deletes: true}

  aws_iam_group_policy:
    service: iam
    writes:
      - event: PutGroupPolicy
        names: &group_policy {groupName: [group], policyName: [name]}
        sets: {policy: policyDocument}
      - {event: DeleteGroupPolicy, names: *group_policy, deletes: true}
  aws_iam_group_policy_attachment:
    service: iam
    immutable: [policy_arn]
    writes:
      - {event: DetachGroupPolicy, names: {groupName: [group], policyArn: [policy_arn]}, deletes: true}
  aws_iam_group_policies_exclusive:
    service: iam
    writes:
      - {event: PutGroupPolicy, names: &of_group {groupName: [group_name]}, adds: {policy_names: policyName}}
      - {event: DeleteGroupPolicy, names: *of_group, removes: {policy_names: policyName}}
      - {event: DeleteGroup, names: *of_group, deletes: true}
  aws_iam_group_policy_attachments_exclusive:
    service: iam
    writes:
      - {event: AttachGroupPolicy, names: *of_group, adds: {policy_arns: policyArn}}
      - {event: DetachGroupPolicy, names: *of_group, removes: {policy_arns: policyArn}}
      - {event: DeleteGroup, names: *of_group, deletes: true}

  aws_iam_policy:
    service: iam
    writes:
      - event: CreatePolicyVersion
        names: &policy {policyArn: [arn, id]}
        only_if: {setAsDefault: true}
        sets: {policy: policyDocument}
      - {event: SetDefaultPolicyVersion, names: *policy, changes: {policy: ""}}
      - {event: TagPolicy, names: *policy, adds: {tags: tags}}
      - {event: UntagPolicy, names: *policy, removes: {tags: tagKeys}}
      - {event: DeletePolicy, names: *policy, deletes: true}
  aws_iam_policy_attachment:
    service: iam
    immutable: [policy_arn]
    writes:
      - {event: AttachGroupPolicy, names: &attached {policyArn: [policy_arn]}, adds: {groups: groupName}}
      - {event: DetachGroupPolicy, names: *attached, removes: {groups: groupName}}
      - {event: AttachRolePolicy, names: *attached, adds: {roles: roleName}}
      - {event: DetachRolePolicy, names: *attached, removes: {roles: roleName}}
      - {event: AttachUserPolicy, names: *attached, adds: {users: userName}}
      - {event: DetachUserPolicy, names: *attached, removes: {users: userName}}
      - {event: DeletePolicy, names: *attached, deletes: true}
  aws_iam_account_password_policy:
    service: iam
    writes:
      - event: UpdateAccountPasswordPolicy
        whole: true
        defaults: {minimum_password_length: 6}
        names: {}
        sets:
          allow_users_to_change_password: allowUsersToChangePassword
          hard_expiry: hardExpiry
          max_password_age: maxPasswordAge
          minimum_password_length: minimumPasswordLength
          password_reuse_prevention: passwordReusePrevention
          require_lowercase_characters: requireLowercaseCharacters
          require_numbers: requireNumbers
          require_symbols: requireSymbols
          require_uppercase_characters: requireUppercaseCharacters
      - {event: DeleteAccountPasswordPolicy, names: {}, deletes: true}
  aws_iam_openid_connect_provider:
    service: iam
    writes:
      - event: AddClientIDToOpenIDConnectProvider
        names: &oidc {openIDConnectProviderArn: [arn, id]}
        adds: {client_id_list: clientID}
      - {event: RemoveClientIDFromOpenIDConnectProvider, names: *oidc, removes: {client_id_list: clientID}}
      - {event: UpdateOpenIDConnectProviderThumbprint, names: *oidc, sets: {thumbprint_list: thumbprintList}}
      - {event: DeleteOpenIDConnectProvider, names: *oidc, deletes: true}
  aws_iam_saml_provider:
    service: iam
    writes:
      - event: UpdateSAMLProvider
        names: &saml {sAMLProviderArn: [arn, id]}
        sets: {saml_metadata_document: sAMLMetadataDocument}
      - {event: DeleteSAMLProvider, names: *saml, deletes: true}

  aws_organizations_policy:
    service: organizations
    writes:
      - {event: UpdatePolicy, names: {policyId: [id]}, sets: {content: content, description: description, name: name}}
      - {event: DeletePolicy, names: {policyId: [id]}, deletes: true}
  aws_organizations_policy_attachment:
    service: organizations
    writes:
      - {event: DetachPolicy, names: {policyId: [policy_id], targetId: [target_id]}, deletes: true}
  aws_ssoadmin_account_assignment:
    service: sso-admin
    immutable: [principal_id]
    writes:
      - event: DeleteAccountAssignment
        names: {permissionSetArn: [permission_set_arn], principalId: [principal_id], targetId: [target_id]}
        deletes: true
  aws_ssoadmin_managed_policy_attachment:
    service: sso-admin
    immutable: [managed_policy_arn]
    writes:
      - event: DetachManagedPolicyFromPermissionSet
        names: {permissionSetArn: [permission_set_arn], managedPolicyArn: [managed_policy_arn]}
        deletes: true
      - &delete_set {event: DeletePermissionSet, names: &set {permissionSetArn: [permission_set_arn]}, deletes: true}
  aws_ssoadmin_permission_set_inline_policy:
    service: sso-admin
    writes:
      - {event: PutInlinePolicyToPermissionSet, names: *set, sets: {inline_policy: inlinePolicy}}
      - {event: DeleteInlinePolicyFromPermissionSet, names: *set, deletes: true}
      - *delete_set
  aws_cognito_user_pool:
    service: cognito-idp
    writes:
      - event: UpdateUserPool
        whole: true
        defaults:
          deletion_protection: INACTIVE
          mfa_configuration: "OFF"
          password_policy.minimum_length: 8
          password_policy.temporary_password_validity_days: 7
        names: &pool {userPoolId: [id]}
        sets:
          password_policy.temporary_password_validity_days: policies.passwordPolicy.temporaryPasswordValidityDays
          admin_create_user_config.allow_admin_create_user_only: adminCreateUserConfig.allowAdminCreateUserOnly
          deletion_protection: deletionProtection
          mfa_configuration: mfaConfiguration
          password_policy.minimum_length: policies.passwordPolicy.minimumLength
          user_pool_add_ons.advanced_security_mode: userPoolAddOns.advancedSecurityMode
      - {event: SetUserPoolMfaConfig, names: *pool, sets: {mfa_configuration: mfaConfiguration}}
      - {event: TagResource, names: {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceArn: [arn]}, removes: {tags: tagKeys}}
      - {event: DeleteUserPool, names: *pool, deletes: true}
