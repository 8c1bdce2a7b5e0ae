"""What `broken-reference` knows of each language: a module each, fitting `side.Language`."""
