"""Collect the repository's instructions to contributors: files such as AGENTS.md, and rules for paths."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from judge_hook.config.paths import PathsTable
from judge_hook.core.change import Files
from judge_hook.core.globs import glob_matcher
from judge_hook.core.text import decode, first_of
from judge_hook.git.policy import paths_in, real_path
from judge_hook.judges.chunks import Chunk

_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")
_MAX_NAMED = 3
_MAX_LISTED_FILES = 20


class ChunkGuidance(NamedTuple):
    """The guidance for one chunk."""

    text: str = ""
    notes: Sequence[str] = ()  # for the user: what the judges were not told


class Guidance:
    """Reads a policy's guidance files, such as AGENTS.md, and picks those that apply to a chunk."""

    def __init__(
        self, named: Sequence[str] | None, policy: Files, is_excluded: Callable[[str], bool]
    ) -> None:
        """Take the files from `named`, the `guidance` setting. Without it, AGENTS.md and CLAUDE.md count."""
        self._named = named
        self._policy = policy
        self._is_excluded = is_excluded

    def problems(self) -> list[str]:
        """Describe each entry of the `guidance` setting that matches no file, or only excluded ones."""
        problems = []
        for entry, paths in self._matches.items():
            if not paths:
                problems.append(f"`guidance` names {entry}, which matches no file")
            elif all(map(self._is_excluded, paths)):
                problems.append(f"`guidance` names {entry}, which `exclude` keeps from the judges")
        return problems

    def for_chunk(self, chunk: Chunk, max_chars: int) -> ChunkGuidance:
        """The files that apply to a chunk. If they are too long, the parts that bear on it most."""
        texts = self._texts([excerpt.path for excerpt in chunk])
        notes = self.problems()
        if sum(map(len, texts.values())) > max_chars:
            from judge_hook.judges.context.passages import most_relevant

            work = "\n".join(excerpt.render() for excerpt in chunk)
            texts, cut = most_relevant(texts, work, max_chars)
            notes.append(
                f"the guidance is longer than {max_chars:,} characters, so the judges saw only the parts of "
                f"{', '.join(first_of(cut, _MAX_NAMED))} that bear most on the change; shorten it, "
                "move rules to `[[paths]]`, or raise `context_tokens`"
            )
        return ChunkGuidance("\n\n".join(f"## {path}\n{text}" for path, text in texts.items()), notes)

    def _texts(self, changed: Sequence[str]) -> dict[str, str]:
        """The text of each file that applies, by its path. A copy of another file is left out."""
        paths_by_text: dict[str, str] = {}
        for path in self._paths_for(changed):
            data = self._policy.read(path) if self._may_be_sent(path) else None
            text = decode(data or b"").replace("\r\n", "\n").strip()
            if text and text.lstrip("@") not in _USUAL_NAMES:  # a link from one name to the other
                paths_by_text.setdefault(text, path)
        return {path: text for text, path in paths_by_text.items()}

    def _may_be_sent(self, path: str) -> bool:
        target = real_path(self._policy, path)
        return target is not None and not self._is_excluded(path) and not self._is_excluded(target)

    def _paths_for(self, changed: Sequence[str]) -> list[str]:
        usual = _usual_paths(changed)
        if self._named is None:
            return usual
        paths = []
        for entry, matches in self._matches.items():
            # Another folder's AGENTS.md is about that folder, unless the setting names just that file.
            is_one_file = matches == [_as_path(entry)]
            paths += [one for one in matches if is_one_file or one in usual or not _has_usual_name(one)]
        return list(dict.fromkeys(paths))

    @cached_property
    def _matches(self) -> dict[str, list[str]]:
        """The files that each entry of the `guidance` setting matches."""
        named = self._named or []
        exceptions = [entry for entry in named if entry.startswith("!")]
        matches = {}
        for entry in named:
            if entry in exceptions:
                continue
            if self._is_file(_as_path(entry)):
                matches[entry] = [_as_path(entry)]
            else:
                is_match = glob_matcher([entry.removeprefix("./"), *exceptions])
                matches[entry] = list(filter(is_match, self._all_paths))
        return matches

    def _is_file(self, path: str) -> bool:
        is_plain = not any(mark in path for mark in "*?[") and ".." not in path.split("/")
        return is_plain and bool(PurePosixPath(path).suffix) and self._policy.read(path) is not None

    @cached_property
    def _all_paths(self) -> list[str]:
        return paths_in(self._policy)


def path_rules_for(chunk: Chunk, tables: Sequence[PathsTable], old_paths: dict[str, str]) -> str:
    """List the `[[paths]]` rules for a chunk's files. A renamed file also keeps those of its old path."""
    paths = {excerpt.path: old_paths.get(excerpt.path, excerpt.path) for excerpt in chunk}
    sections = []
    for table in (table for table in tables if table.rules):
        matched = set(table.among([*paths, *paths.values()]))
        covered = [path for path, old_path in paths.items() if path in matched or old_path in matched]
        if covered:
            files = ", ".join(first_of(covered, _MAX_LISTED_FILES))
            rules = "".join(f"\n- {rule.strip()}" for rule in table.rules)
            sections.append(f"For {', '.join(table.match)} (here: {files}):{rules}")
    return "\n\n".join(sections)


def _usual_paths(changed: Sequence[str]) -> list[str]:
    """The possible AGENTS.md and CLAUDE.md paths beside and above the changed files, the nearest first."""
    inside = [path for path in changed if not path.startswith("/") and ".." not in path.split("/")]
    folders = {folder for path in inside for folder in PurePosixPath(path).parents}
    nearest_first = sorted(folders, key=lambda folder: (-len(folder.parts), folder))
    return [str(folder / name) for folder in nearest_first for name in _USUAL_NAMES]


def _has_usual_name(path: str) -> bool:
    return PurePosixPath(path).name in _USUAL_NAMES


def _as_path(entry: str) -> str:
    return entry.removeprefix("./").lstrip("/")
