"""Runs against a model and a GitHub that fail at random: python -m benchmarks.reliability.faults [RUNS]"""

import sys

from benchmarks.measure import scratch_world
from support.reliability.faults import storm

if __name__ == "__main__":
    with scratch_world() as (folder, model):
        counts, problems = storm(folder, model, int(sys.argv[1]) if sys.argv[1:] else 1000)
    print(*problems, *(f"{name}: {count:,}" for name, count in sorted(counts.items())), sep="\n")
    print(f"problems: {len(problems)}")
    sys.exit(bool(problems))
