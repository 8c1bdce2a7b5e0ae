"""Run scripts on a repository's trees in the sandbox, and remember their results."""

import json
import re
import threading
import time
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from judge_hook.config.run import RunConfig
from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.process import Exceeded, Finished
from judge_hook.evidence.builds.caches import BuildCaches
from judge_hook.evidence.checkouts import Checkout
from judge_hook.evidence.environment import Environment, Installed, find_environment
from judge_hook.evidence.files import Edits, edits_between, write_files, write_removals
from judge_hook.evidence.sandbox.base import Job, NoSandbox, Sandbox
from judge_hook.evidence.sandbox.choice import trusted_sandbox
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.scratch import Scratch
from judge_hook.evidence.submodules import Submodule, submodules_of
from judge_hook.git.repository import GitTree, Repository
from judge_hook.secrets.masking import mask
from judge_hook.store.cache import Cache

_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"


class Layout(NamedTuple):
    """The files that a run sees: a git tree, some edits to it, and the work tree's dependencies."""

    tree: str
    edits: Edits = {}
    dependencies: Sequence[str] | None = None  # None for all
    with_build_caches: bool = False  # the user's own. They hold other code, so no model's script gets them


class RunResult(NamedTuple):
    """How a run ended. Its output is masked, and names paths from the repository's root."""

    code: int | None  # None if it was stopped, or could not start
    output: str
    exceeded: Exceeded | None = None
    seconds: float = 0


