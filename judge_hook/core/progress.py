class Progress:
    """Receives progress messages during slow work. This base class discards them."""

    def status(self, text: str) -> None:
        """Show what is under way now, in place of the last status."""

    def say(self, text: str) -> None:
        """Print a permanent line, even where no terminal is attached."""
