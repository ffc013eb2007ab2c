# Drift Gate for GitLab CI. Include this file, and extend one of the jobs below. docs/gitlab.md has the rest.
#
#   GITLAB_TOKEN     an access token with the api scope: masked, and not protected
#   GATE_PLAN        plans, folders or patterns, separated by spaces (default: plan.json)
#   GATE_ARGS        more options for the gate
#   GATE_EXTRAS      azure, google or both: installs what --audit-log azure or --audit-log google needs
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
  # The images of Terraform and OpenTofu are Alpine, and have no Python.
  if command -v apk > /dev/null && ! { command -v git && python3 -I -c 'import pip'; } > /dev/null 2>&1; then
    apk add --quiet --no-cache git python3 py3-pip
  fi
  gate_server=${CI_REPOSITORY_URL:-}
  gate_server=${gate_server%/"$CI_PROJECT_PATH".git}
  gate_project=${GATE_PROJECT:-${CI_PROJECT_PATH%%/*}/drift-gate}
  git init --quiet "$gate_home/code"
  if [ -n "${CI_SERVER_TLS_CA_FILE:-}" ]; then
    git -C "$gate_home/code" config "http.$CI_SERVER_URL.sslCAInfo" "$CI_SERVER_TLS_CA_FILE"
  fi
  if ! git -C "$gate_home/code" fetch --quiet --depth 1 \
    "${GATE_REPOSITORY:-$gate_server/$gate_project.git}" "${GATE_REF:-main}"; then
    echo "Error: Drift Gate could not be fetched. git's own message is above. Check GATE_REF, and GATE_REPOSITORY" \
      "if you set it. If not, the project $gate_project (GATE_PROJECT) must hold it, and have $CI_PROJECT_PATH on" \
      "its job token allowlist, and whoever started this job must be able to read that project." >&2
    exit 2
  fi
  git -C "$gate_home/code" checkout --quiet FETCH_HEAD
  sh "$gate_home/code/scripts/install" python3 "$gate_home/python"
  gate() { "$gate_home/python/bin/python" -I -m gate "$@"; }
  set -f # The gate expands patterns itself.

# Plans the policy's stacks: in a merge request, those that it affects. Give it an image that has Terraform.
.drift-gate-plan:
  extends: .drift-gate-common
  stage: test
  script:
    - *drift-gate-install
    - rm -rf gate-plans
    - gate plan --out gate-plans ${GATE_TOOL:+"--tool=$GATE_TOOL"} ${GATE_PLAN_ARGS:-}
  artifacts:
    when: always
    # A plan holds secrets in clear text, so keep it out of the UI and the API.
    access: none
    # Longer than max_plan_age, so that a late retry of the gate can start, and say that the plan is too old.
    expire_in: 1 week
    paths: [gate-plans/drift-gate-stacks.txt, "gate-plans/**/tfplan*.json", "**/.terraform/modules/"]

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

# Plans, verifies, applies and confirms the stack GATE_STACK, or with GATE_APPLY: affected, each stack that a push
# affects. Its image needs Terraform too.
.drift-gate-apply:
  extends: .drift-gate-common
  # A pipeline whose jobs are all in .post does not start.
  stage: deploy
  rules:
    - if: $GATE_RESOURCE || $CI_PIPELINE_SOURCE == "schedule"
      when: never
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: drift-gate-apply-$GATE_STACK
  interruptible: false
  script:
    - *drift-gate-install
    - |
      if [ "${GATE_APPLY:-}" = affected ]; then
        since=$(test "$CI_PIPELINE_SOURCE" != push || echo "${CI_COMMIT_BEFORE_SHA:-}")
        gate stacks --since="$since" > "$gate_home/stacks"
      else
        echo "${GATE_STACK:-.}" > "$gate_home/stacks"
      fi
      plan() {
        gate plan --stack="$stack" --out="$gate_home/$1" --lock ${GATE_TOOL:+"--tool=$GATE_TOOL"} ${GATE_PLAN_ARGS:-}
      }
      apply() {
        plan before || return
        gate verify "$gate_home/before" --pending gate-pending ${GATE_ARGS:-} ${GATE_VERIFY_ARGS:-} \
          ${GATE_OVERRIDE:+"--override=$GATE_OVERRIDE"} || return
        # A failed apply is confirmed too, so that the next one knows what is left.
        applied=0
        sh "$gate_home/before/$stack/apply.sh" || applied=$?
        plan after || return
        gate confirm "$gate_home/after" --pending gate-pending ${GATE_ARGS:-} || return
        return "$applied"
      }
      rm -rf gate-pending
      failed=0
      while read -r stack; do apply < /dev/null || failed=$?; done < "$gate_home/stacks"
      exit "$failed"
  artifacts:
    when: on_failure
    paths: [gate-pending/]

# Records an emergency change, from the form that examples/gitlab/authorize.yml defines.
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
        --ticket="${GATE_TICKET:-}" --window="${GATE_WINDOW:-}" --stack="${GATE_RESOURCE_STACK:-${GATE_STACK:-}}" \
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
