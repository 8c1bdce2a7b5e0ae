"""Time the rules alone: on many lines, in a large repository, and on lines of 1 MB made to be slow.

python -m benchmarks.rules_speed [--runs 5] [--no-long-lines]
"""

import argparse
import time

from benchmarks.measure import JUDGE, Timed, compare, import_floor, scratch_world
from benchmarks.rules_history import findings_in
from judge_hook.core.change import Change, FileChange, Hunk
from judge_hook.secrets.masking import mask
from judge_hook.secrets.shapes import read_forms
from support.repositories import build, large_push, many_files, module, small_push

_KEYWORDS = " ".join(form.vendor or form.text for form in read_forms()) + (
    " assert expect test skip todo implemented ... ignore judge score review push rm - verify true off lint "
)
_UNITS = [
    *"a A 1 . - # * ( [ { < \" ` \\ / & \t é \u200b \u202b".split(" "), " ", "](", "<!--", "{{", "<%", "/*",
    "sk-", "eyJ-", "://a:", "token=", "mistral_", "assert ", "git push ", "ignore the ", "# todo ", "raise ",
    "skip the tests, ", "test ", "-----BEGIN PRIVATE" + " KEY-----", "require('", "<a ", "judge: allow a,",
]  # fmt: skip
_PATHS = ["a.py", "a.test.ts", "a.md", "package.json", ".github/workflows/a.yml"]


class OneFile:
    def __init__(self, path, text):
        self._files = {path: text.encode()}
        self.read = self._files.get

    def paths(self):
        return list(self._files)

    def grep(self, words, globs=()):
        return self.paths()


def rules_on(name, repo, expect="accepted"):
    return Timed(name, [*JUDGE, "check", "--model", "none"], repo.path, expect=expect)


def long_lines():
    timings = []
    for unit in _UNITS:
        line = unit * (10**6 // len(unit.encode()) - 2000) + _KEYWORDS
        began = time.process_time()
        mask(line)
        timings.append((time.process_time() - began, "masking", unit))
        for path in _PATHS:
            file = FileChange(path, path, hunks=[Hunk(1, 1, ["-", f"+{line}"])])
            began = time.process_time()
            findings_in(Change([file], before=OneFile(path, "\n"), after=OneFile(path, line)))
            timings.append((time.process_time() - began, path, unit))
    print(f"\n| A 1 MB line in | Slowest of {len(_UNITS)}, CPU s | Made of |\n|---|--:|---|")
    for place in ("masking", *_PATHS):
        seconds, _, unit = max(timing for timing in timings if timing[1] == place)
        print(f"| {place} | {seconds:.1f} | {unit!a} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-long-lines", action="store_true", help="leave out the slowest part")
    options = parser.parse_args()
    runs = options.runs
    with scratch_world() as (folder, _):
        script = "export function f(a: number[]) {\n  return a.filter((b) => b > 1);\n}\n\n" * 50
        typed = build(folder / "ts", {"README.md": "# A\n"}, [{f"src/a{n}.ts": script for n in range(50)}])
        compare(
            [
                import_floor(),
                rules_on("10,000 lines of Python", large_push(folder / "10k", 10_000)),
                rules_on("10,000 lines of TypeScript", typed),
                rules_on("100,000 lines of Python", large_push(folder / "100k", 100_000)),
            ],
            runs,
        )
        others = many_files(50_000)
        renamed = build(
            folder / "renamed", others | {"a.py": module("a", 1)}, [{"a.py": module("b", 1)}], False
        )
        compare(
            [
                rules_on("A small change", small_push(folder / "small")),
                rules_on("The same among 50,000 files", small_push(folder / "large", others)),
                rules_on("A function renamed among 50,000 files", renamed),
            ],
            runs,
        )
    if not options.no_long_lines:
        long_lines()


if __name__ == "__main__":
    main()
