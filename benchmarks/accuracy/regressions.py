"""Turn the lists of real regressions into the splits of a comparison.

usage: python -m benchmarks.accuracy.regressions WORK_FOLDER CLONES_FOLDER

CLONES_FOLDER holds a clone of each listed project, named OWNER+NAME.
"""

import json
import sys
from pathlib import Path

LISTS = Path(__file__).parents[1] / "regressions"


def main(work: str, clones: str) -> None:
    Path(work).mkdir(parents=True, exist_ok=True)
    for listed, split in (("tuning", "tune"), ("test", "test")):
        lines = []
        for entry in map(json.loads, (LISTS / f"{listed}.jsonl").read_bytes().splitlines()):
            row = {
                "case_id": entry["commit"][:12],
                "set": "regressions",
                "label": "bad" if entry["label"] == "regression" else "good",
                "repository": str(Path(clones, entry["repository"].replace("/", "+")).resolve()),
                "range": entry["commit"],
                "fix": entry.get("fix"),
            }
            lines.append(json.dumps(row) + "\n")
        Path(work, f"{split}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
