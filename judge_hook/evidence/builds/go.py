"""Keep Go's standard library and a project's downloaded modules compiled between runs.

Go finds compiled code by the hash of its source, so no cache can give a run the other side's code.
Judge's own cache is written only by a job that sees the module files and none of the project's code.
"""

import os
import re
import shlex
import sys
from pathlib import Path
from posixpath import basename, join

from judge_hook.evidence.files import File
from judge_hook.git.repository import GitTree

_MODULE_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum")
_MOST_MODULES = 4
_IMPORT_LINE = '^(import |\t)([[:alnum:]_.]+ )?"[^" ]+"[[:space:]]*(//.*)?$'
_IMPORT_PATH = r'(?a)"([a-z]\w*(?:[./~-]\w+)*)"'
_PATTERNS = ("all", "cmd", "std", "tool", "work", "main")  # words that `go list` does not take for a package
_PACKAGE = "judge_imports"
# Building a test also stores what `go vet` finds in each package. `-exec` keeps it from being run.
_BUILD = """\
template='{{if not (or .Error .DepsErrors (eq .Name "main"))}}import _ "{{.ImportPath}}"{{end}}'
{ echo 'package imports'; xargs go list -e -f "$template" < wanted; } > imports.txt
mv imports.txt imports_test.go
go test -exec true ."""


def usual_cache() -> Path:
    """Return the place where Go keeps compiled code unless it is told otherwise."""
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "go-build"


def users_cache() -> Path | None:
    """Return the user's own cache. It holds the code of all their projects."""
    cache = Path(os.environ.get("GOCACHE") or usual_cache())
    return cache if cache.is_absolute() and (cache / "README").exists() else None


def modules_in(root: Path) -> list[str]:
    """List the folders of the main modules, from the root."""
    found = [*root.glob("go.mod"), *sorted(root.glob("*/go.mod"))]
    return [path.parent.relative_to(root).as_posix() for path in found[:_MOST_MODULES]]


def module_files(tree: GitTree) -> dict[str, File]:
    """Return the files that say which modules a tree depends on."""
    paths = [path for path in tree.paths() if basename(path) in _MODULE_FILES]
    return {path: File("100644", tree.read(path) or b"") for path in paths}


def import_lists(tree: GitTree, modules: list[str]) -> dict[str, File]:
    """Return a file for each module that lists the packages which the tree imports."""
    options = ("-h", "-I", "-E", "--no-color", "--no-line-number", "--no-column", "-e", _IMPORT_LINE)
    lines = tree.repository.text("grep", *options, tree.revision, "--", "*.go", ok=(0, 1))
    imported = set(re.findall(_IMPORT_PATH, lines)).difference(_PATTERNS)
    wanted = {"fmt", "testing", *(name for name in imported if "internal" not in name.split("/"))}
    listing = File("100644", "\n".join(sorted(wanted)).encode())
    return {join(module, _PACKAGE, "wanted").removeprefix("./"): listing for module in modules}


def build_script(modules: list[str], cache: Path) -> str:
    """Write the script that compiles the listed packages into a cache."""
    folders = shlex.join(f"./{module}/{_PACKAGE}" for module in modules)
    loop = f'for folder in {folders}; do (cd "$folder" || exit\n{_BUILD}\n); done'
    return f"export GOCACHE={shlex.quote(str(cache))}\n{loop}"
