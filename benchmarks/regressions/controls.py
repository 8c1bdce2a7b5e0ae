"""Matches each regression with a commit of the same period and size that has no known fix."""

import math
import re
from collections.abc import Iterator

from benchmarks.regressions.history import FIX, Commit, History

DAY = 86400
MAX_DAYS_APART = 120
MIN_DAYS_OF_LATER_HISTORY = 21  # A newer commit has had no time to be fixed.
UPKEEP = re.compile(
    r"\b(docs?|docstrings?|documentation|comments?|typos?|spelling|bump|release|lint|ruff|pre-commit"
    r"|mypy|typing|type hints?|annotations|revert)\b",
    re.I,
)


def match_controls(
    history: History, regressions: list[Commit], excluded: set[str], max_lines: int
) -> Iterator[tuple[Commit, Commit]]:
    """Pair regressions with distinct controls, leaving out a regression that has no match."""
    newest = max(commit.time for commit in history.commits.values())
    taken = excluded | {commit.sha for commit in regressions}
    eligible = [
        commit
        for commit in history.commits.values()
        if commit.source_size
        and commit.size <= max_lines
        and commit.time <= newest - MIN_DAYS_OF_LATER_HISTORY * DAY
    ]
    for regression in regressions:
        near = [commit for commit in eligible if abs(commit.time - regression.time) <= MAX_DAYS_APART * DAY]
        for commit in sorted(near, key=lambda commit: _distance(regression, commit)):
            if commit.sha in taken:
                continue
            taken.add(commit.sha)
            if not has_known_fix(history, commit):
                yield regression, commit
                break


def has_known_fix(history: History, commit: Commit) -> bool:
    """Whether a later fix to the same files names the commit or changes its lines."""
    for later in history.commits.values():
        if later.time < commit.time or set(later.sources).isdisjoint(commit.sources):
            continue
        if FIX.search(later.message) and commit in history.named(later) + history.blamed(later):
            return True
    return False


def _distance(regression: Commit, other: Commit) -> float:
    """How unlike two commits are in size, date and kind. Twice the size counts about 1."""
    differences = [
        abs(math.log((other.source_size + 2) / (regression.source_size + 2))),
        abs(math.log((other.size + 2) / (regression.size + 2))) / 2,
        abs(other.time - regression.time) / (MAX_DAYS_APART * DAY) / 2,
    ]
    if bool(other.tests) != bool(regression.tests):
        differences.append(0.5)
    # Upkeep seldom changes behaviour, and would make the controls too easy.
    if UPKEEP.search(other.subject) and not UPKEEP.search(regression.subject):
        differences.append(2)
    return sum(differences)
