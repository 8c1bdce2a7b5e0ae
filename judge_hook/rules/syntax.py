"""A file that parsed and no longer does, or a new one that does not."""

import re
from collections.abc import Iterator

from judge_hook.core.languages import DATA, language_of
from judge_hook.core.records import Finding
from judge_hook.rules.common.parsers import Problem, problem_in
from judge_hook.rules.common.paths import is_example, is_fixture
from judge_hook.rules.common.subject import Source

NAME = "syntax"
_INCOMPLETE_GRAMMARS = ("typescript", "tsx", "kotlin")
_TAG = r"(?<!\$)\{\{[^{}\n]{1,200}+\}\}|<%.{1,200}?%>|\{%.{1,200}?%\}"
_PLACEHOLDER = r"(?<![\w\"'])(?:\$\{\w[^{}\n]{0,99}+\}|@\w{1,60}+@)"
_TEXT = r"""//.*+|/\*(?s:.*?)(?:\*/|\Z)|"[^"\n]{0,500}+"|'[^'\n]{0,500}+'|\\."""
_CONTROL_TAG = r"(?m)^[ \t]*+(?:\{%[-+ ]|<%[-_ ]|\{\{[-~]? ?(?:[#/]|(?:if|range|with|define|end|include)\b))"


def check_file(source: Source) -> Iterator[Finding]:
    language = source.language
    if not language or source.is_prose or source.new is None:
        return
    is_new = source.file.status == "added" or language_of(source.file.old_path) != language_of(source.path)
    if not (problem := problem_in(language, source.path, source.new)) or _is_template(source, source.new):
        return
    if not is_new and problem_in(language, source.path, source.old or ""):
        return
    message = f"the file {'does not parse' if is_new else 'no longer parses'}"
    yield source.finding(
        NAME,
        "block" if _is_certain(source, problem, is_new) else "note",
        problem.line,
        f"{message}: {problem.message[:200]}" if problem.message else f"{message}, at or after this line",
        "correct the syntax",
    )


def _is_template(source: Source, text: str) -> bool:
    """It parses once its tags are filled in."""
    tag = f"{_TAG}|{_PLACEHOLDER}" if source.language in DATA else _TAG
    if not re.search(tag, text):
        return False
    if source.language in DATA and re.search(_CONTROL_TAG, text):
        return True
    bare = re.sub(rf"(?m)^[ \t]*+(?:{tag})[ \t\r]*+$", "", text)
    return any(not problem_in(source.language, source.path, re.sub(tag, word, bare)) for word in "1x")


def _is_certain(source: Source, problem: Problem, is_new: bool) -> bool:
    text = source.new or ""
    if problem.tolerable or is_fixture(source.path):
        return False
    if is_example(source.path) and (is_new or re.search(_TAG, text)):
        return False
    if is_new and source.language in _INCOMPLETE_GRAMMARS:
        code = re.sub(_TEXT, "", text)
        return any(code.count(opening) != code.count(closing) for opening, closing in ("{}", "()", "[]"))
    return True
