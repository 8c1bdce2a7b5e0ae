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
open(sys.argv[1], "w").write(f"{time.perf_counter() - began} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Timed:
    name: str
    command: Sequence[object]
    folder: Path = Path()
    stdin: str = ""
    expect: str = ""  # in the output; a command that fails fast must not look fast
    before: Callable[[], object] = lambda: None
    env: dict[str, str] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self) -> None:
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
            if self.expect not in done.stdout + done.stderr or (done.returncode and not self.expect):
                sys.exit(
                    f"{self.name}: expected {self.expect!r}, got\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
                )
            seconds, peak = map(float, figures.read().split())
        self.seconds.append(seconds)
        self.megabytes = max(self.megabytes, peak / (2**20 if sys.platform == "darwin" else 2**10))

    @property
    def median(self) -> float:
        return statistics.median(self.seconds[1:])  # the first run warms the caches


def compare(rows: Sequence[Timed], runs: int) -> None:
    """Interleaved, so that a busy moment hits all alike. Ratios are to the first row."""
    for _ in range(runs + 1):
        for row in rows:
            row.run()
    print(f"\n| Median of {runs} | ms | Ratio | Peak MB |\n|---|--:|--:|--:|")
    for row in rows:
        ratio = row.median / rows[0].median
        print(f"| {row.name} | {row.median * 1000:,.0f} | {ratio:.2f} | {row.megabytes:.0f} |")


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
