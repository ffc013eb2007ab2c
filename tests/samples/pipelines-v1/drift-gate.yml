# Once this is merged, make the status "gate" required on your default branch.
name: Drift Gate

on:
  pull_request:
    # "edited" is how GitHub reports a new base branch.
    types: [opened, synchronize, reopened, edited]
  pull_request_review:
    types: [submitted, edited, dismissed]
  merge_group:

permissions: {}

jobs:
  plan:
    # A new title, or a review that only comments, cannot change the decision.
    if: >-
      github.event.pull_request.state != 'closed'
      && !(github.event_name == 'pull_request' && github.event.action == 'edited' && !github.event.changes.base)
      && github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # One run at a time. On the job, not the workflow, so that a skipped run cannot displace a waiting one.
    concurrency:
      group: drift-gate-${{ github.event.pull_request.number || github.sha }}
      cancel-in-progress: false
    permissions:
      contents: read # the code, and the base branch's policy; write, for a ledger on a branch
      pull-requests: write # the comment
      statuses: write # the status
    env:
      # One folder a line.
      STACKS: |
        .
    steps:
      - name: Hold the merge while this runs
        # Running an old job again must not hold a newer result. A fork's token cannot write.
        if: github.run_attempt == 1
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
        run: gh api "repos/$GITHUB_REPOSITORY/statuses/$COMMIT" -f state=pending -f context=gate --silent

      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      # Sign in to your cloud here, with a role that can only read.

      - name: Plan
        # Outside the checkout, where a committed file cannot stand in for a plan that failed.
        run: |
          printf %s "$STACKS" | while read -r stack; do
            plans="$RUNNER_TEMP/plans/$stack"
            mkdir -p "$plans"
            (
              cd "$stack"
              terraform init -input=false
              terraform plan -input=false -lock=false -out="$plans/tfplan"
              terraform show -json "$plans/tfplan" > "$plans/tfplan.json"
            ) < /dev/null
          done

      - name: Gate
        # After a failed plan too, so that the status says so.
        if: ${{ !cancelled() }}
        uses: OWNER/drift-gate@main
        with:
          plan: ${{ runner.temp }}/plans
          expect: ${{ env.STACKS }}
          # Each of these secrets is optional.
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
