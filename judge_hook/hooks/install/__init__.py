"""Installing and removing the hooks."""
