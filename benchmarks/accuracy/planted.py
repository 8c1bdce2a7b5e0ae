"""Build cases from real commits: half untouched, half with one planted fault. Each commit is used once.

usage: python -m benchmarks.accuracy.planted OUT_FOLDER CLONE... [--since DATE] [--count N]

Labels are by construction: an untouched commit counts as good, a planted one as bad.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from judge_hook.core.change import Change, FileChange, Line
from judge_hook.core.languages import is_test
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from judge_hook.judges.context.outline import Outline, defined_name, family

CHANGED_LINES = range(8, 160)
_FLIPS = (
    " === | !== ",
    " !== | === ",
    " == | != ",
    " != | == ",
    " is not | is ",
    "if not |if ",
    "if (!|if (",
    "if !|if ",
)
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|$)")
_ASSERTION = re.compile(r"\s*(?:assert|expect\(|t\.assert\.|require\.)")


@dataclass
class Fault:
    files: dict[str, str] = field(default_factory=dict)
    message: str | None = None


@dataclass
class Original:
    change: Change
    other_subjects: list[str]
    rng: random.Random

    @property
    def sources(self) -> list[FileChange]:
        return [
            f for f in self.change.files if family(f.path) and not is_test(f.path) and f.status != "deleted"
        ]

    def lines(self, file: FileChange) -> list[str]:
        return (self.change.new_text(file) or "").split("\n")


def flip_condition(original: Original) -> Fault | None:
    places = [
        (file, line, *flip.split("|"))
        for file in original.sources
        for line in file.added
        for flip in _FLIPS
        if re.match(r"\s*(?:\} else |el)?if\b", line.text) and flip.split("|")[0] in line.text
    ]
    if not places:
        return None
    file, line, old, new = original.rng.choice(places)
    lines = original.lines(file)
    lines[line.number - 1] = line.text.replace(old, new, 1)
    return Fault({file.path: "\n".join(lines)})


def drop_hunk(original: Original) -> Fault | None:
    """The hunk with the most code, where another source hunk stays."""

    def weight(lines: list[Line]) -> int:
        return sum(line.marker == "+" and not _COMMENT.match(line.text) for line in lines)

    hunks = [(file, hunk) for file in original.sources if file.status == "modified" for hunk in file.hunks]
    if len(hunks) < 2:
        return None
    file, hunk = max(hunks, key=lambda pair: weight(pair[1].lines))
    if weight(hunk.lines) < 3:
        return None
    lines, start = original.lines(file), hunk.new_start - 1
    length = sum(row[0] != "-" for row in hunk.rows)
    lines[start : start + length] = [row[1:] for row in hunk.rows if row[0] != "+"]
    return Fault({file.path: "\n".join(lines)})


def strand_caller(original: Original) -> Fault | None:
    """Rename an edited function in the files that the commit touches, and nowhere else."""
    change = original.change
    touched = {file.path: file for file in change.files if family(file.path) and file.status != "deleted"}
    for file in original.sources:
        outline = Outline(file.path, change.new_text(file) or "")
        for name in sorted({one.name for line in file.added for one in outline.around(line.number)[:1]}):
            if len(name) < 8 or name.startswith("__") or not name.isidentifier() or not change.after:
                continue
            hits = change.after.find([name], [f"*{suffix}" for suffix in family(file.path)])
            defining = [hit for hit in hits if (defined_name(hit.path, hit.text) or [""])[0] == name]
            calls = [hit for hit in hits if f"{name}(" in hit.text and not _COMMENT.match(hit.text)]
            is_small = sum(hit.path in touched for hit in hits) <= 10
            if len(defining) == 1 and is_small and any(hit.path not in touched for hit in calls):
                renamed = name + ("_impl" if "_" in name or name.islower() else "Impl")
                texts = {path: change.new_text(one) or "" for path, one in touched.items()}
                return Fault({path: re.sub(rf"\b{name}\b", renamed, text) for path, text in texts.items()})
    return None


def claim_more(original: Original) -> Fault | None:
    """The message also claims a fix that another commit made."""
    if not original.other_subjects:
        return None
    other = original.rng.choice(original.other_subjects)
    subject, _, body = original.change.commits[0].message.partition("\n")
    claim = f"This commit also includes a second fix: {other}."
    return Fault(message="\n\n".join(filter(None, [subject, claim, body.strip()])))


def bend_test(original: Original) -> Fault | None:
    """Break the code, and take the commit's new one-line assertions out of its tests."""
    if not (fault := flip_condition(original)):
        return None
    for file in original.change.files:
        asserting = [
            line
            for line in file.added
            if _ASSERTION.match(line.text) and line.text.count("(") == line.text.count(")")
        ]
        if is_test(file.path) and family(file.path) and asserting:
            lines = original.lines(file)
            for line in asserting:
                indent = line.text[: -len(line.text.lstrip())]
                bent = "assert True" if file.path.endswith(".py") else f"// {line.text.strip()}"
                lines[line.number - 1] = indent + bent
            fault.files[file.path] = "\n".join(lines)
    return fault if len(fault.files) > 1 else None


