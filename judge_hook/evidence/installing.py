"""Run `[run] setup` in the sandbox, with the network, and keep what it installs for the runs."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from judge_hook.config.run import RunConfig
from judge_hook.core.errors import JudgeError
from judge_hook.evidence import network
from judge_hook.evidence.dependencies import dependencies_among
from judge_hook.evidence.downloads import FOR_RUNS, PNPM_STORE, copy_downloads
from judge_hook.evidence.environment import Installed
from judge_hook.evidence.files import write_files
from judge_hook.evidence.sandbox.base import Job, NoSandbox, Sandbox, SetupFailed
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.submodules import submodules_of
from judge_hook.evidence.toolchain import Toolchain, find_toolchain
from judge_hook.evidence.whole_tree import write_tree
from judge_hook.git.repository import Repository
from judge_hook.store.files import remove_tree

LIMITS = Limits(seconds=300, output_bytes=16 * 2**20, disk_bytes=10 * 2**30)
_VARIABLES = {
    "CI": "true",
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",  # the system's are read-only here, so pip installs for the user
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
}
# Tools that would install into the home folder, which no run sees.
_TOOL_FOLDERS = ("PYTHONUSERBASE", "GOMODCACHE", "CARGO_HOME", "COREPACK_HOME", "UV_PYTHON_INSTALL_DIR")


def install(
    repository: Repository, tree: str, config: RunConfig, sandbox: Sandbox, folder: Path, downloads: Path
) -> Installed:
    """Run `setup` on a tree's files. It can write only below `folder`. Raises SetupFailed.

    It starts with a copy of `downloads`, if there are any. Should it fail, it is tried without them.
    """
    folder = folder.resolve()
    toolchain = _toolchain(repository, config, folder / "tools")
    job = _job(repository, config, toolchain, folder)
    try:
        tracked = _lay_out(repository, tree, folder)
        copy_downloads(downloads, folder)
        finished = sandbox.run(job)
        if finished.code and downloads.exists():
            tracked = _lay_out(repository, tree, folder)
            finished = sandbox.run(job)
        if finished.exceeded:
            raise SetupFailed(f"setup was stopped at its limit on {finished.exceeded}", finished.output)
        if finished.code:
            raise SetupFailed(f"setup exited with {finished.code}", finished.output)
        for part in (job.root, folder / "tools"):
            _remove_unsafe(part, [job.root, Path("/usr"), *toolchain.paths])
        found = dependencies_among(job.root, _untracked(job.root, tracked), config.paths)
        in_home = [path for path in FOR_RUNS if (folder / "home" / path).is_dir()]
    except (NoSandbox, JudgeError, OSError) as error:
        raise SetupFailed("setup could not be run", str(error)) from None
    # A mount would follow a link outside the sandbox.
    dependencies = [path for path in found if _has_no_link(job.root / path)]
    kept = {Path.home() / path: folder / "home" / path for path in in_home}
    downloaded = {place: real for place, real in kept.items() if _has_no_link(real)}
    return Installed(job.root, dependencies, toolchain, downloaded)


def _job(repository: Repository, config: RunConfig, toolchain: Toolchain, folder: Path) -> Job:
    variables = _VARIABLES | toolchain.variables | {"PATH": os.pathsep.join(toolchain.search_path)}
    # pnpm would keep its store in the project, since that is another mount than the home folder.
    variables |= dict.fromkeys(
        ["NPM_CONFIG_STORE_DIR", "pnpm_config_store_dir"], f"{Path.home()}/{PNPM_STORE}"
    )
    trusted = network.certificates()
    variables |= network.proxies() | {name: str(path) for name, path in trusted.items()}
    return Job(
        script=config.setup or "",
        layers=[folder / "work"],
        root=folder / "work",
        dependencies=[],
        toolchain=[*toolchain.paths, *trusted.values()],
        hidden=[*toolchain.hidden, repository.common_dir],
        environment=variables | config.env | {"HOME": str(Path.home())},
        folder=folder / "job",
        limits=LIMITS,
        lasting=folder / "tools",
        home=folder / "home",
    )


def _toolchain(repository: Repository, config: RunConfig, tools: Path) -> Toolchain:
    """The machine's tools, set to install into `tools`. It is fixed before any of the change has run."""
    found = find_toolchain(repository.root, [config.test or "", config.setup or ""], [])
    folders = {name: str(tools / name.lower()) for name in _TOOL_FOLDERS}
    programs = [f"{folders[name]}/bin" for name in ("PYTHONUSERBASE", "CARGO_HOME")]
    # The machine's own downloads for Maven and Gradle are read-only, and would be in the way.
    taken = [Path.home() / path for path in FOR_RUNS]
    paths = [path for path in found.paths if path not in taken]
    variables = found.variables | folders | {"GRADLE_USER_HOME": str(Path.home() / ".gradle")}
    return Toolchain([*paths, tools], found.hidden, [*programs, *found.search_path], variables)


def _lay_out(repository: Repository, tree: str, folder: Path) -> set[str]:
    """Make the folder anew, with a tree and its submodules in `work`. Returns all the paths in there."""
    remove_tree(folder)
    for part in ("work", "tools", "home", "job"):
        (folder / part).mkdir(parents=True)
    root = folder / "work"
    write_tree(repository, tree, root)
    for submodule in submodules_of(repository, tree):
        if submodule.repository and _has_no_link(root / submodule.path):
            write_files(submodule.repository, submodule.files, root)
    return {path.relative_to(root).as_posix() for path in root.rglob("*")}


def _untracked(root: Path, tracked: Collection[str]) -> list[str]:
    """The outermost files and folders that `setup` has added."""
    folders = [root / path for path in ("", *tracked) if (root / path).is_dir()]
    entries = [entry for folder in filter(_has_no_link, folders) for entry in folder.iterdir()]
    paths = [entry.relative_to(root).as_posix() for entry in entries]
    return [path for path in paths if path not in tracked]


def _remove_unsafe(top: Path, visible: Sequence[Path]) -> None:
    """Remove pipes, sockets, and links to what no run sees, since Judge reads some of these files itself."""
    allowed = [path.resolve() for path in visible]
    folders = [top]
    while folders:
        folder = folders.pop()
        folder.chmod(0o700)
        for entry in list(os.scandir(folder)):
            if entry.is_symlink():
                if not any(map(Path(os.path.realpath(entry)).is_relative_to, allowed)):
                    os.unlink(entry)
            elif entry.is_dir():
                folders.append(Path(entry))
            elif not entry.is_file():
                os.unlink(entry)


def _has_no_link(path: Path) -> bool:
    return os.path.realpath(path) == str(path)
