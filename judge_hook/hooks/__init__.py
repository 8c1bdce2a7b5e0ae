"""The git hooks, the coding agents' hooks, and installing both."""
