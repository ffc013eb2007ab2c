name: Drift Gate
description: Holds a Terraform or OpenTofu pull request until drift and risky changes are approved.
branding:
  icon: shield
  color: orange

inputs:
  command:
    description: check, recheck, plan, stacks, verify, confirm, authorize, scan or report.
    default: check
  plan:
    description: >-
      The output of `terraform show -json`. For several stacks, one file, folder or pattern a line. For the command
      plan, the folder to write.
    default: plan.json
  keep:
    description: A file in which check keeps its masked report, and from which recheck decides again after a review.
  since:
    description: For plan and stacks. Only the stacks affected by what differs from this commit.
  audit-log:
    description: >-
      Says who made each change: cloudtrail, azure, google, an s3:// prefix, or a file or folder of exported events.
      For several, one a line.
  live:
    description: A newer refresh-only plan, or aws, to compare the plan with.
  reports:
    description: Stored reports to decide on, in place of plans. One file, folder or pattern a line.
  expect:
    description: The stacks that must report, as a JSON list or one a line. `[]` says that none is affected.
  key:
    description: Gives this gate its own comment, and the status gate/KEY.
  publish:
    description: With false, the step only writes its report.
    default: "true"
  policy:
    description: The policy file, which is read from the base branch. By default .gate/policy.yml, if there is one.
  source:
    description: The Terraform root. By default, the plan's folder.
  stack:
    description: The stack's name. By default, that folder's path in the repository.
  ledger:
    description: A folder, git:BRANCH, git:URL#BRANCH or s3://BUCKET/PREFIX. By default the policy's.
  args:
    description: More options for a command other than check and recheck, written as for a shell. No shell runs them.
  override:
    description: For verify. Why the apply must go ahead although the forge or the ledger is down.
  resource:
    description: For authorize. A cloud id, an ARN or a Terraform address.
  attribute:
    description: For authorize. What changes, with commas between several, or `*`.
  value:
    description: For authorize. The new value, with semicolons between several.
  reason:
    description: For authorize.
  ticket:
    description: For authorize.
  window:
    description: For authorize. For how long, such as 12h.
  after:
    description: For authorize. With true, the change has already been made.
  end:
    description: For authorize. With true, the resource's authorization ends now.
  fail-on:
    description: Which decisions fail the step (block, needs_approval or never). An error always does.
    default: block
  token:
    description: Reads the pull request, and writes the comment and the status.
    default: ${{ github.token }}
  team-token:
    description: Reads team membership, which the workflow's own token cannot.
  ledger-token:
    description: Reads and writes a git ledger in another repository on this server.
  fix-token:
    description: For scan with --pull-requests. Opens them, so that their workflows start by themselves.
  signing-key:
    description: A P-256 private key in PEM form, or awskms://KEY. It signs the ledger's records and the comment's state.
  python:
    description: The interpreter to use, 3.11 or later.
    default: python3

outputs:
  decision:
    description: pass, needs_approval, block or error.
    value: ${{ steps.gate.outputs.decision }}
  enforced-decision:
    description: In advisory mode, what the decision would otherwise be.
    value: ${{ steps.gate.outputs.enforced-decision }}
  findings:
    description: The number of findings.
    value: ${{ steps.gate.outputs.findings }}
  record-id:
    description: The id of the decision record.
    value: ${{ steps.gate.outputs.record-id }}
  comment-url:
    description: The comment's address, if one was written.
    value: ${{ steps.gate.outputs.comment-url }}
  report:
    description: The path of the masked JSON report.
    value: ${{ steps.gate.outputs.report }}
  stacks:
    description: For the command stacks, their names as a JSON list.
    value: ${{ steps.gate.outputs.stacks }}

runs:
  using: composite
  steps:
    - name: Install Drift Gate
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
        # The lines azure and google each need their cloud's credential library.
        GATE_EXTRAS: ${{ env.GATE_EXTRAS }} ${{ inputs.audit-log }}
      run: sh "$GITHUB_ACTION_PATH/scripts/install" "$INPUT_PYTHON" "$RUNNER_TEMP/drift-gate"

    - name: Run Drift Gate
      id: gate
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_LEDGER: ${{ inputs.ledger }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OVERRIDE: ${{ inputs.override }}
        INPUT_RESOURCE: ${{ inputs.resource }}
        INPUT_ATTRIBUTE: ${{ inputs.attribute }}
        INPUT_VALUE: ${{ inputs.value }}
        INPUT_END: ${{ inputs.end }}
        INPUT_REASON: ${{ inputs.reason }}
        INPUT_TICKET: ${{ inputs.ticket }}
        INPUT_WINDOW: ${{ inputs.window }}
        INPUT_AFTER: ${{ inputs.after }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_KEEP: ${{ inputs.keep }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_AUDIT_LOG: ${{ inputs.audit-log }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        # Terraform gets the job's own GITHUB_TOKEN, if it has one, and not the gate's.
        GATE_TOOL_GITHUB_TOKEN: ${{ env.GITHUB_TOKEN }}
        GITHUB_TOKEN: ${{ inputs.token }}
        GATE_TEAM_TOKEN: ${{ inputs.team-token || env.GATE_TEAM_TOKEN }}
        GATE_LEDGER_TOKEN: ${{ inputs.ledger-token || env.GATE_LEDGER_TOKEN }}
        GATE_FIX_TOKEN: ${{ inputs.fix-token || env.GATE_FIX_TOKEN }}
        GATE_SIGNING_KEY: ${{ inputs.signing-key || env.GATE_SIGNING_KEY }}
      run: |
        "$RUNNER_TEMP/drift-gate/bin/python" -I -m gate.cli.action
