"""What Judge remembers on GitHub, and what follows from it. Pure: no network, clock or file."""
