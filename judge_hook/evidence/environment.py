"""What a run sees besides one side's files: dependencies, the toolchain and variables."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge_hook.config.run import RunConfig
from judge_hook.core.hashing import hash_of
from judge_hook.evidence.dependencies import find_dependencies
from judge_hook.evidence.installed_copies import installed_copies
from judge_hook.evidence.pythons import python_environments
from judge_hook.evidence.toolchain import Toolchain, find_toolchain
from judge_hook.git.repository import GitTree, Repository
from judge_hook.git.user_settings import read_user_settings

_VARIABLES = {
    "CI": "true",  # or some test runners would wait for changes
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",  # a script that is stopped has still said what it saw
    # There is no network, so tools should not wait for one.
    "UV_OFFLINE": "1",
    "UV_NO_SYNC": "1",
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "MISE_OFFLINE": "1",
}
# pnpm would download the version that the project names, or install again. npm warns of these names.
# Some are in capitals, since pnpm empties the others for a script, which may start pnpm again.
_FOR_PNPM = {
    "NPM_CONFIG_MANAGE_PACKAGE_MANAGER_VERSIONS": "false",
    "NPM_CONFIG_VERIFY_DEPS_BEFORE_RUN": "false",
    "pnpm_config_pm_on_fail": "ignore",
    "pnpm_config_verify_deps_before_run": "false",
}
_PATHS, _NAMES = "judge.runPath", "judge.runEnv"
_USERS_VARIABLES = {_PATHS: "JUDGE_RUN_PATH", _NAMES: "JUDGE_RUN_ENV"}
_VERSION_CHOICES = ("PYENV_VERSION", "RUSTUP_TOOLCHAIN")


class Environment(NamedTuple):
    """The dependencies, toolchain and variables that every run of one repository shares."""

    dependencies: Sequence[str]
    toolchain: Sequence[Path]
    hidden: Sequence[Path]
    variables: dict[str, str]
    fingerprint: str  # changes when a package is installed, so that stored results lapse
    copies_without_source: Sequence[str] = ()  # folders of projects that only an installed copy can stand for


class Installed(NamedTuple):
    """What `setup` has installed. Its folder stands in for the work tree."""

    root: Path
    dependencies: Sequence[str]
    toolchain: Toolchain
    downloads: Mapping[Path, Path] = {}  # folders that runs need in their home folder, by their place there


def find_environment(
    repository: Repository, config: RunConfig, trees: Sequence[GitTree], installed: Installed | None = None
) -> Environment:
    """Find the dependencies, toolchain and variables for runs on these trees.

    Only the user's own settings can open anything outside the repository.
    """
    root = installed.root if installed else repository.root
    dependencies = installed.dependencies if installed else find_dependencies(repository, config.paths)
    pythons = python_environments(root, dependencies)
    toolchain = installed.toolchain if installed else find_toolchain(root, [config.test or ""], pythons)
    users = _users_settings(repository)
    opened = [Path(path).expanduser() for path in users[_PATHS]]
    paths = [*toolchain.paths, *(path for path in opened if path.is_absolute())]

    own_programs = [f"{environment}/bin" for environment in pythons[:1]]
    search_path = dict.fromkeys([*own_programs, f"{root}/node_modules/.bin", *toolchain.search_path])
    variables = _VARIABLES | toolchain.variables
    if any(root.glob("pnpm-lock.yaml")) or any(root.glob("*/pnpm-lock.yaml")):
        variables |= _FOR_PNPM
    variables |= {
        "HOME": str(Path.home()),
        "PATH": os.pathsep.join(search_path),
        "PYTHONPATH": _python_path(root),
    }
    if pythons and not pythons[0].is_relative_to(root):  # Poetry and uv would make a new, empty one
        variables |= dict.fromkeys(["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"], str(pythons[0]))
    variables |= config.env
    passed_on = [*_VERSION_CHOICES, *users[_NAMES]]
    variables |= {name: os.environ[name] for name in passed_on if name in os.environ}
    variables["HOME"] = str(Path.home())  # the sandbox mounts an empty folder there

    on_path = [Path(folder).parent for folder in toolchain.search_path]
    copies = installed_copies(root, pythons or [*toolchain.paths, *on_path], trees)
    sources = [str(root / folder) for copy in copies for folder in copy.sources]
    python_path = [*variables["PYTHONPATH"].split(os.pathsep), *sources]
    variables["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(python_path))

    places = [*paths, *(root / path for path in dependencies)]
    fingerprint = hash_of(variables, [[str(path), _last_install(path)] for path in places])
    hidden = [*toolchain.hidden, repository.common_dir]
    # Or a command that sets Python's path itself would still find the copy.
    hidden += [place for copy in copies for place in copy.replaced]
    without_source = [copy.project for copy in copies if copy.lacks_source]
    return Environment(dependencies, paths, hidden, variables, fingerprint, without_source)


def _users_settings(repository: Repository) -> dict[str, list[str]]:
    """List what the user has opened to runs, in their own git config and in the environment.

    The clone's config does not count, since an agent that works there can write it.
    """
    in_config = read_user_settings(repository.root, repository.root, _USERS_VARIABLES).values
    settings = {}
    for name, variable in _USERS_VARIABLES.items():
        values = [*in_config[name], *os.environ.get(variable, "").split(os.pathsep)]
        settings[name] = list(filter(None, values))
    return settings


def _python_path(root: Path) -> str:
    """Build a PYTHONPATH that puts the judged side's packages ahead of any installed copy."""
    source = root / "src"
    has_src_layout = source.is_dir() and not (source / "__init__.py").exists()
    return os.pathsep.join(map(str, [source, root] if has_src_layout else [root]))


def _last_install(path: Path) -> int:
    """When a package was last added to a folder of dependencies, as far as a few times can tell."""
    times = [0]
    for place in (
        path,
        path / ".package-lock.json",
        path / ".modules.yaml",
        *path.glob("lib/*/site-packages"),
    ):
        with suppress(OSError):
            times.append(place.stat().st_mtime_ns)
    return max(times)
