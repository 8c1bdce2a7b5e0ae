"""Read what package managers' lock files pin, and where they fetch it from."""
