"""Match repository paths against the patterns in a user's settings."""

import re
import warnings
from collections.abc import Callable, Iterable

from judge_hook.core.errors import JudgeError


def glob_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether a path matches these patterns, written as in .gitignore."""
    # As in git, a row of stars means no more than two. Each would multiply the time of a match.
    patterns = [re.sub(r"(?<!\\)\*{3,}", "**", pattern) for pattern in patterns]
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    # A pattern such as `[[...slug]]` would have Python warn the user about a regular expression.
    warnings.filterwarnings("ignore", category=FutureWarning, module="pathspec")
    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise JudgeError(f"bad path pattern: {error}") from None
    except re.error as error:  # a folder such as `[user-id]` reads as a range of letters
        raise JudgeError(f"bad path pattern: {error.msg}; write \\[ for a bracket in a name") from None


def lenient_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Like `glob_matcher`, for the files of git and GitHub, in which a bad pattern matches nothing."""
    return glob_matcher(filter(_is_valid, patterns))


def _is_valid(pattern: str) -> bool:
    try:
        glob_matcher([pattern])
    except JudgeError:
        return False
    return True
