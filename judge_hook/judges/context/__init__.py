"""What a reviewer would look up: enclosing functions, callers, definitions, tests and guidance."""
