"""Follow the relative links and anchors in Markdown."""

import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import basename, dirname, join, normpath, splitext
from urllib.parse import unquote

from judge_hook.core.languages import language_of, suffixes_of
from judge_hook.rules.common import markdown
from judge_hook.rules.common.encodings import is_legacy
from judge_hook.rules.common.references.side import FOUND, UNKNOWN, Answer, Loss, Reference, Side, missing
from judge_hook.rules.common.subject import Source

GLOBS: tuple[str, ...] = tuple(f"*{suffix}" for suffix in suffixes_of("markdown"))
_SITE_CONFIGS = """
    mkdocs.yml mkdocs.yaml zensical.toml book.toml conf.py _config.yml _quarto.yml hugo.toml hugo.yaml
    config.toml docusaurus.config.js docusaurus.config.ts .vitepress/config.ts .vitepress/config.mts
    .vitepress/config.js .vuepress/config.js astro.config.mjs docs.json mint.json docfx.json _sidebar.md
    Home.md Doxyfile
""".split()
# Another site, a template's variable, or an e-mail address.
_NOT_RELATIVE = r"^[\w+.-]+:|^//|^www\.|[{}$*<|\\%\ufffd]|^[@~]|@.*\.\w+$(?<!png)"
_HOST_NAME = r"[\w.-]+\.(?:com|org|io|net|dev)(?:/|$)"
_INCLUDE_SIGNS = ("{%", "--8<--", "{include}", "{{#include", "{!", "\n::: ", "\nimport ")
_anchors = lru_cache(maxsize=256)(markdown.anchors)


def may_add(source: Source) -> bool:
    """Say whether the added lines could hold a relative link."""
    if not any(sign in source.lowered for sign in ("](", "]:", "href=", "src=")):
        return False
    return bool(re.search(r"""(?:\]\(|\]:\s*+|(?:href|src)=["'])(?!<?https?:)""", source.lowered))


def losses(source: Source) -> Iterator[Loss]:
    """Yield the text to search for in links, if this file (of any kind) is gone or has lost an anchor."""
    file = source.file
    name = splitext(basename(file.old_path))[0]
    if file.status == "deleted" or file.path != file.old_path:
        yield Loss(name)
        yield Loss(name.replace(" ", "%20"))
        yield Loss(basename(dirname(file.old_path)) + "/")
    elif _may_lose_anchor(source) and _anchors(source.old or "") - _anchors(source.new or ""):
        yield Loss(name, "#")


def _may_lose_anchor(source: Source) -> bool:
    """Say whether a removed line may be a heading or an anchor. This spares most edits the parser."""
    if not source.file.removed:
        return False
    if any(sign in source.file.removed_text for sign in ("#", "=", "<h")):
        return True
    return any(re.match(r".[ >]*+(?:=+|-+)\s*$", row) for hunk in source.file.hunks for row in hunk.rows)


def references(path: str, text: str) -> dict[Reference, int]:
    """Return the document's relative links, with the anchor as the wanted name."""
    found: dict[Reference, int] = {}
    for link in markdown.links(text):
        address, _, anchor = link.target.partition("#")
        reference = Reference(unquote(address.partition("?")[0]), unquote(anchor))
        if link.target and not re.search(_NOT_RELATIVE, reference.target + reference.name):
            found.setdefault(reference, link.line)
    return found


def resolve(side: Side, path: str, reference: Reference) -> Answer:
    """Follow a link that the document at `path` makes."""
    place = _place_of(path, reference.target)
    if place.startswith("..") or place == ".":  # GitHub's own pages, such as ../../issues
        return UNKNOWN
    bare, suffix = splitext(place)
    pages = [f"{bare}.md"] if suffix == ".html" else [f"{place}.md", f"{place}.mdx"]
    if file := side.first([place, *pages]):
        return _find_anchor(side, file, reference)
    if side.may_hold(place):
        return FOUND
    if side.is_built(place):
        return UNKNOWN
    problem = f"the link to `{reference.target}` leads nowhere"
    return missing(problem, _must_be_a_file(side, path, reference.target))


def _place_of(path: str, target: str) -> str:
    if not target:
        return path
    return normpath(target.lstrip("/") if target.startswith("/") else join(dirname(path), target))


def _must_be_a_file(side: Side, path: str, target: str) -> bool:
    """Say whether a link can only mean a committed file, and no page that something else supplies."""
    suffix = splitext(target)[1][1:]
    if not suffix.isalnum() or suffix in ("html", "htm") or target.startswith("/"):
        return False
    if re.match(_HOST_NAME, target) or _is_site(side, path):
        return False
    is_shown_elsewhere = path.startswith((".github/", ".gitlab/")) or re.match("_(?!index)", basename(path))
    # A document that a link or a build also shows at the root may be written for that place.
    is_written_for_root = side.text(normpath(target)) is not None
    return not is_shown_elsewhere and not is_written_for_root


def _find_anchor(side: Side, file: str, reference: Reference) -> Answer:
    if not reference.name or language_of(file) != "markdown":
        return FOUND
    text = side.text(file) or ""
    if markdown.anchor_key(reference.name.removeprefix("user-content-")) in _anchors(text):
        return FOUND
    is_not_an_anchor = re.fullmatch(
        r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?|[/:!].*|fn(?:ref)?\W.*", reference.name
    )
    if is_not_an_anchor or is_legacy(text):
        return UNKNOWN
    problem = f"`{reference.target or basename(file)}` has no heading or anchor `#{reference.name}`"
    includes_text = any(sign in text for sign in _INCLUDE_SIGNS)
    return missing(problem, not includes_text and not _is_site(side, file))


def _is_site(side: Side, path: str) -> bool:
    """Say whether a site generator reads the document. It adds pages and anchors of its own."""
    has_front_matter = (side.text(path) or "").startswith(("---", "+++"))
    return has_front_matter or path.endswith(".mdx") or bool(side.above(path, _SITE_CONFIGS))
