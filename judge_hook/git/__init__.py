"""Finding the work to judge: git, diffs, the task, coverage and chunks."""
