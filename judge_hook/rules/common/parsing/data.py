"""Check JSON, TOML and YAML, each with a parser that is made for it."""

import json
import re
from posixpath import basename

from judge_hook.rules.common.limits import PastLimit, parsable, parsable_json
from judge_hook.rules.common.parsing.problem import Code, Problem

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_TRAILING_COMMA = r",(?=\s*+[\]}])"
_STRICT_NAMES = ("package.json", "composer.json")
# Files whose readers take trailing commas, and those whose readers take all of JSON5.
_LOOSE_PATHS = (
    r"(?i)[jt]sconfig|\.jsonc$|rc$|\.vscode/|\.zed/|devcontainer|eslint|babel|settings|launch|tasks|deno"
    r"|biome|turbo|wrangler|renovate|pyright|cspell|typedoc|tslint|api-extractor|language-configuration"
    r"|theme|snippets|keybindings|opencode|oxlint|\bnx\.json|rush|appconfig"
)
_JSON5_PATHS = r"(?i)babel|renovate|json5|hjson|openclaw|rc$"
_DEEPEST_YAML = 100  # the parser slows with each level


def data_problem(code: Code) -> Problem | None:
    """Return what is wrong with a JSON, TOML or YAML file."""
    if code.language == "json":
        return _json_problem(code.path, parsable_json(code.text))
    if code.language == "toml":
        return _toml_problem(parsable(code.text))
    return _yaml_problem(code)


def as_its_reader_sees_it(path: str, text: str) -> str:
    """Return a JSON file without the comments and trailing commas that it may have."""
    is_loose = _first_json_error(parsable_json(text)) and not _json_problem(path, text)
    return _plain_json(text) if is_loose else text


def _plain_json(text: str) -> str:
    """Return JSON without its comments and trailing commas. Lines keep their numbers."""
    return _without(_TRAILING_COMMA, _without(_COMMENT, text))


def _without(pattern: str, text: str) -> str:
    """Remove what matches outside strings, all but its line breaks."""

    def replacement(found: re.Match[str]) -> str:
        return found[1] or "\n" * found[0].count("\n")

    return re.sub(f"({_STRING})|{pattern}", replacement, text)


def _json_problem(path: str, text: str) -> Problem | None:
    if not (problem := _first_json_error(text)):
        return None
    if basename(path) in _STRICT_NAMES:
        return problem
    if remaining := _first_json_error(_plain_json(text)):
        return remaining.doubted() if _may_be_lenient_json(path, text, remaining) else remaining
    has_comments = _without(_COMMENT, text) != text
    return None if has_comments or re.search(_LOOSE_PATHS, path) else problem


def _may_be_lenient_json(path: str, text: str, problem: Problem) -> bool:
    """Say whether a common reader takes this: JSON5, `#` comments, or a tab or line break in a string."""
    if not text.rstrip().endswith(("}", "]")):
        return False
    if re.search(_JSON5_PATHS, path) or re.search(r"(?m)^[ \t]*+#|\A\)\]\}'", text):
        return True
    return "control character" in problem.message and not _first_json_error(text, strict=False)


def _first_json_error(text: str, strict: bool = True) -> Problem | None:
    """Read every value in the text. Logs and `jq` put several in one file."""
    decoder = json.JSONDecoder(object_pairs_hook=bool, parse_int=bool, parse_float=bool, strict=strict)
    next_value = re.compile(r"[^ \t\r\n]").search
    position = 0
    try:
        while start := next_value(text, position):
            position = decoder.raw_decode(text, start.start())[1]
    except json.JSONDecodeError as error:
        return Problem(error.lineno, error.msg.removesuffix(" at"), "certain")
    return None


def _toml_problem(text: str) -> Problem | None:
    import tomli  # unlike tomllib before Python 3.15, it reads TOML 1.1

    try:
        tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        return Problem(error.lineno, error.msg, "certain")
    return None


def _yaml_problem(code: Code) -> Problem | None:
    """Return a YAML syntax error, if both tree-sitter (YAML 1.2) and PyYAML (YAML 1.1) reject the file."""
    from judge_hook.rules.common.parsing.source import grammar_objection

    if not grammar_objection(code):
        return None
    import yaml

    depth = 0
    try:
        for event in yaml.parse(code.text):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _DEEPEST_YAML:
                raise PastLimit("it is nested too deeply")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # Go's and libyaml's parsers take some tabs that PyYAML refuses.
        is_tab = "'\\t'" in (error.problem or "") and not code.lines_between(line, line).startswith("\t")
        return Problem(line, error.problem or "", "doubtful" if is_tab else "certain")
    except yaml.YAMLError:
        return Problem(1, "it holds a character that YAML forbids", "doubtful")
    return None
