"""Judge's own time, through each interface and at each size.

usage: python -m benchmarks.speed [small] [large] [waits] [investigated]
"""

import json
import shutil
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import JUDGE, Timed, compare, import_floor, scratch_world
from support.model_server import ACCEPT, IMPROVE, ModelServer
from support.replies import asks
from support.repo import Repo
from support.repositories import build, large_push, many_files, module, push_input, small_push
from support.samples import GOOD

_MODEL_SECONDS, _TEST_SECONDS = 2, 1
_PRE_COMMIT = """\
repos:
- repo: local
  hooks:
  - {id: judge, name: Judge, language: system, entry: %s, stages: [pre-push],
     always_run: true, pass_filenames: false, verbose: true}
"""


def push(name: str, repo: Repo, expect: str = "accepted main (", cached: bool = False) -> Timed:
    def forget() -> None:
        if not cached:
            shutil.rmtree(repo.path / ".git/judge/cache", ignore_errors=True)

    command = [*JUDGE, "hook", "pre-push", "origin", "url"]
    return Timed(name, command, repo.path, push_input(repo), expect, forget)


def under_pre_commit(name: str, repo: Repo, entry: str, expect: str) -> Timed:
    """Make a row in which pre-commit runs `entry` as its only hook of a push."""
    repo.write({".git/hooks.yaml": _PRE_COMMIT % json.dumps(entry)})
    command = ["pre-commit", "run", "--config", ".git/hooks.yaml", "--hook-stage", "pre-push"]
    return Timed(name, command, repo.path, expect=expect)


def small(folder: Path, model: ModelServer) -> None:
    repo, staged = small_push(folder / "small"), small_push(folder / "staged")
    idle = small_push(folder / "idle")
    staged.git("reset", "--soft", "HEAD^")
    case = f"Case(input='Write the mean', model_output={GOOD!r})"
    api = f"from judge_hook import Case, judge; print(judge({case}, cache=False).verdict)"
    hook = " ".join([*JUDGE, "hook", "pre-push", "--no-cache"])
    rows = [
        import_floor(),
        push("Small push", repo),
        push("Small push, cached", repo, "cached", cached=True),
        Timed("Nothing to push", [*JUDGE, "hook", "pre-push", "origin", "url"], repo.path),
        Timed("`--help`", [*JUDGE, "--help"]),
        Timed("`check`", [*JUDGE, "check", "--no-cache"], repo.path, expect="accepted"),
        Timed("Commit hook", [*JUDGE, "hook", "pre-commit", "--no-cache"], staged.path, expect="accepted"),
        Timed("Python API", [sys.executable, "-c", api], repo.path, expect="accept"),
        under_pre_commit("pre-commit with a hook that does nothing", idle, "true", "Passed"),
        under_pre_commit("pre-commit with Judge", repo, hook, "accepted"),
    ]
    compare(rows, runs=21)
    model.requests.clear()
    rows[1].run()
    sizes = [len(json.dumps(body, separators=(",", ":"))) for body in model.requests]
    print(f"\nRequests of the small push, in characters with the schema: {sizes}")


def large(folder: Path, model: ModelServer) -> None:
    wide = small_push(folder / "wide", many_files(50_000))
    doubted = small_push(folder / "doubted", many_files(50_000))
    doubted_small = small_push(folder / "doubted-small")
    model.says(lambda body: IMPROVE if body["model"] == "doubting" else ACCEPT)

    def history(commits: int) -> Repo:
        versions = ({f"src/file{n % 200}.py": module(f"work{n % 200}", 20, step=n)} for n in range(commits))
        return build(folder / f"history{commits}", None, versions)

    rows = [
        import_floor(),
        push("1,000 changed lines", large_push(folder / "1k", 1000)),
        push("10,000 changed lines", large_push(folder / "10k", 10_000)),
        push(
            "100,000 changed lines (rules, then `too_large`)",
            large_push(folder / "100k", 100_000),
            "too_large",
        ),
        push("Small push, 50,000 files", wide),
        push("Small push with a deep round", doubted_small, "2 model calls"),
        push("Small push with a deep round, 50,000 files", doubted, "2 model calls"),
        push("First push of 1,000 commits", history(1000)),
        push("First push of 10,000 commits", history(10_000)),
    ]
    for row in rows[5:7]:
        row.env = {"JUDGE_QUICK_MODEL": "openai/doubting"}
    compare(rows, runs=5)


def waits(folder: Path, model: ModelServer) -> None:
    model.says(partial(_late, ACCEPT))
    rows = [
        Timed("One model wait", ["sleep", _MODEL_SECONDS]),
        push("10,000 changed lines", large_push(folder / "slow", 10_000)),
    ]
    compare(rows, runs=3)


def investigated(folder: Path, model: ModelServer) -> None:
    """Time a push that takes a quick round, look-ups and a deep verdict, while its tests run."""
    config = {".judge.toml": f'[run]\ntest = "sleep {_TEST_SECONDS}"\n'}
    repo = small_push(folder / "investigated", many_files(500) | config)
    repo.git("reset", "-q", "--hard")
    repo.git("remote", "set-head", "origin", "main")
    replies = [IMPROVE, asks({"tool": "search", "text": "mean_0"}), ACCEPT]
    row = push("An investigated push", repo, f"{len(replies)} model calls")
    forget = row.before

    def begin() -> None:
        forget()
        model.says(*(partial(_late, reply) for reply in replies))

    row.before = begin
    # The tests run while the quick judge reads, so only the longer of the two is waited for.
    seconds = max(_TEST_SECONDS, _MODEL_SECONDS) + (len(replies) - 1) * _MODEL_SECONDS
    compare([Timed("Its waits for the model and the tests", ["sleep", seconds]), row], runs=2)


def _late(reply: str, _request: object) -> str:
    time.sleep(_MODEL_SECONDS)
    return reply


if __name__ == "__main__":
    parts = {"small": small, "large": large, "waits": waits, "investigated": investigated}
    for name in sys.argv[1:] or parts:
        with scratch_world() as world:
            parts[name](*world)
