"""The command line: a module per command, each with `add_arguments` and `run`.

A command's module imports only the standard library at its top, so that help and an empty push are instant.
"""
