"""Read the imports of a Python file, and what a change takes out of one."""

import ast
import re
import sys
from collections.abc import Iterator
from posixpath import basename, dirname

from judge_hook.rules.common.paths import stem_of
from judge_hook.rules.common.python_code import Module, compiled, syntax_tree
from judge_hook.rules.common.references.python_modules import resolve
from judge_hook.rules.common.references.side import Loss, Reference
from judge_hook.rules.common.subject import Source

__all__ = ["GLOBS", "losses", "may_add", "references", "resolve"]

GLOBS: tuple[str, ...] = ("*.py", "*.pyi")
_BINDING_WORDS = ("def ", "async def ", "class ", "from ", "import ")
_EXCUSED = r"type: ?ignore|pyright: ignore|import-error|no-name-in-module"
_EXPECTED_FAILURES = r"ImportError|ModuleNotFound|AttributeError"
_OTHER_MACHINE = r"version_info|platform|os\.name|\bPY\d|hasattr\(|find_spec\("


def may_add(source: Source) -> bool:
    """Say whether the added lines could import something from outside the standard library."""
    if "import" not in (source.new or source.file.added_text):
        return False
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
    """Say whether a line could be one of a bracketed list of imported names."""
    return text.strip().rstrip(",").replace(" as ", "").replace(", ", "").isidentifier()


def losses(source: Source) -> Iterator[Loss]:
    """Yield what importers can no longer use: the module if it is gone, or else each removed global name."""
    file = source.file
    stem = stem_of(file.old_path)
    is_package = stem == "__init__"
    if file.status == "deleted" or file.path != file.old_path:
        yield Loss(basename(dirname(file.old_path)) if is_package else stem)
        return
    if not any(_may_bind_global(line.text) for line in file.removed):
        return
    new, old = compiled(source.new or ""), compiled(source.old or "")
    if not isinstance(old, Module) or not isinstance(new, Module):
        return
    lost = old.bound - new.bound
    if not is_package and "compat" not in stem:
        lost -= old.imported  # dropping an unused import is too common to search the repository for
    for name in lost:
        yield Loss(name, "" if is_package else stem)


def _may_bind_global(text: str) -> bool:
    if not text.strip():
        return False
    return text[0] not in " \t#" or text.lstrip().startswith(_BINDING_WORDS) or _is_listed_name(text)


def references(path: str, text: str) -> dict[Reference, int]:
    """Return the file's imports, and its uses of an imported module's attributes."""
    collector = _Collector()
    for node in _unguarded_nodes(text):
        collector.add(node)
    lines = re.split(r"\r\n?|\n", text)
    found = collector.references()
    return {one: line for one, line in found.items() if not re.search(_EXCUSED, lines[line - 1])}


def _unguarded_nodes(text: str) -> Iterator[ast.AST]:
    """Walk the file, leaving out code that is prepared for a missing import."""
    tree = syntax_tree(text) or syntax_tree(_top_level_imports(text))
    pending: list[ast.AST] = [tree] if tree else []
    while pending:
        node = pending.pop()
        if not _expects_failure(node):
            yield node
            if not (isinstance(node, ast.Attribute) and _dotted(node.value)):
                pending += ast.iter_child_nodes(node)


def _top_level_imports(text: str) -> str:
    """Reduce a file that this Python cannot read to its top-level imports, each on its own line."""
    from judge_hook.rules.common.trees import line_of, parse

    data = text.encode()
    kept = []
    next_line = 1
    for node in parse("python", text).root_node.children:
        is_import = node.type in ("import_statement", "import_from_statement") and not node.has_error
        if is_import and line_of(node) >= next_line:
            kept += ["\n" * (line_of(node) - next_line), data[node.start_byte : node.end_byte].decode(), "\n"]
            next_line = node.end_point[0] + 2
    return "".join(kept)


def _expects_failure(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        caught = [ast.unparse(handler.type) if handler.type else "" for handler in node.handlers]
        is_catch_all = any(name in ("", "Exception", "BaseException") for name in caught)
        only_imports = isinstance(node.body[0], ast.Import | ast.ImportFrom)
        return (is_catch_all and only_imports) or bool(re.search(_EXPECTED_FAILURES, " ".join(caught)))
    if isinstance(node, ast.With):
        return any(re.search(_EXPECTED_FAILURES, ast.unparse(item)) for item in node.items)
    if isinstance(node, ast.If):
        has_import = any(isinstance(one, ast.Import | ast.ImportFrom) for one in node.body + node.orelse)
        return has_import and bool(re.search(_OTHER_MACHINE, ast.unparse(node.test)))
    return False


class _Collector:
    """Gathers references from the nodes of one file."""

    def __init__(self) -> None:
        self._imports: dict[Reference, int] = {}
        self._modules: dict[str, str] = {}  # by the name under which each is imported
        self._attributes: list[ast.Attribute] = []
        self._assigned: set[str] = set()

    def add(self, node: ast.AST) -> None:
        """Record what one node imports, uses or assigns."""
        if isinstance(node, ast.Import):
            for alias in node.names:
                self._imports[Reference(alias.name)] = alias.lineno
                self._modules[alias.asname or alias.name] = alias.name
        elif isinstance(node, ast.ImportFrom):
            self._add_from(node)
        elif isinstance(node, ast.arg):
            self._assigned.add(node.arg)
        elif isinstance(node, ast.Attribute | ast.Name) and not isinstance(node.ctx, ast.Load):
            self._assigned.add(_dotted(node))
        elif isinstance(node, ast.Attribute):
            self._attributes.append(node)

    def _add_from(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        prefix = f"{module}." if node.module else module
        for alias in node.names:
            self._imports[Reference(module, alias.name.strip("*"))] = alias.lineno
            self._modules[alias.asname or alias.name] = prefix + alias.name

    def references(self) -> dict[Reference, int]:
        """Return the imports, and the attributes of imported modules that the file does not set itself."""
        found = dict(self._imports)
        for node in self._attributes:
            owner = _dotted(node.value)
            if owner in self._modules and self._assigned.isdisjoint((owner, _dotted(node))):
                found.setdefault(Reference(self._modules[owner], node.attr, is_attribute=True), node.lineno)
        return found


def _dotted(node: ast.expr) -> str:
    """Return `a.b.c` for such an expression, and "" for any other."""
    if isinstance(node, ast.Attribute):
        owner = _dotted(node.value)
        return f"{owner}.{node.attr}" if owner else ""
    return node.id if isinstance(node, ast.Name) else ""
