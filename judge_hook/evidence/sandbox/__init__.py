"""Run a shell script where it can reach nothing but what it is given. A file for each platform."""
