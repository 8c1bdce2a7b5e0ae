"""Calls to GitHub, to its git server and to the Actions runner. Nothing here decides anything."""
