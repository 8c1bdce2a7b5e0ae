"""Bounded scripts that try to break Judge. Each exits with 1 if it succeeds in that."""
