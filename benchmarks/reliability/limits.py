"""Each limit really exceeded, under a memory cap: python -m benchmarks.reliability.limits [NAME...]"""

import json
import random
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.measure import JUDGE, Timed, scratch_world
from support.model_server import ACCEPT, Http, ModelServer
from support.repo import Repo
from support.repositories import Files, build, module, push_input
from support.tokens import github_token

MB = 2**20
CAPPED = ["sh", "-c", 'ulimit -d 1048576 && ulimit -t 120 && exec "$@"', "sh", *JUDGE]  # 1 GB; CPU seconds
README = {"README.md": "# Statistics\n"}
TOO_LARGE, SECRET = "too large", "error[secret]"
Trial = Callable[[Path, ModelServer], Timed]


def _pushed(repo: Repo, expect: str, stdin: str = "") -> Timed:
    hook = [*CAPPED, "hook", "pre-push", "origin", "none"]
    return Timed("", hook, repo.path, stdin or push_input(repo), expect)


def push_of(commits: Callable[[], Iterable[Files]], expect: str, landed: Files | None = README) -> Trial:
    return lambda path, _: _pushed(build(path, landed, commits(), checkout=False), expect)


def file_of(name: str, piece: bytes, megabytes: int, expect: str, moved: bool = False) -> Trial:
    def trial(path: Path, _: ModelServer) -> Timed:
        repo = build(path, README, [])
        repo.git("config", "core.compression", "1")
        with (path / name).open("wb") as file:
            file.writelines([piece * (MB // len(piece))] * megabytes)
        if moved:
            repo.git("update-ref", "refs/remotes/origin/main", repo.commit({}))
            with (path / name).rename(path / f"new-{name}").open("ab") as file:
                file.write(piece)
        repo.commit({})
        return _pushed(repo, expect)

    return trial


def refs_of(kind: str, count: int, expect: str, pushed_before: bool = False) -> Trial:
    """One ref on each commit of one line of history."""

    def trial(path: Path, _: ModelServer) -> Timed:
        repo = build(path, README, [{"version.txt": f"{n}\n"} for n in range(count)], checkout=False)
        ids = repo.git("rev-list", "main", "^origin/main").split()
        if pushed_before:
            repo.git("update-ref", "refs/remotes/origin/main", "main")
            repo.git("reset", "-q", "--hard")
            ids.append(repo.commit({"stats.py": module("mean", 1)}))
        return _pushed(repo, expect, "".join(f"x {one} refs/{kind}/{one} {'0' * 40}\n" for one in ids))

    return trial


def reply_of(reply: Callable[[], object], expect: str) -> Trial:
    def trial(path: Path, model: ModelServer) -> Timed:
        model.says(reply())
        return _pushed(build(path, README, [{"stats.py": module("mean", 1)}]), expect)

    return trial


def input_of(text: Callable[[], str], command: str, expect: str) -> Trial:
    def trial(path: Path, _: ModelServer) -> Timed:
        build(path, README, [{"stats.py": module("mean", 1)}]).write({"input": text()})
        return Timed("", [*CAPPED, *command.split(), "input"], path, expect=expect)

    return trial


def _modules(count: int, functions: int) -> Files:
    return {f"src/part{n // 100}/file{n}.py": module(f"work{n}", functions) for n in range(count)}


def _tiny_files(count: int) -> Files:
    return {f"part{n // 300}/file{n}.py": f"x = {n}\n" for n in range(count)}


def _long_history() -> Iterable[Files]:
    for n in range(10_000):
        leak = f"TOKEN = '{github_token()}'\n" if n == 5000 else ""
        yield {f"src/part{n % 20}/file{n % 500}.py": module(f"work{n}", 10) + leak}


def _bomb() -> Http:
    import gzip

    return Http(200, gzip.compress(b" " * 64 * MB) * 32, {"Content-Encoding": "gzip"})


def _case(size: int) -> str:
    return json.dumps({"case_id": "a", "input": "Count", "model_output": "one two\n" * (size // 9)}) + "\n"


_BYTES = random.Random(0).randbytes(4096)
TRIALS: dict[str, Trial] = {
    "Python, 3 MB": push_of(lambda: [_modules(200, 100)], TOO_LARGE),
    "Python, 30 MB": push_of(lambda: [_modules(2000, 100)], TOO_LARGE),
    "Python, 150 MB": push_of(lambda: [_modules(10_000, 100)], TOO_LARGE),
    "5 million empty lines": file_of("empty.txt", b"\n", 5, TOO_LARGE),
    "One line of 30 MB": file_of("line.js", b"a=b+1;", 30, TOO_LARGE),
    "UTF-16, 30 MB": file_of("wide.txt", "\ufeffa\n".encode("utf-16-le"), 30, TOO_LARGE),
    "A text file of 1.2 GB": file_of("data.csv", b"1,2,3,4\n", 1200, "cannot be scanned"),
    "A binary of 1.2 GB": file_of("data.bin", _BYTES, 1200, "data.bin (binary)"),
    "A binary of 600 MB, moved and edited": file_of("data.bin", _BYTES, 600, "(binary)", moved=True),
    "100,000 tiny files": push_of(lambda: [_tiny_files(100_000)], TOO_LARGE),
    "10,000 commits, a secret in the middle": push_of(_long_history, SECRET, landed=None),
    "2,000 new branches": refs_of("heads", 2000, "push them in smaller groups"),
    "2,000 tags on new commits": refs_of("tags", 2000, "judge: accepted"),
    "2,000 tags on old commits": refs_of("tags", 2000, "judge: accepted", pushed_before=True),
    "A reply of 1 MB": reply_of(lambda: ACCEPT + " " * MB, "longer than 500,000"),
    "A response that unpacks to 2 GB": reply_of(_bomb, "over 4 MB"),
    "A task of 200 MB": input_of(lambda: "Count. " * 30_000_000, "check --task-file", "100,000"),
    "A case of 30 MB": input_of(lambda: _case(30 * MB), "eval", "too_large"),
    "A case of 200 MB": input_of(lambda: _case(200 * MB), "eval", "longer than 32 MB"),
}


def main(wanted: list[str]) -> bool:
    failed = False
    print("| Input | Says | Seconds | Peak MB |\n|---|---|--:|--:|")
    for name, trial in TRIALS.items():
        if wanted and not any(word in name for word in wanted):
            continue
        with scratch_world() as (folder, model):
            row = trial(folder / "project", model)
            try:
                row.run()
                print(f"| {name} | {row.expect} | {row.seconds[0]:.1f} | {row.megabytes:.0f} |", flush=True)
            except SystemExit as failure:
                failed = True
                print(f"| {name} | FAILED{str(failure)[:600]}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
