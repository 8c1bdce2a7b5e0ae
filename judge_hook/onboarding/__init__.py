"""The work of `init` and `doctor`."""
