# Plans every stack each night, keeps one issue up to date, and uploads the reports. See docs/scanning.md.
name: Drift Gate scan

on:
  schedule:
    # Not on the hour, when GitHub is most likely to delay or drop a run.
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # Limit this environment to the default branch, and keep GATE_SIGNING_KEY in it. Give it no required reviewers.
    environment: drift-gate
    concurrency:
      group: drift-gate-scan
      cancel-in-progress: false
    permissions:
      contents: write # the code and the policy; write, for a ledger on a branch
      id-token: write # signing in to the cloud with OIDC
      issues: write # the tracking issue
      pull-requests: read # whether earlier approvals still stand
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

      - name: Plan every stack
        uses: OWNER/drift-gate@main
        with:
          command: plan
          plan: ${{ runner.temp }}/plans
          args: --quiet

      - name: Scan
        # After a failed plan too. The scan names that stack, and reports on the others.
        if: ${{ !cancelled() }}
        uses: OWNER/drift-gate@main
        with:
          command: scan
          plan: ${{ runner.temp }}/plans
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
          # For a pull request that codifies each stack's drift, add --pull-requests, and give this step the input
          # fix-token, or this job contents: write and pull-requests: write.
          # On AWS, add: --audit-log cloudtrail --inventory aws
          args: --out gate-scan --every 1d

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: drift-scan
          path: gate-scan/
