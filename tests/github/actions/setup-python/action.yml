name: Stand-in for actions/setup-python
description: Names the tests' own Python.
inputs:
  python-version: { description: Ignored }
  update-environment: { description: Must be false }
outputs:
  python-path:
    description: The interpreter
    value: ${{ env.STAND_IN_PYTHON }}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        UPDATE: ${{ inputs.update-environment }}
      run: test "$UPDATE" = false
