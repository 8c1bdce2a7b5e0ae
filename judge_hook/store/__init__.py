"""What Judge keeps: the log and the cache, under git's common directory."""
