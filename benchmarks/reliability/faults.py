"""Runs against models, a sandbox and a GitHub that fail at random.

usage: python -m benchmarks.reliability.faults [RUNS [FIRST_SEED]]
"""

import shutil
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from benchmarks.measure import scratch_world
from support.reliability.faults import RUNS_OF_A_CHANGE, storm
from support.reliability.trials import Trial

_CHANGES_OF_A_REPOSITORY = 10
_REPOSITORIES_AT_ONCE = 2  # much of a run is waiting for what hangs


def _in_one_repository(seeds: range) -> tuple[Counter[str], list[str]]:
    with scratch_world() as (folder, model):
        return storm(folder, model, map(Trial, seeds))


def main(runs: int = 1000, first_seed: int = 0) -> bool:
    """Print each problem and the counts, and say whether there was a problem."""
    seeds = range(first_seed, first_seed + runs // RUNS_OF_A_CHANGE)
    size = _CHANGES_OF_A_REPOSITORY
    groups = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    totals = Counter[str](problems=0)
    with ProcessPoolExecutor(_REPOSITORIES_AT_ONCE) as processes:
        for counts, problems in processes.map(_in_one_repository, groups):
            totals.update(counts, problems=len(problems))
            for problem in problems:
                print(problem, flush=True)
            print(f"so far: {dict(totals)}", file=sys.stderr, flush=True)
    print(*(f"{name}: {count:,}" for name, count in sorted(totals.items())), sep="\n")
    return bool(totals["problems"])


if __name__ == "__main__":
    if not shutil.which("bwrap"):
        sys.exit("this needs Linux with bubblewrap installed")
    sys.exit(main(*map(int, sys.argv[1:])))
