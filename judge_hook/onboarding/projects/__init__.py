"""Find a project's test command from its committed files. Nothing here runs any of them."""
