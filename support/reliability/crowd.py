"""Many Judges at once on one log and cache, some of which are killed."""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from support.model_server import ModelServer
from support.repo import Repo
from support.samples import BAD, GOOD, finds_the_bug

JUDGE = [sys.executable, "-P", "-m", "judge_hook"]
PROCESSES = 16
# Python ignores the signal of a file size limit. Armed at one write, it kills after a part of that write.
DIES_IN = """
import resource, signal, sys
from judge_hook.cli.main import main
from judge_hook.store import cache, log

def dying(write, size):
    def wrapped(store, *arguments):
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size(store) + int(sys.argv[2]),) * 2)
        write(store, *arguments)
    return wrapped

if sys.argv[1] == "log":
    log.Log.append = dying(log.Log.append, lambda store: store.path.stat().st_size)
else:
    cache.Cache.put = dying(cache.Cache.put, lambda store: 0)
sys.exit(main(sys.argv[3:]))
"""


class Crowd:
    def __init__(self, folder: Path, model: ModelServer, processes: int = PROCESSES) -> None:
        model.says(finds_the_bug)
        self.model, self.repo = model, Repo.create(folder / "project")
        self.repo.land({"README.md": "# Statistics\n"})
        self.store = self.repo.path / ".git/judge"
        self.trees = [Repo(folder / f"tree{n}") for n in range(processes)]
        for tree in self.trees:
            self.repo.git("worktree", "add", "-q", "--detach", tree.path)
        self.finished: list[dict[str, object]] = []
        self.counts, self.problems = Counter[str](), list[str]()
        self._chance, self._changes = random.Random(0), 0

    def new_changes(self) -> None:
        """Odd worktrees get the bug. Two of them hold each change, and so race for its cache entry."""
        self._changes += 1
        for n, tree in enumerate(self.trees):
            tree.git("reset", "-q", "--hard", "main")
            tree.commit({f"stats{self._changes}_{n // 4}.py": BAD if n % 2 else GOOD})

    def wave(self, fates: tuple[str, ...] = ("",), may_fail: bool = False) -> None:
        check, running = ["check", "main..HEAD", "--format", "json"], []
        for tree in self.trees:
            fate = self._chance.choice(fates)
            dying = [sys.executable, "-P", "-c", DIES_IN, fate, str(self._chance.randint(70, 200))]
            command = [*(dying if fate in ("log", "cache") else JUDGE), *check]
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            running.append((fate, subprocess.Popen(command, cwd=tree.path, text=True, **streams)))
        for _, process in (one for one in running if one[0] == "kill"):
            time.sleep(self._chance.random())
            process.kill()
        for n, (fate, process) in enumerate(running):
            output, errors = process.communicate(timeout=120)
            self.counts["processes"] += 1
            if process.returncode < 0 and fate:
                self.counts["killed at random" if fate == "kill" else f"killed while writing the {fate}"] += 1
            elif may_fail and process.returncode == 3 and "No space left" in errors:
                self.counts["stopped by the full disk"] += 1
            elif process.returncode == n % 2 and not errors:
                self.finished.append(json.loads(output))
            else:
                self.problems.append(f"worktree {n} ended with {process.returncode}: {errors or output}")

    def audit(self, torn_at_most: int) -> None:
        """Each outcome that a process printed is in the log once, whole, after its rounds."""
        entries = []
        lines = (self.store / "verdicts.jsonl").read_bytes().splitlines()
        for line in lines:
            with suppress(ValueError):
                entries.append(json.loads(line))
        for outcome in self.finished:
            if [one for one in entries if one["run_id"] == outcome["run_id"]] != [
                *outcome["rounds"],
                outcome,
            ]:
                self.problems.append(f"run {outcome['run_id']} is not in the log as it was printed")
        self.counts["finished"], self.counts["torn lines"] = len(self.finished), len(lines) - len(entries)
        if self.counts["torn lines"] > torn_at_most:
            self.problems.append("a line is torn whose writer was not killed")
        if "Traceback" in (report := self.repo.judge("report")).output or report.returncode:
            self.problems.append(f"report fails on this log: {report.output}")

    def with_kills(self, waves: int) -> None:
        for _ in range(waves):
            self.new_changes()
            self.wave(("", "", "kill", "log", "cache"))
            self.wave()  # on whatever the killed ones left in the cache
        self.audit(self.counts["killed while writing the log"] + self.counts["killed at random"])

    def on_a_full_disk(self, waves: int) -> None:
        self.store.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", self.store], check=True)
        try:
            self.new_changes()
            self.wave()
            for blocks_left in range(0, 4 * waves, 4):
                self.new_changes()
                with (self.store / "filler").open("wb", buffering=0) as filler:
                    filler.truncate(filler.write(bytes(2**22)) - 4096 * blocks_left)
                asked = len(self.model.requests)
                self.wave(may_fail=True)
                if not blocks_left and len(self.model.requests) > asked:
                    self.problems.append("a model was paid though the disk was full")
                (self.store / "filler").unlink()
                self.wave()
            self.audit(0)
        finally:
            subprocess.run(["umount", self.store], check=True)
