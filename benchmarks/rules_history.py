"""How often do the rules stop good work? Runs them on the last commits of local clones.

    python -m benchmarks.rules_history CLONE... [--commits 300] [--notes]
    python -m benchmarks.rules_history CASES.jsonl...

Every block and review is printed, so that each can be read.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from judge_hook.config import Config
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Case
from judge_hook.core.text import printable
from judge_hook.git.coverage import mark_skipped
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change, text_change
from judge_hook.rules import Subject, run_rules

NO_TASK = Case(input="", model_output="")


class NoFiles:
    def read(self, path):
        return None


def findings_in(change, case=NO_TASK, config=None):
    return run_rules(Subject(case, mark_skipped(change, [], change.before or NoFiles()), config or Config()))


def last_commits(repository, count):
    return repository.text("rev-list", "--no-merges", f"--max-count={count}", "HEAD").split()


def results(path, commits):
    """The group, name and findings of each commit of a clone, or of each case of a file."""
    if path.is_file():
        for fields in map(json.loads, path.read_bytes().splitlines()):
            case = Case.model_validate(fields)
            yield f"{path.stem} {case.label}", case.case_id, findings_in(text_change(case.model_output), case)
        return
    repository = Repository(path)
    for commit in last_commits(repository, commits):
        try:
            yield path.name, commit[:10], findings_in(range_change(repository, commit))
        except JudgeError as error:  # a partial clone
            print(f"left out {path.name} {commit[:10]}: {error}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--notes", action="store_true", help="print the notes too")
    arguments = parser.parse_args()
    totals = {}
    for path in arguments.paths:
        for group, name, findings in results(path, arguments.commits):
            severities = {finding.severity for finding in findings}
            worst = next((one for one in ("block", "review", "note") if one in severities), "clean")
            totals.setdefault(group, Counter())[worst] += 1
            for one in findings:
                if one.severity != "note" or arguments.notes:
                    place = f"{group} {name} {one.path}:{one.line}"
                    print(printable(f"{one.severity} {one.rule} {place}: {one.message} | {one.quote[:90]}"))
    print("\n| Source | Changes | Blocked | Review | Notes only |\n|---|---|---|---|---|")
    for group, counts in totals.items():
        print(f"| {group} | {counts.total()} | {counts['block']} | {counts['review']} | {counts['note']} |")


if __name__ == "__main__":
    main()
