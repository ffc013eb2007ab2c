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
    # Limit this environment to the default branch, and keep GATE_SIGNING_KEY and the cloud role in it.
    environment: drift-gate-scan
    concurrency:
      group: drift-gate-scan
      cancel-in-progress: false
    permissions:
      contents: write # a ledger on a branch; otherwise read
      issues: write # the tracking issue
      pull-requests: read # whether earlier approvals still stand
      # id-token: write, to sign in to your cloud with OIDC
    env:
      # Every stack, one folder a line.
      STACKS: |
        envs/prod
        envs/test
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      # Sign in to your cloud here, with a role that can only read.

      - name: Plan
        # A stack that fails leaves no plan. The scan names it, and reports on the others.
        run: |
          printf %s "$STACKS" | while read -r stack; do
            plans="$RUNNER_TEMP/plans/$stack"
            mkdir -p "$plans"
            (
              cd "$stack" &&
                terraform init -input=false &&
                terraform plan -input=false -lock=false -out="$plans/tfplan" > /dev/null &&
                terraform show -json "$plans/tfplan" > "$plans/tfplan.json" &&
                # The gate ships the schemas of HashiCorp's providers, which are also the slow ones to print.
                if grep -s '^provider' .terraform.lock.hcl | grep -qv /hashicorp/; then
                  terraform providers schema -json > "$plans/tfplan.schema.json"
                fi
            ) < /dev/null || echo "The plan of $stack failed."
          done

      - name: Scan
        if: ${{ !cancelled() }}
        uses: OWNER/drift-gate@main
        with:
          command: scan
          plan: ${{ runner.temp }}/plans
          expect: ${{ env.STACKS }}
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
          # On AWS, add: --audit-log cloudtrail --inventory aws
          args: --out gate-scan --every 1d

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: drift-scan
          path: gate-scan/
