"""Learn where a repository got its packages before a change: from its lock files and registry settings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from posixpath import basename

from judge_hook.core.change import Tree
from judge_hook.core.globs import glob_matcher
from judge_hook.core.text import decode_source
from judge_hook.git.names import is_checked_lock_file
from judge_hook.rules.common.locks.origins import Origin, addresses_in
from judge_hook.rules.common.locks.pins import MAX_LOCK_CHARS, Unreadable, read_lock
from judge_hook.rules.common.subject import Subject

_MAX_FILES = 20  # of lock files, and of settings; those nearest to the root are read

_NPM_SETTING = r"^[ \t]*+\"?(?:@[\w.-]++:)?(?:registry|npmRegistryServer)\b.*+"
_PIP_SETTING = r"^[ \t]*+(?:--)?(?:extra-|default-)?index[-_]url\b.*+"
_TOML_TABLE = r"^\[\[(?:tool\.(?:poetry|pdm)\.source|tool\.uv\.index|source|index)\]\].*+(?:\n(?!\[).*+)*+"
# For each file of settings, a pattern that finds the parts that name a registry.
_SETTINGS = {
    ".npmrc": _NPM_SETTING,
    ".yarnrc": _NPM_SETTING,
    ".yarnrc.yml": _NPM_SETTING,
    "bunfig.toml": _NPM_SETTING,
    "pip.conf": _PIP_SETTING,
    "requirements.txt": _PIP_SETTING,
    "pyproject.toml": f"{_TOML_TABLE}|{_PIP_SETTING}",
    "uv.toml": f"{_TOML_TABLE}|{_PIP_SETTING}",
    "Pipfile": _TOML_TABLE,
    "config.toml": r"^[ \t]*+(?:[\w.-]++ = \{ )?(?:index|registry) ?=.*+",  # Cargo's
    "Gemfile": r"^[ \t]*+source\b.*+",
    "Podfile": r"^[ \t]*+source\b.*+",
}


class Precedents:
    """The places that the base of a change fetches packages from."""

    def __init__(self) -> None:
        self.origins: set[Origin] = set()
        self.addresses: dict[str, set[tuple[str, Origin]]] = defaultdict(set)  # by the lock file's name
        self._has_read_base = False

    def add_lock(self, name: str, addresses: dict[str, Origin]) -> None:
        """Remember the addresses in an earlier lock file of this name."""
        self.origins.update(addresses.values())
        self.addresses[name].update(addresses.items())

    def is_only_unencrypted(self, place: str) -> bool:
        """Say whether a place was in use, and never with encryption."""
        return Origin(place, True) in self.origins and Origin(place, False) not in self.origins

    def read_base(self, subject: Subject) -> None:
        """Add the base's other lock files and its registry settings. This is slow, and is done once."""
        tree = subject.change.before
        if self._has_read_base or tree is None:
            return
        self._has_read_base = True
        paths = _checked_paths(tree, subject)
        for path in _nearest_to_root(paths, is_checked_lock_file):
            self.add_lock(basename(path), _addresses_in_lock(path, _text_of(tree, path)))
        for path in _nearest_to_root(paths, lambda path: basename(path) in _SETTINGS):
            settings = re.findall(_SETTINGS[basename(path)], _text_of(tree, path), re.MULTILINE)
            self.origins.update(addresses_in("\n".join(settings)).values())


def _checked_paths(tree: Tree, subject: Subject) -> list[str]:
    """List the files that are not excluded. Nobody checked how an address got into an excluded one."""
    config = subject.config
    is_excluded = glob_matcher(config.exclude)
    is_excused = glob_matcher(config.rules.exclude.get("lock-file", ()))
    relevant = (path for path in tree.paths() if is_checked_lock_file(path) or basename(path) in _SETTINGS)
    return [path for path in relevant if not is_excluded(path) and not is_excused(path)]


def _nearest_to_root(paths: Iterable[str], is_wanted: Callable[[str], bool]) -> list[str]:
    return sorted(filter(is_wanted, paths), key=lambda path: path.count("/"))[:_MAX_FILES]


def _text_of(tree: Tree, path: str) -> str:
    """Return a file's text, or "" if it is too large to be parsed."""
    data = tree.read(path) or b""
    return decode_source(data) if len(data) <= MAX_LOCK_CHARS else ""


def _addresses_in_lock(path: str, text: str) -> dict[str, Origin]:
    try:
        return addresses_in(read_lock(path, text).fetching_text)
    except Unreadable:
        return {}
