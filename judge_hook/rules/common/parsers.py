"""Does this text parse? The quickest parser is asked first, and a second one only when it objects."""

import re
from typing import NamedTuple

from judge_hook.rules.common.subject import parsable

_MAX_JSON = 16 * 2**20
_NEWER_PYTHON = (
    r"""(?i:\b(?:[ft]r?|r[ft]))["']|^\s*+(?:type \w++ ?[\[=]|(?:async )?(?:def|class) \w++\[|lazy """
    r"""|except\b.*,)"""
    r"|[\[({]\s*+\*.{1,200}? for |^\s*+\*"
)
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_STRICT_JSON = ("package.json", "composer.json")
_LOOSE_JSON = (
    r"(?i)[jt]sconfig|\.jsonc$|\.vscode/|\.zed/|devcontainer|eslint|babel|settings|launch|tasks|deno|biome"
    r"|turbo"
    r"|wrangler|renovate|pyright|cspell|typedoc|tslint|api-extractor|language-configuration|theme"
)
_JSX_GAPS = [
    (r"&(?=\w)|(?<= )&(?= )", "+"),
    (r"\b(?:class|in)=(?=[\"{])", "x="),
    (r"\baccessor (?=[#\w])", ""),
]
_MODULE_GAPS = [(r"(?<=[\"']) (?:with|assert) ?\{[^{}]{0,99}\}", ""), (r"\bimport defer ", "import ")]
_TYPE_GAPS = [
    (r"\bexport type \*", "export *"),
    (r"(?<=[<, ])(?:in out|in|out) (?=[A-Z]\w*+(?:[,>]| extends| =))", ""),
    (r"\bimport\(\s*+[\"'][^\"'\n]{1,200}+[\"']\s*+\)", "X"),
    (r"(?<=\w)<[^`\n]{1,200}>(?=`)", ""),
    (r"(?ms)^[ \t]*+(?://[^\n]*+|/\*.{0,2000}?\*/)", ""),
    (r"(?<=[\w>)\]}])(?=\r?\n\s{0,80}+(?:<\s{0,40}+(?:[A-Z]|const)|in\w{0,20}\??:))", ";"),
    (r"\b(?:abstract|unique|symbol|any|string|number|object)(?=\??:|\.| =)", "x"),
    (r"\bfor \((?:await )?using ", "for (const "),
    (r"(?<!declare )\bglobal \{", "namespace X {"),
    (r"\baccessor (?=[#\w])", ""),
]
# Valid code that a grammar does not know yet, and older syntax to read in its place.
_GAPS = {
    "python": [
        (r"(?m)^([ \t]*+)lazy ", r"\1"),
        (r"\b((?:def|class|type) \w++)\[(?:[^\[\]]|\[[^\[\]]{0,200}+\]){1,500}+\]", r"\1"),
        (r"\{\*\*(?=.{1,200}? for )", "{"),
    ],
    "javascript": [*_MODULE_GAPS, *_JSX_GAPS, (r"\bexport (?=\w++ from )", "import ")],
    "typescript": [*_MODULE_GAPS, *_TYPE_GAPS],
    "tsx": [*_MODULE_GAPS, *_TYPE_GAPS, *_JSX_GAPS, (r"(?<=[\w\"]) \+ (?=[A-Z{])", " | ")],
    "go": [
        (r"\bnew\((?![\[*]|map\[|chan |func\(|struct|interface)", "x("),
        (r"(?m)^(func \([^()]*+\) \w++)\[.{1,200}?\]\(", r"\1("),
    ],
    "rust": [
        (r"\bsafe (?=fn|static)|\bunsafe (?=extern)|#\[cfg\([^\[\]]{1,200}\)\]", ""),
        (r"\btry!", "x!"),
        (r"~|\$(?![\w(])", "+"),
        (r"\bmacro (\w++)(?:\(.{0,200}\))?", r"x!"),
        (r"\(\):", "X:"),
        (r"(?m)^([ \t]*+(?:pub )?struct \w++<[^;{(]{1,200}+);", r"\1{}"),
    ],
    "java": [
        (r"\bimport module ", "import "),
        (r"@\w++ ?(?=\.\.\.)", ""),
        (r"(instanceof|case) (?:\w++\.)++(?=\w++\()", r"\1 "),
        (r"(?<= _)(?:, [\w.]++ _)++", ""),
        (r"\b(?:super|this)\(", "x("),
    ],
    "c_sharp": [(r"(?ms)^[ \t]*+#el(?:se|if)\b.{0,5000}?#endif|^[ \t]*+#[^\n]*+", "")],
    "php": [(r"\|>", "."), (r"\(void\)|\b(?:private|protected|public)\(set\)", ""), (r"\bclone\(", "x(")],
    "kotlin": [
        (r"\$++(?=\")|(?m:^[ \t]*+context\(.{0,200}?\))", ""),
        (r"(?<=\S) if (?!\().{1,200}?(?= ->)", ""),
        (r"(?<=\S) \}", "\n}"),
        (r"\n\s{0,40}+(?=(?:@\w++ |private |internal |public |protected )*+constructor\()", " "),
    ],
}


