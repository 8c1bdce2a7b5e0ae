name: Stand-in for actions/setup-python
description: Gives a Python that, as on a self-hosted runner, starts only if LD_LIBRARY_PATH names its library.
inputs:
  python-version: { description: Ignored }
  update-environment: { description: Must be false }
outputs:
  python-path:
    description: The interpreter
    value: ${{ runner.temp }}/tools/bin/python
runs:
  using: composite
  steps:
    - shell: bash
      env:
        UPDATE: ${{ inputs.update-environment }}
      run: |
        test "$UPDATE" = false
        mkdir -p "$RUNNER_TEMP/tools/bin"
        cat > "$RUNNER_TEMP/tools/bin/python" <<END
        #!/bin/sh
        [ "\${LD_LIBRARY_PATH%%:*}" = "$RUNNER_TEMP/tools/lib" ] || { echo "cannot open libpython" >&2; exit 127; }
        exec "$STAND_IN_PYTHON" "\$@"
        END
        chmod +x "$RUNNER_TEMP/tools/bin/python"
