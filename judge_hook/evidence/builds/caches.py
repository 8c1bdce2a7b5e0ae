"""Gather the build caches of one repository. What a run writes to them never lasts."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.evidence.builds import cargo, go
from judge_hook.evidence.environment import Environment
from judge_hook.evidence.files import Edits
from judge_hook.evidence.scratch import Scratch
from judge_hook.git.repository import GitTree, Repository

_DAY_SECONDS = 24 * 3600

# Runs a script on these files alone, lets it write to a lasting folder, and says whether it came to its end.
Builder = Callable[[Edits, str, Path], bool]


class BuildCaches:
    """The Cargo and Go build caches of one repository, prepared on first use."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._folder = repository.store / "builds"
        self._scratch = Scratch(self._folder)  # hard links cannot leave the work tree's file system
        self._caches: dict[Path, Path] | None = None
        self._lock = threading.Lock()

    def layers(
        self, tree: str, environment: Environment, build: Builder, with_users: bool
    ) -> dict[Path, list[Path]]:
        """Map each cache's path in the sandbox to the folders that are layered there.

        Only the user's own Go cache, which `with_users` adds, holds any of the project's code.
        """
        with self._lock:
            if self._caches is None:
                self._caches = self._for_cargo(environment) | self._for_go(tree, environment, build)
        layers = {place: [folder] for place, folder in self._caches.items()}
        users_cache = go.users_cache() if with_users else None
        if users_cache and go.usual_cache() in layers:
            layers[go.usual_cache()].append(users_cache)
        return layers

    def _for_cargo(self, environment: Environment) -> dict[Path, Path]:
        cargo_home = environment.variables.get("CARGO_HOME")
        if not cargo_home:
            return {}
        caches = {}
        for place, target in cargo.target_folders(self._repository.root).items():
            with suppress(OSError):  # Cargo is at work there, or it is on another file system
                folder = self._scratch.new_folder()
                cargo.link_dependencies(target, Path(cargo_home), folder)
                caches[place] = folder
        return caches

    def _for_go(self, tree_id: str, environment: Environment, build: Builder) -> dict[Path, Path]:
        modules = go.modules_in(self._repository.root)
        if not modules:
            return {}
        tree = GitTree(self._repository, tree_id)
        files = go.module_files(tree)
        # Once a day too, for new imports and a new Go. Go drops what it has not used for some days.
        wanted = hash_of(repr(files), environment.fingerprint, time.time() // _DAY_SECONDS)
        cache, built = self._folder / "go", self._folder / "go.built"
        cache.mkdir(parents=True, exist_ok=True)
        if not built.exists() or built.read_text() != wanted:
            has_ended = build(files | go.import_lists(tree, modules), go.build_script(modules, cache), cache)
            built.write_text(wanted if has_ended else "")
        return {go.usual_cache(): cache}
