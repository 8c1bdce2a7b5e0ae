# Judge. Make the status `judge/verdict` a required check, not this job.
name: Judge

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  pull_request_review:
    types: [submitted, dismissed]
  issue_comment: # zizmor: ignore[dangerous-triggers] code runs only in a sandbox, and never a fork's
    types: [created, edited, deleted]
  merge_group:
  push:
    branches: [main, master]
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
    # A pull request's runs take turns. GitHub keeps only one of those that wait, and that one does the
    # work of them all. A fork's or Dependabot's run has no secrets and could not, so it runs apart.
    concurrency:
      group: >-
        judge-${{ github.event.issue.number ||
        (github.event.pull_request.head.repo.full_name == github.repository &&
        github.actor != 'dependabot[bot]' && github.event.pull_request.number) || github.run_id }}
      cancel-in-progress: false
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
          base-url: ${{ secrets.JUDGE_BASE_URL }} # only for a gateway or your own server
          fallback-api-key: ${{ secrets.JUDGE_FALLBACK_API_KEY }} # only with a `fallback` of another vendor
          mode: ${{ vars.JUDGE_MODE }} # set the variable to `shadow` to stop blocking
