"""How many faults do the rules find? Plants each kind in real commits of local clones, one at a time.

    python -m benchmarks.rules_planted CLONE... [--commits 300] [--each 20]

A fault counts as found when its rule reports it, at its usual severity, and did not report that on the
untouched commit. The clones are not written to.
"""

import argparse
import random
from collections import Counter
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from benchmarks.rules_faults import FAULTS, Site
from benchmarks.rules_history import findings_in, last_commits
from judge_hook.config import Config
from judge_hook.config.rules import BUILT_IN_RULES
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode, printable
from judge_hook.git.coverage import mark_skipped
from judge_hook.git.diff import diff_trees
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change


def planted_change(repository, change, files):
    index = {"GIT_INDEX_FILE": str(repository.use_scratch() / "index")}
    repository.run("read-tree", change.head, environment=index)
    entries = b""
    for path, text in files.items():
        blob = repository.run("hash-object", "-w", "--stdin", stdin=(text or "").encode()).strip()
        entries += b"%s %s\t%s\0" % (b"0" if text is None else b"100644", blob, path.encode())
    repository.run("update-index", "-z", "--index-info", stdin=entries, environment=index)
    return diff_trees(
        repository, change.base, repository.run("write-tree", environment=index).decode().strip()
    )


def describe(change, fault):
    ((path, text),) = fault.files.items()
    old = decode(change.after.read(path) or b"").split("\n")
    pairs = enumerate(zip_longest(old, (text or "").split("\n")), 1)
    return next(
        (f"{path}:{number} {was!r:.60} -> {now!r:.60}" for number, (was, now) in pairs if was != now), path
    )


def reported(change, rule, config):
    findings = findings_in(change, config=config)
    usual = {BUILT_IN_RULES[rule], "block"}
    return Counter((one.path, one.message) for one in findings if one.rule == rule and one.severity in usual)


def trials(clone, commits, each):
    """The rule, the kind of fault, the place, and whether it was found."""
    repository, chance = Repository(clone), random.Random(0)
    changes = []
    for commit in last_commits(repository, commits):
        with suppress(JudgeError):  # a partial clone
            changes.append(range_change(repository, commit))
    for rule, plant in FAULTS:
        left = each
        for change in chance.sample(changes, len(changes)):
            edited = [
                file
                for file in mark_skipped(change, [], change.before).judged
                if file.added and file.status == "modified"
            ]
            if not edited or len(change.files) > 50:
                continue
            file = chance.choice(edited)
            if not (fault := plant(Site(change, file, change.new_text(file), chance))):
                continue
            config = Config.model_validate({"rules": fault.rules})
            faulty = planted_change(repository, change, fault.files)
            is_found = bool(reported(faulty, rule, config) - reported(change, rule, config))
            yield rule, plant.__name__, f"{clone.name} {change.head[:10]} {describe(change, fault)}", is_found
            if not (left := left - 1):
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--each", type=int, default=20, help="faults of each kind in each clone")
    arguments = parser.parse_args()
    planted, found = Counter(), Counter()
    for clone in arguments.clones:
        for rule, kind, place, is_found in trials(clone, arguments.commits, arguments.each):
            planted[rule] += 1
            found[rule] += is_found
            if not is_found:
                print(printable(f"missed {kind} in {place}"), flush=True)
    print("\n| Rule | Planted | Found |\n|---|--:|--:|")
    for rule, count in planted.items():
        print(f"| `{rule}` | {count} | {found[rule] / count:.1%} |")


if __name__ == "__main__":
    main()
