# A form for the night shift: Actions > Authorize an emergency change > Run workflow.
name: Authorize an emergency change

on:
  workflow_dispatch:
    inputs:
      resource:
        description: Resource - its cloud id, such as sg-0a1b2c3d, its ARN, or its Terraform address
        type: string
        required: true
      attribute:
        description: What changes - such as ingress, or * for anything
        type: string
        required: true
      value:
        description: The new value - such as 5432 from 10.8.0.0/16. Needed for a critical opening
        type: string
      reason:
        description: Why
        type: string
        required: true
      ticket:
        description: Ticket
        type: string
        required: true
      window:
        description: For how long
        type: choice
        options: [4h, 12h, 24h]
        default: 12h
      after:
        description: I have already made the change
        type: boolean
      stack:
        description: Stack - only for a Terraform address
        type: string
      end:
        description: End this resource's authorization now
        type: boolean

permissions: {}

jobs:
  authorize:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    # Limit this environment to the default branch, and keep GATE_SIGNING_KEY in it. Give it no required reviewers.
    environment: drift-gate
    permissions:
      actions: read # who started this run
      contents: write # the code and the policy; write, for a ledger on a branch
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Authorize
        uses: OWNER/drift-gate@main
        with:
          command: authorize
          resource: ${{ inputs.resource }}
          attribute: ${{ inputs.attribute }}
          value: ${{ inputs.value }}
          end: ${{ inputs.end }}
          reason: ${{ inputs.reason }}
          ticket: ${{ inputs.ticket }}
          window: ${{ inputs.window }}
          after: ${{ inputs.after }}
          stack: ${{ inputs.stack }}
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
