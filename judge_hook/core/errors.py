class JudgeError(Exception):
    """Judge could not run. The message names the cause and is all that the user sees."""