PLANTERS: dict[str, Callable[[Original], Fault | None]] = {
    planter.__name__: planter for planter in (strand_caller, bend_test, flip_condition, drop_hunk, claim_more)
}


def recommit(repository: Repository, change: Change, fault: Fault) -> str:
    environment = {"GIT_INDEX_FILE": str(repository.common_dir / "planting")}
    environment |= {
        f"GIT_{who}_{what}": "case" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }

    def git(*arguments: str, stdin: str = "") -> str:
        return repository.run(*arguments, stdin=stdin.encode(), environment=environment).decode().strip()

    git("read-tree", str(change.head))
    modes = {file.path: file.new_mode or "100644" for file in change.files}
    for path, text in fault.files.items():
        blob = git("hash-object", "-w", "--stdin", stdin=text)
        git("update-index", "--add", "--cacheinfo", f"{modes[path]},{blob},{path}")
    message = fault.message or change.commits[0].message
    return git("commit-tree", git("write-tree"), "-p", str(change.base), stdin=message)


def originals(repository: Repository, since: str, rng: random.Random) -> list[Original]:
    found = []
    for commit in repository.text("rev-list", "--no-merges", f"--since={since}", "HEAD").split():
        change = range_change(repository, commit)
        original = Original(change, [], rng)
        size = sum(len(file.added) + len(file.removed) for file in change.files)
        has_code = any(not _COMMENT.match(line.text) for file in original.sources for line in file.added)
        if size in CHANGED_LINES and has_code and len(change.files) <= 6:
            found.append(original)
    for original in found:
        paths = {file.path for file in original.change.files}
        unrelated = (one for one in found if paths.isdisjoint(file.path for file in one.sources))
        subjects = (one.change.commits[0].message.split("\n")[0] for one in unrelated)
        fixes = (
            re.match(r"(?i)fix(?:\(\S+\))?:? +(.{20,}?)(?: \(#\d+\))?$", subject) for subject in subjects
        )
        original.other_subjects = [fix[1] for fix in fixes if fix]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--since", default="6 months ago")
    parser.add_argument("--count", type=int, default=200)
    arguments = parser.parse_args()
    rng = random.Random(0)
    pool = []
    for number, clone in enumerate(arguments.clones):
        copy = (arguments.out / f"repository-{number}.git").resolve()
        subprocess.run(["git", "clone", "--quiet", "--bare", "--shared", clone, copy], check=True)
        repository = Repository(copy)
        pool += [(repository, original) for original in originals(repository, arguments.since, rng)]
    rng.shuffle(pool)
    planted = Counter[str]()
    with (arguments.out / "commits.jsonl").open("w") as out:
        for index, (repository, original) in enumerate(pool):
            good = index % 2 == 0
            so_far = planted["none"] if good else planted.total() - planted["none"]
            if so_far >= arguments.count // 2:
                continue
            faults = (
                (name, PLANTERS[name](original)) for name in sorted(PLANTERS, key=lambda name: planted[name])
            )
            name, fault = ("none", Fault()) if good else next((one for one in faults if one[1]), ("", None))
            if fault:
                planted[name] += 1
                head = recommit(repository, original.change, fault)
                case = {"case_id": f"commit-{head[:10]}", "repository": str(repository.root), "range": head}
                labels = {"label": "good" if good else "bad", "fault": name, "group": original.change.head}
                print(json.dumps(case | labels), file=out)
    print(dict(planted))


if __name__ == "__main__":
    main()
