<% import "github/parts.yml" as parts with context %>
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
<< parts.id_token() >>
      pull-requests: read
    steps:
<< parts.checkout() >>

<< parts.prepare("PLAN") >>

<< parts.plan() >>

      - name: Report
        id: gate
        uses: << action >>
        with:
          plan: ${{ runner.temp }}/plans
          publish: false
          fail-on: never

      - uses: << upload >>
        with:
          name: gate-report
          path: ${{ steps.gate.outputs.report }}
<% if not on_own_server %>
          overwrite: true
<% endif %>
          retention-days: 7
