"""Check the installed dependencies against what the head asks for.

Both sides run with what is installed in the work tree. A misfit there can fail good code.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from judge_hook.core.change import Change
from judge_hook.core.text import decode
from judge_hook.evidence.reproducers import Sides, tree_id
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.suite.manifests import Want, is_manifest, wants_in
from judge_hook.evidence.suite.nearest import is_code
from judge_hook.evidence.workspace import Layout, Workspace
from judge_hook.git.policy import Folder
from judge_hook.rules.common.paths import folders_above, is_example, is_fixture, is_vendored

_LIST_PYTHON_PACKAGES = """\
"$(command -v python || command -v python3)" -c '
import importlib.metadata, json
print(json.dumps({one.metadata["Name"]: one.version for one in importlib.metadata.distributions()}))'"""
_SECONDS = 20
_MISSING_IN_PYTHON = r"No module named '(\w+)[\w.]*'"
_MISSING_IN_NODE = (
    r"""(?:Cannot find (?:module|package)|Failed to resolve import) ['"]((?:@[\w.-]+/)?\w[\w.-]*)"""
)
_IMPORT = r"(?m)^.*\b(?:import|require|from)\b.*"


class _Misfit(NamedTuple):
    want: Want
    path: str
    installed: str | None
    is_new: bool  # the base or the work tree asks for something else

    def __str__(self) -> str:
        if self.want.ecosystem == "other":
            return f"{self.path} has changed, and the installed packages may not fit it"
        state = f"{self.installed} is installed" if self.installed else "it is not installed"
        return (
            f"{self.path} asks for {' '.join([self.want.name, self.want.versions[0]]).strip()}, and {state}"
        )


class Fit:
    """Checks the installed dependencies against the manifests, which it reads only once a test has failed."""

    def __init__(self, workspace: Workspace, change: Change, sides: Sides) -> None:
        self._workspace = workspace
        self._change = change
        self._sides = sides
        self._root = workspace.root

    def misfit(self, output: str) -> str:
        """Describe a dependency that does not fit and may have caused a test to print this; else empty.

        Most machines lack some optional package, so an old misfit counts only where something points to it.
        """
        words = set(re.findall(r"[@\w][\w.@/-]*", output)) | set(re.findall(r"\w+", output)) | self._imported
        missing = self._missing_packages(output)
        for misfit in sorted(self._misfits, key=lambda one: one.want.name not in missing):
            name = misfit.want.name
            is_used = misfit.installed and not words.isdisjoint([name, name.replace("-", "_")])
            if misfit.is_new or is_used or name in missing:
                return str(misfit)
        return self._under_another_name(missing, output)

    def _missing_packages(self, output: str) -> set[str]:
        """The packages that could not be imported, and are no part of the repository on either side."""
        names = {*re.findall(_MISSING_IN_PYTHON, output), *re.findall(_MISSING_IN_NODE, output)}
        return names - self._own_names if names else set()

    def _under_another_name(self, missing: set[str], output: str) -> str:
        """Describe a dependency that may explain a failed import although their names differ; else empty.

        A Python package's name may differ from its module's, as Pillow's does from PIL.
        """
        wants = [want for wants in self._wants.values() for want in wants]
        for name in sorted(missing):
            if any(canonicalize_name(name) in want.name for want in wants):
                return f"it cannot import the dependency {name}"
        modules = sorted(missing.intersection(re.findall(_MISSING_IN_PYTHON, output)))
        absent = [one for one in self._misfits if one.want.ecosystem == "python" and not one.installed]
        return f"it cannot import {modules[0]}; {absent[0]}" if modules and absent else ""

    @cached_property
    def _own_names(self) -> set[str]:
        paths = [*self._sides.base.paths(), *self._sides.head.paths()]
        return {step.partition(".")[0] for path in paths for step in path.split("/")}

    @cached_property
    def _imported(self) -> set[str]:
        """The words on the lines of the changed files that import something."""
        texts = (self._change.new_text(file) or "" for file in self._change.judged if is_code(file.path))
        lines = "\n".join(line for text in texts for line in re.findall(_IMPORT, text))
        return {*re.findall(r"\w+", lines), *re.findall(r"(?:@[\w.-]+/)?[\w.-]+", lines)}

    @cached_property
    def _wants(self) -> dict[str, set[Want]]:
        head = self._sides.head
        paths = [path for path in head.paths() if is_manifest(path) and not _is_of_a_sample(path)]
        return {path: wants_in(path, decode(head.read(path) or b"")) for path in paths}

    @cached_property
    def _misfits(self) -> list[_Misfit]:
        return [misfit for path in self._wants for misfit in self._misfits_of(path)]

    def _misfits_of(self, path: str) -> Iterator[_Misfit]:
        wants = self._wants[path]
        unchanged = set(wants)
        for other in (self._sides.base.read(path), Folder(self._root).read(path)):
            if other != self._sides.head.read(path):
                unchanged &= wants_in(path, decode(other or b""))
        for want in sorted(wants):
            is_new = want not in unchanged
            installed = self._installed(want, path)
            if installed is None:
                fits = want.may_be_absent or (want.ecosystem == "other" and not is_new)
            else:
                allowed = want.allows(installed) if installed else True
                fits = not is_new if allowed is None else allowed
            if not fits:
                yield _Misfit(want, path, installed, is_new)

    def _installed(self, want: Want, manifest: str) -> str | None:
        """The installed version; None if there is none, and empty if it is the repository's own code."""
        if want.ecosystem == "python":
            return self._python_packages.get(want.name)
        for folder in folders_above(manifest) if want.ecosystem == "npm" else ():
            package = self._root / folder / "node_modules" / want.name
            with suppress(OSError, ValueError, LookupError, TypeError):
                version = str(json.loads((package / "package.json").read_bytes())["version"])
                return version if _is_a_copy(package) else ""
        return None

    @cached_property
    def _python_packages(self) -> dict[str, str]:
        layout = Layout(tree_id(self._sides.head))
        listing = self._workspace.run(layout, _LIST_PYTHON_PACKAGES, Limits(_SECONDS)).output
        with suppress(ValueError, AttributeError):
            return {canonicalize_name(name): str(version) for name, version in json.loads(listing).items()}
        return {}


def _is_of_a_sample(path: str) -> bool:
    return is_fixture(path) or is_example(path) or is_vendored(path)


def _is_a_copy(package: Path) -> bool:
    return "node_modules" in package.resolve().parts
