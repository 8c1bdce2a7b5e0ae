"""Python's own compiler as the parser: exact, and already loaded. Nothing is ever run."""

import ast
import warnings
from functools import lru_cache
from opcode import opmap
from types import CodeType
from typing import NamedTuple

from judge_hook.rules.common.subject import parsable

_FILE = "<judged>"
_STORES = (opmap["STORE_NAME"], opmap["STORE_GLOBAL"])
_IMPORTS = (opmap["IMPORT_NAME"], opmap["IMPORT_FROM"])
_LOADS = (opmap["LOAD_NAME"], opmap.get("LOAD_FROM_DICT_OR_GLOBALS"))
_LOAD_GLOBAL, _EXTENDED_ARG = opmap["LOAD_GLOBAL"], opmap["EXTENDED_ARG"]


class Module(NamedTuple):
    """Names at the top level."""

    bound: set[str]
    imported: set[str]
    used: set[str]


class Invalid(NamedTuple):
    line: int
    message: str


@lru_cache(maxsize=256)
def compiled(text: str) -> Module | Invalid:
    # Without this future, the names in annotations reach the bytecode too.
    eager = parsable(text).replace("from __future__ import annotations", "from __future__ import division")
    _hush()
    try:
        code = compile(eager, _FILE, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return Invalid(error.lineno or 1, error.msg)
    except ValueError as error:  # a NUL
        return Invalid(text.count("\n", 0, text.find("\0")) + 1, str(error))
    module = Module(set(), set(), set())
    _read_names(code, module, is_top=True)
    return module


def syntax_tree(text: str) -> ast.Module | None:
    _hush()
    try:
        return ast.parse(parsable(text), _FILE)
    except (SyntaxError, ValueError):
        return None


def _hush() -> None:
    """The compiler warns of odd escapes. `catch_warnings` would not be safe in threads."""
    warnings.filterwarnings("ignore", module=_FILE)


def _read_names(code: CodeType, module: Module, is_top: bool) -> None:
    """From bytecode, which is several times faster than a walk of the syntax tree."""
    names, steps = code.co_names, code.co_code
    stored, loaded = set[str](), set[str]()
    high = previous = 0
    for operation, low in zip(steps[::2], steps[1::2], strict=True):
        if operation == _EXTENDED_ARG:
            high = (high | low) << 8
            continue
        if operation == _LOAD_GLOBAL:
            module.used.add(names[(high | low) >> 1])
        elif operation in _LOADS:
            loaded.add(names[high | low])
        elif operation in _STORES:
            (module.bound if is_top or operation == _STORES[1] else stored).add(names[high | low])
            if is_top and previous in _IMPORTS:
                module.imported.add(names[high | low])
        high, previous = 0, operation
    module.used.update(loaded - stored)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _read_names(constant, module, is_top=False)
