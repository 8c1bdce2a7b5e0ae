"""The ways to make checks pass without fixing the code, a kind in each file."""
