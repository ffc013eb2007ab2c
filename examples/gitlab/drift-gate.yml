# Set the variable GITLAB_TOKEN. Once this is merged, turn on "Pipelines must succeed".
include:
  - project: GROUP/drift-gate
    ref: "main"
    file: .gitlab-ci-template.yml

# Where each job of the template gets Drift Gate. Keep the ref the same as the include's.
variables:
  GATE_PROJECT: GROUP/drift-gate
  GATE_REF: "main"

# GitLab lets only a merge request's own pipeline hold the merge. These rules bring the jobs that have none into it.
workflow:
  rules:
    # They need not run a second time for its branch.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: always

drift-gate-plan:
  extends: .drift-gate-plan
  stage: "test"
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

drift-gate:
  extends: .drift-gate
  needs: [drift-gate-plan]
  variables:
    GATE_PLAN: gate-plans

drift-gate-baseline:
  stage: "test"
