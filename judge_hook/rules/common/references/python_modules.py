"""Follow a Python import to a file in the repository, and to a name in that file."""

import re
import sys
from posixpath import dirname, join, normpath

from judge_hook.rules.common.paths import folders_above, stem_of
from judge_hook.rules.common.python_code import Module, compiled
from judge_hook.rules.common.references.side import FOUND, UNKNOWN, Answer, Blocks, Reference, Side, missing

_MANIFESTS = """
    pyproject.toml setup.py setup.cfg Pipfile environment.yml tox.ini requirements.txt requirements.in
    requirements-dev.txt requirements-test.txt requirements_dev.txt dev-requirements.txt test-requirements.txt
    requirements/base.txt requirements/dev.txt requirements/test.txt requirements/tests.txt
""".split()
# Modules whose distribution has another name.
_DISTRIBUTIONS = {
    "PIL": "pillow",
    "cv2": "opencv",
    "sklearn": "scikit",
    "skimage": "scikit",
    "bs4": "beautifulsoup",
    "pkg_resources": "setuptools",
    "_pytest": "pytest",
    "Crypto": "pycrypto",
    "fitz": "mupdf",
}
_STANDARD_ELSEWHERE = (
    "_typeshed annotationlib compression distutils profiling typing_extensions __main__".split()
)
# A module that does any of this may have names that its text does not show.
_OPEN_ENDED = (
    r"(?m)import \*|import .*\b__getattr__|^\s*+__getattr__\b|^[\w, ]*\b__getattr__\b.*=|globals\(\)"
    r"|(?:locals|vars)\(\)(?:\.update|\[)|sys\.modules|\bexec ?\(|^__path__|global_enum|\.__dict__\.update"
)


def resolve(side: Side, path: str, reference: Reference) -> Answer:
    """Follow an import that the file at `path` makes."""
    module = reference.target.lstrip(".")
    parts = module.split(".") if module else []
    level = len(reference.target) - len(module)
    if level:
        folder = normpath(join(dirname(path), *[".."] * (level - 1)))
        if folder.startswith(".."):
            return UNKNOWN
        return _descend(side, "" if folder == "." else folder, parts, reference)
    if parts[0] in sys.stdlib_module_names or parts[0] in _STANDARD_ELSEWHERE:
        return UNKNOWN
    roots = _import_roots(side, path)
    # A folder of tests may share its name with the package, so the best answer counts.
    answers = [
        _from_root(side, root, parts, reference) for root in roots if _file_of(side, join(root, parts[0]))
    ]
    if not answers:
        return _outside_packages(side, path, roots, reference)
    answer = max(answers, key=lambda one: (one.found, not one.problem))
    if answer.blocks is Blocks.ALWAYS and "sys.path" in (side.text(path) or ""):
        return missing(answer.problem, is_certain=False)
    return answer


def _import_roots(side: Side, path: str) -> list[str]:
    """List the folders that may be on the import path of this file."""
    tops = [folder for folder in folders_above(path) if not folder or not _is_package(side, folder)]
    return [*tops, *(join(top, "src") for top in tops), "lib"]


def _is_package(side: Side, folder: str) -> bool:
    return side.text(join(folder, "__init__.py")) is not None


def _from_root(side: Side, root: str, parts: list[str], reference: Reference) -> Answer:
    answer = _descend(side, root, parts, reference)
    if answer.blocks is not Blocks.ALWAYS:
        return answer
    # A neighbour such as app/celery.py may only share its name with the library that is meant.
    place = join(root, parts[0])
    manifests = _manifests(side, place)
    is_own_name = re.search(rf"name ?= ?[\"']?{parts[0].lower()}\b", manifests)
    is_dependency = re.search(rf"(?m)(?:^|[\"']){parts[0].lower()}(?:[\"'\[<>=~ ]|$)", manifests)
    is_module_with_children = len(parts) > 1 and not _is_package(side, place)
    may_be_library = is_module_with_children or (is_dependency and not is_own_name)
    return missing(answer.problem, is_certain=not may_be_library)


def _manifests(side: Side, path: str) -> str:
    return "\n".join(side.above(path, _MANIFESTS)).lower().replace("-", "_")


