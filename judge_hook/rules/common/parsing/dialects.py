"""Recognise files that are valid although they are not plainly what their suffix says."""

import re
from collections.abc import Callable

from judge_hook.core.languages import DATA
from judge_hook.rules.common.parsing.problem import Code, Problem
from judge_hook.rules.common.paths import texts_above

# What a file is, by how its text starts.
_DISGUISES = {
    "encrypted": (
        r"\x00GITCRYPT|\$ANSIBLE_VAULT;|-----BEGIN [A-Z ]*(?:MESSAGE|ENCRYPTED)|age-encryption\.org/"
        r"|Salted__|U2FsdGVk|# STRONGBOX ENCRYPTED|ENC\[|vault:v\d|\$sops"
    ),
    "encoded": r"(?:[A-Za-z0-9+/]{60,}+\r?\n?)++[A-Za-z0-9+/]*+={0,2}\s*+\Z",
    "a pointer to another file": r"version https://git-lfs|/annex/objects/|[\w.-]++(?:/[\w.@-]++)++\s*+\Z",
    "markup": r"<\?xml|<!DOCTYPE|<html|<TS\b|<tileset\b",
}
_FRONT_MATTER = r"(---|\+\+\+)[a-z]*+[ \t\r]*+\n(?:.*+\n){0,200}?\1[ \t\r]*+(?:\n|\Z)"
_TAG = r"\{\{\{[^{}\n]{1,200}+\}\}\}|(?<!\$)\{\{.{1,200}?\}\}|<%.{1,200}?%>|\{%.{1,200}?%\}|\{#.{1,200}?#\}"
# A value that a build or a deployment fills in: ${A}, $(A), $A$, #{A}#, @A@, %A%, <A>, __A__.
_PLACEHOLDER = (
    r"\$\{\{?[ \w][^{}\n]{0,99}+\}\}?|\$\(\w[\w. -]{0,60}+\)|\$\w{1,60}+\$|#?#\{[\w.]{1,60}+\}#?"
    r"|@[\w.-]{1,60}+@|%[\w.]{1,60}+%|%\(\w{1,60}+\)[sd]|(?<![\w:])<[A-Z_-]{3,60}+>"
)
_DATA_PLACEHOLDER = r"\$\w{1,60}+|\b__\w{1,60}?__\b|<[\w .-]{1,60}+>|<\?(?:php|=).{1,200}?\?>|%[sd]\b"
# A line that only a template engine or a preprocessor reads.
_DIRECTIVE = (
    r"(?m)^[ \t]*+(?:\{%[-+ ]|<%[-_= ]|<#[a-z@=+ ]|%\{ ?(?:if|for)\b|#!(?:jinja|mako|py\b)|\[% "
    r"|\{\{[-~]? ?(?:[#/^>]|(?:if|range|with|define|end|include|template)\b(?! ?\()|\$\w++ :=)"
    r"|#(?:set|foreach|parse) ?\(|#(?:include|define|target) ++[\"<\w])"
)
# By language, the marks of a dialect that the language's own parser does not read.
_DIALECT_MARKS = {
    # QML, Flow, the MongoDB shell, and preprocessors.
    "javascript": r"(?m)^\.(?:pragma|import) |@flow\b|^(?:use|show) \w++;?\s*$|^# ?\w",
    # A script that holds the data, a request with it as the body, and MongoDB's exports.
    "json": (
        r"\A\s*+(?:(?:var|const|let|export|GET|PUT|POST) |[\w.$]++ ?[(=])"
        r"|: ?(?:ObjectId|ISODate|Number[A-Z]\w++)\("
    ),
    "yaml": r"\A%YAML:|\Al_\w++:|--- !u!",  # OpenCV, Paradox and Unity
    "python": r"(?m)^## ?(?:Script \(Python\)|parameters=)|^c(?:p?def|import) \w",  # Zope and Cython
    "rust": r"(?m)^#pragma ",  # RenderScript
    "java": r"(?m)^[ \t]*+#\w",  # preprocessors
    "go": r"(?m)^// ?(?:go:|\+)build (?:ignore|none)",
    "php": r"(?m)^[ \t]*+@(?:extends|section|php|props|foreach|if)\b",  # Blade
    "bash": r"(?s:\A(?!#!).*?\b(?:zsh|ksh|setopt|autoload)\b)|expand_aliases|(?m:^@test )",
}
_F_STRING = r"""(?i)\b(?:[ft]r?|r[ft])["']"""
_BABEL_CONFIGS = ".babelrc .babelrc.js .babelrc.json babel.config.js babel.config.cjs babel.config.json"
_PROPOSALS = r"\b(?:using|accessor|import (?:defer|source|type))\b|export \w++ from|@\w|\|>|::|\bassert ?\{"


