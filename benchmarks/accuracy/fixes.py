"""See whether the judges' reproducers show the very defect that each project later fixed.

usage: python -m benchmarks.accuracy.fixes WORK_FOLDER SPLIT

It reads the outcomes of the arm `runs`. A reproducer counts if it passes at the commit of the
project's fix. One that passes just before that commit too was cured earlier, and is counted apart.
"""

import json
import sys
from pathlib import Path

from benchmarks.accuracy.arms import Row
from benchmarks.accuracy.figures import ratio
from judge_hook.config.run import RunConfig
from judge_hook.core.records import Outcome
from judge_hook.evidence.opening import open_runs
from judge_hook.evidence.replaying import SECONDS, reproduced_defects
from judge_hook.evidence.scripts import Comparison
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change


def across_the_fix(row: Row, outcome: Outcome, store: Path) -> list[Comparison]:
    """Run each of the outcome's reproducers just before the row's fix, and at it."""
    fix = range_change(Repository(row["repository"]), row["fix"])
    scripts = open_runs(fix, RunConfig(**row.get("run", {})), (), store, None).scripts
    return [scripts.compare(defect.reproducer, SECONDS) for defect in reproduced_defects(outcome)]


def main(folder: str, split: str) -> None:
    work = Path(folder).resolve()
    rows = [json.loads(line) for line in (work / f"{split}.jsonl").read_bytes().splitlines()]
    saved = (work / f"{split}-runs.jsonl").read_bytes().splitlines()
    outcomes = {outcome.task_id: outcome for outcome in map(Outcome.model_validate_json, saved)}
    regressions = [row for row in rows if row["label"] == "bad"]
    reproduced = cured = cured_by_the_fix = 0
    for row in regressions:
        outcome = outcomes[row["case_id"]]
        if outcome.verdict != "reject" or not reproduced_defects(outcome):
            continue
        passing = [run for run in across_the_fix(row, outcome, work / "store") if run.head.exit_code == 0]
        if not passing:
            print(f"{row['case_id']}: no reproducer passes at the fix")
        reproduced += 1
        cured += bool(passing)
        cured_by_the_fix += any(run.base.exit_code != 0 for run in passing)
    print(f"Rejected with a reproducer: {ratio(reproduced, len(regressions))}")
    print(f"With one that passes at the project's fix: {ratio(cured, len(regressions))}")
    print(f"With one that also fails just before it: {ratio(cured_by_the_fix, len(regressions))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