class Workspace:
    """The sandbox, made ready for one repository. Raises NoSandbox if this machine has none that works."""

    def __init__(
        self,
        repository: Repository,
        config: RunConfig,
        store: Path,
        results: Cache | None,
        installed: Installed | None = None,
        trees: Sequence[GitTree] = (),
    ) -> None:
        self._trees = trees  # those that will be run
        self._installed = installed
        self.root = installed.root if installed else repository.root  # where the dependencies are
        self.repository = repository
        self.config = config
        self.stored = results
        self._remembered: dict[str, RunResult] = {}
        self._scratch = Scratch()
        self.sandbox: Sandbox = trusted_sandbox(Cache(store), self._scratch)
        self._builds = BuildCaches(repository)
        self._checkout: Checkout | None = None
        self._submodules: dict[str, list[Submodule]] = {}
        self._lock = threading.Lock()

    @cached_property
    def environment(self) -> Environment:
        """What every run sees besides its own files."""
        return find_environment(self.repository, self.config, self._trees, self._installed)

    def submodules(self, tree: str) -> list[Submodule]:
        """List a tree's submodules."""
        with self._lock:
            if tree not in self._submodules:
                self._submodules[tree] = list(submodules_of(self.repository, tree))
            return self._submodules[tree]

    def run(self, layout: Layout, script: str, limits: Limits, attempt: str = "") -> RunResult:
        """Run a script, unless its result is known. `attempt` tells repeats of one run apart.

        Output holds timings and addresses, so only stored results let caches and batches settle.
        """
        edits = sorted((path, repr(file)) for path, file in layout.edits.items())
        submodules = [one.path for one in self.submodules(layout.tree) if one.repository]
        seen = [layout.tree, edits, layout.dependencies, submodules, self.environment.fingerprint]
        key = hash_of("run", seen, script, attempt, limits._replace(seconds=0))
        known = self._recall(key)
        if known and not (known.exceeded == "time" and known.seconds < limits.seconds):
            return known
        try:
            build = partial(self._build, limits.seconds)
            caches = self._builds.layers(layout.tree, self.environment, build, layout.with_build_caches)
            if self._installed:
                caches |= {place: [folder] for place, folder in self._installed.downloads.items()}
            began = time.monotonic()
            finished = self._run_anew(layout, script, limits, caches)
        except (NoSandbox, JudgeError, OSError) as error:
            return RunResult(None, self._presentable(f"The sandbox could not start: {error}"))
        seconds = limits.seconds if finished.exceeded == "time" else round(time.monotonic() - began, 2)
        result = RunResult(finished.code, self._presentable(finished.output), finished.exceeded, seconds)
        self._remember(key, result)
        return result

    def _run_anew(
        self, layout: Layout, script: str, limits: Limits, caches: dict[Path, list[Path]]
    ) -> Finished:
        with self._scratch.folder() as folder:
            job = self._empty_job(folder, script, limits)
            layers = self._write_layers(layout, job.layers[0])
            self._write_submodules(layout, job.layers[0])
            wanted = self.environment.dependencies if layout.dependencies is None else layout.dependencies
            job = job._replace(
                layers=layers,
                dependencies=[path for path in wanted if _has_room(path, layers)],
                build_caches={place: caches[place] for place in caches if self._is_free(place, layers)},
            )
            return self.sandbox.run(job)

    def _build(self, seconds: float, files: Edits, script: str, cache: Path) -> bool:
        """Fill a build cache, in a job that sees only these files. Returns whether it came to its end."""
        with self._scratch.folder() as folder:
            job = self._empty_job(folder, script, Limits(seconds))
            write_files(self.repository, files, job.layers[0])
            return not self.sandbox.run(job._replace(lasting=cache)).exceeded

    def _empty_job(self, folder: Path, script: str, limits: Limits) -> Job:
        """A job with the toolchain, and one layer that holds no file yet."""
        (folder / "files").mkdir()
        (folder / "job").mkdir()
        return Job(
            script=script,
            layers=[folder / "files"],
            root=self.root,
            dependencies=[],
            toolchain=self.environment.toolchain,
            hidden=self.environment.hidden,
            environment=self.environment.variables,
            folder=folder / "job",
            limits=limits,
        )

    def _write_layers(self, layout: Layout, folder: Path) -> list[Path]:
        """Write the run's files: all of them, or only those that differ from the shared checkout."""
        repository = self.repository
        if not self.sandbox.stacks_layers:
            files = edits_between(repository, repository.empty_tree, layout.tree)
            write_files(repository, {**files, **layout.edits}, folder)
            return [folder]
        with self._lock:
            if not self._checkout:
                self._checkout = Checkout(repository, layout.tree, self._scratch)
        edits = {**edits_between(repository, self._checkout.tree, layout.tree), **layout.edits}
        write_files(repository, edits, folder)
        write_removals(edits, folder)
        return [folder, self._checkout.folder]

    def _write_submodules(self, layout: Layout, folder: Path) -> None:
        for path, repository, files in self.submodules(layout.tree):
            if repository and _has_room(path, [folder]):
                kept = {name: file for name, file in files.items() if name not in layout.edits}
                write_files(repository, kept, folder)

    def _is_free(self, place: Path, layers: Sequence[Path]) -> bool:
        """Whether a cache at this place would cover none of the judged files."""
        if not place.is_relative_to(self.root):
            return not place.is_relative_to(self.repository.root)  # no run sees that work tree
        path = str(place.relative_to(self.root))
        return _has_room(path, layers) and not any((layer / path).exists() for layer in layers)

    def _presentable(self, output: str) -> str:
        plain = re.sub(_COLOUR, "", output)  # first: such codes look like random text, and can split a token
        from_root = re.sub(f"(?:file://)?{re.escape(str(self.root))}/", "", plain)
        return mask(from_root.replace(f"{Path.home()}/", "~/"))

    def _recall(self, key: str) -> RunResult | None:
        if key in self._remembered:
            return self._remembered[key]
        text = self.stored.get(key) if self.stored else None
        return RunResult(*json.loads(text)) if text else None

    def _remember(self, key: str, result: RunResult) -> None:
        self._remembered[key] = result
        if self.stored:
            self.stored.put(key, json.dumps(result))


def _has_room(dependency: str, layers: Sequence[Path]) -> bool:
    """Whether the judged files leave a dependency's place free. A link there would lead its mount astray."""
    path = Path(dependency)
    for layer in layers:
        for place in (layer / step for step in (path, *path.parents)):
            if place.is_symlink() or place.is_file():
                return False
    return True
