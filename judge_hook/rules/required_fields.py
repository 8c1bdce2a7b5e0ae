"""Output that breaks a JSON Schema, or lacks required headings."""

import json
import re
from collections.abc import Iterator
from posixpath import normpath
from typing import Any

from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import DATA
from judge_hook.core.records import ChangeCase, Finding
from judge_hook.core.text import decode
from judge_hook.rules.common import markdown
from judge_hook.rules.common.subject import PastLimit, Source, Subject, parsable, quoted

NAME = "required-fields"
_MAX_TEXT = 8 * 2**20


def check(subject: Subject) -> Iterator[Finding]:
    """What the case demands: of an answer, or of the documents and data files that a change writes."""
    given = subject.case.expected_constraints
    if isinstance(subject.case, ChangeCase) and not subject.case.whole:
        return
    sources = [Source(subject, file) for file in subject.change.judged if file.status != "deleted"]
    if given.required_headings:
        texts = (one.new or one.file.added_text for one in sources if one.is_prose or len(sources) == 1)
        yield from (
            _block(problem) for problem in _missing_headings("\n\n".join(texts), given.required_headings)
        )
    if given.json_schema is not None:
        data = [one for one in sources if one.language == "json"]
        data = data or [one for one in sources if one.language in DATA or len(sources) == 1]
        if not data:
            yield _block("the change holds no data to check against the JSON Schema")
        for source in data:
            if source.new is None:
                raise PastLimit(f"only a part of {source.path} is known")
            for problem in _schema_problems(source.new, source.language, given.json_schema):
                yield _block(problem, source.path)


def check_file(source: Source) -> Iterator[Finding]:
    """What the config demands of these paths."""
    for entry in source.subject.config.rules.required:
        if not glob_matcher(entry.paths)(source.path) or source.new is None:
            continue
        schema = _read_schema(source.subject, entry.json_schema) if entry.json_schema else None

        old, new = (
            []
            if text is None
            else [*_missing_headings(text, entry.headings), *_schema_problems(text, source.language, schema)]
            for text in (source.old if source.file.old_path == source.path else None, source.new)
        )
        known = set(old)
        yield from (_block(problem, source.path) for problem in new if problem not in known)


def _block(message: str, path: str | None = None) -> Finding:
    return Finding(rule=NAME, severity="block", path=path, message=message)


def _missing_headings(text: str, required: list[str]) -> list[str]:
    if not required:
        return []
    bold = re.findall(r"(?m)^\*\*(.{1,200}?)\*\*:?$", "\n".join(markdown.prose_lines(text)))
    present = {_title(heading) for heading in markdown.headings(text) + bold}
    return [f"the heading {name!r} is missing" for name in required if _title(name) not in present]


def _title(heading: str) -> str:
    """Without its marks, case and section number."""
    return markdown.anchor_key(re.sub(r"^[#* ]*+(?:\d[\d.]*+[) 、]|[一二三四五六七八九十]+、)", "", heading))


def _read_schema(subject: Subject, path: str) -> Any:
    if (data := subject.policy.read(normpath(path)) if subject.policy else None) is None:
        raise JudgeError(f"rules.required: there is no schema file {path}")
    try:
        return json.loads(decode(data))
    except ValueError as error:
        raise JudgeError(f"rules.required: {path} is not valid JSON: {error}") from None


def checked_validator(schema: Any) -> Any:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry

    validator = validator_for(schema, Draft202012Validator)
    try:
        validator.check_schema(schema)
    except SchemaError as error:
        raise JudgeError(f"the JSON Schema is not valid: {quoted(error.message)}") from None
    # With an empty registry, a `$ref` to another address is an error instead of a download.
    return validator(schema, registry=Registry())


def _schema_problems(text: str, language: str, schema: Any) -> list[str]:
    if schema is None:
        return []
    validator = checked_validator(schema)
    try:
        value = _load(parsable(text, _MAX_TEXT).removeprefix("\ufeff"), language)
    except ValueError as error:
        return [f"it cannot be read as data: {quoted(str(error))}"]
    errors = validator.iter_errors(value)
    return [f"{error.json_path} breaks the schema: {quoted(error.message)}" for error in errors]


def _load(text: str, language: str) -> Any:
    if language == "toml":
        import tomli

        return json.loads(json.dumps(tomli.loads(text), default=str))
    if language == "yaml":
        import yaml

        try:
            if sum(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)) > 30:
                raise PastLimit("it has more than 30 YAML aliases")  # each can double the data
            return json.loads(json.dumps(yaml.safe_load(text), default=str))
        except yaml.YAMLError as error:
            raise ValueError(" ".join(str(error).split())) from None
    blocks = re.split(r"(?m)^```.*$", text)
    return json.loads(blocks[1] if len(blocks) == 3 else text)
