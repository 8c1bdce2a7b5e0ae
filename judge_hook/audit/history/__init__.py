"""Find and display individual past runs, for `log`, `show` and `mark`.

Only the log lines that are needed get parsed.
"""
