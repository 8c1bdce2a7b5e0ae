"""Many processes on one log and cache: python -m benchmarks.reliability.crowd [WAVES]

Sixteen judge at once in linked worktrees. Some are killed at a random time, and some in mid-write, by a
file size limit whose signal is fatal. Then the same on a full disk: a tmpfs in a private mount namespace.
"""

import os
import subprocess
import sys

from benchmarks.measure import scratch_world
from support.reliability.crowd import Crowd


def main(waves: int, full_disk: bool) -> bool:
    with scratch_world() as (folder, model):
        crowd = Crowd(folder, model)
        (crowd.on_a_full_disk if full_disk else crowd.with_kills)(waves)
    print("On a full disk:" if full_disk else "With kills:", dict(crowd.counts), *crowd.problems, sep="\n  ")
    print(f"  problems: {len(crowd.problems)}", flush=True)
    return bool(crowd.problems)


if __name__ == "__main__":
    waves = int(sys.argv[1]) if sys.argv[1:] else 4
    if os.environ.get("CROWD_HAS_OWN_MOUNTS"):
        sys.exit(main(waves, full_disk=True))
    failed = main(waves, full_disk=False)
    again = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", __spec__.name, str(waves)]
    sys.exit(subprocess.run(again, env=os.environ | {"CROWD_HAS_OWN_MOUNTS": "1"}).returncode or failed)
