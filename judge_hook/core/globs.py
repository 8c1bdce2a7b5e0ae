from collections.abc import Callable, Iterable

from judge_hook.core.errors import JudgeError


def glob_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Match repository paths against patterns written as in .gitignore."""
    if not (patterns := list(patterns)):
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise JudgeError(f"bad path pattern: {error}") from None
