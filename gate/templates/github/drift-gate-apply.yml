<% import "github/parts.yml" as parts with context %>
# Applies what was merged, if passing decisions cover all of it, and records what came of that.
name: Drift Gate apply

on:
  push:
    branches: [<< branch | quoted >>]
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
<< parts.checkout(history=true) >>

      - id: list
        uses: << action >>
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
<< parts.contents() >>
<< parts.id_token() >>
      pull-requests: write # the approvals, and what the comment says of the apply
    steps:
<< parts.checkout() >>

<< parts.prepare("APPLY") >>

      - name: Plan
        uses: << action >>
        with:
          command: plan
          stack: ${{ matrix.stack }}
          plan: ${{ runner.temp }}/before
          args: --lock

      - name: Verify
        id: verify
        uses: << action >>
        with:
          command: verify
          plan: ${{ runner.temp }}/before
          override: ${{ inputs.override }}
<< parts.secrets() >>
          # If the gate comments as a GitHub App, add: args: --account 'NAME[bot]'

      - name: Apply
        env:
          STACK: ${{ matrix.stack }}
        run: sh "$RUNNER_TEMP/before/$STACK/apply.sh"

      - name: Plan again
        id: again
        # After a failed apply too, so that the next one knows what is left.
        if: ${{ !cancelled() && steps.verify.outcome == 'success' }}
        uses: << action >>
        with:
          command: plan
          stack: ${{ matrix.stack }}
          plan: ${{ runner.temp }}/after
          args: --lock

      - name: Confirm
        if: ${{ !cancelled() && steps.again.outcome == 'success' }}
        uses: << action >>
        with:
          command: confirm
          plan: ${{ runner.temp }}/after
<< parts.secrets() >>

      - name: Keep the records that the ledger has not taken
        if: always()
        uses: << upload >>
        with:
          name: gate-pending-${{ strategy.job-index }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/drift-gate-pending
          if-no-files-found: ignore
