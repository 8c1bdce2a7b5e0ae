"""Compare a lock file with what it was before the change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from posixpath import basename
from typing import NamedTuple
from urllib.parse import unquote

from judge_hook.core.change import FileChange, Line
from judge_hook.core.records import Finding
from judge_hook.rules.common.limits import parsable
from judge_hook.rules.common.locks.origins import PUBLIC_REGISTRIES, Origin, addresses_in, fetching_lines
from judge_hook.rules.common.locks.pins import ACCOUNT, ANY_FILE, TARBALL, Lock, Pin, Unreadable, read_lock
from judge_hook.rules.common.subject import Source, Subject, guarded

NAME = "lock-file"
MAX_LOCK_CHARS = 16 * 2**20
_MAX_REPORTED = 20
# In these ecosystems every package lives on a forge, so a new account there is an ordinary new package.
_FORGE_BASED = ("composer.lock", "Package.resolved", "flake.lock", "Podfile.lock")
_HASH = r"(?<![\w+/])[\w+/]{27,}+=*+(?=[\"',}\]\s]*+$)"


class _Problem(NamedTuple):
    message: str
    evidence: str  # text by which its line is found


def compare_locks(subject: Subject, files: Sequence[FileChange]) -> Iterator[Finding]:
    """Yield the findings on these lock files."""
    comparisons = [_Comparison(Source(subject, file)) for file in files]
    # A place that one of them used before is not new, as when a project changes its package manager.
    known: set[Origin] = set()
    for comparison in comparisons:
        yield from guarded(NAME, comparison.source.path, partial(comparison.add_old_origins, known))
    for comparison in comparisons:
        if comparison.source.file.status != "deleted":
            yield from guarded(NAME, comparison.source.path, partial(comparison.findings, known))


class _Comparison:
    """One lock file before and after the change."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._name = basename(source.path)
        self._old_addresses: dict[str, Origin] = {}
        self._old: Lock | None = None  # None if it is unknown or unreadable

    def add_old_origins(self, known: set[Origin]) -> list[Finding]:
        """Read the old version, and add the places that it fetched from to `known`."""
        file = self.source.file
        if basename(file.old_path) != self._name:
            return []  # whatever it was, nobody checked it as this kind of lock file
        self._old = self._read(self.source.old)
        text = self._old.fetching_text if self._old else self._loosely(self.source.old, "+")
        self._old_addresses = addresses_in(text)
        known.update(self._old_addresses.values())
        return []

    def findings(self, known: set[Origin]) -> Iterator[Finding]:
        """Yield what is suspicious in the new version."""
        new = self._read(self.source.new)
        text = new.fetching_text if new else self._loosely(self.source.new, "-")
        problems = list(self._new_origins(addresses_in(text), known))
        if new:
            old_pins = self._old.pins if self._old else []
            problems += [*_changed_pins(old_pins, new.pins), *_wrong_tarballs(old_pins, new.pins)]
        elif self._old and self._old.pins:
            problems.append(_Problem("the lock file can no longer be read", ""))
        elif self.source.new is None:
            problems += _hashes_changed_alone(self.source.file)
        for message, evidence in list(dict(problems).items())[:_MAX_REPORTED]:
            fix = "make sure that this is meant, or write the file afresh with the package manager"
            yield self.source.finding(NAME, "review", self._line_with(evidence), message, fix)

    def _read(self, text: str | None) -> Lock | None:
        if text is None:
            return None
        try:
            return read_lock(self.source.path, parsable(text, MAX_LOCK_CHARS))
        except Unreadable:
            return None

    def _loosely(self, text: str | None, other_side: str) -> str:
        """Return the lines that may hold download addresses, if a file is unparsable or only a diff."""
        if text is None:
            rows = (row for hunk in self.source.file.hunks for row in hunk.rows)
            text = "\n".join(row[1:] for row in rows if row[0] != other_side)
        if self._name in ("package-lock.json", "npm-shrinkwrap.json"):
            text = re.sub(r'(?m)^\s*+"url": .*', "", text)  # where to send donations
        return fetching_lines(text)

    def _new_origins(self, addresses: dict[str, Origin], known: set[Origin]) -> Iterator[_Problem]:
        places = {origin.place for origin in known} | PUBLIC_REGISTRIES
        for address, origin in addresses.items():
            if address in self._old_addresses:
                continue
            is_usual = origin.is_account and self._name in _FORGE_BASED
            if origin.place not in places and not is_usual:
                yield _Problem(f"packages now come from a new place, {origin.place}", address)
            elif origin.is_unencrypted and (origin not in known or origin.place in PUBLIC_REGISTRIES):
                yield _Problem(f"a package is fetched from {origin.place} without encryption", address)

    def _line_with(self, evidence: str) -> Line:
        """Find the first new line that holds this text, or else the first new line."""
        lines = self._new_lines
        first = lines[0] if lines else Line("+", 1, "")
        return next((line for line in lines if evidence in line.text), first)

    @cached_property
    def _new_lines(self) -> list[Line]:
        if self.source.file.hunks or self._name == "bun.lockb":
            return self.source.file.added
        return [Line("+", number, text) for number, text in enumerate(self.source.lines, 1)]


def _changed_pins(old_pins: list[Pin], new_pins: list[Pin]) -> Iterator[_Problem]:
    old, new = _values_by_key(old_pins), _values_by_key(new_pins)
    for key, values in new.items():
        package, version, artifact = key
        if key not in old or artifact == TARBALL or values <= old[key]:
            continue
        if artifact == ANY_FILE and old[key] <= values:
            continue  # files for further platforms were published
        value = min(values - old[key])
        if artifact == ACCOUNT:
            yield _Problem(f"{package} now comes from {value}, not {min(old[key])}", value.partition("/")[2])
        else:
            name = f"{package} {version}".strip()
            yield _Problem(f"the hash of {name} changed, though its version did not", value)


def _values_by_key(pins: list[Pin]) -> dict[tuple[str, str, str], set[str]]:
    values = defaultdict(set)
    for package, version, artifact, value in pins:
        values[package, version, artifact].add(value)
    return values


def _wrong_tarballs(old_pins: list[Pin], new_pins: list[Pin]) -> Iterator[_Problem]:
    """Yield a problem for each new pin whose npm tarball belongs to another package.

    Anyone can publish on npm's registry, so a trusted host can still serve another package.
    """
    old = set(old_pins)
    for pin in new_pins:
        if pin.artifact != TARBALL or pin in old or "/-/" not in pin.value:
            continue
        address = unquote(pin.value)
        named = re.match(r"https?://registry\.(?:npmjs\.(?:org|com)|yarnpkg\.com)/(.+?)/-/", address)
        if named and (named[1].lower() != pin.package.lower() or "/../" in address):
            yield _Problem(f"{pin.package} is fetched from the archive of another package", pin.value)


def _hashes_changed_alone(file: FileChange) -> Iterator[_Problem]:
    """Yield a problem for each hunk that changes nothing but hashes. For files known only by their hunks."""
    for hunk in file.hunks:
        removed, added = ([row[1:] for row in hunk.rows if row[0] == marker] for marker in "-+")
        if removed != added and _without_hashes(removed) == _without_hashes(added):
            yield _Problem("a hash changed, though no version did", added[0])


def _without_hashes(lines: list[str]) -> list[str]:
    """Return the lines, each without its last hash.

    The hash of the project's own manifest is kept, since it changes with every edit.
    """
    return [line if re.search("content[-_]hash", line) else re.sub(_HASH, "", line) for line in lines]
