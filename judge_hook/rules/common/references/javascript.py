"""Follow the imports of JavaScript and TypeScript to files, names and declared packages."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath, splitext

from judge_hook.core.languages import JAVASCRIPT, language_of
from judge_hook.rules.common.paths import folders_above
from judge_hook.rules.common.references.javascript_syntax import exports, references
from judge_hook.rules.common.references.side import FOUND, UNKNOWN, Answer, Loss, Reference, Side, missing
from judge_hook.rules.common.subject import Source

__all__ = ["GLOBS", "losses", "may_add", "references", "resolve"]

_SUFFIXES = (".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts")  # in the order they are tried
_TYPED_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
GLOBS: tuple[str, ...] = tuple(f"*{suffix}" for suffix in _SUFFIXES)
_RUNTIME_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring
    readline repl stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib bun
    vscode""".split()
)
_EXPORT_LISTS = ("export {", "export type {", "module.exports = {")


def may_add(source: Source) -> bool:
    """Say whether the added lines could import something."""
    if any(word in source.lowered for word in ("import", "require(", " from ")):
        return True
    adds_a_name = any(line.text.strip(" \t,").isidentifier() for line in source.fresh)
    return adds_a_name and "} from " in (source.new or "")


def losses(source: Source) -> Iterator[Loss]:
    """Yield what importers can no longer use: the module if it is gone, or else each removed export."""
    file = source.file
    stem = basename(file.old_path).partition(".")[0]
    folder = basename(dirname(file.old_path))
    module = Loss(folder if stem == "index" and folder else stem)
    if file.status == "deleted" or file.path != file.old_path:
        yield from (module, Loss(stem))
        return
    has_export_list = any(start in (source.old or "") for start in _EXPORT_LISTS) if file.removed else False
    if "export" not in file.removed_text and not has_export_list:
        return
    old, new = exports(source.path, source.old or ""), exports(source.path, source.new or "")
    for name in old.names - new.names:
        yield module if name == "default" else Loss(name)
    if set(old.stars) - set(new.stars):
        yield module


def resolve(side: Side, path: str, reference: Reference) -> Answer:
    """Follow an import that the file at `path` makes."""
    target = re.split(r"[?#]", reference.target)[0]
    places = _places(path, target)
    if not places:
        return UNKNOWN if reference.name else _find_package(side, path, target)
    if file := _file_of(side, places, path):
        if not reference.name:
            return FOUND
        # With a query, a bundler's loader decides what is exported.
        return _find_name(side, file, reference, set()) if target == reference.target else UNKNOWN
    if reference.name or _may_appear(side, path, places):
        return UNKNOWN
    return missing(f"there is no module `{target}`", _must_be_a_file(side, path, target, places[0]))


def _places(path: str, target: str) -> list[str]:
    """List the paths that a relative import, or one by the usual aliases, may mean."""
    if target.startswith(("@/", "~/")):
        roots = [join(folder, top) for folder in folders_above(path) for top in ("src", "")]
        return [normpath(join(root, target[2:])) for root in roots]
    if target.split("/")[0] in (".", ".."):
        return [normpath(join(dirname(path), target))]
    return []


def _file_of(side: Side, places: list[str], importer: str) -> str | None:
    """Return the file that an import means. TypeScript prefers its own, and imports `a.ts` as `a.js`."""
    preferred = _TYPED_SUFFIXES if importer.endswith(_TYPED_SUFFIXES) else ()
    endings = (*preferred, *_SUFFIXES, ".d.ts", ".json")
    for place in places:
        bare, suffix = splitext(place)
        stems = [bare] if suffix in _SUFFIXES else [place, normpath(join(place, "index"))]
        if file := side.first([place, *(stem + ending for stem in stems for ending in endings)]):
            return file
    return None


def _may_appear(side: Side, path: str, places: list[str]) -> bool:
    """Say whether a module that is no plain file may still be found, by a bundler or after a build."""
    place = places[0]
    bare, suffix = splitext(place)
    stems = [bare] if suffix in _SUFFIXES else places
    if place.startswith("..") or "." in places or side.has_prefix(*(f"{stem}." for stem in stems)):
        return True
    if side.text(join(place, "package.json")) or side.has_prefix(f"{place}/index."):
        return True
    if side.may_hold(place) and not side.has_folder(place):  # in a submodule, or behind a link
        return True
    # Git often ignores every compiled `.js`, so the question is whether it ignores the source.
    own_suffix = splitext(path)[1]
    if suffix in _SUFFIXES:
        return side.is_built(bare + own_suffix)
    return side.is_built(place, place + own_suffix, f"{place}/index{own_suffix}")


def _must_be_a_file(side: Side, path: str, target: str, place: str) -> bool:
    """Say whether nothing but a committed file could supply a module."""
    # A config decides what an alias means, and frameworks write `./$types` and `./+types` themselves.
    if not target.startswith(".") or re.search(r"/[$+.]\w|\.(?:node|wasm)$|[!*]", target):
        return False
    if not side.has_folder(dirname(place)):  # generators write whole folders
        return False
    configs = side.above(path, ["package.json", "tsconfig.json"])
    name = re.escape(splitext(basename(place))[0])
    is_named_by_a_build = any(re.search(rf"rootDirs|/{name}\.[a-z]", text) for text in configs)
    return not is_named_by_a_build


def _find_name(side: Side, file: str, reference: Reference, seen: set[str]) -> Answer:
    """Look for an exported name in a file, and in the modules that it passes on."""
    if language_of(file) not in JAVASCRIPT:
        return UNKNOWN
    text = side.text(file) or ""
    exported = exports(file, text)
    if reference.name in exported.names:
        return FOUND
    seen.add(file)
    passed_on = [] if reference.name == "default" else exported.stars
    for star in passed_on:
        inner = _file_of(side, _places(file, star), file)
        if not inner:
            return UNKNOWN
        if inner not in seen and not (answer := _find_name(side, inner, reference, seen)).problem:
            return answer
    has_declarations = side.text(f"{splitext(file)[0]}.d.ts") is not None
    if has_declarations or (exported.kind == "unknown" and "export" in text):
        return UNKNOWN
    if reference.name == "default" and exported.kind == "commonjs":
        return FOUND
    problem = f"`{reference.target}` does not export `{reference.name}`"
    return missing(problem, exported.kind == "module" and reference.target.startswith("."))


def _find_package(side: Side, path: str, target: str) -> Answer:
    """Check that a manifest names an imported package."""
    package = "/".join(target.split("/")[: 2 if target.startswith("@") else 1])
    if package in _RUNTIME_MODULES or not re.fullmatch(r"@?[a-z][\w./-]*", package):
        return UNKNOWN
    manifests = "\n".join(side.above(path, ["package.json", "tsconfig.json", "jsconfig.json", "deno.json"]))
    signs = (f'{package}"', f'"{package.partition("/")[0]}/*', '"baseUrl"')
    if not manifests or any(sign in manifests for sign in signs):
        return UNKNOWN
    return missing(f"no package.json declares `{package}`", is_certain=False)
