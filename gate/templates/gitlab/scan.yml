<% import "gitlab/parts.yml" as parts with context %>
# Plans every stack, keeps one issue up to date, and keeps the reports as artifacts. See docs/scanning.md.
# Include this file beside drift-gate.yml, and add a daily schedule under Build > Pipeline schedules.
drift-gate-scan-plan:
  extends: .drift-gate-plan
  stage: << plan_stage | quoted >>
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GATE_PLAN_ARGS: --quiet
<% if has_submodules %>
    GIT_SUBMODULE_STRATEGY: recursive
<% endif %>
<< parts.prepare("PLAN") >>

drift-gate-scan:
  extends: .drift-gate-scan
  stage: << deploy_stage | quoted >>
  needs: [drift-gate-scan-plan]
  rules:
    # After a failed plan too. The scan names that stack, and reports on the others.
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  variables:
    GATE_PLAN: gate-plans
<% if has_submodules %>
    GIT_SUBMODULE_STRATEGY: recursive
<% endif %>
    # For a merge request that codifies each stack's drift, add: --pull-requests
    # On AWS, give this job a role that can only read, and add: --audit-log cloudtrail --inventory aws
    GATE_ARGS: --every 1d
