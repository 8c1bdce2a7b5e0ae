"""Judge the commits that have already landed, and compare the verdicts with later reverts and fixes."""
