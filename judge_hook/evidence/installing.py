"""Run `[run] setup` in the sandbox, with the network, and keep what it installs for the runs."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from judge_hook.config.run import RunConfig
from judge_hook.core.errors import JudgeError
from judge_hook.evidence.dependencies import dependencies_among
from judge_hook.evidence.environment import Installed
from judge_hook.evidence.files import edits_between, write_files
from judge_hook.evidence.sandbox.base import Job, NoSandbox, Sandbox, SetupFailed
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.submodules import submodules_of
from judge_hook.evidence.toolchain import Toolchain, find_toolchain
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
# Tools that would install into the home folder, which does not last.
_TOOL_FOLDERS = ("PYTHONUSERBASE", "GOMODCACHE", "CARGO_HOME", "COREPACK_HOME", "UV_PYTHON_INSTALL_DIR")


def install(
    repository: Repository, tree: str, config: RunConfig, sandbox: Sandbox, folder: Path
) -> Installed:
    """Run `setup` on a tree's files. It can write only below `folder`. Raises SetupFailed."""
    remove_tree(folder)
    folder = folder.resolve()
    root, tools = folder / "work", folder / "tools"
    toolchain = _toolchain(repository, config, tools)
    variables = _VARIABLES | toolchain.variables | {"PATH": os.pathsep.join(toolchain.search_path)}
    job = Job(
        script=config.setup or "",
        layers=[root],
        root=root,
        dependencies=[],
        toolchain=toolchain.paths,
        hidden=[*toolchain.hidden, repository.common_dir],
        environment=variables | config.env | {"HOME": str(Path.home())},
        folder=folder / "job",
        limits=LIMITS,
        lasting=tools,
    )
    try:
        for part in (root, tools, job.folder):
            part.mkdir(parents=True)
        tracked = _write_tree(repository, tree, root)
        finished = sandbox.run(job)
        if finished.exceeded:
            raise SetupFailed(f"setup was stopped at its limit on {finished.exceeded}", finished.output)
        if finished.code:
            raise SetupFailed(f"setup exited with {finished.code}", finished.output)
        for part in (root, tools):
            _remove_unsafe(part, [root, Path("/usr"), *toolchain.paths])
        found = dependencies_among(root, _untracked(root, tracked), config.paths)
    except (NoSandbox, JudgeError, OSError) as error:
        raise SetupFailed("setup could not be run", str(error)) from None
    # A mount would follow a link outside the sandbox.
    return Installed(root, [path for path in found if _has_no_link(root / path)], toolchain)


def _toolchain(repository: Repository, config: RunConfig, tools: Path) -> Toolchain:
    """The machine's tools, set to install into `tools`. It is fixed before any of the change has run."""
    found = find_toolchain(repository.root, [config.test or "", config.setup or ""], [])
    folders = {name: str(tools / name.lower()) for name in _TOOL_FOLDERS}
    programs = [f"{folders[name]}/bin" for name in ("PYTHONUSERBASE", "CARGO_HOME")]
    return Toolchain(
        [*found.paths, tools], found.hidden, [*programs, *found.search_path], found.variables | folders
    )


def _write_tree(repository: Repository, tree: str, root: Path) -> set[str]:
    """Write a tree with its submodules, and return the paths of all its files and folders."""
    files = edits_between(repository, repository.empty_tree, tree)
    write_files(repository, files, root)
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
