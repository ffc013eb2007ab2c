# Plans every stack, keeps one issue up to date, and keeps the reports as artifacts. See docs/scanning.md.
# Include this file beside drift-gate.yml, and add a daily schedule under Build > Pipeline schedules.
drift-gate-scan-plan:
  extends: .drift-gate-plan
  stage: "test"
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GATE_PLAN_ARGS: --quiet
  image:
    name: hashicorp/terraform:latest
    entrypoint: [""]
  id_tokens:
    GATE_AWS_TOKEN:
      aud: sts.amazonaws.com
  # Signs in to the cloud with OIDC.
  before_script:
    - |
      AWS_WEB_IDENTITY_TOKEN_FILE=$(mktemp)
      echo "$GATE_AWS_TOKEN" | tr -d '\n' > "$AWS_WEB_IDENTITY_TOKEN_FILE"
      export AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN="${GATE_PLAN_AWS_ROLE:?Set this CI/CD variable.}"
      export AWS_REGION="${AWS_REGION:-${AWS_DEFAULT_REGION:-us-east-1}}"

drift-gate-scan:
  extends: .drift-gate-scan
  stage: "deploy"
  needs: [drift-gate-scan-plan]
  rules:
    # After a failed plan too. The scan names that stack, and reports on the others.
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  variables:
    GATE_PLAN: gate-plans
    # For a merge request that codifies each stack's drift, add: --pull-requests
    # On AWS, give this job a role that can only read, and add: --audit-log cloudtrail --inventory aws
    GATE_ARGS: --every 1d
