# Runs the pull request's code, so it gets no token that can write. Only the masked report leaves it.
name: Drift Gate plan

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, stacked]
  merge_group:

permissions: {}

jobs:
  plan:
    # Of the edits, only a new base branch changes the plan.
    if: github.event.action != 'edited' || github.event.changes.base
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # List the same stacks under `stacks` in the policy, so that a missing report is noticed.
        stack: [envs/prod, envs/staging]
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      # Sign in to your cloud here, with a role that can only read.

      - name: Plan
        working-directory: ${{ matrix.stack }}
        run: |
          terraform init -input=false
          terraform plan -input=false -lock=false -out="$RUNNER_TEMP/tfplan"
          terraform show -json "$RUNNER_TEMP/tfplan" > "$RUNNER_TEMP/plan.json"
          # The gate ships the schemas of HashiCorp's providers, which are also the slow ones to print.
          if grep -s '^provider' .terraform.lock.hcl | grep -qv /hashicorp/; then
            terraform providers schema -json > "$RUNNER_TEMP/plan.schema.json"
          fi

      - name: Report
        id: gate
        uses: OWNER/drift-gate@main
        with:
          plan: ${{ runner.temp }}/plan.json
          source: ${{ matrix.stack }}
          publish: false
          fail-on: never

      - uses: actions/upload-artifact@v4
        with:
          name: gate-report-${{ strategy.job-index }}
          path: ${{ steps.gate.outputs.report }}
          overwrite: true
          retention-days: 7
