"""`eval` against a slow model, and on a large set.

usage: python -m benchmarks.eval [throughput] [memory]
"""

import math
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.measure import JUDGE, Timed, scratch_world
from support.judges import ANCHORS, fair, write_lines
from support.model_server import ACCEPT, ModelServer, prompt_of, verdict
from support.samples import numbered

LATENCY, CONCURRENCY = 0.2, 32
TASK = "Keep each value at 1 or more. "


def patches(path: Path, count: int, lines: int, task_repeats: int) -> str:
    def case(number: int) -> dict[str, str]:
        added = "".join(f"+{line}\n" for line in numbered(lines, f"case_{number}").splitlines())
        header = "diff --git a/values.py b/values.py\nnew file mode 100644\n--- /dev/null\n+++ b/values.py\n"
        patch = f"{header}@@ -0,0 +1,{lines} @@\n{added}"
        return {"case_id": f"case-{number}", "input": TASK * task_repeats, "model_output": patch}

    return write_lines(path, map(case, range(count)))


def throughput(folder: Path, model: ModelServer) -> None:
    def slow(body: dict[str, Any]) -> str:
        time.sleep(LATENCY)
        return ACCEPT if TASK in prompt_of(body) else fair(body)

    model.says(slow)
    cases = patches(folder / "thousand.jsonl", 1000, 10, 1)
    command = [*JUDGE, "eval", cases, "--no-cache", "--concurrency", CONCURRENCY]
    row = Timed("1,000 cases", command, folder, expect="1,000 of 1,000 cases passed")
    for _ in range(4):
        row.run()
    ideal = math.ceil((1000 + len(ANCHORS)) / CONCURRENCY) * LATENCY
    print(f"1,000 cases: {row.median:.2f} s, {row.median / ideal:.2f} times the ideal {ideal:.1f} s")


def memory(folder: Path, model: ModelServer) -> None:
    """Every case takes two rounds, each with a quoted defect and a paragraph of reasoning."""
    reply = verdict(1, p=40, quote="max(1, 1)", issue="It is wrong. " * 15, reasoning="Traced it. " * 50)

    def doubtful(body: dict[str, Any]) -> str:
        model.requests.clear()
        return reply if TASK in prompt_of(body) else fair(body)

    model.says(doubtful)
    for count in (1000, 10_000):
        cases, report = patches(folder / "large.jsonl", count, 40, 60), folder / "report.json"
        failed = f"{count:,} of {count:,} cases did not pass"
        command = [*JUDGE, "eval", cases, "--no-cache", "--concurrency", CONCURRENCY, "--output", report]
        again = [*JUDGE, "eval", "--merge", report, "--baseline", report]
        for row in (
            Timed("run", command, folder, expect=failed),
            Timed("saved, beside a baseline", again, folder, expect="Passed: "),
        ):
            row.run()
            print(f"{count:,} cases, {row.name}: {row.megabytes:.0f} MB, {row.seconds[0]:.1f} s", flush=True)


if __name__ == "__main__":
    parts = {"throughput": throughput, "memory": memory}
    with scratch_world() as world:
        for name in sys.argv[1:] or parts:
            parts[name](*world)
