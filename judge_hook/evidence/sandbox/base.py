"""The interface that each platform's sandbox implements: a job in, a finished process out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from judge_hook.core import process
from judge_hook.core.process import Finished
from judge_hook.evidence.sandbox.watchdog import Limits, Watchdog

_STARTED = "judge-sandbox-started"
# The script's two streams become one, so the error stream holds only the sandbox's own words.
# Not `nice`, which would add its complaint to the output where a sandbox forbids it.
_LAUNCHER = f"""\
ulimit -c 0
ulimit -f "$2"
shell=$(command -v bash || echo /bin/sh)
renice -n 10 -p $$ >/dev/null 2>&1
echo {_STARTED} >&2
exec "$shell" "$1" 2>&1
"""
_BLOCK_BYTES = 512  # the unit of `ulimit -f`
# Tools keep compiled copies of the work tree's code in these folders of `node_modules`. No run sees them.
PACKAGE_CACHES = (".cache", ".tmp", ".vite", ".vite-temp", ".vitest-cache", ".experimental-vitest-cache")


class NoSandbox(Exception):
    """Nothing can be run on this machine. `fix` is the command that changes that, if there is one."""

    def __init__(self, why: str, fix: str = "") -> None:
        super().__init__(f"{why}: {fix}" if fix else why)
        self.why = why
        self.fix = fix


class WrongCode(NoSandbox):
    """The sandbox works, but a run would not reach the judged code."""


class SetupFailed(Exception):
    """`setup` did not install the dependencies. `why` holds no text of the change; `output` may."""

    def __init__(self, why: str, output: str) -> None:
        super().__init__(why)
        self.why = why
        self.output = output


class Job(NamedTuple):
    """One script, and all that it may see."""

    script: str
    layers: Sequence[Path]  # folders that together hold the files of one side, the uppermost first
    root: Path  # the work tree. Those files take its place, where the platform allows that
    dependencies: Sequence[str]  # what the script sees of the real work tree, from its root
    toolchain: Sequence[Path]  # what it may read outside the work tree, besides the system's programs
    hidden: Sequence[Path]  # what it may not read, although it lies in those or in the system's folders
    environment: Mapping[str, str]
    folder: Path  # an empty folder for the sandbox's own use, which the caller removes
    limits: Limits
    build_caches: Mapping[Path, Sequence[Path]] = {}  # layers, by their place in the root or the home folder
    # Real folders to write to. What a project's code leaves there is not trusted.
    lasting: Path | None = None
    home: Path | None = None  # it stands in for the empty home folder; only bubblewrap takes one

    @property
    def hidden_in_dependencies(self) -> list[Path]:
        """The hidden paths that opening the dependencies would show again."""
        dependencies = [self.root / dependency for dependency in self.dependencies]
        return [path for path in self.hidden if any(map(path.is_relative_to, dependencies))]


class Sandbox(Protocol):
    """Runs jobs with no network, no other file and no write that lasts."""

    name: str
    # Whether a job may have several layers, none of which is written to. If not, it has one of its own.
    stacks_layers: bool

    def run(self, job: Job) -> Finished:
        """Run a job. Raises NoSandbox if the sandbox itself fails to start."""


def launcher(script: str | Path, limits: Limits) -> list[str]:
    """The command that starts a script inside a sandbox."""
    return ["/bin/sh", "-c", _LAUNCHER, "sh", str(script), str(limits.disk_bytes // _BLOCK_BYTES)]


def supervised(command: Sequence[str], folder: Path, environment: Mapping[str, str], job: Job) -> Finished:
    """Run a sandbox's command within the job's limits. Raises NoSandbox if the script never started."""
    try:
        with Watchdog(job.limits, job.folder) as watchdog:
            finished = process.run(
                command,
                folder=folder,
                environment=environment,
                timeout=job.limits.seconds,
                max_output_bytes=job.limits.output_bytes,
                watch=watchdog.exceeded,
            )
    except OSError as error:
        raise NoSandbox(f"{command[0]} cannot be started: {error.strerror}") from None
    if _STARTED in finished.errors:
        return finished
    if finished.exceeded:
        raise NoSandbox(f"it reached the limit on {finished.exceeded} before the script began")
    raise NoSandbox(" ".join(finished.errors.split())[:300] or f"{command[0]} failed")
