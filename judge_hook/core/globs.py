"""Match repository paths against the patterns in a user's settings."""

from collections.abc import Callable, Iterable

from judge_hook.core.errors import JudgeError


def glob_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether a path matches these patterns, written as in .gitignore."""
    patterns = list(patterns)
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise JudgeError(f"bad path pattern: {error}") from None
