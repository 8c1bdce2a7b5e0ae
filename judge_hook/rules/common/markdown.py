"""The little of Markdown that the rules need: code blocks, headings, anchors and links."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

_LINK = (
    r"\]\( {0,3}(?:<([^<>\n]{1,300}+)>|((?:[^\s()<]|\([^\s()]{0,50}+\)){1,300}+))"
    r"(?: +[\"'][^\n]{0,200}?)? {0,3}\)"
    r"|^ {0,3}\[(?!\^)[^\]]{1,200}+\]: ++<?([^\s<>]{1,300}+)>?(?: +[\"'(].*)?\s*$"
    r"|<(?:a|img) [^<>]{0,200}?(?:href|src)=\"([^\"]{1,300}+)\""
)


@lru_cache(maxsize=1)
def fenced_lines(text: str) -> set[int]:
    fenced, opener = set(), ""
    for number, line in enumerate(text.split("\n"), 1):
        bare = line.lstrip(" \t>-*").rstrip()
        if opener:
            fenced.add(number)
            if bare.startswith(opener) and not bare.strip(opener[0]):
                opener = ""
        elif bare.startswith("~~~") or (bare.startswith("```") and "`" not in bare.lstrip("`")):
            fenced.add(number)
            opener = bare[: len(bare) - len(bare.lstrip(bare[0]))]
    return fenced


def prose_lines(text: str) -> list[str]:
    """The lines, with code blocks and comments left empty."""
    fenced = fenced_lines(text)
    kept = "\n".join("" if n in fenced else line.rstrip() for n, line in enumerate(text.split("\n"), 1))
    comment = r"(?s)(?<!`)<!--.*?(?:-->|\Z)"
    return re.sub(comment, lambda found: "\n" * found[0].count("\n"), kept).split("\n")


def headings(text: str) -> list[str]:
    found, previous = [], ""
    for line in prose_lines(text):
        if marked := re.match(r"[ >]*+(?:[-*] )?#{1,6}[ \t]++(.+)", line):
            found.append(marked[1].rstrip("# "))
        elif previous and line.strip() and not (line.strip(" =") and line.strip(" -")):
            found.append(previous)
        elif tagged := re.search(r"<h[1-6][^<>]{0,200}+>(.{1,300}?)</h", line):
            found.append(tagged[1])
        previous = "" if marked else line.strip()
    return found


def anchor_key(name: str) -> str:
    """Renderers differ in what they do with punctuation, so anchors are compared without it."""
    return "".join(filter(str.isalnum, name.casefold()))


def anchors(text: str) -> set[str]:
    found = {"", "top", "readme"}
    seen = Counter[str]()
    for heading in headings(text):
        shown = re.sub(
            r"\]\([^()]{0,300}+\)|\]\[[^\[\]]{0,100}+\]|\{ ?#[^{}]{0,100}+\}|&\w{2,8};", "", heading
        )
        for key in {anchor_key(shown), anchor_key(re.sub(r"<[^<>]{1,300}+>|:\w{1,30}+:", "", shown))}:
            found.add(f"{key}{seen[key] or ''}")
            seen[key] += 1
    named = re.findall(
        r"""(?:\b(?:id|name)=["']?|\{[:/* ]{0,4}#)([^\s"'<>}]{1,200}+)|^\(([\w-]++)\)=""", text, re.M
    )
    return found | {anchor_key("".join(groups)) for groups in named}


def links(text: str) -> Iterator[tuple[int, str]]:
    """Each link's line and target."""
    labels = Counter(
        " ".join(label.casefold().split()) for label in re.findall(r"\[([^\[\]]{1,200}+)\]", text)
    )
    in_code = after_gap = False
    for number, line in enumerate(prose_lines(text), 1):
        is_indented = line.startswith(("    ", "\t")) and not line.lstrip().startswith(("- ", "* "))
        in_code = (is_indented and (after_gap or in_code)) or (in_code and not line)
        after_gap = not line
        if (defined := re.match(r" *\[([^\[\]]++)\]: ", line)) and labels[defined[1].casefold()] < 2:
            continue  # a definition that nothing uses is never shown
        if not in_code and ("]" in line or "<" in line):
            for match in re.finditer(_LINK, re.sub(r"``.{1,300}?``|`[^`]{1,300}+`|\\[\[\]]", "", line)):
                yield number, match[match.lastindex or 0]
