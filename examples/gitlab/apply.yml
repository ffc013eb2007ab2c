# Applies what was merged, if passing decisions cover all of it. Include this file beside drift-gate.yml.
drift-gate-apply:
  extends: .drift-gate-apply
  stage: "deploy"
  variables:
    # The policy's stacks that a push affects. For a pipeline that is started by hand, all of them.
    GATE_APPLY: affected
    GIT_DEPTH: "0"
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
      export AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN="${GATE_APPLY_AWS_ROLE:?Set this CI/CD variable.}"
      export AWS_REGION="${AWS_REGION:-${AWS_DEFAULT_REGION:-us-east-1}}"
