"""Names that a Python file uses and never defines."""

import builtins
import re
from collections.abc import Iterator

from judge_hook.rules.common.python_code import Module, compiled, syntax_tree
from judge_hook.rules.common.subject import Source

# Given by another version of Python, or by a common host: gettext, IPython, Sphinx, notebooks.
_PROVIDED = frozenset(dir(builtins)) | frozenset(
    """WindowsError PythonFinalizationError frozendict sentinel reveal_type unicode basestring long xrange
    unichr raw_input _ get_ipython get_config display dbutils spark snakemake __file__ __path__ __builtins__
    __annotations__ __conditional_annotations__""".split()
)
_EXCUSED = r"(?i)noqa(?!:)|F821|type: ignore|undefined-variable|pyright: ignore"
_FILE_EXCUSED = r"(?im)^# ?(?:(?:flake8|ruff): noqa(?:\s*$|.*F821)|pylint: disable.*undefined-variable)"


def undefined_names(source: Source) -> Iterator[tuple[int, str]]:
    """The first use of each name that the change leaves undefined. pyflakes is loaded only to confirm one."""
    text = source.new or ""
    if not isinstance(module := compiled(text), Module):
        return
    if not (suspects := module.used - module.bound - _PROVIDED):
        return
    if not isinstance(old := compiled(source.old or ""), Module) or re.search(_FILE_EXCUSED, text):
        return
    if "import *" not in (source.old or ""):
        suspects -= old.used - old.bound
    if not suspects:
        return
    from pyflakes.checker import Checker
    from pyflakes.messages import UndefinedName

    for message in sorted(Checker(syntax_tree(text), source.path).messages, key=lambda one: one.lineno):
        if isinstance(message, UndefinedName) and (name := message.message_args[0]) in suspects:
            suspects.remove(name)
            if not re.search(_EXCUSED, source.lines[message.lineno - 1]):
                yield message.lineno, name


def may_be_injected(source: Source, name: str) -> bool:
    """The file makes names at run time, a host runs it, or the linter's config declares the name."""
    if re.search(r"globals\(\)|locals\(\)\.update|\bexec\(|\bbuiltins\b|global_enum", source.new or ""):
        return True
    if (
        source.path.endswith(("conf.py", "config.py", ".pyi"))
        and f"{name}." in (source.new or "")
        and name in ("c", "tags")
    ):
        return True
    tree = source.subject.change.after
    configs = (
        tree.read(path) or b""
        for path in ("pyproject.toml", "ruff.toml", "setup.cfg", ".flake8", "tox.ini")
        if tree
    )
    return any(re.search(rf"(?s)builtins ?=.{{0,300}}\b{name}\b|F821".encode(), config) for config in configs)
