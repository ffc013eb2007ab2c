<% import "gitlab/parts.yml" as parts with context %>
# Set the variable GITLAB_TOKEN. Once this is merged, turn on "Pipelines must succeed".
include:
<% if origin.host == "github.com" %>
  - remote: https://raw.githubusercontent.com/<< origin.path >>/<< origin.ref >>/.gitlab-ci-template.yml
<% else %>
  - project: << origin.path >>
    ref: << origin.ref | quoted >>
    file: .gitlab-ci-template.yml
<% endif %>

# Where each job of the template gets Drift Gate. Keep the ref the same as the include's.
variables:
<% if origin.host == "github.com" %>
  GATE_REPOSITORY: << origin.url >>
<% else %>
  GATE_PROJECT: << origin.path >>
<% endif %>
  GATE_REF: << origin.ref | quoted >>
<% if wraps_terraform %>
  TG_TF_PATH: terraform
<% endif %>
<% if adds_workflow %>

# GitLab lets only a merge request's own pipeline hold the merge. These rules bring the jobs that have none into it.
workflow:
  rules:
<% if skips_branch_pipelines %>
    # They need not run a second time for its branch.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
<% endif %>
    - when: always
<% endif %>

drift-gate-plan:
  extends: .drift-gate-plan
  stage: << plan_stage | quoted >>
<% if has_submodules %>
  variables:
    GIT_SUBMODULE_STRATEGY: recursive
<% endif %>
<< parts.prepare("PLAN") >>

drift-gate:
  extends: .drift-gate
  needs: [drift-gate-plan]
  variables:
    GATE_PLAN: gate-plans
<% if has_submodules %>
    GIT_SUBMODULE_STRATEGY: recursive
<% endif %>

drift-gate-baseline:
  stage: << plan_stage | quoted >>
