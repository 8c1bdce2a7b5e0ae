name: Judge
description: Judge a pull request or a push by hard rules and by models, and call a person when in doubt.
branding:
  icon: check-circle
  color: gray-dark

inputs:
  model:
    description: A preset such as `anthropic`, one `PROVIDER/NAME` for all rounds, or `none` for rules alone. Outranks the config.
  quick-model:
    description: The model of the first round.
  deep-model:
    description: The model of the second round.
  tiebreaker-model:
    description: The model that settles a disagreement.
  fallback-model:
    description: A preset or `PROVIDER/NAME` that answers while a round's model is down, or `none`. Outranks the config.
  api-key:
    description: The key for the first round's vendor. Pass other vendors' keys under `env`.
  base-url:
    description: The endpoint for the first round's vendor. Take it from a secret, since its path may hold a key.
  fallback-api-key:
    description: The key for the fallback's vendor, if that is not the first round's.
  fallback-base-url:
    description: The endpoint for the fallback's vendor, if that is not the first round's. Take it from a secret.
  token:
    description: The token that fetches commits and posts the status, the comment, review requests and issues.
    default: ${{ github.token }}
  config:
    description: The config file's path on the default branch, if not `.judge.toml`.
  mode:
    description: "`enforce` or `shadow`. Outranks the config, unless it is empty."
  reviewers:
    description: Logins and `ORG/TEAM`s to ask on escalate, separated by commas or spaces. Outranks the config.
  task:
    description: What the work must do, in place of the linked issue or the pull request's text.
  fail-on:
    description: What fails the job. `reject`, `escalate` (that, and reject) or `never`.
    default: reject
  calibrate:
    description: If `true`, check the judges against cases with known verdicts, and judge no change.
    default: "false"

