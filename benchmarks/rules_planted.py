"""How many faults do the rules find? Plants each kind in real commits of local clones, one at a time.

    python -m benchmarks.rules_planted CLONE... [--commits 200] [--each 10] [--rules RULE...] [--no-tools]

A fault counts as found when its rule reports something that it did not report on the untouched
commit. The table says at which severity. The clones are not written to.
"""

import argparse
import random
from collections import Counter, defaultdict
from contextlib import nullcontext, suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.rules_faults import FAULTS, Site
from benchmarks.rules_history import SEVERITIES, edited_tree, findings_in, last_commits
from judge_hook.config import Config
from judge_hook.config.rules import BUILT_IN_RULES
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode, printable
from judge_hook.git.coverage import mark_skipped
from judge_hook.git.diff import diff_trees
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change

_MOST_FILES = 50  # in a commit that is used


class Trial(NamedTuple):
    """One planted fault, and what came of it."""

    result: str  # a severity, or "missed"
    place: str


def describe(change, fault):
    """Name the first line that a fault alters."""
    ((path, text),) = fault.files.items()
    old = decode(change.after.read(path) or b"").split("\n")
    for number, (was, now) in enumerate(zip_longest(old, (text or "").split("\n")), 1):
        if was != now:
            return f"{path}:{number} {was!r:.60} -> {now!r:.60}"
    return path


def reported(change, rule, settings):
    """Count what one rule finds in a change."""
    others = [name for name in BUILT_IN_RULES if name != rule]
    config = Config.model_validate({"rules": settings | {"off": others}})
    findings = (one for one in findings_in(change, config=config) if one.rule == rule)
    return Counter((one.severity, one.path, one.message) for one in findings)


def usable_commits(repository, count):
    """List the last commits that edit some file, each with the files that it edits."""
    usable = []
    for commit in last_commits(repository, count):
        with suppress(JudgeError):  # a partial clone
            change = range_change(repository, commit)
            judged = mark_skipped(change, [], change.before).judged
            edited = [file for file in judged if file.added and file.status == "modified"]
            if edited and len(change.files) <= _MOST_FILES:
                usable.append((change, edited))
    return usable


def trials(repository, commits, rule, plant):
    """Plant one kind of fault in each commit that has a place for it, in a seeded random order."""
    chance = random.Random(plant.__name__)
    for change, edited in chance.sample(commits, len(commits)):
        file = chance.choice(edited)
        fault = plant(Site(change, file, change.new_text(file), chance))
        if not fault:
            continue
        faulty = diff_trees(repository, change.base, edited_tree(repository, change.head, fault.files))
        new = reported(faulty, rule, fault.rules) - reported(change, rule, fault.rules)
        severities = {severity for severity, _, _ in new}
        result = next((one for one in SEVERITIES if one in severities), "missed")
        yield Trial(result, f"{change.head[:10]} {describe(change, fault)}")


def measure(arguments):
    """Count the results by rule and by kind, printing each that falls short of its rule's severity."""
    results = defaultdict(Counter)
    for clone in arguments.clones:
        repository = Repository(clone)
        commits = usable_commits(repository, arguments.commits)
        for rule, plant in FAULTS:
            if rule not in arguments.rules:
                continue
            for trial in islice(trials(repository, commits, rule, plant), arguments.each):
                results[f"`{rule}`"][trial.result] += 1
                results[f"`{rule}`: {plant.__name__}"][trial.result] += 1
                if trial.result not in ("block", BUILT_IN_RULES[rule]):
                    print(
                        printable(f"{trial.result} {plant.__name__} {clone.name} {trial.place}"), flush=True
                    )
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--each", type=int, default=10, help="faults of each kind in each clone")
    parser.add_argument("--rules", nargs="+", choices=BUILT_IN_RULES, default=list(BUILT_IN_RULES))
    parser.add_argument(
        "--no-tools", action="store_true", help="as if no language's own parser were installed"
    )
    arguments = parser.parse_args()
    no_tools = patch.dict("judge_hook.rules.common.parsing.toolchains.TOOLS", clear=True)
    with no_tools if arguments.no_tools else nullcontext():
        results = measure(arguments)
    print("\n| Rule | Planted | Block | Review | Note | Found |\n|---|--:|--:|--:|--:|--:|")
    for name, counts in sorted(results.items()):
        by_severity = " | ".join(str(counts[severity]) for severity in SEVERITIES)
        print(f"| {name} | {counts.total()} | {by_severity} | {1 - counts['missed'] / counts.total():.1%} |")


if __name__ == "__main__":
    main()
