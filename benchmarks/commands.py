"""The Action and the commands around the gate, at the usual size and at ten times it.

usage: python -m benchmarks.commands
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import IMPORT_FLOOR, JUDGE, Timed, compare, import_floor, scratch_world
from benchmarks.report import write_log
from benchmarks.speed import push
from support.github.site import Site
from support.github.stand_in import StandIn
from support.judges import anchor_in, fair
from support.model_server import ACCEPT
from support.repo import Repo
from support.repositories import Files, many_files, new_modules, small_push


def action(site: Site, lines: int, edits: Files | None = None) -> Timed:
    """`judge-hook github` on a new pull request and a fresh runner, with its fetch and its posts."""
    row = Timed(f"The Action, {lines:,} changed lines", [*JUDGE, "github"], expect="accepted")

    def open_pull() -> None:
        files = {**new_modules(lines, step=site.runs + 1), **(edits or {})}
        number = site.open_pull(files, f"topic{site.runs}")
        runner = site.new_runner(site.pull_event(number), f"refs/pull/{number}/head")
        row.folder, row.env = runner / "work", site.variables(runner, "pull_request")

    row.before = open_pull
    return row


def beside_a_log(folder: Path, runs: int) -> Iterator[Timed]:
    pushed, decided = (small_push(folder / f"{name}{runs}") for name in ("pushed", "decided"))
    for repo in (pushed, decided):
        (repo.path / ".git/judge").mkdir()
        write_log(repo.path / ".git/judge/verdicts.jsonl", runs, 2)
    decided.judge("check")
    yield push(f"Small push, a log of {runs:,} runs", pushed)
    yield Timed(f"`override`, {runs:,} runs", [*JUDGE, "override", "accept", "--reason", "ok"], decided.path)
    yield Timed(f"`mark right`, {runs:,} runs", [*JUDGE, "mark", "right"], pushed.path)


def setting_up(folder: Path, files: int) -> Iterator[Timed]:
    repo = small_push(folder / f"files{files}", many_files(files))

    def undo() -> None:
        shutil.rmtree(repo.path / ".git/hooks", ignore_errors=True)
        (repo.path / ".judge.toml").unlink(missing_ok=True)

    init = [*JUDGE, "init", "--model", "openai/instant", "--no-calibrate"]
    yield Timed(f"`install`, {files:,} files", [*JUDGE, "install"], repo.path, before=undo)
    yield Timed(f"`init`, {files:,} files", init, repo.path, before=undo)
    yield Timed(f"`doctor`, {files:,} files", [*JUDGE, "doctor"], repo.path)


def finding_terms(folder: Path, words: int) -> Timed:
    text = "The result is inaccurate for an edge case, sadly enough. " * (words // 10)
    return Timed(f"`kg find`, {words:,} words", [*JUDGE, "kg", "find", "-"], folder, text, "judge-semantic")


if __name__ == "__main__":
    with scratch_world() as (folder, model):
        model.says(lambda body: fair(body) if anchor_in(body) else ACCEPT)
        project = Repo.create(folder / "project")
        project.land({"README.md": "# Statistics\n"})
        with StandIn(f"{project.path}.git") as server:
            site = Site(project, server, folder)
            rows = [
                import_floor(),
                Timed("Importing PyGithub too", [*IMPORT_FLOOR[:-1], f"import github\n{IMPORT_FLOOR[-1]}"]),
                *(action(site, lines) for lines in (10, 1000, 10_000)),
                *(row for runs in (10_000, 100_000) for row in beside_a_log(folder, runs)),
                *(row for files in (5000, 50_000) for row in setting_up(folder, files)),
                *(finding_terms(folder, words) for words in (10_000, 100_000)),
                Timed("`calibrate`", [*JUDGE, "calibrate"], folder),
                Timed("`kg thesaurus`", [*JUDGE, "kg", "thesaurus"], folder),
                Timed("`schema`", [*JUDGE, "schema"]),
            ]
            compare(rows, runs=5)
