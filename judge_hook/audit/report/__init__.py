"""What `report` makes of verdict logs: read them, count each change once, and say what was found."""
