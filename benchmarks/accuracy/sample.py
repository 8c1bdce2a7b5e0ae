"""Draw a tuning split and a test split, half bad each, with no group used twice.

usage: python -m benchmarks.accuracy.sample WORK_FOLDER SET.jsonl:TUNE:TEST...

A test split that has been looked at is spent: running this again moves it into the tuning split.
"""

import json
import random
import sys
from pathlib import Path


def main(work: str, *wanted: str) -> None:
    rng = random.Random(0)
    splits: dict[str, list[dict[str, str]]] = {"tune": [], "test": []}
    for earlier in filter(Path.exists, (Path(work, f"{split}.jsonl") for split in splits)):
        splits["tune"] += map(json.loads, earlier.read_bytes().splitlines())
    used = {case["group"] for case in splits["tune"]}
    for request in wanted:
        path, *counts = request.rsplit(":", 2)
        cases = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
        rng.shuffle(cases)
        for split, count in zip(splits, map(int, counts), strict=True):
            for label in ["good", "bad"] * (count // 2):
                unused = (one for one in cases if one["label"] == label and one["group"] not in used)
                if not (case := next(unused, None)):
                    sys.exit(f"{path} has too few unused groups")
                used.add(case["group"])
                splits[split].append(case | {"set": Path(path).stem})
    for split, cases in splits.items():
        Path(work, f"{split}.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


if __name__ == "__main__":
    main(*sys.argv[1:])
