"""The time that Judge adds to running the tests, and the time of one reproduced bug.

usage: python -m benchmarks.running [RUNS]

The test command does nothing, so all that `[run]` adds to a check is Judge's own time.
"""

import shutil
import sys

from benchmarks.measure import JUDGE, Timed, compare, import_floor, interleave, scratch_world
from support.model_server import prompt_of, verdict
from support.replies import finds
from support.repositories import build, many_files, small_push
from support.samples import BAD, BUG, GOOD

_SIZES = (5000, 50_000)
_CHECK = [*JUDGE, "check", "HEAD", "--no-cache", "--format", "json"]
_RULES_ALONE = {"JUDGE_MODEL": "none"}
_REPRODUCER = "python -c 'import stats; assert stats.mean([1, 3]) == 2'"


def added_to_a_run(folder, size, runs):
    """Print what running the tests adds to a check, with and without the kept checkout."""
    config = {".judge.toml": '[run]\ntest = "true"\n', "off.toml": ""}
    repo = small_push(folder / f"files{size}", many_files(size) | config)
    repo.git("reset", "-q", "--hard")
    repo.git("remote", "set-head", "origin", "main")

    def check(name, expect, *options):
        return Timed(name, [*_CHECK, *options], repo.path, expect=expect, env=_RULES_ALONE)

    without = check("without [run]", '"execution": null', "--config", "off.toml")
    first, later = check("first run", '"passed"'), check("later runs", '"passed"')
    first.before = lambda: shutil.rmtree(repo.path / ".git/judge/checkouts", ignore_errors=True)
    interleave([without, first, later], runs)
    for row in (first, later):
        added, cpu = row.median - without.median, row.cpu_median - without.cpu_median
        print(f"| {size:,} files, {row.name} | {added:.2f} | {cpu:.2f} |")


def reproduced_bug(folder, model, runs):
    """Print the time of a check in which the deep judge gives a script that shows a bug."""
    repo = build(folder / "bug", {"stats.py": GOOD, ".judge.toml": "[run]\n"}, [{"stats.py": BAD}])
    repo.git("remote", "set-head", "origin", "main")
    shown = finds(BUG, reproducer=_REPRODUCER)
    model.says(lambda body: shown if "reproducer" in prompt_of(body) else verdict(2))
    floor = import_floor()
    bug = Timed("One reproduced bug", _CHECK, repo.path, expect='"reproduced"')
    bug.before = lambda: (repo.path / ".git/judge/verdicts.jsonl").unlink(missing_ok=True)
    compare([floor, bug], runs)


def main():
    """Print both tables."""
    runs = int(sys.argv[1]) if sys.argv[1:] else 5
    with scratch_world() as (folder, model):
        reproduced_bug(folder, model, runs)
        print(f"\n| Added to a check, median of {runs} | Seconds | Processor seconds |\n|---|--:|--:|")
        for size in _SIZES:
            added_to_a_run(folder, size, runs)


if __name__ == "__main__":
    main()
