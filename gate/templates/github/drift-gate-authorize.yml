<% import "github/parts.yml" as parts with context %>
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
<< parts.contents() >>
    steps:
<< parts.checkout() >>

      - name: Authorize
        uses: << action >>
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
<< parts.secrets() >>
