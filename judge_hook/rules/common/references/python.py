"""Python imports."""

import ast
import re
import sys
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath

from judge_hook.rules.common.paths import folders_above, stem_of
from judge_hook.rules.common.python_code import Module, compiled, syntax_tree
from judge_hook.rules.common.references.side import FOUND, UNKNOWN, Answer, Loss, Reference, Side
from judge_hook.rules.common.subject import Source

GLOBS: tuple[str, ...] = ("*.py", "*.pyi")
_MANIFESTS = (
    "pyproject.toml setup.py setup.cfg Pipfile environment.yml tox.ini requirements.txt requirements.in "
    "requirements-dev.txt requirements-test.txt requirements_dev.txt dev-requirements.txt "
    "test-requirements.txt "
    "requirements/base.txt requirements/dev.txt requirements/test.txt requirements/tests.txt"
).split()
_DISTRIBUTIONS = {
    "PIL": "pillow",
    "cv2": "opencv",
    "sklearn": "scikit",
    "skimage": "scikit",
    "bs4": "beautifulsoup",
}
_DISTRIBUTIONS |= {"pkg_resources": "setuptools", "_pytest": "pytest", "Crypto": "pycrypto", "fitz": "mupdf"}
_ELSEWHERE_STANDARD = (
    "_typeshed",
    "annotationlib",
    "compression",
    "distutils",
    "typing_extensions",
    "__main__",
)
_OPEN_ENDED = (
    r"(?m)import \*|import .*\b__getattr__|^__getattr__\b|globals\(\)|(?:locals|vars)\(\)(?:\.update|\[)"
    r"|sys\.modules\[__name__|\bexec\(|^__path__|global_enum"
)


def may_add(source: Source) -> bool:
    for line in source.fresh:
        words = line.text.replace(",", " ").split(None, 4)
        if words[:1] in (["import"], ["from"]):
            modules = words[1:2] if words[0] == "from" else words[1:]
            if any(module.partition(".")[0] not in sys.stdlib_module_names for module in modules):
                return True
        elif _is_listed_name(line.text) and " import (" in (source.new or ""):
            return True
    return False


def _is_listed_name(text: str) -> bool:
    return text.strip().rstrip(",").replace(" as ", "").replace(", ", "").isidentifier()


def losses(source: Source) -> Iterator[Loss]:
    file = source.file
    stem = stem_of(file.old_path)
    is_package = stem == "__init__"
    if file.status == "deleted" or file.path != file.old_path:
        yield Loss(basename(dirname(file.old_path)) if is_package else stem)
        return
    binders = ("def ", "async def ", "class ", "from ", "import ")
    rows = (line.text for line in file.removed if line.text.strip())
    if not any(
        row[0] not in " \t#" or row.lstrip().startswith(binders) or _is_listed_name(row) for row in rows
    ):
        return
    new, old = compiled(source.new or ""), compiled(source.old or "")
    if isinstance(old, Module) and isinstance(new, Module):
        # Dropping an unused import is too common to search the repository for.
        passed_on = is_package or "compat" in stem
        for name in old.bound - new.bound - (set() if passed_on else old.imported):
            yield Loss(name, "" if is_package else stem)


