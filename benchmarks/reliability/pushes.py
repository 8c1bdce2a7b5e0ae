"""Random sequences of git work, looking for a line that reaches main unread or a secret that is published.

usage: python -m benchmarks.reliability.pushes [SEQUENCES [STEPS]]
"""

import sys

from benchmarks.measure import scratch_world
from support.push_sequences import Sequence


def main(sequences: int = 40, steps: int = 60) -> int:
    """Run the seeded sequences, and return 1 if any of them shows a problem."""
    failed = pushes = lines = 0
    for seed in range(sequences):
        with scratch_world() as (folder, model):
            sequence = Sequence(folder, model, seed).run(steps)
        failed += bool(sequence.problems)
        pushes += sequence.hooked_pushes
        lines += sequence.lines_checked
        print(f"seed {seed}: {sequence.lines_checked} lines, problems: {sequence.problems}", flush=True)
    print(f"{failed} of {sequences} sequences failed; {pushes} hooked pushes brought {lines} lines to main")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
