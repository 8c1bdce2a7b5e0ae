"""Find output that breaks a JSON Schema or lacks a required heading."""

import json
import re
from collections.abc import Iterator
from posixpath import normpath
from typing import Any

from judge_hook.config.rules import RequiredFields
from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import DATA
from judge_hook.core.records import ChangeCase, Finding
from judge_hook.core.text import decode
from judge_hook.rules.common import markdown
from judge_hook.rules.common.limits import PastLimit
from judge_hook.rules.common.parsing.data import as_its_reader_sees_it
from judge_hook.rules.common.parsing.dialects import disguise_of
from judge_hook.rules.common.schemas import schema_problems
from judge_hook.rules.common.subject import Source, Subject

NAME = "required-fields"
_SECTION_NUMBER = r"^[#*= ]*+(?:\d[\d.]*+[) 、]|[一二三四五六七八九十]+、)"
# reStructuredText underlines a heading, and AsciiDoc puts `=` before it.
_OTHER_HEADING = r"(?m)^(?:=++ (.++)|(\S.*+)\n(?:~{3,}|\^{3,}|\*{3,}|#{3,}|\+{3,}|\"{3,})\r?$)"


def check(subject: Subject) -> Iterator[Finding]:
    """Check the case's required headings and JSON Schema against an answer, or the files of a change."""
    given = subject.case.expected_constraints
    if isinstance(subject.case, ChangeCase) and not subject.case.whole:
        return
    sources = [Source(subject, file) for file in subject.change.judged if file.status != "deleted"]
    if given.required_headings:
        documents = sources if len(sources) == 1 else [one for one in sources if one.is_prose]
        text = "\n\n".join(one.new or one.file.added_text for one in documents)
        yield from map(_block, _missing_headings(text, given.required_headings))
    if given.json_schema is not None:
        yield from _check_data(sources, given.json_schema)


def _check_data(sources: list[Source], schema: Any) -> Iterator[Finding]:
    json_files = [one for one in sources if one.language == "json"]
    data_files = json_files or [one for one in sources if one.language in DATA or len(sources) == 1]
    if not data_files:
        yield _block("the change holds no data to check against the JSON Schema")
    for source in data_files:
        if source.new is None:
            raise PastLimit(f"only a part of {source.path} is known")
        for problem in _schema_problems(source, source.new, schema):
            yield _block(problem, source.path)


def check_file(source: Source) -> Iterator[Finding]:
    """Check a file against the headings and schema that the config requires. Report only new problems."""
    for entry in source.subject.config.rules.required:
        if not glob_matcher(entry.paths)(source.path) or source.new is None:
            continue
        if disguise := disguise_of(source.new):
            message = f"the file is {disguise}, so its fields were not checked"
            yield Finding(rule=NAME, severity="note", path=source.path, message=message)
            return
        known = set()
        if source.old is not None and source.file.old_path == source.path:
            known = set(_problems(source, source.old, entry))
        for problem in _problems(source, source.new, entry):
            if problem not in known:
                yield _block(problem, source.path)


def _problems(source: Source, text: str, entry: RequiredFields) -> list[str]:
    problems = _missing_headings(text, entry.headings)
    if entry.json_schema:
        problems += _schema_problems(source, text, _read_schema(source.subject, entry.json_schema))
    return problems


def _schema_problems(source: Source, text: str, schema: Any) -> list[str]:
    if source.language == "json":
        text = as_its_reader_sees_it(source.path, text)
    return schema_problems(text, source.language, schema)


def _block(message: str, path: str | None = None) -> Finding:
    return Finding(rule=NAME, severity="block", path=path, message=message)


def _missing_headings(text: str, required: list[str]) -> list[str]:
    if not required:
        return []
    others = ["".join(groups) for groups in re.findall(_OTHER_HEADING, text)]
    present = {_title(heading) for heading in markdown.headings(text) + markdown.bold_lines(text) + others}
    return [f"the heading {name!r} is missing" for name in required if _title(name) not in present]


def _title(heading: str) -> str:
    """Reduce a heading to what counts: not its marks, letter case or section number."""
    last_line = heading.strip().rpartition("\n")[2]  # an underline makes a whole paragraph a heading
    return markdown.anchor_key(re.sub(_SECTION_NUMBER, "", last_line))


def _read_schema(subject: Subject, path: str) -> Any:
    data = subject.policy.read(normpath(path)) if subject.policy else None
    if data is None:
        raise JudgeError(f"rules.required: there is no schema file {path}")
    try:
        return json.loads(decode(data))
    except ValueError as error:
        raise JudgeError(f"rules.required: {path} is not valid JSON: {error}") from None
