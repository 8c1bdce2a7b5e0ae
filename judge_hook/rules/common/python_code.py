"""Read Python with Python's own compiler, which is exact and already loaded. Nothing is run."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import starmap
from typing import Any, NamedTuple

from judge_hook.rules.common.limits import MAX_PYTHON_TOKENS, has_more_tokens, parsable

_FILE = "<judged>"
# Compiling takes time quadratic in the number of functions that are alike.
_SCOPE_WORDS = ("def ", "lambda", "class ", " for ")
_MOST_SCOPES = 5000


class Module(NamedTuple):
    """The global names of a file that compiles."""

    bound: set[str]
    imported: set[str]
    used: set[str]


class Invalid(NamedTuple):
    """The compiler's objection."""

    line: int
    end_line: int
    message: str


class TooDense(NamedTuple):
    """Compiling the file would take too much memory."""

    line: int = 1
    message: str = "it is too dense to compile"


@lru_cache(maxsize=64)
def compiled(text: str) -> Module | Invalid | TooDense:
    """Compile a file, and return its global names or why there are none."""
    if has_more_tokens(parsable(text), MAX_PYTHON_TOKENS):
        return TooDense()
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        return Invalid(line, line, "it holds a NUL character")
    # Without this future, the names in annotations count as used too.
    eager = text.replace("from __future__ import annotations", "from __future__ import division")
    _silence_warnings()
    try:
        # Only the last stage of compiling finds a `return` outside a function.
        if sum(map(text.count, _SCOPE_WORDS)) <= _MOST_SCOPES:
            compile(eager, _FILE, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return _global_names(symtable.symtable(_without_async(eager), _FILE, "exec"))
    except SyntaxError as error:
        line = error.lineno or 1
        return Invalid(line, max(line, error.end_lineno or 0), error.msg)


def syntax_tree(text: str) -> ast.Module | None:
    """Return the file's syntax tree, or None if it does not parse or is too dense."""
    if has_more_tokens(parsable(text), MAX_PYTHON_TOKENS):
        return None
    _silence_warnings()
    try:
        return ast.parse(text, _FILE)
    except (SyntaxError, ValueError):
        return None


def _without_async(text: str) -> str:
    """Make code synchronous, with the same names. From Python 3.14 `symtable` refuses a top-level `await`."""
    if "await" not in text and "async" not in text:
        return text
    return re.sub(r"\bawait\b", "+", re.sub(r"\basync[ \t]++", "", text))


def _silence_warnings() -> None:
    """Suppress the compiler's warnings about checked code, such as those on invalid escapes.

    The filter is global, since `catch_warnings` would not be safe in threads.
    """
    warnings.filterwarnings("ignore", module=_FILE)


def _global_names(table: symtable.SymbolTable) -> Module:
    module = Module(set(), set(), set())
    for symbol in _global_symbols(table):
        name = symbol.get_name()
        if symbol.is_imported():
            module.imported.add(name)
        if symbol.is_imported() or symbol.is_assigned():
            module.bound.add(name)
        if symbol.is_referenced():
            module.used.add(name)
    return module


def _global_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """Yield the symbols of all scopes that stand for a global name.

    This reads the raw tables: `get_symbols` takes time quadratic in the number of functions.
    """
    top: Any = table._table  # type: ignore[attr-defined]
    inner: set[tuple[str, int]] = set()  # names with their flags, which most functions share
    pending = list(top.children)
    while pending:
        scope = pending.pop()
        pending += scope.children
        inner.update(scope.symbols.items())
    yield from starmap(symtable.Symbol, top.symbols.items())
    yield from filter(symtable.Symbol.is_global, starmap(symtable.Symbol, inner))
