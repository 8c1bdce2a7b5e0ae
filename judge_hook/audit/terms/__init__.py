"""The terms in `kg/`, by which reports group what the judges say."""
