"""A new body that only passes, raises "not implemented" or says TODO."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.core.languages import DATA, is_test
from judge_hook.core.records import Finding
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Source

NAME = "stub"
_COMMENT = r"(?:#|//|/\*)\s*+"
_CLUES = (
    Clue(
        "this only says that it is not implemented",
        "implemented|todo",
        r"\b(?:raise|throw new) NotImplemented(?:Error|Exception)?\b|\b(?:todo|unimplemented)!\(|(?:^\s*+"
        r"|[={] )TODO\("
        r"|\b(?:raise|throw|panic!?|fail|error|errors\.New|Errorf|echo"
        r"|die)\b[^\"'`]{0,60}+[\"'`][^\"'`]{0,40}?"
        r"(?i:not (?:yet )?implemented|unimplemented|\btodo\b)",
    ),
    Clue(
        "a comment says that the real work is still to do",
        "todo|fixme|placeholder|stub|in a real|实现",
        rf"(?i){_COMMENT}(?:(?:todo|fixme)\W{{1,3}}(?:implement|fill in|add (?:the )?(?:real|actual"
        rf"|implementation|logic)|实现)"
        r"|(?:placeholder|stub)(?: implementation| for now|\W*$)|in a real (?:implementation|app)"
        r"|待实现|暂未实现)",
    ),
)
_TO_DO = rf"{_COMMENT}(?:TODO|FIXME|.*(?i:implementation|code|logic) (?:goes )?here\b)"
_TRIVIAL = (
    r"(?:return\b ?)?(?:None|null|nil|undefined|[Tt]rue|[Ff]alse|0|\"\"|''|\[\]|\{\}|Ok\(\(\)\)|nil, nil"
    r"|:)?;?"
)
_TEST_HEAD = r"(?i)(?:def|func?|fn|void|function) test.*\n.*\Z|\b(?:it|test)[( ][\"']"
_ABSTRACT = r"abstract|overload|Protocol|\bABC|[Ss]ubclass|[Oo]verrid"


def check_file(source: Source) -> Iterator[Finding]:
    if source.is_prose and not source.subject.change.is_answer:
        return
    if source.language in DATA or source.path.endswith(".pyi") or is_fixture(source.path):
        return
    found = {line.number: (line, clue.meaning) for clue, line in matches(_CLUES, source.fresh)}
    has_hint = any(word in source.lowered for word in ("todo", "fixme", "pass", "...", " here"))
    if not found and not has_hint:
        return
    fresh = {line.number for line in source.fresh}
    for hunk in source.file.hunks:
        lines = [line for line in hunk.lines if line.marker != "-" and line.text.strip()]
        in_interface = False
        for index, line in enumerate(lines):
            if line.text.startswith(("class ", "def ", "async def ")):
                in_interface = line.text[0] == "c" and bool(re.search(_ABSTRACT, line.text))
            if line.number not in fresh or line.text.lstrip().startswith(('"', "'", 'r"')):
                continue
            said = found.get(line.number, (line, None))[1] or _empty_body(lines, index)
            if not said:
                continue
            nearby = "\n".join(one.text[:200] for one in lines[max(index - 3, 0) : index + 1])
            if is_test(source.path) and line.number not in found and not re.search(_TEST_HEAD, nearby):
                continue  # tests are full of empty doubles
            if not (source.language == "python" and (in_interface or re.search(_ABSTRACT, nearby))):
                yield source.finding(NAME, "note", line, said)


def _empty_body(lines: list[Line], index: int) -> str | None:
    text = lines[index].text.strip()[:300]
    if text.partition("#")[0].rstrip().endswith(("pass", "...")):
        return "the function does nothing" if _is_whole_python_body(lines, index) else None
    if not index or not ("TODO" in text or "FIXME" in text or " here" in text) or not re.match(_TO_DO, text):
        return None
    rest = [line.text.strip()[:300] for line in lines[index + 1 : index + 3]]
    opens = re.search(r"\).*[{:]$|^\s*\{$|^\s*def |\bfun .*\{$", lines[index - 1].text.rstrip()[-300:])
    if rest and re.fullmatch(_TRIVIAL, rest[0]):
        rest = rest[1:] if lines[index - 1].text.rstrip()[-1] != ":" else []
    closes = not rest or rest[0].startswith("}") or rest[0] == "end"
    return "the body holds only a TODO" if opens and closes else None


def _is_whole_python_body(lines: list[Line], index: int) -> bool:
    own = lines[index].text[:300]
    if re.match(r"\s*(?:async )?def .*: *(?:pass|\.\.\.)", own):
        return True
    if own.partition("#")[0].strip() not in ("pass", "..."):
        return False
    above = "\n".join(line.text[:300] for line in lines[max(index - 30, 0) : index])
    head = (
        r"""(?s)\bdef \w++\((?:(?!\bdef |:\n).)*+:\n?(?:\s*+(?:#[^\n]*+|\"\"\"(?:(?!\"\"\").)*+\"\"\"))*+\Z"""
    )
    return bool(re.search(head, above + "\n" if above.endswith(":") else above))
