# Plans every stack, keeps one issue up to date, and keeps the reports as artifacts. See docs/scanning.md.
# Set the variable GITLAB_TOKEN, and add a daily schedule under Build > Pipeline schedules.
include:
  - project: GROUP/drift-gate
    file: .gitlab-ci-template.yml

variables:
  # Every stack, with spaces between them.
  SCAN_STACKS: envs/prod envs/test

scan-plans:
  image:
    name: hashicorp/terraform:latest
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  # Give this job a cloud role that can only read.
  script:
    - rm -rf gate-plans
    # A stack that fails leaves an empty plan. The scan names it, and reports on the others.
    - |
      for stack in $SCAN_STACKS; do
        plans="$PWD/gate-plans/$stack"
        mkdir -p "$plans"
        (
          cd "$stack" &&
            terraform init -input=false >&2 &&
            terraform plan -input=false -lock=false -out="$plans/tfplan" > /dev/null &&
            terraform show -json "$plans/tfplan" &&
            # The gate ships the schemas of HashiCorp's providers, which are also the slow ones to print.
            if grep -s '^provider' .terraform.lock.hcl | grep -qv /hashicorp/; then
              terraform providers schema -json > "$plans/tfplan.schema.json"
            fi
        ) < /dev/null > "$plans/tfplan.json" || echo "The plan of $stack failed."
      done
  artifacts:
    # A plan holds secrets in clear text, so keep it out of the UI and the API.
    access: none
    expire_in: 1 day
    paths: ["gate-plans/**/tfplan*.json", "**/.terraform/modules/"]

scan:
  extends: .drift-gate-scan
  needs: [scan-plans]
  rules:
    # After a failed job too, so that the issue says so.
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  variables:
    GATE_PLAN: gate-plans
    # On AWS, give this job a role that can only read, and add: --audit-log cloudtrail --inventory aws
    GATE_ARGS: --every 1d
