name: Stand-in for actions/upload-artifact
description: Copies a file away. Fails if the name is taken.
inputs:
  name: { description: The artifact's name }
  path: { description: One file }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FILE: ${{ inputs.path }}
      run: mkdir "$STAND_IN_ARTIFACTS/$NAME" && cp "$FILE" "$STAND_IN_ARTIFACTS/$NAME"
