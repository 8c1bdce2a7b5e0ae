"""Find copies of the project's own Python packages among the installed ones, and their source.

`pip install .` makes such a copy. Both sides would run it in place of their own code.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import Distribution
from pathlib import Path, PurePosixPath
from posixpath import basename, dirname, join
from typing import NamedTuple
from urllib.parse import unquote

import tomli
from packaging.utils import canonicalize_name

from judge_hook.core.languages import is_test
from judge_hook.core.text import decode
from judge_hook.evidence.dependencies import lies_in
from judge_hook.git.repository import GitTree
from judge_hook.rules.common.paths import is_example, is_fixture, is_vendored

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_FIRST_NAME = r"""(?m)(?:^\s*|setup\(\s*)name\s*=\s*["']?([\w.-]+)"""
# Below an installation, a user's `lib`, or a folder of installations such as pyenv's.
_PACKAGE_FOLDERS = ("lib/p*/*-packages", "p*/site-packages", "*/lib/p*/site-packages")


class InstalledCopy(NamedTuple):
    """One distribution that was built from the project's files."""

    project: str  # the folder of its manifest, from the root
    sources: Sequence[str]  # the folders from which its names can be imported instead
    replaced: Sequence[Path]  # the installed packages and modules that those stand in for
    lacks_source: bool  # a package is installed under a name that none of the project's folders has


def installed_copies(root: Path, prefixes: Iterable[Path], trees: Sequence[GitTree]) -> list[InstalledCopy]:
    """List the copies in these Python installations. An editable install is no copy."""
    records = list(_install_records(prefixes))
    if not records:
        return []
    projects = {name: folder for tree in trees for name, folder in _projects_in(tree)}
    copies = []
    for record in records:
        project = _project_of(record, root, projects)
        modules = [] if project is None else _modules_of(record)
        if project is not None and modules:
            copies.append(_copy_of(project, record.parent, modules, trees))
    return copies


def _copy_of(
    project: str, installed_in: Path, modules: Sequence[str], trees: Sequence[GitTree]
) -> InstalledCopy:
    sources = [source for tree in trees for source in _sources_of(modules, project, tree).items()]
    names = {name for name, _ in sources}
    parts = _outermost_packages(modules)
    replaced = [part for part in parts if part.partition("/")[0] in names]
    # A lone module beside packages that were found is most likely generated.
    lacks_source = not replaced or any(not part.endswith(".py") for part in parts if part not in replaced)
    folders = list(dict.fromkeys(folder for _, folder in sources))
    return InstalledCopy(project, folders, [installed_in / part for part in replaced], lacks_source)


def _install_records(prefixes: Iterable[Path]) -> Iterator[Path]:
    folders = {
        folder for prefix in prefixes for pattern in _PACKAGE_FOLDERS for folder in prefix.glob(pattern)
    }
    for folder in sorted(folders):
        yield from sorted(folder.glob("*.*-info"))


def _projects_in(tree: GitTree) -> Iterator[tuple[str, str]]:
    """Yield the name and the folder of each of the tree's own Python projects."""
    for path in tree.paths():
        if path.endswith(_MANIFESTS) and not (is_fixture(path) or is_example(path) or is_vendored(path)):
            yield canonicalize_name(_name_in(path, decode(tree.read(path) or b""))), dirname(path)


def _name_in(path: str, text: str) -> str:
    """The name that a manifest gives its project. Empty if it gives none, or is damaged."""
    if not path.endswith(".toml"):
        found = re.search(_FIRST_NAME, text)
        return found[1] if found else ""
    with suppress(ValueError, LookupError, AttributeError, TypeError, RecursionError):
        tables = tomli.loads(text)
        return str(tables.get("project", {}).get("name") or tables["tool"]["poetry"]["name"])
    return ""


def _project_of(record: Path, root: Path, projects: dict[str, str]) -> str | None:
    """The folder of the project that a distribution is a copy of, by where it came from or by its name."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        origin = json.loads((record / "direct_url.json").read_bytes())
        if origin["dir_info"].get("editable"):
            return None
        folder = Path(unquote(origin["url"].removeprefix("file://"))).relative_to(root)
        return "/".join(folder.parts)
    return projects.get(canonicalize_name(record.stem.partition("-")[0]))


def _modules_of(record: Path) -> list[str]:
    """List the Python files that a distribution has installed, from the folder of packages."""
    with suppress(OSError, ValueError, TypeError):
        paths = [path.as_posix() for path in Distribution.at(record).files or ()]
        return [path for path in paths if path.endswith(".py") and not path.startswith(("/", "."))]
    return []


def _sources_of(modules: Sequence[str], project: str, tree: GitTree) -> dict[str, str]:
    """Find, for each importable name, the project's folder that holds the most of its modules."""
    installed = set(modules)
    names = set(map(basename, modules))
    counts: dict[str, Counter[str]] = {}
    for path in tree.paths():
        if basename(path) not in names or (project and not lies_in(path, project)):
            continue
        steps = path.split("/")
        for depth in range(len(steps)):
            if "/".join(steps[depth:]) in installed:
                counts.setdefault(steps[depth], Counter())["/".join(steps[:depth])] += 1
    return {name: _likeliest(folders) for name, folders in sorted(counts.items())}


def _likeliest(counts: Counter[str]) -> str:
    """The folder with the most modules. Of equal ones it is the outermost, and no test's."""
    return min(counts, key=lambda folder: (-counts[folder], is_test(join(folder, "a")), len(folder)))


def _outermost_packages(modules: Sequence[str]) -> list[str]:
    """Name the packages and lone modules. A folder with no `__init__.py` may be shared with others."""
    packages = {dirname(path) for path in modules if basename(path) == "__init__.py"} - {""}
    outermost = set()
    for path in modules:
        around = [str(parent) for parent in PurePosixPath(path).parents if str(parent) in packages]
        outermost.add(around[-1] if around else path)
    return sorted(outermost)
