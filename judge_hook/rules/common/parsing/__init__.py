"""Find out whether a file parses, and how sure that answer is."""
