"""Running the project's tests on both sides of a change, and what their results say about it."""
