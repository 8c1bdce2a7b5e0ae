"""Running the change: the sandbox, the project's tests, and the judges' scripts."""
