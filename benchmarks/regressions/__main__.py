"""Mine a local clone for proven regressions and matched controls, printed as JSON Lines.

The test command runs the clone's code. Wrap it in a sandbox that has no network.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path

from benchmarks.regressions.controls import match_controls
from benchmarks.regressions.history import Commit, History, git
from benchmarks.regressions.proof import candidate, prove
from benchmarks.regressions.restored import Deletions
from benchmarks.regressions.runs import Runner

Row = dict[str, str | int]


def row(commit: Commit, label: str) -> Row:
    """The fields that regressions and controls share."""
    day = datetime.fromtimestamp(commit.time, UTC).date()
    return {"commit": commit.sha, "label": label, "date": day.isoformat(), "lines": commit.size}


def mine(history: History, runner: Runner, max_lines: int) -> Iterator[Row]:
    """Each proven regression once, then a control for each."""
    regressions: list[Commit] = []
    excluded: set[str] = set()
    deletions = Deletions.read(history, max_lines)
    for fix in history.commits.values():
        lead = candidate(history, deletions, fix, max_lines)
        if not lead:
            continue
        print(f"Trying {fix.sha[:10]} {fix.subject!r}", file=sys.stderr)
        proof = prove(history, runner, lead)
        if not proof:
            continue
        # As a control, the fix would give away the regression.
        excluded.update([fix.sha, proof.commit.sha])
        if proof.commit.size <= max_lines and proof.commit not in regressions:
            regressions.append(proof.commit)
            evidence: Row = {"fix": fix.sha, "test": proof.tests[0], "method": lead.method}
            yield row(proof.commit, "regression") | evidence
    for regression, control in match_controls(history, regressions, excluded, max_lines):
        yield row(control, "control") | {"matches": regression.sha}


def main(argv: list[str] | None = None) -> None:
    """Read the arguments, and mine in a scratch clone."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.regressions", description=__doc__)
    parser.add_argument("clone", type=Path, help="a local clone, which is only read")
    parser.add_argument("command", nargs="+", help="after --, the test command; test files are appended")
    parser.add_argument("--since", type=date.fromisoformat, default="2024-01-01", help="the earliest date")
    parser.add_argument("--max-lines", type=int, default=450, help="the largest commit to keep")
    parser.add_argument("--timeout", type=float, default=90, help="seconds for each run")
    arguments = parser.parse_args(argv)
    history = History(arguments.clone.resolve(), f"{arguments.since}T00:00Z")
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(Path(scratch), arguments.command, arguments.timeout)
        try:
            git(runner.checkout, "clone", "--quiet", "--shared", "--no-checkout", str(history.clone), ".")
            for found in mine(history, runner, arguments.max_lines):
                print(json.dumps(found), flush=True)
        except subprocess.CalledProcessError as error:
            parser.error(f"git failed: {error.stderr.decode(errors='replace').strip()}")
        except OSError as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
