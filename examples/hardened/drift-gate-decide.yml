# Always runs from the default branch, and never checks the pull request out. It has no cloud access.
name: Drift Gate decide

on:
  workflow_run:
    workflows: [Drift Gate plan, Drift Gate review]
    types: [completed]

permissions: {}

jobs:
  decide:
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    # Limit this environment to the default branch, and keep GATE_SIGNING_KEY in it. Give it no required reviewers.
    environment: drift-gate
    concurrency:
      group: drift-gate-decide-${{ github.event.workflow_run.head_sha }}
      cancel-in-progress: false
    permissions:
      actions: read # the report
      contents: read # the code and the policy; write, for a ledger on a branch
      pull-requests: write # the comment
      statuses: write # the status
    steps:
      # The default branch's code shows which stacks call a changed module. None of it is run.
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Fetch the report of this commit's latest plan
        id: plan
        env:
          TOKEN: ${{ github.token }}
          COMMIT: ${{ github.event.workflow_run.head_sha }}
        # A plan that is still running starts this workflow again when it ends. One that failed gives no report.
        run: |
          cd "$RUNNER_TEMP"
          get() {
            curl --fail --silent --show-error --location --retry 3 --header "Authorization: Bearer $TOKEN" \
              --output "$1" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/$2"
          }
          get runs.json "workflows/drift-gate-plan.yml/runs?head_sha=$COMMIT&per_page=100"
          jq '[.workflow_runs[] | select(.conclusion != "skipped")] | max_by(.id)' runs.json > run.json
          conclusion=$(jq --raw-output '.conclusion // ""' run.json)
          echo "conclusion=$conclusion" >> "$GITHUB_OUTPUT"
          if [ "$conclusion" = success ]; then
            get artifacts.json "runs/$(jq .id run.json)/artifacts?name=gate-report"
            get report.zip "artifacts/$(jq '.artifacts | max_by(.created_at).id' artifacts.json)/zip"
            unzip -p report.zip '*.json' > report.json
          fi

      - name: Decide
        # After a failed step too, so that the status says so.
        if: failure() || steps.plan.outputs.conclusion != ''
        uses: OWNER/drift-gate@main
        with:
          reports: ${{ runner.temp }}/report.json
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