class Problem(NamedTuple):
    line: int
    message: str
    tolerable: bool = False  # some readers of this format accept it


def problem_in(language: str, path: str, text: str) -> Problem | None:
    match language:
        case "python":
            return _python(text)
        case "json":
            return _json(path, parsable(text, _MAX_JSON))
        case "toml":
            return _toml(parsable(text))
        case "yaml":
            return _grammar(language, text) and _yaml(text)
        case "bash":
            return (problem := _grammar(language, text)) and _bash(text, problem)
        case "javascript" if problem := _grammar(language, text):
            is_flow = "@flow" in text[:2000] or "import type " in text
            return problem._replace(tolerable=is_flow or not _grammar("tsx", text))
        case "typescript" if text.startswith("<"):  # Qt's translations share the suffix
            return None
    return _grammar(language, text)


def _grammar(language: str, text: str) -> Problem | None:
    from judge_hook.rules.common.trees import error_line, parse

    if not (line := error_line(parse(language, text))):
        return None
    older = text
    for pattern, replacement in _GAPS.get(language, ()):
        older = re.sub(pattern, replacement, older)
    if older != text and not error_line(parse(language, older)):
        return None
    return Problem(min(line, text.rstrip().count("\n") + 1), "")


def _python(text: str) -> Problem | None:
    from judge_hook.rules.common.python_code import Invalid, compiled

    if not isinstance(error := compiled(text), Invalid):
        return None
    if "\ufffd" in text:  # letters of another encoding
        return _python(text.replace("\ufffd", "x"))
    if re.match(r"#!.*python2", text):
        return _grammar("python", text)
    line = "".join(text.split("\n")[error.line - 1 : error.line])[:1000]
    if "f-string" in error.message or (re.search(_NEWER_PYTHON, line) and "indent" not in error.message):
        return _grammar("python", text)
    return Problem(error.line, error.message)


def _json(path: str, text: str) -> Problem | None:
    if not text.strip() or not (problem := _strict_json(text)):
        return None
    if path.rpartition("/")[2] in _STRICT_JSON:
        return problem
    if problem.message == "Extra data" and not any(map(_strict_json, filter(str.strip, text.split("\n")))):
        return None  # one value a line
    bare = _without(r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)", text)
    if bare.strip() and (remaining := _strict_json(_without(r",(?=\s*+[\]}])", bare))):
        return remaining
    return None if bare != text or re.search(_LOOSE_JSON, path) else problem


def _without(pattern: str, text: str) -> str:
    """JSON without what matches outside its strings. Lines keep their numbers."""
    return re.sub(f"({_JSON_STRING})|{pattern}", lambda found: found[1] or "\n" * found[0].count("\n"), text)


def _strict_json(text: str) -> Problem | None:
    import json

    try:
        json.loads(text, object_pairs_hook=bool, parse_int=bool, parse_float=bool)  # keep no values
    except json.JSONDecodeError as error:
        return Problem(error.lineno, error.msg)
    return None


def _toml(text: str) -> Problem | None:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        import tomli  # it also reads TOML 1.1

        try:
            tomli.loads(text)
        except tomli.TOMLDecodeError as error:
            return Problem(error.lineno, error.msg)
    return None


def _yaml(text: str) -> Problem | None:
    import yaml

    try:
        depth = 0
        for event in yaml.parse(text):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > 100:  # the parser slows with each level
                raise RecursionError
    except yaml.MarkedYAMLError as error:
        return Problem(error.problem_mark.line + 1 if error.problem_mark else 1, error.problem or "")
    except yaml.YAMLError:
        return Problem(1, "it holds a character that YAML forbids", tolerable=True)
    return None


def _bash(text: str, doubted: Problem) -> Problem | None:
    """The grammar rejects one valid script in fifteen, so bash decides. With `-n` it runs nothing."""
    import shutil
    import subprocess

    if re.match(r"#!.*(?:zsh|ksh|fish|bats)", text):
        return None
    if not (bash := shutil.which("bash")):
        return doubted._replace(tolerable=True)
    script = text.replace("\r\n", "\n").encode()
    done = subprocess.run(
        [bash, "-O", "extglob", "-n"], input=script, capture_output=True, env={}, timeout=10
    )
    if not done.returncode and b"syntax error" not in done.stderr:  # a bad `[[` leaves the status at 0
        return None
    if said := re.search(r"line (\d+): (.*)", done.stderr.decode(errors="replace")):
        return Problem(min(int(said[1]), text.rstrip().count("\n") + 1), said[2])
    return doubted._replace(tolerable=True)
