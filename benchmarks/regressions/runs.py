"""Runs a fix's tests on other commits, in a scratch checkout."""

import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.regressions.history import CODE, Commit, History, git

# One line for each test, as printed by `pytest -rA`, `go test -v`, `cargo test` and TAP.
RESULTS = [
    re.compile(r"(?P<status>PASSED|FAILED) (?P<name>\S+::.+?)( - .*)?"),
    re.compile(r"--- (?P<status>PASS|FAIL): (?P<name>\S+) .*"),
    re.compile(r"test (?P<name>\S+) \.\.\. (?P<status>ok|FAILED)"),
    re.compile(r"(?P<status>ok|not ok) \d+ (- )?(?P<name>(?!.*# (SKIP|TODO)).+)"),
]
TEST_FUNCTION = re.compile(r"\s*(?:async )?(?:def|func) ([Tt]est\w*)")


@dataclass(frozen=True)
class Results:
    """Test ids by outcome. A test that was skipped or never started is in neither set."""

    passed: frozenset[str]
    failed: frozenset[str]


def parse_results(output: str) -> Results:
    """Read a test command's output. An id that both passes and fails counts as failed."""
    passed: set[str] = set()
    failed: set[str] = set()
    for line in output.splitlines():
        for pattern in RESULTS:
            if match := pattern.fullmatch(line.strip()):
                outcome = passed if match["status"] in ("PASSED", "PASS", "ok") else failed
                outcome.add(match["name"])
    return Results(frozenset(passed - failed), frozenset(failed))


@dataclass(frozen=True)
class Tests:
    """The test files that a fix adds or changes, and the test functions that it touches."""

    fix: str
    files: tuple[str, ...]
    names: tuple[str, ...]


def tests_of(history: History, fix: Commit) -> Tests:
    """Find a fix's tests. Names are found only for Python and Go."""
    files = git(history.clone, "ls-tree", "--name-only", fix.sha, "--", *fix.tests).splitlines()
    names = set()
    for path in filter(CODE.search, files):
        lines = git(history.clone, "show", f"{fix.sha}:{path}").split("\n")
        hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? ", history.diff(fix, [path]), re.M)
        for start, count in hunks:
            first = int(start) - 1
            names.update(_functions_at(lines, range(first, first + int(count or 1))))
    return Tests(fix.sha, tuple(files), tuple(sorted(names)))


def _functions_at(lines: list[str], hunk: range) -> list[str]:
    """The tests that a hunk defines, or else both neighbours, as it may be a body or a decorator."""
    starts = {n: match[1] for n, line in enumerate(lines) if (match := TEST_FUNCTION.match(line))}
    inside = [name for n, name in starts.items() if n in hunk]
    before = [name for n, name in starts.items() if n < hunk.start]
    after = [name for n, name in starts.items() if n >= hunk.stop]
    return inside or before[-1:] + after[:1]


@dataclass
class Runner:
    """Runs a test command in `checkout`, a scratch clone that it overwrites for each run."""

    checkout: Path
    command: list[str]
    timeout: float
    known: dict[tuple[str, Tests], Results] = field(default_factory=dict)

    def results(self, revision: str, tests: Tests) -> Results:
        """Like `run`, but reuses an earlier answer."""
        key = (git(self.checkout, "rev-parse", f"{revision}^{{tree}}"), tests)
        if key not in self.known:
            self.known[key] = self.run(revision, tests)
        return self.known[key]

    def run(self, revision: str, tests: Tests) -> Results:
        """Run the fix's version of the tests on a revision. A time-out gives no results."""
        git(self.checkout, "checkout", "--quiet", "--force", "--detach", revision)
        git(self.checkout, "clean", "-qfdx")
        git(self.checkout, "checkout", tests.fix, "--", *tests.files)
        environment = {"PATH": os.environ["PATH"], "TEST_NAMES": " ".join(tests.names)}
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                [*self.command, *tests.files],
                cwd=self.checkout,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                return parse_results("")
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            output.seek(0)
            return parse_results(output.read().decode(errors="replace"))
