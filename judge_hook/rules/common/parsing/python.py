"""Double-check a syntax error from Python's compiler, which may be older than the code that it reads."""

import re
import sys

from judge_hook.rules.common.parsing.damage import damage_in
from judge_hook.rules.common.parsing.problem import Code, Problem
from judge_hook.rules.common.parsing.source import grammar_objection
from judge_hook.rules.common.parsing.tools import ask_installed_parser
from judge_hook.rules.common.parsing.versions import declared_version
from judge_hook.rules.common.python_code import Invalid, TooDense, compiled

_RUNNING = sys.version_info[:2]
_NOT_READ = "the names that it uses and defines were not checked"
# Signs, on the line that the compiler stops at, that the line is for another Python.
_OTHER_PYTHON = r"""(?mx)
    (?i:\b(?:[ft]r?|r[ft]))["']                         # 3.12's f-strings, 3.14's t-strings
    | ^\s*+(?:type\ \w++\ ?[\[=] | (?:async\ )?(?:def|class)\ \w++\ ?\[)   # 3.12's generics
    | [:;]\ type\ \w++\ ?[\[=]
    | ^\s*+except\b.*,                                  # 3.14's and 2's `except A, B`
    | (?:^\s*+|[:;]\ )lazy\ (?:import|from)\b           # 3.15's imports
    | [\[({]\s*+\*.{1,200}?\ for\  | ^\s*+\*            # 3.15's comprehensions
    | ^\s*+case\b.*\+                                   # 3.15's patterns
    | \b(?:print|exec)\ ++[^\s(=] | <> | \b0\d | \dL\b | \bur["'] | ^\s*+raise\ \w++,   # 2
    | ^\s*+(?:[%!]{1,2}\w | \w++\ =\ [%!])              # IPython
"""
_PYTHON_2 = r"""(?m)\A#!.*(?:python2|jython)|^[ \t]*+print ++["']"""
_IPYTHON = r"(?m)^(?:%{1,2}|[ \t]*+!)[a-z]{2}"
_BRACKET_ERRORS = ("never closed", "unmatched", "does not match")


def weigh_python(code: Code) -> Problem | None:
    """Return the file's syntax error, if any. It is marked certain only if no Python could read the file."""
    error = compiled(code.text)
    if isinstance(error, TooDense):
        return _by_grammar(code, "it is too dense for Python's compiler")
    if not isinstance(error, Invalid):
        return None
    if _holds_in_every_version(code, error):
        return Problem(error.line, error.message, "certain")
    version = ".".join(map(str, _RUNNING))
    cause = f"Python {version}, which runs Judge, cannot read it ({error.message})"
    answer = ask_installed_parser(code)
    if answer and not answer.problem:
        return Problem(error.line, f"a newer Python parses it, but {cause}; {_NOT_READ}", "unchecked")
    if answer and answer.problem and answer.problem.is_certain and not _is_python_2_or_ipython(code):
        return answer.problem
    return _by_grammar(code, cause)._replace(line=error.line)


def _holds_in_every_version(code: Code, error: Invalid) -> bool:
    if _is_python_2_or_ipython(code):
        return False
    if "indent" in error.message and "tabs" not in error.message:
        return True
    if "outside function" in error.message or "loop" in error.message:
        return True
    if (declared_version(code) or _RUNNING) > _RUNNING or "f-string" in error.message:
        return False
    if any(words in error.message for words in _BRACKET_ERRORS):
        # Quotes inside a newer f-string can hide a bracket on any later line.
        return grammar_objection(code) is not None and not _shows_other_python(code, error)
    return not _shows_other_python(code, error)


def _shows_other_python(code: Code, error: Invalid) -> bool:
    lines = code.lines_between(error.line, error.end_line)
    return bool(re.search(_OTHER_PYTHON, lines[:5000]))


def _is_python_2_or_ipython(code: Code) -> bool:
    """Say whether the file is Python 2 or IPython, going by its first line or its statements."""
    return bool(re.search(_PYTHON_2, code.text) or re.search(_IPYTHON, code.text))


def _by_grammar(code: Code, cause: str) -> Problem:
    """Fall back on tree-sitter, which knows most of every version."""
    objection = grammar_objection(code)
    if not objection:
        message = f"{cause}; a lenient grammar finds no fault, and {_NOT_READ}"
        return Problem(1, message, "unchecked")
    damage = None if re.search(_IPYTHON, code.text) else damage_in(code)
    return damage or Problem(objection.line, f"{cause}; {_NOT_READ}", "unchecked")
