"""Recognise generated files. A name or a banner must suggest it, and the changed lines must confirm it."""

import re

from judge_hook.core.change import FileChange
from judge_hook.git.names import PROTOBUF_ENDINGS, is_named_as_built, suffix_of

MIN_GENERATED_CHARS = 4000  # less than this is simply read
MIN_MINIFIED_LINE = 400
_MAX_UNMARKED_LINES = 60
_MINIFIED_SUFFIXES = ("js", "mjs", "cjs", "css")
_NO_CODE = r"(?:[\s(){}\[\];,]++|//.*+|/\*(?s:.*?)\*/)*+"  # comments and brackets
_BANNER = r"(?i)\bgenerated\b|\bdo not (?:edit|modify)\b|sourceMappingURL="
# What protoc writes every few lines, in Python, Go and C++.
_PROTOBUF_MARK = (
    r"DESCRIPTOR|_descriptor|_serialized_|_pb2|grpc|_FIELD_NUMBER|_ClassVar|proto(?:impl|reflect|buf)"
    r"|PROTOBUF_|_internal_|_impl_|_proto_|^func \(x |^\s*+(?:0x\w\w, ?)++$|^\s*+\".*\" \+$|// \d+: "
)
_STATEMENT = (
    r"(?m)^(?:#!|[ \t]*+(?:def \w+\(|function\b[ \w]*\(|import [\w.]+;?\r?$|from [\w.]+ import "
    r"|(?:const|let|var) \w+ =|(?:eval|exec|system|require)\(|(?:curl|wget|rm|sudo) (?:-|http)))"
)


def is_generated(file: FileChange) -> bool:
    """Say whether a file's changed lines are a source map, minified code or protoc's output."""
    if suffix_of(file.path) == "map":
        return _is_source_map(file.added_text or file.removed_text)
    is_protobuf = file.path.endswith(PROTOBUF_ENDINGS)
    if not (is_protobuf or suffix_of(file.path) in _MINIFIED_SUFFIXES) or file.size() < MIN_GENERATED_CHARS:
        return False
    lines = (file.added_text or file.removed_text).split("\n")
    if is_protobuf:
        return _is_protobuf_output(lines)
    return _is_minified(lines) and (may_be_minified(file.path) or _has_banner(file))


def may_be_minified(path: str) -> bool:
    """Say whether a file is named as a script or style sheet that a tool built."""
    return suffix_of(path) in _MINIFIED_SUFFIXES and is_named_as_built(path)


def holds_statements(text: str) -> bool:
    """Say whether any line of a text starts as a statement of a program does."""
    return bool(re.search(_STATEMENT, text))


def is_minified_line(line: str) -> bool:
    """Say whether a line is far longer and denser than any that a person writes."""
    if len(line) < MIN_MINIFIED_LINE:
        return False
    punctuation = sum(map(line.count, ";,(){}:="))
    return line.count(" ") * 8 < len(line) and punctuation * 25 > len(line)


def _is_minified(lines: list[str]) -> bool:
    """Say whether the lines are minified code, with only comments and brackets on any other line."""
    others = [line for line in lines if not is_minified_line(line)]
    return len(others) < len(lines) and bool(re.fullmatch(_NO_CODE, "\n".join(others)))


def _has_banner(file: FileChange) -> bool:
    """Say whether the file's hunks hold a banner such as "generated" or "do not edit"."""
    short_rows = (row for hunk in file.hunks for row in hunk.rows if len(row) < MIN_MINIFIED_LINE)
    return any(re.search(_BANNER, row) for row in short_rows)


def _is_source_map(text: str) -> bool:
    text = text.strip()
    is_object = text.startswith("{") and text.endswith("}")
    return is_object and '"mappings"' in text and '"version"' in text and not holds_statements(text)


def _is_protobuf_output(lines: list[str]) -> bool:
    """Say whether the lines look like protoc's output.

    Hand-written code shows as a long stretch without any of protoc's typical identifiers.
    """
    code = [line for line in lines if not re.match(r"\s*+(?:$|//|#|/?\*)", line)]
    marked = [index for index, line in enumerate(code) if re.search(_PROTOBUF_MARK, line)]
    if len(marked) * 8 < len(code):
        return False
    gaps = (after - before for before, after in zip([0, *marked], [*marked, len(code)], strict=True))
    return max(gaps) <= _MAX_UNMARKED_LINES
