"""The time that the agent hooks add to a turn.

usage: python -m benchmarks.agent_stop
"""

import json
import shutil
import time
from pathlib import Path

from benchmarks.measure import Timed, compare, import_floor, scratch_world
from support.repo import Repo
from support.repositories import many_files, small_push
from support.samples import GOOD

_EVENT = json.dumps({"session_id": "one", "prompt": "Write the mean"})


def hook(name: str, repo: Repo, which: str, expect: str = "") -> Timed:
    """As installed: through the git alias."""
    repo.judge("install", "--hook-type", "claude")
    return Timed(name, ["git", "judge-hook", "hook", which], repo.path, _EVENT, expect)


def turn(name: str, repo: Repo, work: str | None) -> Timed:
    stop = hook(name, repo, "agent-stop", "accepted" if work else "{}")

    def begin() -> None:
        shutil.rmtree(repo.path / ".git/judge", ignore_errors=True)
        (repo.path / "stats.py").unlink(missing_ok=True)
        repo.git("judge-hook", "hook", "agent-start", input=_EVENT)
        repo.write({"stats.py": work} if work else {})

    stop.before = begin
    return stop


def start(name: str, repo: Repo) -> Timed:
    row = hook(name, repo, "agent-start")
    row.before = lambda: shutil.rmtree(repo.path / ".git/judge", ignore_errors=True)
    return row


def measure(folder: Path) -> None:
    small, wide = small_push(folder / "small"), small_push(folder / "wide", many_files(50_000))
    wide.git("reset", "-q", "--hard")
    time.sleep(1)  # git reads every file again that is as new as its index
    wide.git("status")
    rows = [
        import_floor(),
        start("Start, with uncommitted files", small),
        turn("Stop, no change", small, None),
        turn("Stop, one new file", small, GOOD),
        start("Start, 50,000 files", wide),
        turn("Stop, no change, 50,000 files", wide, None),
    ]
    compare(rows, runs=11)


if __name__ == "__main__":
    with scratch_world() as (world, _):
        measure(world)
