"""Find the names that a Python file uses and never defines."""

import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from judge_hook.rules.common.encodings import readings
from judge_hook.rules.common.python_code import Module, compiled, syntax_tree
from judge_hook.rules.common.subject import Source

# The built-in names of this Python and of others, and the names that every module has.
_BUILT_IN = frozenset(dir(builtins)) | frozenset(
    """WindowsError PythonFinalizationError ImportCycleError frozendict sentinel reveal_type reveal_locals
    unicode basestring long xrange unichr raw_input exit quit help copyright credits license
    __file__ __path__ __builtins__ __annotations__ __conditional_annotations__ __class__""".split()
)
_EXCUSED = r"(?i)noqa(?!:)|F821|type: ?ignore|undefined-variable|E0602|pyright: ignore|@UndefinedVariable"
_FILE_EXCUSED = (
    r"(?im)^# ?(?:(?:flake8|ruff): ?noqa(?:\s*$|.*F821)|pylint: ?(?:skip-file|disable.*undefined-variable)"
    r"|pyright:.*reportUndefinedVariable|type: ignore\s*$|mypy:.*(?:ignore-errors|name-defined))"
)
_EMPTY = Module(set(), set(), set())


class UndefinedName(NamedTuple):
    """The first use of a name that nothing in its file defines."""

    text: str
    line: int
    is_certain: bool  # False if something outside the file may supply it


def free_names(module: Module) -> set[str]:
    """Return the names that a module uses and does not define, other than Python's own."""
    return module.used - module.bound - _BUILT_IN


def undefined_names(source: Source) -> Iterator[UndefinedName]:
    """Yield each name that the change leaves undefined. pyflakes is loaded only to confirm one."""
    change = source.subject.change
    text = _compiling(readings(source.new or "", change.after, source.path))
    new = compiled(text)
    if not isinstance(new, Module) or not free_names(new) or re.search(_FILE_EXCUSED, text):
        return
    old = compiled(_compiling(readings(source.old or "", change.before, source.file.old_path)))
    candidates = free_names(new)
    if isinstance(old, Module) and "import *" not in (source.old or ""):
        candidates -= free_names(old)
    if not candidates:
        return
    from judge_hook.rules.common.references.python_hosts import Hosts

    hosts = Hosts(source, old if isinstance(old, Module) else _EMPTY, new)
    for name, line in _first_uses(text, candidates).items():
        if not re.search(_EXCUSED, source.line_text(line)) and not hosts.supply(name):
            yield UndefinedName(name, line, isinstance(old, Module) and not hosts.may_supply(name, line))


def _compiling(texts: list[str]) -> str:
    """Return the first of a file's readings that compiles, or else its first."""
    return next((text for text in texts if isinstance(compiled(text), Module)), texts[0])


def _first_uses(text: str, names: set[str]) -> dict[str, int]:
    """Return the first line of each of these names that pyflakes also calls undefined."""
    from pyflakes import messages
    from pyflakes.checker import Checker

    lines: dict[str, int] = {}
    for message in sorted(Checker(syntax_tree(text)).messages, key=lambda one: one.lineno):
        if isinstance(message, messages.UndefinedName) and message.message_args[0] in names:
            lines.setdefault(message.message_args[0], message.lineno)
    return lines