def references(path: str, text: str) -> dict[Reference, int]:
    found: dict[Reference, int] = {}
    aliases, attributes, assigned = {}, [], set()
    lines = text.split("\n")
    pending: list[ast.AST | None] = [syntax_tree(text)]
    while pending and (node := pending.pop()):
        if isinstance(node, ast.Import):
            for alias in node.names:
                found[Reference(alias.name)] = alias.lineno
                aliases[alias.asname or alias.name] = alias.name
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            for alias in node.names:
                found[Reference(module, alias.name.strip("*"))] = alias.lineno
                aliases[alias.asname or alias.name] = f"{module}{'.' if node.module else ''}{alias.name}"
        elif isinstance(node, ast.Attribute) and (owner := _dotted(node.value)):
            attributes.append((owner, node.attr, node.lineno))
            if not isinstance(node.ctx, ast.Load):
                assigned.add(f"{owner}.{node.attr}")
        elif isinstance(node, ast.arg):
            assigned.add(node.arg)
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                assigned.add(node.id)
        elif not _expects_failure(node):
            pending += ast.iter_child_nodes(node)
    for owner, name, line in attributes:
        if owner in aliases and assigned.isdisjoint((owner, f"{owner}.{name}")):
            found.setdefault(Reference(aliases[owner], f".{name}"), line)
    return {one: line for one, line in found.items() if "type: ignore" not in "".join(lines[line - 1 : line])}


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _expects_failure(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        guards = [ast.unparse(handler.type) if handler.type else "ImportError" for handler in node.handlers]
    elif isinstance(node, ast.With):
        guards = [ast.unparse(item) for item in node.items]
    else:
        return False
    return any(
        name in guard for guard in guards for name in ("ImportError", "ModuleNotFound", "AttributeError")
    )


def resolve(side: Side, path: str, reference: Reference) -> Answer:
    module = reference.target.lstrip(".")
    parts = module.split(".") if module else []
    if level := len(reference.target) - len(module):
        folder = normpath(join(dirname(path), *[".."] * (level - 1)))
        return _descend(side, "" if folder == "." else folder, parts, reference)
    if parts[0] in sys.stdlib_module_names or parts[0] in _ELSEWHERE_STANDARD:
        return UNKNOWN
    tops = [
        folder
        for folder in folders_above(path)
        if not folder or side.text(join(folder, "__init__.py")) is None
    ]
    roots = [*tops, *(join(top, "src") for top in tops), "lib"]
    answers = [
        _descend(side, root, parts, reference) for root in roots if _file_of(side, join(root, parts[0]))
    ]
    if answers:  # a folder of tests may share its name with the package
        return max(answers, key=lambda answer: (answer.found, not answer.problem))
    if root := next(
        (root + "/" for root in roots if len(parts) > 1 and _file_of(side, join(root, *parts))), None
    ):
        return _descend(side, root.rstrip("/"), parts, reference)  # a package without __init__.py
    if any(_file_of(side, join(root, *parts, reference.name)) for root in roots if reference.name):
        return FOUND
    manifests = "\n".join(side.above(path, _MANIFESTS)).lower().replace("-", "_")
    if _DISTRIBUTIONS.get(parts[0], parts[0]).lower() in manifests:
        return UNKNOWN
    if side.has_prefix(*(join(root, parts[0]) + "/" for root in roots)):
        return Answer(problem=f"there is no module `{module}`") if parts[1:] else UNKNOWN
    where = "no manifest declares it" if manifests else "there is no manifest to declare it"
    return Answer(problem=f"`{parts[0]}` is not in the repository, and {where}")


def _file_of(side: Side, place: str) -> str | None:
    return side.first(
        [join(place, "__init__.py"), f"{place}.py", f"{place}.pyi", join(place, "__init__.pyi")]
    )


def _descend(side: Side, place: str, parts: list[str], reference: Reference) -> Answer:
    for part in parts:
        parent, place = _file_of(side, place), join(place, part)
        if not _file_of(side, place) and not side.may_hold(place):
            if reference.name.startswith(".") or _may_appear(side, place, parent):
                return UNKNOWN
            is_certain = not part.startswith("_") and part != "version"  # else a build may write it
            return Answer(problem=f"there is no module `{reference.target}`", certain=is_certain)
    name, file = reference.name.lstrip("."), _file_of(side, place)
    if not name or (name.startswith("__") and name != "__version__"):
        return FOUND
    text = side.text(file) or "" if file else ""
    if not isinstance(names := compiled(text), Module):
        return UNKNOWN
    is_package = not file or stem_of(file) == "__init__"
    if (
        name in names.bound
        or re.search(rf"(?m)^\s*+{name} ?:", text)
        or (is_package and _file_of(side, join(place, name)))
    ):
        return FOUND
    if _may_make(text, name) or (
        is_package and (side.may_hold(join(place, name)) or _may_appear(side, join(place, name), file))
    ):
        return UNKNOWN
    # An attribute may be set from outside, so it counts only if the module had it before.
    is_certain = not reference.name.startswith(".") and not (is_package and name.startswith("_"))
    return Answer(problem=f"`{reference.target}` has no `{name}`", certain=is_certain)


def _may_make(text: str, name: str) -> bool:
    """A module's `__getattr__` can give any name, unless it only compares with names that it spells out."""
    hook = re.search(r"(?m)^[ \t]*+def __getattr__\((?!self|cls).*+(?:\n(?:[ \t)].*+)?)*+", text)
    if hook and (
        not re.search(r"== [\"']", hook[0])
        or re.search(r"getattr\(|import_module|\[name\]|\.get\(", hook[0])
        or re.search(f"[\"']{name}[\"']", hook[0])
    ):
        return True
    return bool(re.search(_OPEN_ENDED, text))


def _may_appear(side: Side, place: str, parent: str | None) -> bool:
    """Compiled from another language, written by a build, or put in place at run time."""
    if side.has_prefix(f"{place}.") or side.is_built(f"{place}.py"):
        return True
    return bool(parent and re.search(r"sys\.modules|__path__|meta_path", side.text(parent) or ""))
