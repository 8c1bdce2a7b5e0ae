"""How often do the rules stop good work? Runs them on local clones or on case files.

    python -m benchmarks.rules_history CLONE... [--commits 200]    the last commits of each
    python -m benchmarks.rules_history CLONE... --files            every file at the head, as if it were new
    python -m benchmarks.rules_history CASES.jsonl...

Every block and review is printed, so that each can be read. The clones are not written to.
"""

import argparse
import json
import os
from collections import Counter, defaultdict
from pathlib import Path

from judge_hook.config import Config
from judge_hook.config.rules import BUILT_IN_RULES
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Case
from judge_hook.core.text import printable
from judge_hook.git.coverage import mark_skipped
from judge_hook.git.diff import diff_trees
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change, text_change
from judge_hook.rules import Subject, run_rules

NO_TASK = Case(input="", model_output="")
SEVERITIES = ("block", "review", "note")
_BATCH_BYTES = 4 * 2**20  # well inside the limits of one change
_BATCH_FILES = 2000


class NoFiles:
    """A repository that holds nothing."""

    def read(self, path):
        return None


def findings_in(change, case=NO_TASK, config=None):
    """Run the rules as a push would."""
    change = mark_skipped(change, [], change.before or NoFiles())
    return run_rules(Subject(case, change, config or Config()))


def last_commits(repository, count):
    """List the newest commits that are not merges."""
    return repository.text("rev-list", "--no-merges", f"--max-count={count}", "HEAD").split()


def edited_tree(repository, commit, files):
    """Write a scratch tree in which each path has the given text, or is deleted if that is None."""
    index = {"GIT_INDEX_FILE": str(repository.use_scratch() / "index")}
    repository.run("read-tree", commit, environment=index)
    entries = b""
    for path, text in files.items():
        entry = b"0 " + b"0" * len(commit)
        if text is not None:
            entry = b"100644 " + repository.run("hash-object", "-w", "--stdin", stdin=text.encode()).strip()
        entries += entry + b"\t" + os.fsencode(path) + b"\0"
    repository.run("update-index", "-z", "--index-info", stdin=entries, environment=index)
    return repository.run("write-tree", "--missing-ok", environment=index).decode().strip()


def batches_of_files(repository):
    """Yield the paths at the head, a few megabytes at a time."""
    batch, batch_bytes = [], 0
    for entry in os.fsdecode(repository.run("ls-tree", "-r", "-l", "-z", "HEAD")).split("\0")[:-1]:
        fields, _, path = entry.partition("\t")
        size = fields.split()[-1]
        if not size.isdigit():  # a submodule, or a file that a partial clone lacks
            continue
        if batch and (batch_bytes + int(size) > _BATCH_BYTES or len(batch) == _BATCH_FILES):
            yield batch
            batch, batch_bytes = [], 0
        batch.append(path)
        batch_bytes += int(size)
    yield batch


def file_results(clone, config):
    """Yield the group, name and findings of each file at the head, added to a tree that lacks it."""
    repository = Repository(clone)
    head = repository.require_commit("HEAD")
    for batch in batches_of_files(repository):
        without = edited_tree(repository, head, dict.fromkeys(batch))
        by_path = defaultdict(list, {path: [] for path in batch})
        for finding in findings_in(diff_trees(repository, without, head), config=config):
            by_path[finding.path].append(finding)
        yield from ((clone.name, "new", findings) for findings in by_path.values())


def commit_results(clone, count, config):
    """Yield the group, name and findings of each of the last commits."""
    repository = Repository(clone)
    for commit in last_commits(repository, count):
        try:
            yield clone.name, commit[:10], findings_in(range_change(repository, commit), config=config)
        except JudgeError as error:  # a partial clone
            print(printable(f"left out {clone.name} {commit[:10]}: {error}"))


def case_results(path, config):
    """Yield the group, name and findings of each case of a file."""
    for fields in map(json.loads, path.read_bytes().splitlines()):
        case = Case.model_validate(fields)
        findings = findings_in(text_change(case.model_output), case, config)
        yield f"{path.stem} {case.label}", case.case_id, findings


def results(path, arguments):
    """Yield the results that the arguments ask for."""
    config = Config.model_validate({"rules": {"off": sorted(set(BUILT_IN_RULES) - set(arguments.rules))}})
    if path.is_file():
        return case_results(path, config)
    if arguments.files:
        return file_results(path, config)
    return commit_results(path, arguments.commits, config)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--files", action="store_true", help="judge the files at the head, not commits")
    parser.add_argument("--rules", nargs="+", choices=BUILT_IN_RULES, default=list(BUILT_IN_RULES))
    parser.add_argument("--notes", action="store_true", help="print the notes too")
    arguments = parser.parse_args()
    totals = defaultdict(Counter)
    for path in arguments.paths:
        for group, name, findings in results(path, arguments):
            found = {finding.severity for finding in findings}
            totals[group][next((one for one in SEVERITIES if one in found), "clean")] += 1
            for one in findings:
                if one.severity != "note" or arguments.notes:
                    place = f"{group} {name} {one.path}:{one.line}"
                    line = f"{one.severity} {one.rule} {place}: {one.message} | {one.quote[:90]}"
                    print(printable(line), flush=True)
    print("\n| Source | Judged | Blocked | Review | Notes only |\n|---|--:|--:|--:|--:|")
    for group, counts in totals.items():
        print(f"| {group} | {counts.total()} | {counts['block']} | {counts['review']} | {counts['note']} |")


if __name__ == "__main__":
    main()