def disguise_of(text: str) -> str | None:
    """Say what the text is if it is not source at all, such as "encrypted"."""
    start = text[:4000]
    for description, pattern in _DISGUISES.items():
        if re.match(pattern, start.lstrip()):
            return description
    controls = len(re.findall(r"[\x00-\x08\x0e-\x1a]", start))
    return "not text" if controls > max(2, len(start) // 50) else None


def is_template(code: Code, line: int, parses: Callable[[str], bool]) -> bool:
    """Say whether a file that fails at this line is a template, which parses once it is filled in."""
    if code.language == "python" and re.search(_F_STRING, code.lines_between(line, line)):
        return False  # `{{` is a plain brace there
    if code.language != "yaml" and re.match(_FRONT_MATTER, code.text):
        body = re.sub(_FRONT_MATTER, "", code.text, count=1)
        return parses(body) or bool(re.search(_TAG, body))
    tag = _tag_pattern(code)
    if not re.search(tag, code.text):
        return False
    if code.language in DATA and re.search(_DIRECTIVE, code.text):
        return True
    without_tag_lines = re.sub(rf"(?m)^[ \t]*+(?:{tag})[ \t\r]*+$", "", code.text)
    return any(parses(re.sub(tag, value, without_tag_lines)) for value in ("1", "x"))


def may_be_dialect(code: Code, problem: Problem) -> bool:
    """Say whether the file shows signs of a reader other than the language's own parser."""
    if re.search(_DIRECTIVE, code.text) or _has_tag_at(code, problem.line):
        return True
    if code.language != "yaml" and re.match(_FRONT_MATTER, code.text):
        return True
    if code.language == "bash" and _leaves_before(code, problem.line):
        return True
    marks = _DIALECT_MARKS.get(code.language)
    return bool(marks and re.search(marks, code.text))


def is_compiled_javascript(code: Code, line: int) -> bool:
    """Say whether a compiler may read this JavaScript before Node does, as for JSX or a proposal."""
    if "</" in code.text or "/>" in code.text or re.search(_PROPOSALS, code.lines_between(line, line)):
        return True
    if texts_above(code.project, code.path, [".flowconfig", *_BABEL_CONFIGS.split()]):
        return True
    return any("babel" in text for text in texts_above(code.project, code.path, ["package.json"]))


def _tag_pattern(code: Code) -> str:
    if code.language in ("json", "toml"):
        return f"{_TAG}|{_PLACEHOLDER}|{_DATA_PLACEHOLDER}"
    return f"{_TAG}|{_PLACEHOLDER}"


def _has_tag_at(code: Code, line: int) -> bool:
    """Say whether a template's tag stands outside the strings on this line or the one above."""
    unquoted = re.sub(r"\"[^\"\n]*+\"|'[^'\n]*+'", "", code.lines_between(line - 1, line)[:2000])
    if code.language in ("json", "toml") and re.search(r"\$[\w{(]", unquoted):
        return True
    return bool(re.search(r"(?<![$=])\{\{|\{%|<%", unquoted))


def _leaves_before(code: Code, line: int) -> bool:
    """Say whether a shell script ends above this line. The shell never reads a payload below that."""
    return bool(re.search(r"(?m)^(?:exit\b|exec [^\d<>&{])", code.lines_between(1, line - 1)))
