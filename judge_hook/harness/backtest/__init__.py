"""Judge the commits that have already landed, and hold the verdicts against what happened later."""
