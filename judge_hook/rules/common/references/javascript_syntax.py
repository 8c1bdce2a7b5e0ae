"""Read the imports and exports of a JavaScript or TypeScript file: ES modules and CommonJS."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from tree_sitter import Node

from judge_hook.core.languages import language_of
from judge_hook.rules.common.references.side import Reference
from judge_hook.rules.common.trees import line_of, parse

_CALL = rb"""(?<![\w.$])(?:require|import)\(\s*+["']([^"'\n]{1,300}+)["']\s*+\)"""
# A bundle, or an AMD module, has a `require` of its own that does not read files.
_OWN_REQUIRE = r"function ?\w*+ ?\([\w, ]*?\brequire\b|function require\(|\brequire ?= ?(?!createRequire)[(f]"
_ANY_OBJECTS_MEMBERS = "then catch finally call apply bind hasOwnProperty toString constructor".split()
_EXCUSED = ("@ts-", "$FlowFixMe", "no-unresolved", "no-missing-", "webpackIgnore", "@vite-ignore")


class Exports(NamedTuple):
    """What a module exports."""

    names: set[str]
    stars: list[str]  # modules whose names it passes on
    # An ES module's list is whole. Names may be missing from that of CommonJS.
    kind: Literal["module", "commonjs", "unknown"]


class _File:
    """A parsed file."""

    def __init__(self, path: str, text: str) -> None:
        self.data = text.encode()
        self.root = parse(language_of(path) or "javascript", text).root_node

    def text(self, node: Node | None) -> str:
        """Return a node's text, without the quotes of a string."""
        return self.data[node.start_byte : node.end_byte].decode().strip("\"'") if node else ""

    def field(self, node: Node, name: str) -> str:
        """Return the text of a node's child."""
        return self.text(node.child_by_field_name(name))


def references(path: str, text: str) -> dict[Reference, int]:
    """Return the file's imports, each with its line."""
    file = _File(path, text)
    found = dict(_imports_by_statement(file))
    if not ("require(" in text and re.search(_OWN_REQUIRE, text)):
        found |= dict(_imports_by_call(file))
    lines = ["", *text.split("\n")]

    def is_excused(line: int) -> bool:
        return any(mark in lines[number] for number in (line - 1, line) for mark in _EXCUSED)

    return {reference: line for reference, line in found.items() if not is_excused(line)}


def _imports_by_statement(file: _File) -> Iterator[tuple[Reference, int]]:
    for node in file.root.named_children:
        target = file.field(node, "source")
        if node.type not in ("import_statement", "export_statement") or not target:
            continue
        yield Reference(target), line_of(node)
        if node.has_error:  # such as Flow's `import type`
            continue
        for specifier in _within(node, "import_specifier", "export_specifier"):
            yield Reference(target, file.field(specifier, "name")), line_of(specifier)
        if any(clause.named_children[0].type == "identifier" for clause in _within(node, "import_clause")):
            yield Reference(target, "default"), line_of(node)


def _imports_by_call(file: _File) -> Iterator[tuple[Reference, int]]:
    for match in re.finditer(_CALL, file.data):
        call = file.root.descendant_for_byte_range(*match.span())
        if not call or call.type != "call_expression" or _expects_failure(file, call):
            continue
        target = match[1].decode()
        yield Reference(target), line_of(call)
        for name, node in _names_taken(file, call):
            if name not in _ANY_OBJECTS_MEMBERS:
                yield Reference(target, name), line_of(node)


def _names_taken(file: _File, call: Node) -> Iterator[tuple[str, Node]]:
    """Yield the names in `require("a").b` and in `const { b } = require("a")`."""
    owner = call.parent
    if not owner:
        return
    if owner.type == "member_expression":
        is_set = owner.parent and owner.parent.child_by_field_name("left") == owner
        if not is_set:
            yield file.field(owner, "property"), call
        return
    pattern = owner.child_by_field_name("name")
    if pattern and pattern.type == "object_pattern":
        for node in pattern.named_children:
            if node.type in ("shorthand_property_identifier_pattern", "pair_pattern"):
                yield file.field(node, "key") or file.text(node), node


def _within(node: Node, *kinds: str) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in kinds:
            yield child
        else:
            yield from _within(child, *kinds)


def _expects_failure(file: _File, call: Node) -> bool:
    """Say whether a call stands in a `try`, before a `.catch`, or in a test that it throws."""
    node = call.parent
    while node:
        if node.type == "try_statement":
            return True
        callee = node.child_by_field_name("function") if node.type == "call_expression" else None
        ending = file.data[max(callee.start_byte, callee.end_byte - 40) : callee.end_byte] if callee else b""
        if re.search(rb"throws|rejects|^expect$|\.catch$", ending):
            return True
        node = node.parent
    return False


@lru_cache(maxsize=256)
def exports(path: str, text: str) -> Exports:
    """Return what a module exports."""
    file = _File(path, text)
    assigned = set(re.findall(r"\bexports\.([\w$]++) ?=", text))
    statements = [node for node in file.root.named_children if node.type == "export_statement"]
    found = _module_exports(file, statements) if statements else _commonjs_exports(file, text, assigned)
    # A declaration file exports even what it does not mark.
    is_open = (".d." in path and statements) or re.search(r"\((?:module\.)?exports,|exports\[", text)
    kind = "unknown" if file.root.has_error or is_open else found.kind
    return Exports(found.names | assigned | _documented_types(text), found.stars, kind)


def _documented_types(text: str) -> set[str]:
    """Return every word of the JSDoc comments that define a type, since TypeScript exports those types."""
    definitions = re.findall(r"@(?:typedef|callback)\b(?:[^*]|\*(?!/))*+", text)
    return set(re.findall(r"[\w$]+", " ".join(definitions)))


def _module_exports(file: _File, statements: list[Node]) -> Exports:
    found = Exports(set(), [], "module")
    for node in statements:
        words = [child.type for child in node.children]
        if "=" in words:  # TypeScript's `export =`
            return Exports(set(), [], "unknown")
        if "*" in words:
            found.stars.append(file.field(node, "source"))
        found.names.update(["default"] if "default" in words else _declared(file, node))
    return found


def _commonjs_exports(file: _File, text: str, assigned: set[str]) -> Exports:
    statements = file.root.named_children
    assignments = [node for node in statements if file.data.startswith(b"module.exports =", node.start_byte)]
    if not assignments:
        return Exports(set(), [], "commonjs" if assigned and "module.exports =" not in text else "unknown")
    value = assignments[-1].named_children[0].child_by_field_name("right")
    if not value or value.type != "object" or any(one.type == "spread_element" for one in value.children):
        return Exports(set(), [], "unknown")
    members = value.named_children
    names = {file.field(one, "key") or file.field(one, "name") or file.text(one) for one in members}
    return Exports(names, [], "commonjs")


def _declared(file: _File, export: Node) -> Iterator[str]:
    """Yield the names that one `export` statement gives."""
    for node in export.named_children:
        if node.type == "ambient_declaration":
            yield from _declared(file, node)
        elif node.type == "export_clause":
            yield from (file.field(one, "alias") or file.field(one, "name") for one in node.named_children)
        elif node.type in ("namespace_export", "import_alias"):
            yield file.text(node.named_children[0]) if node.named_children else "default"
        elif node.type in ("lexical_declaration", "variable_declaration"):
            for declarator in node.named_children:
                yield from re.findall(r"[\w$]+", file.field(declarator, "name"))
        else:
            yield file.field(node, "name").partition(".")[0]
