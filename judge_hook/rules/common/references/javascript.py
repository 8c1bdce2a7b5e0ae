"""JavaScript and TypeScript imports: ES modules and CommonJS."""

import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple

from tree_sitter import Node

from judge_hook.core.languages import JAVASCRIPT, language_of
from judge_hook.rules.common.paths import folders_above
from judge_hook.rules.common.references.side import FOUND, UNKNOWN, Answer, Loss, Reference, Side
from judge_hook.rules.common.subject import Source
from judge_hook.rules.common.trees import line_of, parse

_SUFFIXES = (".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
GLOBS: tuple[str, ...] = tuple(f"*{suffix}" for suffix in _SUFFIXES)
_NODE = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring
    readline repl stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib bun
    vscode""".split()
)
_CALL = rb"""\b(?:require|import)\(\s*+["']([^"'\n]{1,300}+)["']\s*+\)"""


class _Exports(NamedTuple):
    names: set[str]
    stars: list[str]  # modules whose names it passes on
    kind: str  # "module": the list is whole; "commonjs": names may be missing from it; "": unknown


def may_add(source: Source) -> bool:
    if any(word in source.lowered for word in ("import", "require(", " from ")):
        return True
    return "} from " in (source.new or "") and any(
        line.text.strip(" \t,").isidentifier() for line in source.fresh
    )


def losses(source: Source) -> Iterator[Loss]:
    file = source.file
    stem = basename(file.old_path).partition(".")[0]
    module = Loss(basename(dirname(file.old_path)) or stem if stem == "index" else stem)
    if file.status == "deleted" or file.path != file.old_path:
        yield from (module, Loss(stem))
    elif any(row[0] == "-" for hunk in file.hunks for row in hunk.rows) and _may_lose_export(source):
        old, new = (_exports(source.path, text or "") for text in (source.old, source.new))
        yield from (module if name == "default" else Loss(name) for name in old.names - new.names)
        if set(old.stars) - set(new.stars):
            yield module


def _may_lose_export(source: Source) -> bool:
    lists = ("export {", "export type {", "module.exports = {")
    return "export" in source.file.removed_text or any(start in (source.old or "") for start in lists)


class _File:
    def __init__(self, path: str, text: str) -> None:
        self.data = text.encode()
        self.root = parse(language_of(path) or "javascript", text).root_node

    def text(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode().strip("\"'") if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))


def _within(node: Node | None, *kinds: str) -> Iterator[Node]:
    for child in node.named_children if node else ():
        if child.type in kinds:
            yield child
        else:
            yield from _within(child, *kinds)


def references(path: str, text: str) -> dict[Reference, int]:
    file = _File(path, text)
    found = {}
    for node in file.root.named_children:
        if node.type in ("import_statement", "export_statement") and (target := file.field(node, "source")):
            found[Reference(target)] = line_of(node)
            for one in _within(node, "import_specifier", "export_specifier"):
                found[Reference(target, file.field(one, "name"))] = line_of(one)
            if any(one.named_children[0].type == "identifier" for one in _within(node, "import_clause")):
                found[Reference(target, "default")] = line_of(node)
    for match in re.finditer(_CALL, file.data):
        call = file.root.descendant_for_byte_range(*match.span())
        if not call or call.type != "call_expression" or _expects_failure(file, call):
            continue
        found[Reference(target := match[1].decode())] = line_of(call)
        if (owner := call.parent) and owner.type == "member_expression":
            found[Reference(target, file.field(owner, "property"))] = line_of(call)
        elif owner and (pattern := owner.child_by_field_name("name")) and pattern.type == "object_pattern":
            for one in pattern.named_children:
                if one.type in ("shorthand_property_identifier_pattern", "pair_pattern"):
                    found[Reference(target, file.field(one, "key") or file.text(one))] = line_of(one)
    lines = ["", *text.split("\n")]
    return {one: line for one, line in found.items() if "@ts-" not in lines[line - 1]}


def _expects_failure(file: _File, node: Node) -> bool:
    while (parent := node.parent) and (node := parent).type != "try_statement":
        if node.type == "call_expression" and re.search(
            "throws|rejects|^expect$", file.field(node, "function")[:99]
        ):
            return True
    return node.type == "try_statement"


@lru_cache(maxsize=256)
def _exports(path: str, text: str) -> _Exports:
    file = _File(path, text)
    names, stars, kind = set(re.findall(r"\bexports\.([\w$]++) ?=", text)), [], ""
    for node in file.root.named_children:
        if node.type == "export_statement":
            kind = "module"
            words = [child.type for child in node.children]
            if "=" in words:
                return _Exports(set(), [], "")
            if "*" in words:
                stars.append(file.field(node, "source"))
            names |= {"default"} if "default" in words else set(_declared(file, node))
        elif file.data.startswith(b"module.exports =", node.start_byte):
            value = node.named_children[0].child_by_field_name("right")
            if (
                not value
                or value.type != "object"
                or any(one.type == "spread_element" for one in value.children)
            ):
                return _Exports(names, [], "")
            names |= {
                file.field(one, "key") or file.field(one, "name") or file.text(one)
                for one in value.named_children
            }
            kind = "commonjs"
    if (
        file.root.has_error
        or (".d." in path and kind)
        or re.search(r"\((?:module\.)?exports,|exports\[", text)
    ):
        return _Exports(names, stars, "")
    return _Exports(names, stars, kind or ("commonjs" if names and "module.exports =" not in text else ""))


def _declared(file: _File, export: Node) -> Iterator[str]:
    for node in export.named_children:
        if node.type == "ambient_declaration":
            yield from _declared(file, node)
        elif node.type == "export_clause":
            yield from (file.field(one, "alias") or file.field(one, "name") for one in node.named_children)
        elif node.type in ("namespace_export", "import_alias"):
            yield file.text(node.named_children[0]) if node.named_children else "default"
        elif node.type in ("lexical_declaration", "variable_declaration"):
            for one in node.named_children:
                yield from re.findall(r"[\w$]+", file.field(one, "name"))
        else:
            yield file.field(node, "name").partition(".")[0]


def resolve(side: Side, path: str, reference: Reference) -> Answer:
    target = reference.target.partition("?")[0]
    if not (places := _places(path, target)):
        return UNKNOWN if reference.name else _declared_package(side, path, target)
    if file := _file_of(side, places):
        return _lookup(side, file, reference, set()) if reference.name else FOUND
    if reference.name or any(side.has_prefix(f"{place}.") or place == "." for place in places):
        return UNKNOWN
    place = places[0]
    if (
        side.text(join(place, "package.json"))
        or side.has_prefix(f"{place}/index.")
        or side.is_built(*_sources_of(place, splitext(path)[1]))
    ):
        return UNKNOWN
    if place.startswith("..") or (side.may_hold(place) and not side.has_prefix(f"{place}/")):
        return UNKNOWN
    # A config decides what an alias means, and frameworks write `./$types` and `./+types` themselves.
    is_certain = target.startswith(".") and not re.search(r"/[$+]|\.node$|!", target)
    return Answer(problem=f"there is no module `{target}`", certain=is_certain)


def _sources_of(place: str, own_suffix: str) -> list[str]:
    """TypeScript imports `a.ts` as `a.js`, and git often ignores every compiled `.js`."""
    bare, suffix = splitext(place)
    if suffix in _SUFFIXES:
        return [bare + own_suffix]
    return [place, place + own_suffix, f"{place}/index{own_suffix}"]


def _places(path: str, target: str) -> list[str]:
    if target.startswith(("@/", "~/")):
        return [
            normpath(join(folder, top, target[2:])) for folder in folders_above(path) for top in ("src", "")
        ]
    return [normpath(join(dirname(path), target))] if target.split("/")[0] in (".", "..") else []


def _file_of(side: Side, places: list[str]) -> str | None:
    for place in places:
        bare, suffix = splitext(place)
        stems = [bare] if suffix in _SUFFIXES else [place, normpath(join(place, "index"))]
        if file := side.first(
            [place, *(stem + end for stem in stems for end in (*_SUFFIXES, ".d.ts", ".json"))]
        ):
            return file
    return None


def _lookup(side: Side, file: str, reference: Reference, seen: set[str]) -> Answer:
    if language_of(file) not in JAVASCRIPT:
        return UNKNOWN
    exports = _exports(file, side.text(file) or "")
    if reference.name in exports.names:
        return FOUND
    seen.add(file)
    for star in exports.stars if reference.name != "default" else ():
        if not (inner := _file_of(side, _places(file, star))):
            return UNKNOWN
        if inner not in seen and not (answer := _lookup(side, inner, reference, seen)).problem:
            return answer
    is_bare = not exports.kind and "export" not in (side.text(file) or "")
    if not (exports.kind or is_bare) or side.text(f"{splitext(file)[0]}.d.ts") is not None:
        return UNKNOWN
    if reference.name == "default" and exports.kind == "commonjs":
        return FOUND
    problem = f"`{reference.target}` does not export `{reference.name}`"
    return Answer(problem=problem, certain=exports.kind == "module" and reference.target.startswith("."))


def _declared_package(side: Side, path: str, target: str) -> Answer:
    package = "/".join(target.split("/")[: 2 if target.startswith("@") else 1])
    if package in _NODE or not re.fullmatch(r"@?[a-z][\w./-]*", package):
        return UNKNOWN
    manifests = "\n".join(side.above(path, ["package.json", "tsconfig.json", "jsconfig.json", "deno.json"]))
    if not manifests or any(
        name in manifests for name in (f'{package}"', f'"{package.partition("/")[0]}/*', '"baseUrl"')
    ):
        return UNKNOWN
    return Answer(problem=f"no package.json declares `{package}`")
