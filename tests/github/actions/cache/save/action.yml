name: Stand-in for actions/cache/save
description: Copies a folder away. Fails if it is missing, the key is taken, or the event may only read the cache.
inputs:
  path: { description: One folder }
  key: { description: The key }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: test "$GITHUB_EVENT_NAME" != issue_comment && mkdir "$STAND_IN_CACHE/$KEY" && cp -a "$FOLDER" "$STAND_IN_CACHE/$KEY/files"
