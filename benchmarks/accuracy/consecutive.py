"""Make a split of consecutive merged commits, whatever they hold, to see how often Judge blocks.

usage: python -m benchmarks.accuracy.consecutive SPLIT.jsonl COUNT UNTIL CLONE...

It takes the last COUNT commits before the date UNTIL on each clone's main line. A merge is judged as
the push of all that it brings in. Every commit is labelled good, since it was merged.
"""

import json
import sys
from pathlib import Path

from judge_hook.git.repository import Repository


def main(split: str, count: str, until: str, *clones: str) -> None:
    lines = []
    for clone in clones:
        repository = Repository(Path(clone).resolve())
        listing = repository.text("rev-list", "--first-parent", f"-{count}", f"--until={until}", "HEAD")
        for commit in listing.split():
            row = {
                "case_id": commit[:12],
                "set": "consecutive",
                "label": "good",
                "repository": str(repository.root),
                "range": f"{commit}^..{commit}",
            }
            lines.append(json.dumps(row) + "\n")
    Path(split).write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
