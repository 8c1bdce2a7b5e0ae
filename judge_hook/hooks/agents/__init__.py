"""Judges a coding agent's work when it stops. The entry points are in `turns`.

Most stops bring no change, and must be quick: only `judging`, `work` and `feedback` import a library.
"""
