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
    permissions:
      contents: read
      id-token: write # signing in to the cloud with OIDC
      pull-requests: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false

      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.GATE_PLAN_AWS_ROLE }}
          aws-region: us-east-1

      - name: Plan the affected stacks
        uses: OWNER/drift-gate@main
        with:
          command: plan
          # Outside the checkout, where a committed file cannot stand in for a plan that failed.
          plan: ${{ runner.temp }}/plans

      - name: Report
        id: gate
        uses: OWNER/drift-gate@main
        with:
          plan: ${{ runner.temp }}/plans
          publish: false
          fail-on: never

      - uses: actions/upload-artifact@v7
        with:
          name: gate-report
          path: ${{ steps.gate.outputs.report }}
          overwrite: true
          retention-days: 7
