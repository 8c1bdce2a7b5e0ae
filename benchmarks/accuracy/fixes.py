"""See whether the judges' reproducers show the very defect that each project later fixed.

usage: python -m benchmarks.accuracy.fixes WORK_FOLDER SPLIT

It reads the outcomes of the arm `runs`. A reproducer counts if it fails just before the project's
fix and passes at the fix.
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
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change


def is_cured_by_the_fix(row: Row, outcome: Outcome, store: Path) -> bool:
    """Whether the row's fix turns one of the outcome's reproducers from failing to passing."""
    fix = range_change(Repository(row["repository"]), row["fix"])
    scripts = open_runs(fix, RunConfig(**row.get("run", {})), (), store, None).scripts
    for defect in reproduced_defects(outcome):
        before, after = scripts.compare(defect.reproducer, SECONDS)
        if before.exit_code != 0 and after.exit_code == 0:
            return True
    return False


def main(folder: str, split: str) -> None:
    work = Path(folder).resolve()
    rows = [json.loads(line) for line in (work / f"{split}.jsonl").read_bytes().splitlines()]
    saved = (work / f"{split}-runs.jsonl").read_bytes().splitlines()
    outcomes = {outcome.task_id: outcome for outcome in map(Outcome.model_validate_json, saved)}
    regressions = [row for row in rows if row["label"] == "bad"]
    reproduced = cured = 0
    for row in regressions:
        outcome = outcomes[row["case_id"]]
        if outcome.verdict != "reject" or not reproduced_defects(outcome):
            continue
        reproduced += 1
        if is_cured_by_the_fix(row, outcome, work / "store"):
            cured += 1
        else:
            print(f"{row['case_id']}: the fix does not make a reproducer pass")
    print(f"Rejected with a reproducer: {ratio(reproduced, len(regressions))}")
    print(f"With one that the project's fix makes pass: {ratio(cured, len(regressions))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
