"""Read a Markdown document's code blocks, headings, anchors and links, with markdown-it-py."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from judge_hook.rules.common.limits import MAX_MARKDOWN_TOKENS, PastLimit, parsable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_HTML_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"
_HTML_LINK = r"<(?:a|img) [^<>]{0,200}?(?:href|src)=\"([^\"]{1,300}+)\""
_HTML_HEADING = r"<h[1-6][^<>]{0,200}+>(.{1,300}?)</h"
_HASH_HEADING = r"(?m)^[ \t]*+#{1,6}[ \t]++(.+)"
# `id="a"` and `name=a` in HTML, `{#a}` in most site generators, and `(a)=` in MyST.
_NAMED_ANCHOR = r"""(?m)(?:\b(?:id|name)=["']?|\{[:/* ]{0,4}#)([^\s"'<>}]{1,200}+)|^\(([\w-]++)\)="""
_UNSHOWN = r"\]\([^()]{0,300}+\)|\]\[[^\[\]]{0,100}+\]|\{ ?#[^{}]{0,100}+\}|&#?\w{2,8};"
_TAG_OR_EMOJI = r"<[^<>]{1,300}+>|:[\w+-]{1,30}+:"


class Link(NamedTuple):
    """A link or a picture."""

    line: int
    target: str


class _Document(NamedTuple):
    blocks: list["Token"]
    environment: dict[str, Any]  # holds the definitions of reference links


class _BoundedTokens(list["Token"]):
    """A list that refuses to grow past the limit, since each token takes about 500 bytes."""

    def append(self, token: "Token") -> None:
        if len(self) >= MAX_MARKDOWN_TOKENS:
            raise PastLimit(f"it holds over {MAX_MARKDOWN_TOKENS:,} Markdown elements")
        super().append(token)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"store_labels": True}).disable(["emphasis", "entity"])


@lru_cache(maxsize=1)
def _document(text: str) -> _Document:
    """Parse the blocks only. The text inside them is parsed where a link may be."""
    document = _Document(_BoundedTokens(), {})
    source = parsable(text).replace("\r\n", "\n")
    _parser().block.parse(source, _parser(), document.environment, document.blocks)
    return document


@lru_cache(maxsize=1)
def fenced_lines(text: str) -> set[int]:
    """Return the numbers of the lines in fenced code blocks, the fences included."""
    numbers: set[int] = set()
    for block in _document(text).blocks:
        # MDX and site generators also read fences inside HTML and under an indented note.
        holds_fence = block.type in ("html_block", "code_block") and "```" in block.content
        if block.map and (block.type == "fence" or holds_fence):
            numbers.update(range(block.map[0] + 1, block.map[1] + 1))
    return numbers


def headings(text: str) -> list[str]:
    """Return the text of each heading, as it is written."""
    found = []
    previous_type = ""
    for block in _document(text).blocks:
        if previous_type == "heading_open":
            found.append(block.content)
        elif block.type in ("html_block", "inline", "code_block"):
            visible = re.sub(_HTML_COMMENT, "", block.content)
            # Some renderers also take `#` headings inside HTML, or indented in a component.
            found += re.findall(_HTML_HEADING, visible) + re.findall(_HASH_HEADING, visible)
        previous_type = block.type
    return found


def bold_lines(text: str) -> list[str]:
    """Return the text of each line that is all bold, which writers use as a heading."""
    paragraphs = (block.content for block in _document(text).blocks if block.type == "inline")
    return re.findall(r"(?m)^\*\*(.{1,200}?)\*\*:?[ \t]*+$", "\n".join(paragraphs))


def anchor_key(name: str) -> str:
    """Reduce an anchor to its letters and digits, since renderers differ in what they do with the rest."""
    return "".join(filter(str.isalnum, name.casefold()))


def anchors(text: str) -> set[str]:
    """Return the key of each anchor that some renderer gives the document."""
    found = {"", "top", "readme"}
    seen = Counter[str]()
    for heading in headings(text):
        shown = re.sub(_UNSHOWN, "", heading)
        for key in {anchor_key(shown), anchor_key(re.sub(_TAG_OR_EMOJI, "", shown))}:
            found.add(f"{key}{seen[key] or ''}")  # a repeated heading gets a number
            seen[key] += 1
    return found | {anchor_key("".join(groups)) for groups in re.findall(_NAMED_ANCHOR, text)}


def links(text: str) -> Iterator[Link]:
    """Yield the links that a reader sees. One that uses a definition has that definition's line."""
    document = _document(text)
    for block in document.blocks:
        first_line = block.map[0] + 1 if block.map else 1
        if block.type == "html_block":
            yield from _html_links(block.content, first_line)
        elif block.type == "inline" and ("]" in block.content or "<" in block.content):
            yield from _inline_links(block.content, first_line, document.environment)


def _inline_links(text: str, line: int, environment: dict[str, Any]) -> Iterator[Link]:
    for token in _parser().inline.parse(text, _parser(), environment, _BoundedTokens()):
        if token.type in ("softbreak", "hardbreak"):
            line += 1
        elif token.type == "html_inline":
            yield from _html_links(token.content, line)
            line += token.content.count("\n")
        elif label := token.meta.get("label"):
            definition = environment["references"][label]
            if not label.startswith("^"):  # a footnote
                yield Link(definition["map"][0] + 1, definition["href"])
        elif token.type in ("link_open", "image"):
            yield Link(line, str(token.attrs.get("href") or token.attrs.get("src") or ""))


def _html_links(html: str, first_line: int) -> Iterator[Link]:
    visible = re.sub(_HTML_COMMENT, lambda comment: "\n" * comment[0].count("\n"), html)
    for number, line in enumerate(visible.split("\n"), first_line):
        for target in re.findall(_HTML_LINK, line):
            yield Link(number, target)
