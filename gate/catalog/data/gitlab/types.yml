# A new protection only adds to what a project has, so it does not attach to it. What it covers is pinned instead.
types:
  "gitlab_*":
    # Push rules are a block of a project or a group, and a type of their own.
    controls:
      "*commit_committer_check": &on {judge: "on"}
      "*commit_committer_name_check": *on
      "*deny_delete_tag": *on
      "*member_check": *on
      "*prevent_secrets": *on
      "*reject_unsigned_commits": *on
      "*author_email_regex": &present {judge: present}
      "*file_name_regex": *present
      "*only_allow_merge_if_pipeline_succeeds": *on
      "*only_allow_merge_if_all_discussions_are_resolved": *on
      "*allow_merge_on_skipped_pipeline": &off {judge: "off"}
      "*allow_force_push": *off
      "*code_owner_approval_required": *on
  gitlab_project_push_rules: &protection {guard: high, holds_nothing: true}
  "gitlab_*_security_policy_attachment": *protection
  gitlab_project_external_status_check: *protection

  gitlab_project:
    controls:
      visibility_level: &visibility {judge: ranked, ranks: [public, internal, private], critical: [public]}
      # Of a feature, `enabled` means everyone who can see the project.
      pages_access_level: &feature {judge: ranked, ranks: [public, "*"], default: private}
      package_registry_access_level: *feature
      public_jobs: *off
      public_builds: *off
      approvals_before_merge: &higher {judge: higher}
      pre_receive_secret_detection_enabled: *on
      ci_separated_caches: *on
      ci_push_repository_for_job_token_allowed: *off
      allow_pipeline_trigger_approve_deployment: *off
      ci_pipeline_variables_minimum_override_role:
        {judge: ranked, ranks: [developer, maintainer, owner, no_one_allowed]}
      default_branch: &pinned {judge: pinned}
    plain: [container_expiration_policy, "*_access_level", prevent_merge_without_jira_issue,
            ci_restrict_pipeline_cancellation_role, push_rules.reject_non_dco_commits]
    state_only: [initialize_with_readme, skip_wait_for_default_branch_protection]
  gitlab_group:
    controls:
      visibility_level: *visibility
      require_two_factor_authentication: *on
      two_factor_grace_period: {judge: lower}
      membership_lock: *on
      share_with_group_lock: *on
      prevent_forking_outside_group: *on
      prevent_sharing_groups_outside_hierarchy: *on
      ip_restriction_ranges: {judge: addresses, open_when_empty: true, severity: high}
      default_branch_protection: {judge: ranked, ranks: ["0", "1", "3 or 4", "2"]}
      "default_branch_protection_defaults.allowed_to_*": {judge: grants, widens: [developer]}
  gitlab_application_settings:
    controls:
      signup_enabled: *off
      admin_mode: *on
      "require_*two_factor_authentication": *on
      "allow_local_requests_from_*": *off
      "default_*_visibility": {judge: ranked, ranks: [public, internal, private]}
      restricted_visibility_levels: {judge: guards}

  "gitlab_*branch_protection":
    controls:
      project: *pinned
      branch: *pinned
      push_access_level: &who_may {judge: ranked, ranks: [developer, maintainer, admin, no one], default: maintainer}
      merge_access_level: *who_may
      unprotect_access_level: *who_may
      "allowed_to_*.access_level":
        &listed {judge: ranked, ranks: [developer, maintainer, admin, no one], default: no one}
      "allowed_to_*_id": &grants {judge: grants}
    computed: &descriptions ["*.access_level_description"]
    guard: high
    holds_nothing: true
  gitlab_tag_protection:
    controls:
      project: *pinned
      tag: *pinned
      create_access_level: *who_may
      allowed_to_create.access_level: *listed
      "allowed_to_create.*_id": *grants
    computed: *descriptions
    guard: high
    holds_nothing: true
  "gitlab_*_protected_environment":
    controls:
      environment: *pinned
      required_approval_count: *higher
      approval_rules.required_approvals: *higher
      "deploy_access_levels*.access_level": *listed
      "deploy_access_levels*_id": *grants
    computed: *descriptions
    guard: high
    holds_nothing: true
  "gitlab_project_container_*_protection": &registry
    controls:
      "minimum_access_level_for_*": {judge: ranked, ranks: [maintainer, owner, admin]}
    guard: high
    holds_nothing: true
  gitlab_project_package_protection_rule: *registry
  gitlab_project_approval_rule:
    controls:
      approvals_required: *higher
      applies_to_all_protected_branches: *on
      user_ids: *grants
      group_ids: *grants
    guard: high
    holds_nothing: true
  gitlab_project_level_mr_approvals:
    controls:
      merge_requests_author_approval: *off
      merge_requests_disable_committers_approval: *on
      disable_overriding_approvers_per_merge_request: *on
      reset_approvals_on_push: *on
    guard: high
    holds_nothing: true
  gitlab_group_level_mr_approvals:
    controls:
      allow_author_approval: *off
      allow_committer_approval: *off
      allow_overrides_to_approver_list_per_merge_request: *off
      retain_approvals_on_push: *off
    guard: high
    holds_nothing: true

  # To join as a developer or less is routine.
  gitlab_project_membership:
    controls:
      access_level: &level {judge: ranked, ranks: [owner, maintainer or master, developer, "*"], default: developer}
    attaches_to: &project {project: gitlab_project}
    holds_nothing: true
  gitlab_project_share_group:
    controls: {group_access: *level}
    attaches_to: *project
    holds_nothing: true
  gitlab_group_membership:
    controls: {access_level: *level}
    attaches_to: &group_id {group_id: gitlab_group}
    holds_nothing: true
  gitlab_group_share_group:
    controls: {group_access: *level}
    attaches_to: *group_id
    holds_nothing: true
  "gitlab_group_*_link":
    controls: {access_level: *level, group_access: *level}
    attaches_to: &group {group: gitlab_group}
    holds_nothing: true
  gitlab_user:
    controls:
      is_admin: {judge: "off", severity: critical}
      is_external: *on
    plain: [skip_confirmation]
  "gitlab_deploy_key*":
    controls: {can_push: *off}
    attaches_to: *project
    holds_nothing: true
  "gitlab_*_token":
    controls:
      scopes: {judge: grants, widens: [api, "write_*", "*_runner", k8s_proxy], critical: [sudo, admin_mode]}
      access_level: {judge: ranked, ranks: [owner, maintainer, developer, "*"]}
  gitlab_project_access_token: {attaches_to: *project}
  gitlab_group_access_token: {attaches_to: *group}
  gitlab_project_job_token_scopes:
    controls: {enabled: *on, target_project_ids: *grants, target_group_ids: *grants}
  gitlab_user_runner:
    controls:
      access_level: {judge: ranked, ranks: [not_protected, ref_protected]}

  "gitlab_*_variable":
    controls: {protected: *on, masked: *on, hidden: *on, environment_scope: {judge: grants, widens: ["\\*"]}}
  "gitlab_*_hook":
    controls:
      enable_ssl_verification: {judge: "on", default: "true"}
    computed: [alert_status, disabled_until]
    plain: ["*_events"]
    holds_nothing: true
  "gitlab_*_label": &setting {holds_nothing: true}
  "gitlab_*_badge": *setting
  gitlab_pipeline_schedule: *setting
