"""The `report` command's work: read verdict logs, count each change once, and present the results."""
