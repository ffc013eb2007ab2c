# Applies what was merged, if passing decisions cover all of it, and records what came of that.
name: Drift Gate apply

on:
  push:
    branches: ["main"]
  workflow_dispatch:
    inputs:
      override:
        description: Only if GitHub's API or the ledger is down - why this cannot wait
        type: string

permissions: {}

jobs:
  # The stacks that a push affects. For a run that is started by hand, all of them.
  stacks:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      stacks: ${{ steps.list.outputs.stacks }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0

      - id: list
        uses: OWNER/drift-gate@main
        with:
          command: stacks
          since: ${{ github.event.before }}

  apply:
    needs: stacks
    if: needs.stacks.outputs.stacks != '[]'
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.stacks.outputs.stacks) }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # Limit this environment to the default branch, and let the role that applies trust only it. If it has
    # GATE_SIGNING_KEY, the job that decides on pull requests needs that key too.
    environment: drift-gate-apply
    concurrency:
      group: drift-gate-apply-${{ matrix.stack }}
      cancel-in-progress: false
    permissions:
      contents: write # the code and the policy; write, for a ledger on a branch
      id-token: write # signing in to the cloud with OIDC
      pull-requests: write # the approvals, and what the comment says of the apply
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false

      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.GATE_APPLY_AWS_ROLE }}
          aws-region: us-east-1

      - name: Plan
        uses: OWNER/drift-gate@main
        with:
          command: plan
          stack: ${{ matrix.stack }}
          plan: ${{ runner.temp }}/before
          args: --lock

      - name: Verify
        id: verify
        uses: OWNER/drift-gate@main
        with:
          command: verify
          plan: ${{ runner.temp }}/before
          override: ${{ inputs.override }}
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
          # If the gate comments as a GitHub App, add: args: --account 'NAME[bot]'

      - name: Apply
        env:
          STACK: ${{ matrix.stack }}
        run: sh "$RUNNER_TEMP/before/$STACK/apply.sh"

      - name: Plan again
        id: again
        # After a failed apply too, so that the next one knows what is left.
        if: ${{ !cancelled() && steps.verify.outcome == 'success' }}
        uses: OWNER/drift-gate@main
        with:
          command: plan
          stack: ${{ matrix.stack }}
          plan: ${{ runner.temp }}/after
          args: --lock

      - name: Confirm
        if: ${{ !cancelled() && steps.again.outcome == 'success' }}
        uses: OWNER/drift-gate@main
        with:
          command: confirm
          plan: ${{ runner.temp }}/after
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}

      - name: Keep the records that the ledger has not taken
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: gate-pending-${{ strategy.job-index }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/drift-gate-pending
          if-no-files-found: ignore