outputs:
  verdict:
    description: "`accept`, `reject`, `escalate` or `error`. Empty if the run was not about one change."
    value: ${{ steps.judge.outputs.verdict }}
  reasons:
    description: The reason codes, separated by commas.
    value: ${{ steps.judge.outputs.reasons }}
  average:
    description: The deciding round's average score. Empty if no model decided.
    value: ${{ steps.judge.outputs.average }}
  outcome-file:
    description: The path of the outcome, as JSON.
    value: ${{ steps.judge.outputs.outcome-file }}
  sarif-file:
    description: The path of the findings, as SARIF.
    value: ${{ steps.judge.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      name: Find a Python, leaving the caller's alone
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: own
      name: Locate the private environment
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        CONFIG: ${{ inputs.config }}
        MODELS: >-
          ${{ inputs.model || env.JUDGE_MODEL }}
          ${{ inputs.quick-model || env.JUDGE_QUICK_MODEL }}
          ${{ inputs.deep-model || env.JUDGE_DEEP_MODEL }}
          ${{ inputs.tiebreaker-model || env.JUDGE_TIEBREAKER_MODEL }}
          ${{ inputs.fallback-model || env.JUDGE_FALLBACK_MODEL }}
      run: bash "$GITHUB_ACTION_PATH/action/python" "$BASE_PYTHON" "$GITHUB_ACTION_PATH/action/environment.py" locate

    - id: environment
      name: Restore the environment
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.folder }}
        key: judge-environment-${{ steps.own.outputs.key }}

    - name: Install the locked dependencies
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/python" "$BASE_PYTHON" "$GITHUB_ACTION_PATH/action/environment.py" install

    - name: Save the environment
      if: steps.own.outputs.can-save == 'true' && steps.environment.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.folder }}
        key: judge-environment-${{ steps.own.outputs.key }}

    - name: Restore the models' replies
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/cache
        key: judge-replies-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}-${{ steps.own.outputs.nonce }}
        restore-keys: judge-replies-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}-

    - name: Restore the calibration
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/calibration
        key: judge-calibration-${{ steps.own.outputs.nonce }}
        restore-keys: judge-calibration-

    - name: Restore the local model
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/models
        key: judge-models-${{ steps.own.outputs.models }}-${{ steps.own.outputs.nonce }}
        restore-keys: judge-models-${{ steps.own.outputs.models }}-

    - name: Restore what setup downloads
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/downloads
        key: judge-downloads-${{ steps.own.outputs.downloads }}-${{ steps.own.outputs.nonce }}
        restore-keys: judge-downloads-${{ steps.own.outputs.downloads }}-

    - id: judge
      name: Judge
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHON: ${{ steps.own.outputs.python }}
        GITHUB_TOKEN: ${{ inputs.token || github.token }} # a secret is empty for a fork
        JUDGE_MODEL: ${{ inputs.model || env.JUDGE_MODEL }}
        JUDGE_QUICK_MODEL: ${{ inputs.quick-model || env.JUDGE_QUICK_MODEL }}
        JUDGE_DEEP_MODEL: ${{ inputs.deep-model || env.JUDGE_DEEP_MODEL }}
        JUDGE_TIEBREAKER_MODEL: ${{ inputs.tiebreaker-model || env.JUDGE_TIEBREAKER_MODEL }}
        JUDGE_FALLBACK_MODEL: ${{ inputs.fallback-model || env.JUDGE_FALLBACK_MODEL }}
        HF_HUB_CACHE: ${{ env.HF_HUB_CACHE || format('{0}/models', steps.own.outputs.store) }}
        JUDGE_INPUT_API_KEY: ${{ inputs.api-key }}
        JUDGE_INPUT_BASE_URL: ${{ inputs.base-url }}
        JUDGE_INPUT_FALLBACK_API_KEY: ${{ inputs.fallback-api-key }}
        JUDGE_INPUT_FALLBACK_BASE_URL: ${{ inputs.fallback-base-url }}
        JUDGE_INPUT_CONFIG: ${{ inputs.config }}
        JUDGE_INPUT_MODE: ${{ inputs.mode }}
        JUDGE_INPUT_REVIEWERS: ${{ inputs.reviewers }}
        JUDGE_INPUT_TASK: ${{ inputs.task }}
        JUDGE_INPUT_FAIL_ON: ${{ inputs.fail-on }}
        JUDGE_INPUT_CALIBRATE: ${{ inputs.calibrate }}
        JUDGE_INPUT_STORE: ${{ steps.own.outputs.store }}
      run: bash "$GITHUB_ACTION_PATH/action/python" "$PYTHON" -m judge_hook github

    - name: Save the models' replies
      if: always() && steps.own.outputs.can-save == 'true' && steps.judge.outputs.new-replies == 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/cache
        key: judge-replies-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}-${{ steps.own.outputs.nonce }}

    - name: Save the calibration
      if: always() && steps.own.outputs.can-save == 'true' && steps.judge.outputs.new-calibration == 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/calibration
        key: judge-calibration-${{ steps.own.outputs.nonce }}

    - name: Save the local model
      if: always() && steps.own.outputs.can-save == 'true' && steps.judge.outputs.new-model == 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/models
        key: judge-models-${{ steps.own.outputs.models }}-${{ steps.own.outputs.nonce }}

    # A comment or the schedule also runs on the default branch, but installs a pull request's code.
    - name: Save what setup downloads
      if: >-
        always() && steps.own.outputs.can-save == 'true' && steps.judge.outputs.new-downloads == 'true' &&
        github.event_name == 'push' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.own.outputs.store }}/downloads
        key: judge-downloads-${{ steps.own.outputs.downloads }}-${{ steps.own.outputs.nonce }}

    - name: Upload the log
      if: always() && steps.judge.outputs.new-log == 'true'
      continue-on-error: true # a full quota, or an Enterprise Server, changes no verdict
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: judge-log-${{ steps.own.outputs.nonce }}
        path: ${{ steps.own.outputs.store }}/verdicts.jsonl
