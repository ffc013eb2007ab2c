# A new protection only adds to what a repository has, so it does not attach to it. What it covers is pinned instead.
types:
  github_repository:
    controls:
      visibility: {judge: ranked, ranks: [public, internal, private], critical: [public]}
      private: {judge: "on", severity: critical, default: "true"}
      allow_forking: &off {judge: "off"}
      vulnerability_alerts: &on {judge: "on"}
      "security_and_analysis.*.status": {judge: ranked, ranks: [disabled, enabled]}
      # Protections name a branch, and the new default may have none.
      default_branch: &pinned {judge: pinned}
    plain: [ignore_vulnerability_alerts_during_read, web_commit_signoff_required, allow_auto_merge, allow_update_branch]
    state_only: [auto_init, gitignore_template, license_template, ignore_vulnerability_alerts_during_read]
  github_branch_default:
    controls: {branch: *pinned}
    holds_nothing: true
  github_repository_vulnerability_alerts: &scanner
    controls:
      enabled: &on_unless_set {judge: "on", default: "true"}
    guard: high
    holds_nothing: true
  github_repository_dependabot_security_updates: *scanner
  github_repository_pages:
    controls: {public: *off, https_enforced: *on}
  "github_*_webhook":
    controls: {configuration.insecure_ssl: *off}
    holds_nothing: true

  "github_branch_protection*":
    controls:
      enforce_admins: *on
      require_signed_commits: *on
      require_conversation_resolution: *on
      required_status_checks.strict: *on
      required_status_checks.contexts: &guards {judge: guards}
      required_pull_request_reviews.required_approving_review_count: &higher {judge: higher}
      required_pull_request_reviews.dismiss_stale_reviews: *on
      required_pull_request_reviews.require_code_owner_reviews: *on
      required_pull_request_reviews.require_last_push_approval: *on
    guard: high
    holds_nothing: true
  github_branch_protection:
    controls:
      repository_id: *pinned
      pattern: *pinned
      allows_deletions: *off
      allows_force_pushes: *off
      lock_branch: *on
      force_push_bypassers: &grants {judge: grants}
      # Until the first name, everyone may.
      push_restrictions: &only {judge: grants, default: "*"}
      restrict_pushes.blocks_creations: *on
      restrict_pushes.push_allowances: *only
      required_pull_request_reviews.restrict_dismissals: *on
      required_pull_request_reviews.dismissal_restrictions: *only
      required_pull_request_reviews.pull_request_bypassers: *grants
    plain: [required_linear_history]
  github_branch_protection_v3:
    controls:
      repository: *pinned
      branch: *pinned
      required_status_checks.checks: *guards
      "required_pull_request_reviews.dismissal_*": *grants
      "required_pull_request_reviews.bypass_pull_request_allowances.*": *grants
      "restrictions.*": *grants
  github_repository_tag_protection: {guard: high, holds_nothing: true}
  "github_*_ruleset":
    controls:
      enforcement: {judge: ranked, ranks: [disabled, evaluate, active]}
      target: *pinned
      repository: *pinned
      bypass_actors.actor_type: *grants
      bypass_actors.actor_id: *grants
      bypass_actors.bypass_mode: {judge: ranked, ranks: [exempt, always, pull_request, nobody], default: nobody}
      conditions.ref_name.include: *guards
      conditions.ref_name.exclude: *grants
      conditions.repository_name.include: *guards
      conditions.repository_name.exclude: *grants
      conditions.repository_property.exclude: *grants
      conditions.repository_id: *guards
      # Each of these forbids what it names.
      rules.creation: *on
      rules.update: *on
      rules.deletion: *on
      rules.non_fast_forward: *on
      rules.required_signatures: *on
      rules.pull_request.required_approving_review_count: *higher
      rules.pull_request.dismiss_stale_reviews_on_push: *on
      rules.pull_request.require_code_owner_review: *on
      rules.pull_request.require_last_push_approval: *on
      rules.pull_request.required_review_thread_resolution: *on
      rules.pull_request.required_reviewers.minimum_approvals: *higher
      rules.required_status_checks.required_check: *guards
      rules.required_status_checks.strict_required_status_checks_policy: *on
      rules.required_deployments.required_deployment_environments: *guards
      rules.required_workflows.required_workflow.path: *guards
      rules.required_code_scanning.required_code_scanning_tool.tool: *guards
      rules.required_code_scanning.required_code_scanning_tool.security_alerts_threshold:
        {judge: ranked, ranks: [none, critical, high_or_higher, medium_or_higher, all]}
      rules.file_path_restriction.restricted_file_paths: *guards
      rules.file_extension_restriction.restricted_file_extensions: *guards
    keys: {bypass_actors: actor_id}
    plain: [rules.required_linear_history, rules.copilot_code_review, rules.merge_queue]
    guard: high
    holds_nothing: true

  github_repository_environment:
    controls:
      # Without its last reviewer, an environment waits for nobody.
      reviewers.users: *guards
      reviewers.teams: *guards
      can_admins_bypass: {judge: "off", default: "true"}
      prevent_self_review: *on
      wait_timer: *higher
      deployment_branch_policy: {judge: present}
  github_repository_environment_deployment_policy:
    controls: {branch_pattern: *grants, tag_pattern: *grants}
    attaches_to: &repository {repository: github_repository}
    holds_nothing: true
  github_repository_deployment_branch_policy:
    controls: {name: *grants}
    attaches_to: *repository
    holds_nothing: true

  github_repository_collaborator:
    controls:
      username: *grants
      permission: &permission {judge: grants, default: pull}
    attaches_to: *repository
    holds_nothing: true
  github_repository_collaborators:
    controls: {user.username: *grants, user.permission: *permission, team.permission: *permission}
    keys: {user: username, team: team_id}
    attaches_to: *repository
    holds_nothing: true
  github_team_repository:
    controls: {permission: *permission}
    attaches_to: *repository
    holds_nothing: true
  github_repository_deploy_key:
    controls: {read_only: *on_unless_set}
    attaches_to: *repository
    holds_nothing: true
  # To join a team or the organization as a plain member is routine.
  github_membership:
    controls:
      role: {judge: ranked, ranks: [admin, member], default: member, critical: [admin]}
    holds_nothing: true
  github_team_membership:
    controls:
      role: &team_role {judge: ranked, ranks: [maintainer, member], default: member}
    attaches_to: {team_id: github_team}
    holds_nothing: true
  github_team_members:
    controls: {members.role: *team_role}
    keys: {members: username}
    holds_nothing: true
  github_team:
    # A team inherits the access of its parent.
    controls: {parent_team_id: *grants}
    plain: [privacy]
  "github_organization_*role":
    controls:
      permissions: *grants
      base_role: {judge: ranked, ranks: [admin, maintain, write, triage, read, none], default: none}
  "github_organization_role_*":
    controls: {role_id: *grants, login: *grants, team_slug: *grants}
    account_wide: true
    holds_nothing: true
  github_organization_security_manager:
    controls: {team_slug: *grants}
    account_wide: true
    holds_nothing: true
  github_enterprise_organization:
    controls: {admin_logins: *grants}
  github_enterprise_ip_allow_list_entry:
    controls:
      ip: {judge: addresses}
    account_wide: true
    holds_nothing: true

  github_organization_settings:
    controls:
      default_repository_permission: {judge: ranked, ranks: [admin, write, read, none], default: read}
      members_can_create_public_repositories: &off_unless_set {judge: "off", default: "true"}
      members_can_create_public_pages: *off_unless_set
      members_can_fork_private_repositories: *off
      "*_enabled_for_new_repositories": *on
    plain: [members_can_create_private_repositories, members_can_create_internal_repositories,
            members_can_create_private_pages, web_commit_signoff_required]
    account_wide: true
  github_enterprise_security_analysis_settings:
    controls: {"*_enabled*": *on}
    guard: high
  "github_*_permissions":
    controls:
      allowed_actions: {judge: ranked, ranks: [all, selected, local_only]}
      allowed_actions_config.patterns_allowed: *grants
      allowed_actions_config.verified_allowed: *off
      sha_pinning_required: *on
      default_workflow_permissions: {judge: ranked, ranks: [write, read], default: read}
      can_approve_pull_request_reviews: *off
    plain: [enabled, enabled_repositories, enabled_organizations]
  "github_*workflow*_permissions": {account_wide: true}
  "github_*_runner_group":
    controls:
      allows_public_repositories: *off
      restricted_to_workflows: *on
      visibility: &shared_with {judge: ranked, ranks: [all, private, selected]}
  # GitHub never returns a secret, so this is all that shows when one is replaced.
  "github_*_secret": {traces: [updated_at]}
  "github_*_organization_secret":
    controls: {visibility: *shared_with, selected_repository_ids: *grants}
  "github_*_organization_secret_repositories":
    controls: {selected_repository_ids: *grants}
    holds_nothing: true

  "github_*_variable": &setting {holds_nothing: true}
  "github_issue_label*": *setting
  github_repository_autolink_reference: *setting
  github_repository_topics: *setting
  github_team_settings: *setting
