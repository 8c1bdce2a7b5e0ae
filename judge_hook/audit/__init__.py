"""What was judged in the past: `log`, `show`, `mark` and `report`, and the terms that reports group by."""
