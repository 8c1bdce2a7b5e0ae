"""`python -m benchmarks.report`: how `report` grows with its log, and what the terms add to a push."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import JUDGE, Timed, compare, scratch_world
from support.logs import judged, log_text, marked

_VERDICTS = ["accept"] * 7 + ["reject", "reject", "escalate"]
_SENTENCE = "The change adds the mean, and the task's example and the empty list were both traced. "
# In a new process, as on a push: the import, reading the five files, and one accepted round.
_TERMS = f"""
import time, judge_hook.core.bundled
from judge_hook.config import Config
from judge_hook.core.records import Round
config, accepted = Config(), Round(model="m", mode="quick", verdict="accept", reasoning={_SENTENCE * 3!r})
began = time.process_time()
from judge_hook.audit.terms.naming import Terms
assert not Terms(config.terms, None).enrich([accepted], []) and accepted.terms
print((time.process_time() - began) * 1000)
"""


def write_log(path: Path, runs: int, sentences: int, first: str = "") -> Path:
    """Two lines a run, over 90 days, with a mark on one run in fifty. The text `first` precedes them."""
    said = {"reasoning": _SENTENCE * sentences, "terms": ["judge-semantic", "judge-semantic:edge case"]}
    with path.open("w", encoding="utf-8") as file:
        file.write(first)
        for number in range(runs):
            commits = {"base": os.urandom(20).hex(), "head": os.urandom(20).hex()}
            outcome = judged(_VERDICTS[number % 10], days=90 * (1 - number / runs), said=said, **commits)
            file.write(log_text(outcome) if number % 50 else log_text(outcome, marked(outcome)))
    return path


def main() -> None:
    with scratch_world() as (folder, _):
        rows = [
            Timed(
                f"{runs:,} runs, {len(_SENTENCE) * sentences:,} characters of reasoning each",
                [*JUDGE, "report", write_log(folder / f"{runs}-{sentences}.jsonl", runs, sentences)],
                folder,
                expect=f"{runs:,} runs",
            )
            for runs, sentences in ((10_000, 2), (100_000, 2), (100_000, 25))
        ]
        compare(rows, 3)
        added = [float(subprocess.check_output([sys.executable, "-c", _TERMS])) for _ in range(21)]
        print(f"\nThe terms add {statistics.median(added):.1f} ms of CPU time to an accepted push.")


if __name__ == "__main__":
    main()