def _outside_packages(side: Side, path: str, roots: list[str], reference: Reference) -> Answer:
    """Follow an import whose first part is no module here: it may be a plain folder, or a dependency."""
    parts = reference.target.split(".")
    top = parts[0]
    for root in roots:
        if len(parts) > 1 and _file_of(side, join(root, *parts)):
            return _descend(side, root, parts, reference)
    if reference.name and any(_file_of(side, join(root, *parts, reference.name)) for root in roots):
        return FOUND
    manifests = _manifests(side, path)
    if _DISTRIBUTIONS.get(top, top).lower() in manifests:
        return UNKNOWN
    if any(side.has_folder(join(root, top)) for root in roots):
        return missing(f"there is no module `{reference.target}`", False) if parts[1:] else UNKNOWN
    if side.is_built(join(dirname(path), f"{top}.py")):
        return UNKNOWN
    if side.has_name_anywhere(top, f"{top}.py", f"{top}.pyx"):  # it may be on a path that is set elsewhere
        return Answer(problem=f"`{top}` is not on any import path that Judge knows of", blocks=Blocks.NEVER)
    where = "no manifest declares it" if manifests else "there is no manifest to declare it"
    return missing(f"`{top}` is not in the repository, and {where}", is_certain=False)


def _file_of(side: Side, place: str) -> str | None:
    """Return the file that holds the module or package at this path, which has no suffix."""
    return side.first(
        [join(place, "__init__.py"), f"{place}.py", f"{place}.pyi", join(place, "__init__.pyi")]
    )


def _descend(side: Side, place: str, parts: list[str], reference: Reference) -> Answer:
    """Follow the parts of a dotted name down from a folder."""
    for part in parts:
        parent, place = _file_of(side, place), join(place, part)
        if _file_of(side, place) or side.may_hold(place):
            continue
        if reference.is_attribute or _may_appear(side, place, parent):
            return UNKNOWN
        may_be_built = part.startswith("_") or part == "version"
        # Other distributions add to a package that has no __init__.py.
        may_be_shared = parent is None and not reference.target.startswith(".")
        return missing(f"there is no module `{reference.target}`", not may_be_built and not may_be_shared)
    return _find_name(side, place, reference)


def _find_name(side: Side, place: str, reference: Reference) -> Answer:
    """Look for the wanted name in the module or package at `place`."""
    name = reference.name
    if not name or (name.startswith("__") and name != "__version__"):
        return FOUND
    file = _file_of(side, place)
    text = (side.text(file) or "") if file else ""
    module = compiled(text)
    if not isinstance(module, Module):
        return UNKNOWN
    is_package = not file or stem_of(file) == "__init__"
    inner = join(place, name)
    if name in module.bound or (is_package and _file_of(side, inner)):
        return FOUND
    if _may_make(text, name) or (is_package and (side.may_hold(inner) or _may_appear(side, inner, file))):
        return UNKNOWN
    is_stub = bool(file and file.endswith(".pyi"))
    may_be_built = is_stub or (is_package and (name.startswith("_") or name == "version"))
    return missing(f"`{reference.target}` has no `{name}`", not reference.is_attribute and not may_be_built)


def _may_make(text: str, name: str) -> bool:
    """Say whether a module could make this name while it runs."""
    if re.search(_OPEN_ENDED, text):
        return True
    hook = re.search(r"(?m)^[ \t]*+def __getattr__\((?!self|cls).*+(?:\n(?:[ \t)].*+)?)*+", text)
    if not hook:
        return False
    # A `__getattr__` can give any name, unless it only compares with names that it spells out.
    only_compares = re.search(r"== [\"']", hook[0]) and not re.search(
        r"getattr\(|import_module|\[name\]|\.get\(|\bif \w++ in ", hook[0]
    )
    return not only_compares or bool(re.search(f"[\"']{name}[\"']", hook[0]))


def _may_appear(side: Side, place: str, parent: str | None) -> bool:
    """Say whether a module is compiled from another language, written by a build or set up at run time."""
    if side.has_prefix(f"{place}.") or side.is_built(f"{place}.py"):
        return True
    if parent and re.search(r"sys\.modules|__path__|meta_path|declare_namespace", side.text(parent) or ""):
        return True
    # A build names what it makes: "app.fast" for an extension, or "app/version.py" for a file.
    package, name = ["", *place.split("/")][-2:]
    build_files = side.above(
        place, ["setup.py", "pyproject.toml", "Cargo.toml", "CMakeLists.txt", "meson.build"]
    )
    made = rf"{re.escape(package)}(?:\.{name}[\"']|/{name}\.py)|(?:_module|name ?=) ?\(?[\"']?{name}\b"
    return any(re.search(made, text) for text in build_files)
