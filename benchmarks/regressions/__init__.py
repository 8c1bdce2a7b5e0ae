"""Real regressions from public history, with matched controls, and the miner that finds them."""
