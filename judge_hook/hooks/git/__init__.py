"""Judging a push or a commit from a git hook."""
