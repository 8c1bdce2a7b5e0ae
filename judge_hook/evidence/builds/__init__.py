"""Compiled code that spares a run from building everything, and that cannot stand in for its own."""
