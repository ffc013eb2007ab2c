# Once this is merged, make the status "gate" required on your default branch.
name: Drift Gate

on:
  pull_request:
    # "edited" is how GitHub reports a new base branch, and "stacked" that a stack's trunk now decides the merge.
    types: [opened, synchronize, reopened, edited, stacked]
  pull_request_review:
    types: [submitted, edited, dismissed]
  merge_group:

permissions: {}

jobs:
  # Counts a review on the report that the last plan left. If that will not do, the next job plans again.
  review:
    if: >-
      github.event_name == 'pull_request_review' && github.run_attempt == 1
      && github.event.pull_request.state != 'closed' && github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    # One job at a time for a commit. On the job, not the workflow, so that a skipped run cannot displace a waiting one.
    concurrency:
      group: drift-gate-${{ github.event.pull_request.head.sha }}
      cancel-in-progress: false
    permissions:
      contents: read # the code and the policy; write, for a ledger on a branch
      pull-requests: write # the comment
      statuses: write # the status
    outputs:
      decision: ${{ steps.gate.outputs.decision }}
    steps:
      - name: Hold the merge while this runs
        # Running an old job again must not hold a newer result. A fork's token cannot write.
        if: github.run_attempt == 1
        continue-on-error: true
        env:
          TOKEN: ${{ github.token }}
          COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
        run: >-
          curl --fail --silent --show-error --output /dev/null --header "Authorization: Bearer $TOKEN"
          --data '{"state": "pending", "context": "gate"}' "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/statuses/$COMMIT"

      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/drift-gate-kept.json
          key: drift-gate-${{ github.event.pull_request.head.sha }}-${{ github.run_id }}
          restore-keys: drift-gate-${{ github.event.pull_request.head.sha }}-

      - name: Gate
        id: gate
        uses: OWNER/drift-gate@main
        with:
          command: recheck
          keep: ${{ runner.temp }}/drift-gate-kept.json
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}

  plan:
    needs: review
    # A new title, or a review that only comments, cannot change the decision.
    if: >-
      !cancelled() && !contains(fromJSON('["pass", "needs_approval", "block"]'), needs.review.outputs.decision)
      && github.event.pull_request.state != 'closed' && github.event.review.state != 'commented'
      && !(github.event_name == 'pull_request' && github.event.action == 'edited' && !github.event.changes.base)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: drift-gate-${{ github.event.pull_request.head.sha || github.sha }}
      cancel-in-progress: false
    permissions:
      contents: read # the code and the policy; write, for a ledger on a branch
      id-token: write # signing in to the cloud with OIDC
      pull-requests: write # the comment
      statuses: write # the status
    steps:
      - name: Hold the merge while this runs
        # Running an old job again must not hold a newer result. A fork's token cannot write.
        if: github.run_attempt == 1
        continue-on-error: true
        env:
          TOKEN: ${{ github.token }}
          COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
        run: >-
          curl --fail --silent --show-error --output /dev/null --header "Authorization: Bearer $TOKEN"
          --data '{"state": "pending", "context": "gate"}' "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/statuses/$COMMIT"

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

      - name: Gate
        # After a failed plan too, so that the status says so.
        if: ${{ !cancelled() }}
        id: gate
        uses: OWNER/drift-gate@main
        with:
          plan: ${{ runner.temp }}/plans
          keep: ${{ runner.temp }}/drift-gate-kept.json
          # Each of these secrets is optional.
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}

      - name: Keep the masked report for a review
        if: ${{ !cancelled() && github.event.pull_request && steps.gate.outputs.report }}
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/drift-gate-kept.json
          key: drift-gate-${{ github.event.pull_request.head.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
