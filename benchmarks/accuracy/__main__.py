"""Compare Judge with a plain rubric prompt, on replies that any model gives in batches.

usage: python -m benchmarks.accuracy WORK_FOLDER SPLIT [ARM...]

Each run takes in WORK_FOLDER/replies/*.jsonl (OpenAI's batch output) and writes what is still
unanswered to WORK_FOLDER/requests/ARM.jsonl. Once an arm has all its answers, its figures are
printed. The arms are listed in arms.py.
"""

import json
import sys
from pathlib import Path

from benchmarks.accuracy import arms
from benchmarks.accuracy.figures import print_figures
from judge_hook.harness.replies import import_replies

USUAL_ARMS = ("plain", "judge")


def main(folder: str, split: str, *chosen: str) -> None:
    work = Path(folder).resolve()
    rows = [json.loads(line) for line in (work / f"{split}.jsonl").read_bytes().splitlines()]
    for path in sorted(work.glob("replies/*.jsonl")):
        import_replies(path, arms.setup_for("judge", work))
    (work / "requests").mkdir(exist_ok=True)
    finished = {}
    for arm in chosen or USUAL_ARMS:
        steps = {row["case_id"]: arms.advance(arm, row, work) for row in arms.rows_for(arm, rows)}
        waiting = [request for step in steps.values() for request in step.waiting]
        requests = work / "requests" / f"{arm}.jsonl"
        requests.write_text("".join(json.dumps(request) + "\n" for request in waiting))
        if waiting:
            print(f"{len(waiting)} requests wait in {requests}")
            continue
        finished[arm] = {name: step.outcome for name, step in steps.items() if step.outcome}
        lines = [outcome.model_dump_json() + "\n" for outcome in finished[arm].values()]
        (work / f"{split}-{arm}.jsonl").write_text("".join(lines))
    print_figures(rows, finished)


if __name__ == "__main__":
    main(*sys.argv[1:])
