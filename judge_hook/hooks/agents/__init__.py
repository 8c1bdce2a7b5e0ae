"""The gate inside a coding agent's loop.

Most stops bring no change, and must be quick: only `work` and `feedback` may import a library.
"""
