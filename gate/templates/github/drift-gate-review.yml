# A review's own workflow runs from the pull request, so all that it does is end, which starts the decision.
name: Drift Gate review

on:
  pull_request_review:
    types: [submitted, edited, dismissed]

permissions: {}

jobs:
  signal:
    if: github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    timeout-minutes: 1
    steps:
      - run: "true"
