# Set the variable GITLAB_TOKEN. Once this is merged, turn on "Pipelines must succeed".
include:
  @include

# Where each job of the template gets Drift Gate. Keep the ref the same as the include's.
variables:
  @source
  GATE_REF: @ref

drift-gate-plan:
  stage: @stage
  before_script: []
  image:
    name: @image
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # One folder a line.
    STACKS: |
      @stacks
  # Give this job a cloud role that can only read.
  script:
    - rm -rf gate-plans
    - |
      echo "$STACKS" | grep . | while read -r stack; do
        plans="$PWD/gate-plans/$stack"
        mkdir -p "$plans"
        (
          cd "$stack"
          @tool init -input=false
          @tool plan -input=false -lock=false -out="$plans/tfplan"
          @tool show -json "$plans/tfplan" > "$plans/tfplan.json"
          # The gate ships the schemas of HashiCorp's providers, which are also the slow ones to print.
          if grep -s '^provider' .terraform.lock.hcl | grep -qv /hashicorp/; then
            @tool providers schema -json > "$plans/tfplan.schema.json"
          fi
        ) < /dev/null
      done
  artifacts:
    # A plan holds secrets in clear text, so keep it out of the UI and the API.
    access: none
    expire_in: 1 day
    paths: ["gate-plans/**/tfplan*.json", "**/.terraform/modules/"]

drift-gate:
  extends: .drift-gate
  needs: [drift-gate-plan]
  variables:
    GATE_PLAN: gate-plans

drift-gate-baseline:
  stage: @stage
