# Drift Gate for GitLab CI. Include this file, and extend one of the jobs below. docs/gitlab.md has the rest.
#
#   GITLAB_TOKEN     an access token with the api scope: masked, and not protected
#   GATE_PLAN        plans, folders or patterns, separated by spaces (default: plan.json)
#   GATE_ARGS        more options for the gate
#   GATE_PROJECT     the project on this server that holds Drift Gate (default: drift-gate in your top-level group)
#   GATE_REPOSITORY  a git URL to get it from instead
#   GATE_REF         the branch, tag or commit to get (default: main)
#
# The defaults are in the scripts, because variables set here would override your global ones.

.drift-gate-common:
  # The one stage that every pipeline has. With `needs`, a job does not wait for it.
  stage: .post
  image: python:3.12
  before_script: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

# GitLab shows Code Quality findings only against a report from the target branch.
drift-gate-baseline:
  extends: .drift-gate-common
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - echo '[]' > gate-code-quality.json
  artifacts:
    reports:
      codequality: gate-code-quality.json

.drift-gate-install: &drift-gate-install |
  gate_home=$(mktemp -d)
  gate_server=${CI_REPOSITORY_URL:-}
  gate_server=${gate_server%/"$CI_PROJECT_PATH".git}
  gate_project=${GATE_PROJECT:-${CI_PROJECT_PATH%%/*}/drift-gate}
  git init --quiet "$gate_home/code"
  if ! git -C "$gate_home/code" fetch --quiet --depth 1 \
    "${GATE_REPOSITORY:-$gate_server/$gate_project.git}" "${GATE_REF:-main}"; then
    echo "Error: Drift Gate could not be fetched. Check GATE_REF, and GATE_REPOSITORY if you set it. If not, the" \
      "project $gate_project (GATE_PROJECT) must hold it, and have $CI_PROJECT_PATH on its job token allowlist." >&2
    exit 2
  fi
  git -C "$gate_home/code" checkout --quiet FETCH_HEAD
  sh "$gate_home/code/scripts/install" python3 "$gate_home/python"
  gate() { "$gate_home/python/bin/python" -I -m gate "$@"; }
  set -f # The gate expands patterns itself.

# Checks plans that an earlier job made. After an approval, retry this job: it does not plan again.
.drift-gate:
  extends: .drift-gate-common
  # One run at a time for a merge request.
  resource_group: drift-gate-$CI_MERGE_REQUEST_IID
  script:
    - *drift-gate-install
    - >-
      gate check ${GATE_PLAN:-plan.json} ${GATE_ARGS:-}
      --output codequality=gate-code-quality.json --output terraform=gate-terraform.json
  artifacts:
    when: always
    reports:
      codequality: gate-code-quality.json
      terraform: gate-terraform.json

# For many stacks: each job writes a masked report, and one job decides on them all.
.drift-gate-report:
  extends: .drift-gate-common
  script:
    - *drift-gate-install
    - rm -rf gate-reports
    # Only an error fails this job: the decision is another's.
    - >-
      gate check ${GATE_PLAN:-plan.json} ${GATE_ARGS:-} --report-only
      --output "json=gate-reports/$CI_JOB_ID.json" || test -s "gate-reports/$CI_JOB_ID.json"
  artifacts:
    paths: [gate-reports/]

.drift-gate-decide:
  extends: .drift-gate
  script:
    - *drift-gate-install
    - >-
      gate decide "gate-reports/*.json" ${GATE_ARGS:-}
      --output codequality=gate-code-quality.json --output terraform=gate-terraform.json

# Plans, verifies, applies and confirms the folder GATE_STACK. Its image needs GATE_TOOL (default: terraform) too.
.drift-gate-apply:
  extends: .drift-gate-common
  # A pipeline whose jobs are all in .post does not start.
  stage: deploy
  rules:
    - if: $GATE_RESOURCE || $CI_PIPELINE_SOURCE == "schedule"
      when: never
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: drift-gate-apply-$GATE_STACK
  script:
    - *drift-gate-install
    - |
      tool() { "${GATE_TOOL:-terraform}" -chdir="${GATE_STACK:-.}" "$@"; }
      plan() { tool plan -input=false -out="$gate_home/$1" && tool show -json "$gate_home/$1" > "$gate_home/$1.json"; }
      rm -rf gate-pending
      tool init -input=false
      # The gate ships the schemas of HashiCorp's providers, which are also the slow ones to print.
      if grep -s '^provider' "${GATE_STACK:-.}/.terraform.lock.hcl" | grep -qv /hashicorp/; then
        tool providers schema -json > "$gate_home/before.schema.json"
        cp "$gate_home/before.schema.json" "$gate_home/after.schema.json"
      fi
      plan before
      gate verify "$gate_home/before.json" --source "${GATE_STACK:-.}" --pending gate-pending ${GATE_ARGS:-} \
        ${GATE_VERIFY_ARGS:-} ${GATE_OVERRIDE:+"--override=$GATE_OVERRIDE"}
      # A failed apply is confirmed too, so that the next one knows what is left.
      applied=0
      tool apply -input=false "$gate_home/before" || applied=$?
      plan after
      gate confirm "$gate_home/after.json" --source "${GATE_STACK:-.}" --pending gate-pending ${GATE_ARGS:-}
      exit "$applied"
  artifacts:
    when: on_failure
    paths: [gate-pending/]

# Records an emergency change, from the form that examples/gitlab/apply.yml defines.
.drift-gate-authorize:
  extends: .drift-gate-common
  stage: deploy
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "web" && $GATE_RESOURCE
  script:
    - *drift-gate-install
    - |
      after=$(test "${GATE_AFTER:-}" != yes || echo --after)
      end=$(test "${GATE_END:-}" != yes || echo --end)
      gate authorize --resource="$GATE_RESOURCE" --attribute="${GATE_ATTRIBUTE:-}" --reason="${GATE_REASON:-}" \
        --ticket="${GATE_TICKET:-}" --window="${GATE_WINDOW:-}" --stack="${GATE_STACK:-}" \
        --value="${GATE_VALUE:-}" $after $end ${GATE_ARGS:-}

.drift-gate-scan:
  extends: .drift-gate-common
  stage: deploy
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: drift-gate-scan
  script:
    - *drift-gate-install
    - gate scan ${GATE_PLAN:-plan.json} --out gate-scan ${GATE_ARGS:-}
  # What is open is told in the tracking issue.
  allow_failure:
    exit_codes: [3]
  artifacts:
    when: always
    paths: [gate-scan/]
