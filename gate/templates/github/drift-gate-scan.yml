<% import "github/parts.yml" as parts with context %>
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
<< parts.contents() >>
<< parts.id_token() >>
      issues: write # the tracking issue
      pull-requests: read # whether earlier approvals still stand
    steps:
<< parts.checkout() >>

<< parts.prepare("PLAN") >>

      - name: Plan every stack
        uses: << action >>
        with:
          command: plan
          plan: ${{ runner.temp }}/plans
          args: --quiet

      - name: Scan
        # After a failed plan too. The scan names that stack, and reports on the others.
        if: ${{ !cancelled() }}
        uses: << action >>
        with:
          command: scan
          plan: ${{ runner.temp }}/plans
<< parts.secrets() >>
          # For a pull request that codifies each stack's drift, add --pull-requests, and give this step the input
          # fix-token, or this job contents: write and pull-requests: write.
          # On AWS, add: --audit-log cloudtrail --inventory aws
          args: --out gate-scan --every 1d

      - uses: << upload >>
        if: ${{ !cancelled() }}
        with:
          name: drift-scan
          path: gate-scan/
