# Set the variable GITLAB_TOKEN. Once this is merged, turn on "Pipelines must succeed".
include:
  - project: acme/drift-gate
    ref: "main"
    file: .gitlab-ci-template.yml

# Where each job of the template gets Drift Gate. Keep the ref the same as the include's.
variables:
  GATE_PROJECT: acme/drift-gate
  GATE_REF: "main"

drift-gate-plan:
  stage: "test"
  before_script: []
  image:
    name: hashicorp/terraform:latest
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # One folder a line.
    STACKS: |
      envs/prod
  # Give this job a cloud role that can only read.
  script:
    - rm -rf gate-plans
    - |
      echo "$STACKS" | grep . | while read -r stack; do
        plans="$PWD/gate-plans/$stack"
        mkdir -p "$plans"
        (
          cd "$stack"
          terraform init -input=false
          terraform plan -input=false -lock=false -out="$plans/tfplan"
          terraform show -json "$plans/tfplan" > "$plans/tfplan.json"
        ) < /dev/null
      done
  artifacts:
    # A plan holds secrets in clear text, so keep it out of the UI and the API.
    access: none
    expire_in: 1 day
    paths: ["gate-plans/**/tfplan.json", "**/.terraform/modules/"]

drift-gate:
  extends: .drift-gate
  needs: [drift-gate-plan]
  variables:
    GATE_PLAN: gate-plans

drift-gate-baseline:
  stage: "test"
