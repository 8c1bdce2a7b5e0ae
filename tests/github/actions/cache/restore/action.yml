name: Stand-in for actions/cache/restore
description: Copies back the entry with this key, else the newest with this prefix.
inputs:
  path: { description: One folder }
  key: { description: The key }
  restore-keys: { description: One prefix }
outputs:
  cache-hit:
    description: Whether the key itself was found
    value: ${{ steps.restore.outputs.hit }}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
        PREFIX: ${{ inputs.restore-keys || inputs.key }}
      run: |
        newest=$(ls -t "$STAND_IN_CACHE" | grep -m1 "^$PREFIX") || exit 0
        mkdir -p "$FOLDER"
        cp -a "$STAND_IN_CACHE/$newest/files/." "$FOLDER"
        if [ "$newest" = "$KEY" ]; then echo hit=true >> "$GITHUB_OUTPUT"; fi
