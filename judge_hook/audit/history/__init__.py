"""Single past runs, for `log`, `show` and `mark`. Only the lines that are needed get parsed."""
