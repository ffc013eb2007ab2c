# Applies what was merged, if passing decisions cover all of it, and records what came of that.
name: Drift Gate apply

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      override:
        description: Only if GitHub's API or the ledger is down - why this cannot wait
        type: string

permissions: {}

jobs:
  apply:
    strategy:
      fail-fast: false
      matrix:
        # Your stacks, as under `stacks` in the policy.
        stack: [envs/prod]
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # Limit this environment to the default branch, and keep the cloud role in it. If it has GATE_SIGNING_KEY, the job
    # that decides on pull requests needs that key too.
    environment: drift-gate
    concurrency:
      group: drift-gate-apply-${{ matrix.stack }}
      cancel-in-progress: false
    permissions:
      contents: write # a ledger on a branch; otherwise read
      pull-requests: write # the approvals, and without a ledger, a note of the apply
    env:
      STACK: ${{ matrix.stack }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      # Sign in to your cloud here.

      - name: Plan
        run: |
          terraform -chdir="$STACK" init -input=false
          terraform -chdir="$STACK" plan -input=false -out="$RUNNER_TEMP/tfplan"
          terraform -chdir="$STACK" show -json "$RUNNER_TEMP/tfplan" > "$RUNNER_TEMP/plan.json"

      - name: Verify
        id: verify
        uses: OWNER/drift-gate@main
        with:
          command: verify
          plan: ${{ runner.temp }}/plan.json
          source: ${{ matrix.stack }}
          override: ${{ inputs.override }}
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
          # If the gate comments as a GitHub App, add: args: --account 'NAME[bot]'

      - name: Apply
        run: terraform -chdir="$STACK" apply -input=false "$RUNNER_TEMP/tfplan"

      - name: Plan again
        id: again
        # After a failed apply too, so that the next one knows what is left.
        if: ${{ !cancelled() && steps.verify.outcome == 'success' }}
        run: |
          terraform -chdir="$STACK" plan -input=false -out="$RUNNER_TEMP/after"
          terraform -chdir="$STACK" show -json "$RUNNER_TEMP/after" > "$RUNNER_TEMP/after.json"

      - name: Confirm
        if: ${{ !cancelled() && steps.again.outcome == 'success' }}
        uses: OWNER/drift-gate@main
        with:
          command: confirm
          plan: ${{ runner.temp }}/after.json
          source: ${{ matrix.stack }}
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}

      - name: Keep the records that the ledger has not taken
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: gate-pending-${{ strategy.job-index }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/drift-gate-pending
          if-no-files-found: ignore
