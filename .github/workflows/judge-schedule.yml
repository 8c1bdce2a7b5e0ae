# Judge's timed work. It has a file of its own because GitHub disables a public repository's scheduled
# workflow after 60 quiet days, for all of its triggers. Give it the same inputs as judge.yml.
name: Judge on a schedule

on:
  schedule:
    - cron: "23 */6 * * *" # judges again what a model outage left waiting
    - cron: "47 4 * * 1" # checks the judges against cases with known verdicts
  workflow_dispatch:
    inputs:
      calibrate:
        description: Check the judges, instead of judging what waits
        type: boolean
        default: false

permissions: {}

jobs:
  judge:
    name: Judge on a schedule
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # fetch the commits
      statuses: write # post judge/verdict
      pull-requests: write # comment, label and request review
      issues: write # keep the issues about outages and drift
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] that would be the change's own
        with:
          api-key: ${{ secrets.JUDGE_API_KEY }}
          base-url: ${{ secrets.JUDGE_BASE_URL }} # only for a gateway or your own server
          fallback-api-key: ${{ secrets.JUDGE_FALLBACK_API_KEY }} # only with a `fallback` of another vendor
          model: ${{ vars.JUDGE_MODEL }}
          mode: shadow
          calibrate: ${{ inputs.calibrate || github.event.schedule == '47 4 * * 1' }}
