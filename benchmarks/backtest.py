"""`backtest` on a real history, beside the time that the model itself takes.

usage: python -m benchmarks.backtest CLONE [COMMITS] [SECONDS_A_CALL]

The clone is only read. The model is a loopback server that accepts everything after a fixed wait.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.measure import JUDGE, scratch_world
from support.model_server import ACCEPT

CONCURRENCY = 8  # the command's default


def cpu_seconds_of_children() -> float:
    """The processor time of all processes that have ended, git's among them."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(clone: Path, commits: int, latency: float) -> None:
    """Run one backtest, and print its times."""
    with scratch_world() as (folder, model):
        copy = folder / "clone"
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", clone, copy], check=True)

        def slow(body: dict[str, Any]) -> str:
            model.requests.clear()
            time.sleep(latency)
            return ACCEPT

        model.says(slow)
        command = [*JUDGE, "backtest", "-n", str(commits), "--yes", "--format", "json"]
        began, cpu_before = time.perf_counter(), cpu_seconds_of_children()
        done = subprocess.run(command, cwd=copy, stdout=subprocess.PIPE, check=True)
        seconds, cpu = time.perf_counter() - began, cpu_seconds_of_children() - cpu_before

    backtest = json.loads(done.stdout)
    judged, usage = len(backtest["commits"]), backtest["usage"]
    models_own = usage["calls"] * latency / CONCURRENCY
    tokens = usage["input_tokens"] + usage["output_tokens"]
    print(f"{clone.name}: {judged} commits, {usage['calls']} calls of {latency:g} s, {tokens:,} tokens")
    print(f"{seconds:.1f} s, {seconds / models_own:.2f} times the model's own {models_own:.1f} s")
    print(f"{1000 * cpu / judged:.0f} ms of processor time a commit")


if __name__ == "__main__":
    path, count, wait = [*sys.argv[1:], *("500", "3")[len(sys.argv) - 2 :]]
    measure(Path(path).resolve(), int(count), float(wait))
