"""The programs and package caches outside the repository that a run may read.

They often live in the home folder, beside credentials, so each is opened by itself.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

_PROGRAMS = """python python3 pytest uv poetry node npm npx pnpm yarn bun deno go cargo rustc java mvn gradle
    make cmake cc ruby bundle php dotnet""".split()
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# A variable that names a tool's folder, its default in the home folder, and the parts that hold no secret.
_TOOL_FOLDERS = (
    ("CARGO_HOME", ".cargo", ("bin", "registry", "git")),
    ("RUSTUP_HOME", ".rustup", ("toolchains", "settings.toml", "update-hashes", "downloads", "tmp")),
    ("GOPATH", "go", ("pkg/mod",)),
    ("GOMODCACHE", "", ("",)),
    ("JAVA_HOME", "", ("",)),
    ("PYENV_ROOT", ".pyenv", ("bin", "libexec", "plugins", "pyenv.d", "shims", "version", "versions")),
    ("ASDF_DATA_DIR", ".asdf", ("bin", "lib", "plugins", "shims", "installs")),
    ("MISE_DATA_DIR", ".local/share/mise", ("shims", "installs")),
    ("", ".", (".tool-versions",)),
    ("PYTHONUSERBASE", ".local", ("lib",)),
    ("COREPACK_HOME", ".cache/node/corepack", ("",)),
    ("GRADLE_USER_HOME", ".gradle", ("caches/modules-2", "wrapper/dists")),
    ("", ".m2", ("repository", "wrapper")),
)
_CREDENTIALS_IN_A_PREFIX = ("etc/npmrc", "pip.conf", ".condarc", "condarc", "conf/settings.xml")


class Toolchain(NamedTuple):
    """What a run may read outside the repository, and the variables by which programs find it."""

    paths: list[Path]
    hidden: list[Path]
    search_path: list[str]
    variables: dict[str, str]


def find_toolchain(root: Path, commands: Iterable[str], environments: Sequence[Path]) -> Toolchain:
    """Find the usual tools and those that the commands name. `environments` are the project's own."""
    search_path = [folder for folder in users_path() if not Path(folder).resolve().is_relative_to(root)]
    names = dict.fromkeys([*_PROGRAMS, *re.findall(r"\b[a-z][\w.+-]*", " ".join(commands))])
    programs = [
        Path(found) for name in names if (found := shutil.which(name, path=os.pathsep.join(search_path)))
    ]
    paths = [path for program in programs for path in _installation(program)]
    for environment in environments:
        paths += [environment, *_interpreter_behind(environment)]
    variables = {}
    for variable, folder, parts in _tool_folders():
        paths += [folder / part for part in parts if (folder / part).exists()]
        if variable:
            variables[variable] = str(folder)
    paths = _outermost(path for path in paths if _is_narrow(path, root))
    prefixes = [*paths, Path("/usr"), Path("/usr/local")]
    hidden = [prefix / name for prefix in prefixes for name in _CREDENTIALS_IN_A_PREFIX]
    used_folders = {str(program.parent) for program in programs}
    folders = [folder for folder in search_path if folder in used_folders]
    return Toolchain(paths, [path for path in hidden if path.is_file()], [*folders, *_SYSTEM_PATH], variables)


def users_path() -> list[str]:
    """The PATH of the user's shell. pre-commit puts Judge's own environment in front of it."""
    folders = [os.path.normpath(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]
    if "PRE_COMMIT" in os.environ and folders[:1] == [os.path.join(sys.prefix, "bin")]:
        return folders[1:]
    return folders


def _installation(program: Path) -> Iterator[Path]:
    """Yield the paths that a program needs to run: its installation's folder, or else the file alone."""
    for file in _links_from(program):
        prefix = file.parent.parent
        is_shared = prefix in (Path.home(), Path.home() / ".local", Path("/"), Path("/opt"))
        has_own_folder = any((prefix / name).is_dir() for name in ("lib", "pkg", "installs", "versions"))
        if file.parent.name in ("bin", "shims") and has_own_folder and not is_shared:
            yield prefix
            yield from _interpreter_behind(prefix)
        elif "node_modules" in file.parts:
            yield Path(*file.parts[: file.parts.index("node_modules") + 1])
        else:
            yield file


def _links_from(path: Path) -> list[Path]:
    """A path, each link that it leads through, and the real file."""
    chain = [path]
    while chain[-1].is_symlink() and len(chain) < 10:
        chain.append(Path(os.path.normpath(chain[-1].parent / os.readlink(chain[-1]))))
    return [*chain, path.resolve()]


def _interpreter_behind(environment: Path) -> list[Path]:
    """The Python installation on which a virtual environment is built."""
    if not (environment / "pyvenv.cfg").exists():
        return []
    files = _links_from(environment / "bin/python")
    settings = (environment / "pyvenv.cfg").read_text("utf-8", "replace")
    homes = [Path(home.strip()) for home in re.findall(r"(?m)^home *= *(/.*)", settings)]
    prefixes = {folder.parent for folder in [*homes, *(file.parent for file in files)]}
    # Only a real installation counts: the settings file is not Judge's to trust.
    installations = [prefix for prefix in prefixes if any(prefix.glob("lib/p*/os.py"))]
    return [*installations, *(file for file in files[1:-1] if file.is_symlink())]


def _tool_folders() -> Iterator[tuple[str, Path, Sequence[str]]]:
    for variable, default, parts in _TOOL_FOLDERS:
        named = os.environ.get(variable, "").partition(os.pathsep)[0]
        folder = Path(named) if os.path.isabs(named) else Path.home() / default
        if (named or default) and any((folder / part).exists() for part in parts):
            yield variable, folder, parts


def _is_narrow(path: Path, root: Path) -> bool:
    """Whether a toolchain path is safe and useful to expose in the sandbox.

    It must not hold the home folder, overlap the work tree, or be in a system folder, which runs see
    anyway.
    """
    is_system = path.parts[1:2] in (("usr",), ("bin",), ("sbin",), ("lib",), ("etc",))
    holds_private_files = Path.home().is_relative_to(path) or root.is_relative_to(path)
    return not is_system and not holds_private_files and not path.is_relative_to(root)


def _outermost(paths: Iterable[Path]) -> list[Path]:
    unique = set(paths)
    return sorted(path for path in unique if unique.isdisjoint(path.parents))
