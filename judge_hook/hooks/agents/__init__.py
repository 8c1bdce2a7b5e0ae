"""The gate inside a coding agent's loop. `turns` is the way in.

Most stops bring no change, and must be quick: only `judging`, `work` and `feedback` import a library.
"""
