"""Follow one language's references: those that a change adds, and those to what it takes away."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple, cast

from judge_hook.core.change import FileChange
from judge_hook.core.languages import JAVASCRIPT, language_of
from judge_hook.core.text import decode
from judge_hook.rules.common.references.side import Answer, Language, Loss, Reference, Side
from judge_hook.rules.common.subject import SYMLINK_MODE, Source, Subject

# The module of this package that reads each language.
READERS = {"python": "python", "markdown": "links"} | dict.fromkeys(JAVASCRIPT, "javascript")
_BUNDLED = (".min.", "/node_modules/", "/dist/", "/vendor/", "/.yarn/")
_MAX_SEARCHED = 100  # words; git searches for each in turn


class Dead(NamedTuple):
    """A reference that leads nowhere."""

    line: int
    answer: Answer
    resolved_before: bool


class Search:
    """Finds the dead references of one language in one change. Call `survey` on each changed file first."""

    def __init__(self, subject: Subject, reader: str, before: Side, after: Side) -> None:
        self._subject = subject
        self._reader = reader
        self._before = before
        self._after = after
        self._language = cast("Language", import_module(f"{__package__}.{reader}"))
        self._changed = {file.path: file for file in subject.change.files}
        self._losses: dict[str, set[Loss]] = defaultdict(set)  # by the word to search for
        self._changed_users: set[str] = set()

    def survey(self, file: FileChange) -> None:
        """Record what a changed file loses, and whether its own references need checking."""
        source = Source(self._subject, file)
        losses = set() if file.status == "added" else set(self._language.losses(source))
        for loss in losses:
            if words := re.findall(r"\w+", loss.word):
                self._losses[max(words, key=len)].add(loss)
        is_read = file.status != "deleted" and self._reads(file.path) and file.new_mode != SYMLINK_MODE
        if is_read and (losses or self._language.may_add(source)):
            self._changed_users.add(file.path)

    def files_to_check(self) -> list[str]:
        """List the changed files that may hold a new reference, and any that name something lost."""
        others = (path for path in self._users() if not any(part in f"/{path}" for part in _BUNDLED))
        return sorted(self._changed_users.union(others))

    def dead_references(self, path: str) -> Iterator[Dead]:
        """Yield the references in a file that lead nowhere, unless they already did."""
        language, file = self._language, self._changed.get(path)
        old_path = file.old_path if file else path
        new = language.references(path, self._after.text(path) or "")
        old = language.references(old_path, self._before.text(old_path) or "") if file and new else new
        may_all_break = old_path != path or language_of(path) == "markdown"
        reported = set()
        for reference, line in sorted(new.items(), key=lambda item: item[1]):
            if reference in old and not may_all_break and not self._names_a_loss(reference):
                continue
            answer = language.resolve(self._after, path, reference)
            if not answer.problem or answer.problem in reported:
                continue
            resolved_before = language.resolve(self._before, old_path, reference).found
            # An attribute may be set from outside, so it counts only if the module had it before.
            if resolved_before or not (reference in old or reference.is_attribute):
                reported.add(answer.problem)
                yield Dead(line, answer, resolved_before)

    def _reads(self, path: str) -> bool:
        return READERS.get(language_of(path)) == self._reader

    def _users(self) -> Iterator[str]:
        """Yield the files that name something which is gone."""
        if not self._losses:
            return
        tree = self._after.tree
        is_too_many = len(self._losses) > _MAX_SEARCHED
        paths = tree.paths() if is_too_many else tree.grep(self._losses, self._language.GLOBS)
        for path in filter(self._reads, paths):
            text = decode(tree.read(path) or b"")
            words = self._losses.keys() & re.findall(r"\w+", text)
            losses = (loss for word in words for loss in self._losses[word])
            if any(loss.word.rstrip("/") in text and loss.beside in text for loss in losses):
                yield path

    def _names_a_loss(self, reference: Reference) -> bool:
        """Say whether a reference may point to something that the change removed.

        A quick filter, since resolving a reference means reading its target.
        """
        words = re.findall(r"\w+", f"{reference.target} {reference.name}")
        return not reference.target.strip("./") or not self._losses.keys().isdisjoint(words)
