"""Time whole commands side by side, in a scrubbed environment, against a loopback model."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from support.model_server import KEY, ModelServer
from support.repo import PROJECT

JUDGE = [sys.executable, "-P", "-m", "judge_hook"]
IMPORT_FLOOR = [sys.executable, "-c", "import git, requests, pydantic\nclass A(pydantic.BaseModel): x: int"]
# A child's peak memory starts from its parent's, so a small process starts each command and reports on it.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - began
open(sys.argv[1], "w").write(f"{seconds} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Timed:
    """A command to time, with the figures of its runs so far."""

    name: str
    command: Sequence[object]
    folder: Path = Path()
    stdin: str = ""
    expect: str = ""  # in the output; a command that fails fast must not look fast
    before: Callable[[], object] = lambda: None
    env: dict[str, str] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)
    megabytes: float = 0
    proof: Callable[[], bool] | None = None  # says after a run whether it did its work, if the output cannot

    def run(self) -> None:
        """Run the command once. The benchmark ends if it does not do what is expected."""
        self.before()
        with tempfile.NamedTemporaryFile("r") as figures:
            done = subprocess.run(
                [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *map(str, self.command)],
                cwd=self.folder,
                env=os.environ | self.env,
                input=self.stdin,
                capture_output=True,
                text=True,
            )
            if not self._has_worked(done):
                sys.exit(
                    f"{self.name}: expected {self.expect!r}, got\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
                )
            seconds, cpu_seconds, peak = map(float, figures.read().split())
        self.seconds.append(seconds)
        self.cpu_seconds.append(cpu_seconds)
        self.megabytes = max(self.megabytes, peak / (2**20 if sys.platform == "darwin" else 2**10))

    def _has_worked(self, done: subprocess.CompletedProcess[str]) -> bool:
        if self.proof:
            return self.proof()
        if self.expect:
            return self.expect in done.stdout + done.stderr
        return done.returncode == 0

    @property
    def median(self) -> float:
        """The median time. The first run only warms the caches."""
        return statistics.median(self.seconds[1:])

    @property
    def cpu_median(self) -> float:
        """The median processor time, with git's, which a busy machine changes less."""
        return statistics.median(self.cpu_seconds[1:])


def import_floor() -> Timed:
    """Make the row that the others are compared with."""
    return Timed("Importing GitPython, requests and pydantic", IMPORT_FLOOR)


def interleave(rows: Sequence[Timed], runs: int) -> None:
    """Run each row in turn, so that a busy moment hits all alike."""
    for _ in range(runs + 1):
        for row in rows:
            row.run()


def compare(rows: Sequence[Timed], runs: int) -> None:
    """Time the rows, and print a table with each one's ratio to the first."""
    interleave(rows, runs)
    print(f"\n| Median of {runs} | ms | Ratio | Processor ms | Peak MB |\n|---|--:|--:|--:|--:|")
    for row in rows:
        wall = f"{row.median * 1000:,.0f} | {row.median / rows[0].median:.2f}"
        print(f"| {row.name} | {wall} | {row.cpu_median * 1000:,.0f} | {row.megabytes:.0f} |", flush=True)


@contextmanager
def scratch_world() -> Iterator[tuple[Path, ModelServer]]:
    """A temporary home with no settings or keys of the user's, and a model that accepts at once."""
    outer = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="judge-benchmark-") as folder, ModelServer() as model:
        os.environ.clear()
        os.environ.update(
            PATH=os.pathsep.join([str(Path(sys.executable).parent), outer["PATH"]]),
            HOME=folder,
            LANG="C.UTF-8",
            PYTHONPATH=str(PROJECT),
            GIT_CONFIG_NOSYSTEM="1",
            JUDGE_MODEL="openai/instant",
            OPENAI_BASE_URL=model.url,
            OPENAI_API_KEY=KEY,
        )
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"})
        try:
            yield Path(folder), model
        finally:
            os.environ.clear()
            os.environ.update(outer)
