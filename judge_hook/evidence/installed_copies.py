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
    places: Sequence[Path]  # its installed packages and modules
    sources: Sequence[str]  # the folders from which the same names can be imported; empty if there are none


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
            sources = [folder for tree in trees for folder in _source_of(modules, project, tree)]
            places = [record.parent / part for part in _outermost_packages(modules)]
            copies.append(InstalledCopy(project, places, list(dict.fromkeys(sources))))
    return copies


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
            for name in re.findall(_FIRST_NAME, decode(tree.read(path) or b""))[:1]:
                yield _plain_name(name), dirname(path)


def _plain_name(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _project_of(record: Path, root: Path, projects: dict[str, str]) -> str | None:
    """The folder of the project that a distribution is a copy of, by where it came from or by its name."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        origin = json.loads((record / "direct_url.json").read_bytes())
        if origin["dir_info"].get("editable"):
            return None
        folder = Path(unquote(origin["url"].removeprefix("file://"))).relative_to(root)
        return "/".join(folder.parts)
    return projects.get(_plain_name(record.stem.partition("-")[0]))


def _modules_of(record: Path) -> list[str]:
    """List the Python files that a distribution has installed, from the folder of packages."""
    with suppress(OSError, ValueError, TypeError):
        paths = [path.as_posix() for path in Distribution.at(record).files or ()]
        return [path for path in paths if path.endswith(".py") and not path.startswith(("/", "."))]
    return []


def _source_of(modules: Sequence[str], project: str, tree: GitTree) -> list[str]:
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
    return [_likeliest(folders) for _, folders in sorted(counts.items())]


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
