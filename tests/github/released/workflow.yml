# Judge. Make the status `judge/verdict` a required check, not this job.
name: Judge

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  pull_request_review:
    types: [submitted, dismissed]
  issue_comment: # zizmor: ignore[dangerous-triggers] a pull request's code is read, never run
    types: [created, edited, deleted]
  merge_group:
  push:
    branches: [main, master]
  schedule:
    - cron: "23 */6 * * *" # judges again what a model outage left waiting
    - cron: "47 4 * * 1" # checks the judges against cases with known verdicts
  workflow_dispatch:
    inputs:
      pull-request:
        description: The number of a pull request to judge again
        required: false

permissions: {}

jobs:
  judge:
    name: Judge
    if: >-
      github.event_name != 'issue_comment' || startsWith(github.event.comment.body, '/judge') ||
      startsWith(github.event.changes.body.from, '/judge')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: judge-${{ github.event.pull_request.number || github.event.issue.number || inputs.pull-request || github.run_id }}
      cancel-in-progress: ${{ github.event_name == 'pull_request' && github.run_attempt == 1 }}
    permissions:
      contents: read # fetch the commits
      statuses: write # post judge/verdict
      pull-requests: write # comment, label and request review
      issues: write # open an issue where there is nobody to ask
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: org/judge@v1
        with:
          api-key: ${{ secrets.JUDGE_API_KEY }}
          mode: ${{ vars.JUDGE_MODE }} # set the variable to `shadow` to stop blocking
          calibrate: ${{ github.event.schedule == '47 4 * * 1' }}
