name: Stand-in for actions/cache/save
description: Copies a folder away. Fails if it is missing or the key is taken.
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
      run: mkdir "$STAND_IN_CACHE/$KEY" && cp -a "$FOLDER" "$STAND_IN_CACHE/$KEY/files"
