"""Search a repository for identifiers. A very large repository is searched only near the change."""

from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix
from posixpath import dirname, splitext
from typing import NamedTuple

from judge_hook.core.change import Hit, Line, Tree
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode, printable
from judge_hook.judges.chunks import Excerpt, size_of
from judge_hook.judges.context.enclosing import MAX_SOURCE_CHARS
from judge_hook.judges.context.outline import Outline, family
from judge_hook.secrets.masking import mask

MAX_FILES = 3000
_MAX_FOLDERS = 40
_LINES_AROUND_A_HIT = 4


class Found(NamedTuple):
    """A search's matching lines, and whether every file was searched."""

    hits: list[Hit]
    complete: bool


def closeness(path: str, others: Sequence[str]) -> int:
    """The length of the longest prefix that a path shares with one of the first ten `others`."""
    return max((len(commonprefix([path, other])) for other in others[:10]), default=0)  # noqa: RUF071


def search(tree: Tree, names: Sequence[str], near: Sequence[str], suffixes: Sequence[str] = ()) -> Found:
    """Search the files with these suffixes, or else those in the languages of the `near` files."""
    wanted = tuple(suffixes or sorted({suffix for path in near for suffix in family(path)}))
    if not names or not wanted:
        return Found([], True)
    paths = [path for path in tree.paths() if path.endswith(wanted)]
    if len(paths) <= MAX_FILES:
        return _find(tree, names, [f"*{suffix}" for suffix in wanted])
    folders = _nearest_folders(paths, near)
    kinds = {(dirname(path), splitext(path)[1]) for path in paths if dirname(path) in folders}
    globs = [_glob(folder, suffix) for folder, suffix in sorted(kinds)]
    return Found(_find(tree, names, globs).hits if globs else [], False)


def excerpts_around(tree: Tree, hits: Sequence[Hit], max_chars: int) -> list[Excerpt]:
    """Excerpt a few masked lines around each hit, as long as they fit."""
    files: dict[str, list[str]] = {}
    shown: set[tuple[str, int]] = set()
    excerpts = []
    for hit in hits:
        if max_chars <= 0 or (hit.path, hit.line) in shown:
            continue
        if hit.path not in files:
            files[hit.path] = _masked_lines(tree, hit.path)
        texts = files[hit.path]
        first = max(hit.line - _LINES_AROUND_A_HIT, 1)
        last = min(hit.line + _LINES_AROUND_A_HIT, len(texts))
        lines = [Line(" ", number, texts[number - 1]) for number in range(first, last + 1)]
        max_chars -= size_of(lines)
        if lines and max_chars >= 0:
            shown.update((hit.path, line.number) for line in lines)
            excerpts.append(Excerpt(hit.path, printable(hit.path), [lines]))
    return excerpts


def _masked_lines(tree: Tree, path: str) -> list[str]:
    """Read a file's lines with secrets masked. It is masked whole, since an excerpt may start mid-key."""
    text = decode(tree.read(path) or b"")
    return Outline(path, mask(text)).lines if len(text) <= MAX_SOURCE_CHARS else []


def _nearest_folders(paths: Sequence[str], near: Sequence[str]) -> set[str]:
    sizes = Counter(dirname(path) for path in paths)
    by_closeness = sorted(sizes, key=lambda folder: -closeness(f"{folder}/".lstrip("/"), near))
    chosen = set()
    room = MAX_FILES
    for folder in by_closeness[:_MAX_FOLDERS]:
        if sizes[folder] <= room:
            chosen.add(folder)
            room -= sizes[folder]
    return chosen


def _find(tree: Tree, names: Sequence[str], globs: Sequence[str]) -> Found:
    try:
        return Found(tree.find(names, globs), True)
    except JudgeError:  # a partial clone lacks the files
        return Found([], False)


def _glob(folder: str, suffix: str) -> str:
    """Git's pathspec for the files with this suffix directly in a folder."""
    escaped = "".join(f"\\{letter}" if letter in "*?[\\" else letter for letter in folder)
    return f":(glob){escaped}/*{suffix}" if folder else f":(glob)*{suffix}"
