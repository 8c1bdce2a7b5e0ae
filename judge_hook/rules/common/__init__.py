"""What the rules share: the runner, the view of a changed file, and the parsers."""
