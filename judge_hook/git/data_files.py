"""Recognise data by its shape: tables, records, numbers, word lists, logs and drawings."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from posixpath import basename

from judge_hook.core.change import Change, FileChange
from judge_hook.git.generated import holds_statements
from judge_hook.git.names import is_run_by_place, suffix_of

_SAMPLE_CHARS = 2**18
_MIN_RECORDS = 50
_TABLE_SUFFIXES = ("csv", "tsv", "psv", "tab")
_PLAIN_SUFFIXES = ("txt", "dat", "data", "log", "asc", "arff", "obj", "ply", "xyz", "pts")
_JSON_SUFFIXES = ("json", "jsonl", "ndjson", "geojson", "topojson")
_XML_SUFFIXES = ("xml", "svg", "gpx", "kml", "osm", "xlf")
_SUFFIXES = frozenset(_TABLE_SUFFIXES + _PLAIN_SUFFIXES + _JSON_SUFFIXES + _XML_SUFFIXES)

_SETTINGS_NAME = r"(?i)config|settings|manifest|policy|permission|workflow|pipeline|schema|constraints"
# Keys and tags by which a JSON or XML file makes something run, or grants access.
_ACTIVE_JSON = (
    r'"(?:scripts?|commands?|cmd|entrypoint|jsCode|hooks|dependencies|openapi|swagger|Statement'
    r'|Resources|apiVersion|wires|typeVersion|StartAt|\$schema)"\s*+:'
)
_ACTIVE_XML = (
    r"<(?:script|foreignObject|[Pp]roject|beans|manifest|configuration|mapper|databaseChangeLog|xsl:)"
    r"|<!ENTITY|javascript:| on[a-z]{3,20}=|android:"
)
_JSON_TOKENS = r'(?:"(?:[^"\\\n]++|\\.)*+"|[\s\d{}\[\]:,.eE+-]++|true|false|null|NaN|Infinity)*+'
_EXPRESSION = r"\s*+(?:\w++ )?[\w.$]++(?: [:+]?= |\()"  # an assignment or a call
_PLAIN_ROW = (
    r"(?:[A-Za-z]{1,3} )?[\s\d.,;:/|eE+-]++$"  # numbers
    r"|[\w'’.@/-]{1,80}+\s*+$"  # one word
    r"|.{0,40}?\d\d:\d\d:\d\d"  # a line of a log
)


def may_be_data(path: str) -> bool:
    """Say whether a file is named like data, and not like code or settings."""
    if suffix_of(path) not in _SUFFIXES or is_run_by_place(path):
        return False
    is_hidden = any(part.startswith(".") for part in path.split("/"))
    return not is_hidden and not re.search(_SETTINGS_NAME, basename(path))


def is_data_file(change: Change, file: FileChange) -> bool:
    """Say whether a changed file is data, by all of its text where that is known."""
    if not may_be_data(file.path) or file.new_mode.endswith("755"):
        return False
    if file.status == "deleted":
        return is_data(file.path, change.old_text(file) or "")
    return is_data(file.path, change.new_text(file) or file.added_text or file.removed_text)


def is_data(path: str, text: str) -> bool:
    """Say whether a text is data, with the regular structure that its file's suffix suggests."""
    suffix = suffix_of(path)
    if not may_be_data(path) or text.startswith("#!"):
        return False
    if suffix in _JSON_SUFFIXES:
        return _is_json_records(text)
    if suffix in _XML_SUFFIXES:
        return _is_xml_records(text, is_drawing=suffix == "svg")
    return _is_table(text) or _is_plain_rows(text)


def _is_table(text: str) -> bool:
    sample = text[:_SAMPLE_CHARS]
    frequent = [delimiter for delimiter in ",\t;|" if sample.count(delimiter) * 10 > sample.count("\n")]
    return any(_has_columns(text, delimiter) for delimiter in frequent)


def _has_columns(text: str, delimiter: str) -> bool:
    """Say whether a text is a table: nearly all rows have equal field counts and start unlike code.

    A later field, or a quoted one, may well hold code as its value.
    """
    is_expression = re.compile(_EXPRESSION).match
    has_statements = holds_statements(text)
    widths = Counter[int]()
    try:
        for row in filter(None, csv.reader(_lines(text), delimiter=delimiter)):
            if has_statements and "\n" not in row[0] and holds_statements(row[0]):
                return False
            widths[0 if is_expression(row[0]) else len(row)] += 1
    except csv.Error:
        return False
    if widths.total() < 2:
        return False
    width, count = widths.most_common(1)[0]
    return width >= 2 and count >= 0.9 * widths.total()


def _is_plain_rows(text: str) -> bool:
    """Say whether nearly all lines hold only numbers, one word, or a time of day as in a log."""
    is_plain = re.compile(_PLAIN_ROW).match
    counts = Counter(bool(is_plain(line)) for line in _lines(text) if not line.isspace())
    is_regular = counts[True] >= max(_MIN_RECORDS, 0.9 * counts.total())
    return is_regular and not holds_statements(text)


def _is_json_records(text: str) -> bool:
    """Say whether a text is JSON data: the same keys recur, or it is mostly lists or numbers."""
    if not re.fullmatch(_JSON_TOKENS, text) or re.search(_ACTIVE_JSON, text):
        return False
    sample = text[:_SAMPLE_CHARS]
    strings = re.findall(r'("(?:[^"\\\n]++|\\.)*+")(\s*+:\s*+[\d-]?)?', sample)
    keys = [string for string, colon in strings if colon]
    numbered_keys = sum(1 for _, colon in strings if colon[-1:].isdigit())
    values = sample.count(",")
    if values < _MIN_RECORDS:
        return False
    return len(keys) * 5 < values or numbered_keys > 0.9 * len(keys) or _mostly_recur(keys)


def _is_xml_records(text: str, is_drawing: bool) -> bool:
    """Say whether a text is XML data without scripts: a drawing, or a long list of like elements."""
    if not text.lstrip().startswith("<") or not text.rstrip().endswith(">"):
        return False
    if re.search(_ACTIVE_XML, text):
        return False
    sample = text[:_SAMPLE_CHARS]
    return "<svg" in sample if is_drawing else _mostly_recur(re.findall(r"<([\w:.-]++)", sample))


def _mostly_recur(names: list[str]) -> bool:
    recurring = sum(count for count in Counter(names).values() if count >= _MIN_RECORDS)
    return recurring > 0.6 * len(names)


def _lines(text: str) -> Iterator[str]:
    """Yield the lines one by one, so that a large file is not held twice."""
    return (line[0] for line in re.finditer(r"[^\n]++\n?|\n", text))
