"""Relative links and anchors in Markdown."""

import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import basename, dirname, join, normpath, splitext
from urllib.parse import unquote

from judge_hook.core.languages import language_of
from judge_hook.rules.common import markdown
from judge_hook.rules.common.limits import parsable
from judge_hook.rules.common.references.side import FOUND, UNKNOWN, Answer, Loss, Reference, Side
from judge_hook.rules.common.subject import Source

GLOBS: tuple[str, ...] = ("*.md", "*.mdx", "*.markdown")
_SITE_CONFIGS = (
    "mkdocs.yml mkdocs.yaml book.toml conf.py _config.yml hugo.toml hugo.yaml config.toml "
    "docusaurus.config.js "
    "docusaurus.config.ts .vitepress/config.ts .vitepress/config.mts astro.config.mjs docs.json _sidebar.md"
).split()
_anchors = lru_cache(maxsize=256)(markdown.anchors)


def may_add(source: Source) -> bool:
    return any(sign in source.lowered for sign in ("](", "]:", "href=", "src="))


def losses(source: Source) -> Iterator[Loss]:
    """Of any file: a document can link to code or a picture."""
    file = source.file
    if file.status == "deleted" or file.path != file.old_path:
        name = splitext(basename(file.old_path))[0]
        yield from (Loss(name), Loss(name.replace(" ", "%20")), Loss(basename(dirname(file.old_path)) + "/"))
    elif file.removed and _anchors(parsable(source.old or "")) - _anchors(parsable(source.new or "")):
        yield Loss(splitext(basename(file.path))[0], "#")


def references(path: str, text: str) -> dict[Reference, int]:
    found: dict[Reference, int] = {}
    for line, link in markdown.links(parsable(text)):
        if not re.search(r"^[\w+.-]+:|^//|^www\.|[{}$*<|\\]|^[@~]|@.*\.\w+$(?<!png)", link):
            target, _, anchor = link.partition("#")
            found.setdefault(Reference(unquote(target.partition("?")[0]), unquote(anchor)), line)
    return found


def resolve(side: Side, path: str, reference: Reference) -> Answer:
    target = reference.target
    place = (
        normpath(target.lstrip("/") if target.startswith("/") else join(dirname(path), target))
        if target
        else path
    )
    if place.startswith("..") or place == ".":  # GitHub's own pages, such as ../../issues
        return UNKNOWN
    bare, suffix = splitext(place)
    pages = [f"{bare}.md"] if suffix == ".html" else [f"{place}.md", f"{place}.mdx"]
    if not (file := side.first([place, *pages])):
        if side.may_hold(place):
            return FOUND
        if side.is_built(place):
            return UNKNOWN
        is_file = suffix in (".md", ".mdx") or (
            suffix[1:].isalnum()
            and suffix not in (".html", ".com", ".org", ".io")
            and not _is_site(side, path)
        )
        is_certain = (
            is_file
            and not target.startswith("/")
            and not path.startswith(".github/")
            and not re.match("_(?!index)", basename(path))  # a part, included elsewhere
        )
        return Answer(problem=f"the link to `{target}` leads nowhere", certain=is_certain)
    if not reference.name or language_of(file) != "markdown":
        return FOUND
    if markdown.anchor_key(reference.name.removeprefix("user-content-")) in _anchors(
        parsable(side.text(file) or "")
    ):
        return FOUND
    is_symlink = re.fullmatch(r"\S{1,300}\.md", side.text(file) or "")
    if is_symlink or re.fullmatch(r"L\d+(?:-L\d+)?|[/:!].*", reference.name):
        return UNKNOWN
    problem = f"`{target or basename(path)}` has no heading or anchor `#{reference.name}`"
    return Answer(problem=problem, certain=not _is_site(side, file) and not _includes_text(side, file))


def _is_site(side: Side, path: str) -> bool:
    """A site's generator adds pages and anchors of its own."""
    return (side.text(path) or "").startswith("---") or bool(side.above(path, _SITE_CONFIGS))


def _includes_text(side: Side, path: str) -> bool:
    return any(sign in (side.text(path) or "") for sign in ("{%", "--8<--", "{include}", "\n::: "))
