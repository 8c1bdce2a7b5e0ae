"""Format outcomes and reports for people and programs, with a module for each format."""
