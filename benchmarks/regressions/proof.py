"""Finds the commit that broke a fix's test, and proves it by running both sides."""

from dataclasses import dataclass

from benchmarks.regressions.history import FIX, REGRESSION, Commit, History, git
from benchmarks.regressions.restored import Deletions
from benchmarks.regressions.runs import Runner, Tests, tests_of

MAX_FIX_LINES = 150
MAX_SUSPECTS = 2


@dataclass(frozen=True)
class Candidate:
    """A fix with a test, and the commits that may have made it necessary."""

    fix: Commit
    suspects: list[Commit]
    method: str  # "message" if the fix speaks of a regression, "restored" if it puts lines back, or "blame"


@dataclass(frozen=True)
class Proof:
    """Tests that pass at the commit's parent and at the fix, and fail at the commit and before the fix."""

    commit: Commit
    tests: list[str]


def candidate(history: History, deletions: Deletions, fix: Commit, max_lines: int) -> Candidate | None:
    """Decide, by reading alone, whether a commit is a fix worth running."""
    if not fix.tests or not 0 < fix.source_size <= MAX_FIX_LINES:
        return None
    restored = deletions.restored_by(fix)
    if REGRESSION.search(history.description(fix)):
        method = "message"
    elif restored:
        method = "restored"
    elif FIX.search(fix.message):
        method = "blame"
    else:
        return None
    suspects = {commit.sha: commit for commit in history.named(fix) + restored + history.blamed(fix)}
    small = [commit for commit in suspects.values() if commit.sources and commit.size <= max_lines]
    if not small and method != "message":
        return None
    return Candidate(fix, small[:MAX_SUSPECTS], method)


def prove(history: History, runner: Runner, lead: Candidate) -> Proof | None:
    """Look for an earlier revision on which the fix's tests pass, then for the commit that broke them."""
    tests = tests_of(history, lead.fix)
    if not tests.files:
        return None
    starts: list[tuple[str, str | None]] = [(f"{commit.sha}^", commit.sha) for commit in lead.suspects]
    if lead.method == "message":
        starts += [(revision, None) for revision in _earlier_revisions(history, lead.fix)]
    for good, suspect in starts:
        passed = runner.results(good, tests).passed
        if not passed:
            continue
        failing = runner.results(f"{lead.fix.sha}^", tests).failed
        if not failing:
            return None
        broken = passed & failing
        if not broken or not (broken := broken & runner.results(lead.fix.sha, tests).passed):
            continue
        if not suspect or not broken & runner.results(suspect, tests).failed:
            suspect = _bisect(runner, tests, broken, good)
        if suspect in history.commits and (proven := _confirm(runner, tests, broken, suspect)):
            return Proof(history.commits[suspect], proven)
    return None


def _earlier_revisions(history: History, fix: Commit) -> list[str]:
    """The project two months and a year before the fix, for causes that blame misses."""
    revisions = []
    for days in (60, 365):
        before = f"--min-age={fix.time - days * 86400}"
        revisions += git(history.clone, "rev-list", "-1", "--first-parent", before, fix.sha).split()
    return revisions


def _bisect(runner: Runner, tests: Tests, broken: frozenset[str], good: str) -> str:
    """The first commit after `good` at which one of the broken tests no longer passes."""
    bad = git(runner.checkout, "rev-parse", f"{tests.fix}^").strip()
    excluded = [f"^{good}"]
    while True:
        ranked = git(runner.checkout, "rev-list", "--bisect-all", bad, *excluded).splitlines()
        untried = [line.split()[0] for line in ranked if not line.startswith(bad)]
        if not untried:
            return bad
        if broken <= runner.results(untried[0], tests).passed:
            excluded.append(f"^{untried[0]}")
        else:
            bad = untried[0]


def _confirm(runner: Runner, tests: Tests, broken: frozenset[str], commit: str) -> list[str]:
    """The tests that pass at the parent and fail at the commit in two runs of each."""
    for run in (runner.results, runner.run):
        if broken:
            broken &= run(f"{commit}^", tests).passed & run(commit, tests).failed
    return sorted(broken)
