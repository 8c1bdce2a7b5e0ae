"""The handlers of GitHub's events. Each reads the state, judges if needed, and posts the results."""
