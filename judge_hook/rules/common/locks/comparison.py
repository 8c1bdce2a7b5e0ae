"""Compare a lock file with what it was before the change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from posixpath import basename
from typing import NamedTuple
from urllib.parse import unquote

from judge_hook.core.change import FileChange, Line
from judge_hook.core.records import Finding, Severity
from judge_hook.rules.common.limits import parsable
from judge_hook.rules.common.locks.origins import Origin, addresses_in, fetching_lines
from judge_hook.rules.common.locks.pins import (
    ACCOUNT,
    ANY_FILE,
    MAX_LOCK_CHARS,
    TARBALL,
    Lock,
    Pin,
    Unreadable,
    read_lock,
)
from judge_hook.rules.common.locks.precedents import Precedents
from judge_hook.rules.common.locks.registries import agreed_registries
from judge_hook.rules.common.subject import Source, Subject, guarded

NAME = "lock-file"
_MAX_REPORTED = 20
# In these ecosystems every package lives on a forge, so a new account there is an ordinary new package.
_FORGE_BASED = ("composer.lock", "Package.resolved", "flake.lock", "Podfile.lock")
_HASH = r"(?<![\w+/])[\w+/]{27,}+=*+(?=[\"',}\]\s]*+$)"


class _Problem(NamedTuple):
    message: str
    evidence: str  # text by which its line is found
    severity: Severity = "review"


def compare_locks(subject: Subject, files: Sequence[FileChange]) -> Iterator[Finding]:
    """Yield the findings on these lock files."""
    comparisons = [_Comparison(Source(subject, file)) for file in files]
    # A place that one of them used before is not new, as when a project changes its package manager.
    precedents = Precedents()
    for comparison in comparisons:
        yield from guarded(NAME, comparison.source.path, partial(comparison.add_old_origins, precedents))
    for comparison in comparisons:
        if comparison.source.file.status != "deleted":
            yield from guarded(NAME, comparison.source.path, partial(comparison.findings, precedents))


class _Comparison:
    """One lock file before and after the change."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._name = basename(source.path)
        self._old_addresses: dict[str, Origin] = {}
        self._old: Lock | None = None  # None if it is unknown or unreadable

    def add_old_origins(self, precedents: Precedents) -> list[Finding]:
        """Read the old version, and add the places that it fetched from to `precedents`."""
        file = self.source.file
        if basename(file.old_path) != self._name:
            return []  # whatever it was, nobody checked it as this kind of lock file
        self._old = self._read(self.source.old)
        text = self._old.fetching_text if self._old else self._loosely(self.source.old, "+")
        self._old_addresses = addresses_in(text)
        precedents.add_lock(self._name, self._old_addresses)
        return []

    def findings(self, precedents: Precedents) -> Iterator[Finding]:
        """Yield what is suspicious in the new version."""
        new = self._read(self.source.new)
        lock = new or Lock([], self._loosely(self.source.new, "-"))
        problems = list(self._origin_problems(lock, precedents))
        if new:
            old_pins = self._old.pins if self._old else []
            problems += [*_changed_pins(old_pins, new.pins), *_wrong_tarballs(old_pins, new.pins)]
        elif self._old and self._old.pins:
            problems.append(_Problem("the lock file can no longer be read", ""))
        elif self.source.new is None:
            problems += _hashes_changed_alone(self.source.file)
        distinct = {problem.message: problem for problem in problems}
        reviews_first = sorted(distinct.values(), key=lambda problem: problem.severity == "note")
        for message, evidence, severity in reviews_first[:_MAX_REPORTED]:
            fix = "make sure that this is meant, or write the file afresh with the package manager"
            yield self.source.finding(NAME, severity, self._line_with(evidence), message, fix)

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

    def _origin_problems(self, lock: Lock, precedents: Precedents) -> Iterator[_Problem]:
        """Yield a problem for each new address that the repository's earlier ones do not explain."""
        addresses = addresses_in(lock.fetching_text)
        added = {
            address: origin for address, origin in addresses.items() if address not in self._old_addresses
        }
        if self._new_places(added, precedents):
            precedents.read_base(self.source.subject)
        new_places = self._new_places(added, precedents)
        registries = self._first_registries(lock, precedents) if new_places else set()
        for address, origin in added.items():
            place = origin.place
            if place in new_places and place not in registries:
                yield _Problem(f"packages now come from a new place, {place}", address)
            elif origin.is_unencrypted and not precedents.is_only_unencrypted(place):
                yield _Problem(f"a package is fetched from {place} without encryption", address)
            elif place in new_places:
                yield _Problem(f"packages come from {place}, for the first time here", address, "note")

    def _new_places(self, addresses: dict[str, Origin], precedents: Precedents) -> set[str]:
        origins = set(addresses.values())
        if self._name in _FORGE_BASED:
            origins = {origin for origin in origins if not origin.is_account}
        return {origin.place for origin in origins} - {origin.place for origin in precedents.origins}

    def _first_registries(self, lock: Lock, precedents: Precedents) -> set[str]:
        """Return the registries of a lock file that has nothing earlier to be compared with."""
        if self._old and self._old.pins:
            return set()
        return agreed_registries(self._name, lock, precedents.addresses)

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
        if pin.artifact == TARBALL and pin not in old and _is_archive_of_another(pin):
            yield _Problem(f"{pin.package} is fetched from the archive of another package", pin.value)


def _is_archive_of_another(pin: Pin) -> bool:
    """Say whether an address in a registry's form, `…/NAME/-/FILE.tgz`, names another package."""
    address = unquote(pin.value).replace("\\", "/").lower()
    named = re.search(r"/((?:@[^/]++/)?[^/]++)/-/.*\.tgz", address)
    if not named:
        return False
    is_disguised = "/../" in address or re.search("[?#]", address[: named.end(1)]) is not None
    return is_disguised or named[1] != pin.package.lower()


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
