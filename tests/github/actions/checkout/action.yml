name: Stand-in for actions/checkout
description: Copies the test's shallow clone. Act's own copy leaves out .git.
inputs:
  persist-credentials: { description: Ignored; the clone holds none }
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -a "$STAND_IN_CLONE/." "$GITHUB_WORKSPACE"
