"""Each feature through each interface, at one size and at ten times it.

usage: python -m benchmarks.features [RUNS]

The small job is a change of 100 lines among 500 files. The model answers at once and the test command does
nothing, so the times are Judge's own, but for pre-commit's start. The Python API judges the change's diff,
which has no repository to look things up in or to run.
"""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import action
from benchmarks.measure import JUDGE, Timed, import_floor, interleave, scratch_world
from benchmarks.speed import under_pre_commit
from support.github.site import Site
from support.github.stand_in import StandIn
from support.model_server import ACCEPT, IMPROVE, ModelServer, verdict
from support.replies import asks, finds
from support.repo import Repo
from support.repositories import build, many_files, new_modules, push_input
from support.samples import BAD, BUG, GOOD

_FILES, _LINES = 500, 100
_INTERFACES = ("Hook", "pre-commit", "`check`", "Action", "Python")
_API = (
    "import sys; from judge_hook import Case, judge\n"
    "case = Case(input='Average the values', model_output=sys.stdin.read())\n"
    "print(judge(case, cache=False).verdict)"
)
_REPRODUCER = "python -c 'import stats; assert stats.mean([1, 3]) == 2'"
_LOOKUPS = asks({"tool": "read", "path": "stats.py"}, {"tool": "search", "text": "work7_1"})


class Feature(NamedTuple):
    """Something that Judge does for a change, and how to make it do that."""

    name: str
    logged: str  # stands in the log if the feature was used
    replies: Sequence[str] = (ACCEPT,)
    config: str = ""
    edits: Sequence[tuple[str, str]] = ()  # files that the change writes besides its new code
    needs_repository: bool = True


FEATURES = [
    Feature("An accept", '"verdict":"accept"', needs_repository=False),
    Feature("A rule's block", '"rule":"syntax"', edits=[("broken.py", "def (\n")], needs_repository=False),
    Feature("Look-ups", '"tool":"search"', (IMPROVE, _LOOKUPS, ACCEPT)),
    Feature("A test run", '"passed"', config='[run]\ntest = "true"\n'),
    Feature(
        "A reproduced bug",
        '"reproduced"',
        (verdict(2), finds(BUG, reproducer=_REPRODUCER)),
        "[run]\n",
        [("stats.py", BAD)],
    ),
]


def local_rows(repo: Repo, feature: Feature) -> dict[str, Timed]:
    """Make the commands that judge the repository's unpushed commit, by interface."""
    hook = [*JUDGE, "hook", "pre-push"]
    rows = {
        "Hook": Timed("hook", [*hook, "origin", "url"], repo.path, push_input(repo)),
        "pre-commit": under_pre_commit("pre-commit", repo, " ".join(hook), ""),
        "`check`": Timed("check", [*JUDGE, "check", "HEAD"], repo.path),
    }
    if not feature.needs_repository:
        diff = repo.run("git", "diff", "origin/main", "main").stdout
        rows["Python"] = Timed("Python", [sys.executable, "-c", _API], repo.path, diff)
    return rows


def as_fresh_run(row: Timed, feature: Feature, model: ModelServer, store: str) -> None:
    """Make each run of a row start with no memory, and fail unless it has used the feature.

    `store` is the folder of the log, seen from the row's own. The sandbox's checkouts are kept.
    """
    prepare = row.before

    def begin() -> None:
        prepare()
        model.says(*feature.replies)
        model.requests.clear()
        (row.folder / store / "verdicts.jsonl").unlink(missing_ok=True)
        shutil.rmtree(row.folder / store / "cache", ignore_errors=True)

    row.name = f"{feature.name}, {row.name}"
    row.before = begin
    row.expect = ""
    row.proof = lambda: feature.logged in (row.folder / store / "verdicts.jsonl").read_text("utf-8")


def measure(folder: Path, model: ModelServer, feature: Feature, scale: int, runs: int) -> dict[str, float]:
    """Return each interface's time for one feature at one size, in floors."""
    folder.mkdir()
    landed = many_files(_FILES * scale) | {"stats.py": GOOD, ".judge.toml": feature.config}
    lines, edits = _LINES * scale, dict(feature.edits)
    repo = build(folder / "local", landed, [new_modules(lines) | edits])
    repo.git("remote", "set-head", "origin", "main")
    rows = local_rows(repo, feature)
    for row in rows.values():
        as_fresh_run(row, feature, model, ".git/judge")

    project = build(folder / "project", landed, [])
    with StandIn(f"{project.path}.git") as server:
        rows["Action"] = action(Site(project, server, folder), lines, edits)
        as_fresh_run(rows["Action"], feature, model, "../store")
        floor = import_floor()
        interleave([floor, *rows.values()], runs)
    shutil.rmtree(folder)
    return {interface: row.median / floor.median for interface, row in rows.items()}


def main() -> None:
    """Print the table."""
    runs = int(sys.argv[1]) if sys.argv[1:] else 3
    print(f"| Floors, median of {runs} | Size | {' | '.join(_INTERFACES)} |\n|---|---|--:|--:|--:|--:|--:|")
    with scratch_world() as (folder, model):
        for feature in FEATURES:
            for scale, size in ((1, "Small"), (10, "Ten times")):
                floors = measure(folder / "job", model, feature, scale, runs)
                cells = [f"{floors[name]:.2f}" if name in floors else "" for name in _INTERFACES]
                print(f"| {feature.name} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
