class Progress:
    """Told what is taking time. This base class is the silent one."""

    def status(self, text: str) -> None:
        """What is under way now; replaces the last status."""

    def say(self, text: str) -> None:
        """A line that stays, also where no terminal is attached."""
