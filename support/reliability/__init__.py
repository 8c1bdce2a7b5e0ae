"""Crowds of processes and servers that fail at random, for the tests and the benchmarks."""
