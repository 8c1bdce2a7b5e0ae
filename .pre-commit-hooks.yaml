# `verbose` keeps an escalation visible: pre-commit hides the output of a hook that passes.
# `-I` keeps the repository off Python's import path, whatever PYTHONPATH says.
- id: judge
  name: Judge
  description: Judge the pushed commits, and block the push on reject.
  entry: python -I -m judge_hook hook pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: judge-local
  name: Judge (local model)
  description: Like judge, with a model that runs on this machine and needs no key.
  entry: python -I -m judge_hook hook pre-push --local
  language: python
  additional_dependencies: [".[local]"]
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: judge-staged
  name: Judge (staged)
  description: Judge the staged change, and block the commit on reject.
  entry: python -I -m judge_hook hook pre-commit
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
