"""Tell a mistake from a name that the program which runs a Python file supplies.

Notebooks, build tools and plug-in hosts hand their scripts names. No list of them can be
complete, so a name counts as a mistake only where something shows that it is one.
"""

import re
import sys
import typing
from difflib import get_close_matches
from functools import cached_property
from posixpath import dirname, join

from judge_hook.core.languages import is_named_as_test
from judge_hook.core.text import decode
from judge_hook.rules.common.limits import MAX_PARSED
from judge_hook.rules.common.paths import texts_above
from judge_hook.rules.common.python_code import Module, compiled
from judge_hook.rules.common.references.python_names import free_names
from judge_hook.rules.common.subject import Source

_GETTEXT_NAMES = frozenset("_ N_ gettext ngettext pgettext npgettext lgettext lngettext".split())
# Given by notebooks, IPython and Jupyter, Snakemake, SCons, MicroPython and profilers.
_HOST_NAMES = frozenset(
    """spark sc sqlContext dbutils display displayHTML mssparkutils notebookutils get_ipython get_config
    snakemake Import Export Return SConscript DefaultEnvironment const""".split()
)
_HOSTED_TEXT = (
    r"globals\(\)|locals\(\)\.update|vars\(\)\.update|\bexec(?:file)? ?\(|global_enum"
    r"|builtins?(?:__)?(?:\.\w++ ?=|\.__dict__|\[)|(?:setattr|vars)\(\w*builtin"
    r"|gettext[\s\S]{0,999}\.install\(|Databricks notebook|pgzrun|\"sops\": ?\{"
    r"|(?m:^# ?(?:%%|In\[|COMMAND -|MAGIC |@category|@\s?\w++ \w))"
)
_HOSTED_PATH = (
    r"(?i)(?:conf|config|cfg|settings|manifest|startup)[^/]*+$|(?:^|/)(?:settings|startup)/|wscript"
)
_LINTER_CONFIGS = "pyproject.toml ruff.toml .ruff.toml setup.cfg .flake8 tox.ini .pylintrc pylintrc".split()
_OFTEN_FORGOTTEN = frozenset(
    """Path dataclass defaultdict deque namedtuple timedelta timezone partial wraps lru_cache Enum Decimal ABC
    abstractmethod contextmanager pytest np pd""".split()
) | {name for name in typing.__all__ if name[0].isupper()}
_MAX_OTHER_FILES = 50


class Hosts:
    """Decides whether the program that runs a file (its host, such as a notebook) supplies a name."""

    def __init__(self, source: Source, old: Module, new: Module) -> None:
        self._source = source
        self._text = source.new or ""
        self._tree = source.subject.change.after
        self._old = old
        self._new = new

    def supply(self, name: str) -> bool:
        """Say whether a well-known host supplies the name, so that it is not worth a finding."""
        if name in self._old.bound:
            return name in _HOST_NAMES and self._is_hosted_text
        return name in _GETTEXT_NAMES or (name in _HOST_NAMES and not self._is_in_package)

    def may_supply(self, name: str, line: int) -> bool:
        """Say whether anything outside the file could supply the name."""
        if self._is_hosted_text or name in _GETTEXT_NAMES | _HOST_NAMES or self._linter_declares(name):
            return True
        if name not in self._old.bound and not self._is_a_mistake(name, line):
            return True
        return self._other_files_rely_on(name)

    def _is_a_mistake(self, name: str, line: int) -> bool:
        """Say whether the name looks like a slip, or the file like one that no host runs."""
        if free_names(self._old) - _GETTEXT_NAMES or free_names(self._new) & _HOST_NAMES:
            return False  # it lives on names from outside
        if re.search(_HOSTED_PATH, self._source.path) and not self._is_forgotten_import(name):
            return False
        if self._is_ordinary_module:
            return True
        slips = {one for one in free_names(self._new) if self._is_forgotten_import(one) or self._is_typo(one)}
        if slips == free_names(self._new):
            return True
        return free_names(self._new) == {name} and self._looks_like_a_missing_helper(name, line)

    def _looks_like_a_missing_helper(self, name: str, line: int) -> bool:
        """Say whether a function uses the name as a plain function or variable of its own.

        A host's names are mostly objects, short or capitalised, and are also used at the top level.
        """
        use = self._source.line_text(line)
        is_in_function = use.startswith((" ", "\t", "def ")) and bool(re.search(r"\bdef ", self._text))
        is_plain_name = name.islower() and ("_" in name.strip("_") or f"{name}(" in use)
        return is_in_function and is_plain_name and not re.search(rf"\b{name}[.\[]", use)

    def _is_forgotten_import(self, name: str) -> bool:
        is_module = name in sys.stdlib_module_names and f"{name}." in self._text
        return is_module or name in _OFTEN_FORGOTTEN

    def _is_typo(self, name: str) -> bool:
        return bool(get_close_matches(name, self._new.bound, 1, 0.8))

    @cached_property
    def _is_hosted_text(self) -> bool:
        return bool(re.search(_HOSTED_TEXT, self._text))

    @cached_property
    def _is_in_package(self) -> bool:
        marker = join(dirname(self._source.path), "__init__.py")
        return bool(self._tree and self._tree.read(marker) is not None)

    @cached_property
    def _is_ordinary_module(self) -> bool:
        """Whether Python itself imports or runs the file, or it needed no outside name until now."""
        if self._source.old is not None or self._is_in_package or is_named_as_test(self._source.path):
            return True
        return bool(re.search(r"(?m)^if __name__ ==|\A#!.*python", self._text))

    def _linter_declares(self, name: str) -> bool:
        declaration = rf"(?s)builtins ?=.{{0,300}}\b{name}\b|F821|undefined-variable"
        configs = texts_above(self._tree, self._source.path, _LINTER_CONFIGS)
        stubs = texts_above(self._tree, self._source.path, ["__builtins__.pyi"])
        return any(re.search(declaration, text) for text in configs) or any(name in text for text in stubs)

    def _other_files_rely_on(self, name: str) -> bool:
        """Say whether an untouched file uses the name undefined too, or any file makes it a built-in."""
        if not self._tree:
            return False
        changed = {file.path for file in self._source.subject.change.files}
        injection = rf"builtins?(?:__)?(?:\.{name} ?=|(?:\.__dict__)?(?:\[|, ?)[\"']{name}[\"'])"
        for path in self._tree.grep([name], ["*.py"])[:_MAX_OTHER_FILES]:
            text = decode(self._tree.read(path) or b"")
            if re.search(injection, text):
                return True
            if path in changed or len(text) > MAX_PARSED or "import *" in text:
                continue
            module = compiled(text)
            if isinstance(module, Module) and name in free_names(module):
                return True
        return False
