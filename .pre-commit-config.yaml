# After `make test`: .venv/bin/pre-commit install --hook-type pre-push
repos:
  - repo: local
    hooks:
      - id: judge
        name: Judge
        entry: .venv/bin/judge-hook hook pre-push
        language: system
        stages: [pre-push]
        always_run: true
        pass_filenames: false
        verbose: true
