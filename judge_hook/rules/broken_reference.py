"""New undefined names, imports of what is not there, and dead relative links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import cast

from judge_hook.core.change import FileChange
from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import JAVASCRIPT, language_of
from judge_hook.core.records import Finding, Severity
from judge_hook.core.text import decode
from judge_hook.rules.common.paths import is_example, is_fixture
from judge_hook.rules.common.references.side import Language, Loss, Reference, Side
from judge_hook.rules.common.subject import Source, Subject, guarded

NAME = "broken-reference"
_MODULES = {"python": "python", "markdown": "links"} | dict.fromkeys(JAVASCRIPT, "javascript")
_IMPORTED_ASSETS = (".css", ".scss", ".json", ".svg", ".png", ".vue", ".svelte")
_BUNDLED = (".min.", "/node_modules/", "/dist/", "/vendor/", "/.yarn/")
_MAX_SEARCHED = 100  # words; git searches for each in turn


def check_file(source: Source) -> Iterator[Finding]:
    if source.language != "python" or source.new is None or source.path.endswith(".pyi"):
        return
    from judge_hook.rules.common.references.python_names import may_be_injected, undefined_names

    for line, name in undefined_names(source):
        is_doubtful = _is_loose(source.path) or may_be_injected(source, name)
        severity: Severity = "note" if is_doubtful else "block"
        yield source.finding(NAME, severity, line, f"`{name}` is not defined", "define it or import it")


def check(subject: Subject) -> Iterator[Finding]:
    change = subject.change
    if not change.before or not change.after:
        return
    sides = Side(change.before), Side(change.after)
    groups: dict[str, list[FileChange]] = defaultdict(list)
    for file in change.files:
        modules = {_MODULES.get(language_of(path)) for path in (file.old_path, file.path)}
        if _is_gone(file):
            modules.add("links")
            modules |= {"javascript"} if file.old_path.endswith(_IMPORTED_ASSETS) else set()
        if _is_gone(file) or not file.skipped:
            for module in filter(None, modules):
                groups[module].append(file)
    for module in sorted(groups):
        yield from _Search(subject, module, *sides).run(groups[module])


def _is_gone(file: FileChange) -> bool:
    return file.status == "deleted" or file.path != file.old_path


def _is_loose(path: str) -> bool:
    return is_fixture(path) or (is_example(path) and language_of(path) != "markdown")


class _Search:
    """One language's references: those that the change adds, and those to what it takes away."""

    def __init__(self, subject: Subject, module: str, before: Side, after: Side) -> None:
        self._subject, self._module, self._before, self._after = subject, module, before, after
        self._language = cast("Language", import_module(f"judge_hook.rules.common.references.{module}"))
        self._changed = {file.path: file for file in subject.change.files}
        self._losses: dict[str, set[Loss]] = defaultdict(set)  # by the word to search for
        self._suspects: set[str] = set()

    def run(self, files: list[FileChange]) -> Iterator[Finding]:
        for file in files:
            yield from guarded(NAME, file.path, partial(self._survey, file))
        is_excluded = glob_matcher(self._subject.config.exclude)
        for path in sorted(self._suspects | self._users()):
            is_bundled = path not in self._suspects and any(part in f"/{path}" for part in _BUNDLED)
            if not is_excluded(path) and not is_bundled:
                yield from guarded(NAME, path, partial(self._check, path))

    def _reads(self, path: str) -> bool:
        return _MODULES.get(language_of(path)) == self._module

    def _survey(self, file: FileChange) -> list[Finding]:
        source = Source(self._subject, file)
        losses = set(self._language.losses(source)) if file.status != "added" else set()
        for loss in losses:
            if words := re.findall(r"\w+", loss.word):
                self._losses[max(words, key=len)].add(loss)
        is_read = file.status != "deleted" and self._reads(file.path) and file.new_mode != "120000"
        if is_read and (losses or self._language.may_add(source)):
            self._suspects.add(file.path)
        return []

    def _users(self) -> set[str]:
        """The files that name something which is gone."""
        if not (wanted := self._losses):
            return set()
        tree = self._after.tree
        paths = tree.paths() if len(wanted) > _MAX_SEARCHED else tree.grep(wanted, self._language.GLOBS)
        users = set()
        for path in filter(self._reads, paths):
            text = decode(tree.read(path) or b"")
            losses = (loss for word in wanted.keys() & re.findall(r"\w+", text) for loss in wanted[word])
            if any(loss.word.rstrip("/") in text and loss.beside in text for loss in losses):
                users.add(path)
        return users

    def _names_a_loss(self, reference: Reference) -> bool:
        """Resolving reads the target, so a file's other references are left alone."""
        words = re.findall(r"\w+", f"{reference.target} {reference.name}")
        return not reference.target.strip("./") or not self._losses.keys().isdisjoint(words)

    def _check(self, path: str) -> Iterator[Finding]:
        language, file = self._language, self._changed.get(path)
        new = language.references(path, self._after.text(path) or "")
        old, old_path = new, file.old_path if file else path
        if file and new:
            old = language.references(old_path, self._before.text(old_path) or "")
        source = Source(self._subject, FileChange(path, path))
        may_break = old_path != path or language_of(path) == "markdown"
        reported = set()
        for reference, line in sorted(new.items(), key=lambda item: item[1]):
            if reference in old and not may_break and not self._names_a_loss(reference):
                continue
            answer = language.resolve(self._after, path, reference)
            if not answer.problem or answer.problem in reported:
                continue
            if language.resolve(self._before, old_path, reference).found:
                severity: Severity = "note" if is_fixture(path) else "block"
                message, fix = f"after this change, {answer.problem}", "update this, or restore what it needs"
            elif reference in old or reference.name.startswith("."):
                continue
            else:
                severity = "block" if answer.certain and not _is_loose(path) else "note"
                message, fix = answer.problem, "correct it, or add what it needs"
            reported.add(answer.problem)
            yield source.finding(NAME, severity, line, message, fix)
