"""Read, search and list one side of a change. Every line is masked before it is matched or shown."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from judge_hook.core.change import Line, Tree
from judge_hook.core.languages import is_test
from judge_hook.core.text import decode, first_of, printable, shorten
from judge_hook.judges.chunks import Excerpt
from judge_hook.judges.context.outline import Outline, family
from judge_hook.judges.context.overview import runs_of
from judge_hook.judges.context.search import closeness
from judge_hook.judges.lookups.requests import BadRequest, Found
from judge_hook.secrets.masking import mask

_MAX_FILE_BYTES = 2 * 2**20
_MAX_LINE_CHARS = 400
_USUAL_LINES = 200  # of a read that names no end
_MAX_MASKED_FILES = 16  # for one request, since masking is most of its time
_MAX_OUTLINED_FILES = 500
_MAX_HITS = 30
_MAX_HITS_IN_A_FILE = 8
_LINES_AROUND_A_HIT = 2
_MAX_DEFINITIONS = 6
_MAX_DEFINITION_LINES = 150
_MAX_LISTED = 150


class Reader:
    """Answers a judge's look-ups from a tree. `near` are the changed files, whose neighbours come first."""

    def __init__(self, tree: Tree, near: Sequence[str]) -> None:
        self._tree = tree
        self._near = near
        self._outlines: dict[str, Outline] = {}

    def read(self, path: str, first: int, last: int) -> Found:
        """Show a range of a file's lines. Raises BadRequest."""
        outline = self._outline(path)
        length = len(outline.lines)
        first = max(first, 1)
        if first > length or 0 < last < first:
            raise BadRequest(f"{path} has the lines 1 to {length}")
        last = min(last or first + _USUAL_LINES - 1, length)
        return Found([_excerpt(outline, range(first, last + 1), f"{length} lines")])

    def search(self, text: str, folder: str) -> Found:
        """Show the lines that hold a text, each with its neighbours and its function's first line."""
        if "\n" in text.strip():
            raise BadRequest("`text` is matched literally within one line; give one line of it")
        text = text.strip("\r\n")
        paths = self._files_holding(text, folder, whole=False)
        most_in_a_file = _MAX_HITS_IN_A_FILE if len(paths) > 1 else _MAX_HITS
        excerpts, further = [], []
        room = _MAX_HITS
        unread = list(paths)
        while unread and room and len(paths) - len(unread) < _MAX_MASKED_FILES:
            for outline in self._readable([unread.pop(0)]):
                hits = [number for number, line in enumerate(outline.lines, 1) if text in line]
                shown = hits[: min(room, most_in_a_file)]
                room -= len(shown)
                if shown:
                    excerpts.append(_excerpt(outline, _surroundings(outline, shown)))
                if len(hits) > len(shown):
                    further.append(f"{outline.path} ({len(hits) - len(shown)})")
        if not excerpts:
            return Found(remark="No line holds this text. It is matched literally, and letter case counts.")
        further += first_of(unread, _MAX_HITS)
        remark = f"More, which a `path` would show: {', '.join(further)}" if further else ""
        return Found(excerpts, remark)

    def definition(self, name: str, folder: str) -> Found:
        """Show the functions, types and constants of this name, whole."""
        *owners, own_name = re.findall(r"[\w$]+", name) or [""]
        paths = [path for path in self._files_holding(own_name, folder, whole=True) if family(path)]
        defining = [path for path in paths[:_MAX_OUTLINED_FILES] if self._defines(path, own_name)]
        places = [
            (outline, lines)
            for outline in self._readable(defining[:_MAX_MASKED_FILES])
            for lines in _definitions_in(outline, own_name)
        ]
        places = [place for place in places if _lies_in(*place, owners)] or places
        if not places:
            return Found(remark="No definition was found in the repository. It may be a dependency's.")
        further = [f"{outline.path}:{lines[0]}" for outline, lines in places[_MAX_DEFINITIONS:]]
        remark = f"Also defined at: {', '.join(further[:_MAX_HITS])}" if further else ""
        return Found([_definition_excerpt(*place) for place in places[:_MAX_DEFINITIONS]], remark)

    def listing(self, folder: str) -> Found:
        """List a folder's files, and how many lie in each folder below it. Raises BadRequest."""
        prefix = f"{folder}/" if folder else ""
        entries = Counter[str]()
        for path in self._tree.paths():
            if path.startswith(prefix):
                name, slash, _ = path.removeprefix(prefix).partition("/")
                entries[name + slash] += 1
        if not entries:
            raise BadRequest(f"there is no folder {folder}")
        names = [f"{name} ({count})" if name.endswith("/") else name for name, count in entries.items()]
        return Found(remark="\n".join(map(printable, first_of(names, _MAX_LISTED))))

    def _defines(self, path: str, name: str) -> bool:
        data = self._tree.read(path) or b""
        return len(data) <= _MAX_FILE_BYTES and bool(_definitions_in(Outline(path, decode(data)), name))

    def _files_holding(self, text: str, folder: str, whole: bool) -> list[str]:
        """List the files under `folder` that contain a text.

        Source comes before tests and prose, and what is near the change before the rest.
        """
        paths = self._tree.grep([text], whole=whole) if text else []
        inside = [path for path in paths if not folder or path == folder or path.startswith(f"{folder}/")]
        return sorted(
            inside, key=lambda path: (not family(path), is_test(path), -closeness(path, self._near))
        )

    def _readable(self, paths: Iterable[str]) -> list[Outline]:
        outlines = []
        for path in paths:
            with suppress(BadRequest):
                outlines.append(self._outline(path))
        return outlines

    def _outline(self, path: str) -> Outline:
        """Read a file, mask its secrets, and return its cached outline. Raises BadRequest.

        The whole file is masked first: a key spans lines, and a search must not confirm a guess at one.
        """
        if path not in self._outlines:
            data = self._tree.read(path)
            if data is None:
                raise BadRequest(self._no_such_file(path))
            if len(data) > _MAX_FILE_BYTES:
                raise BadRequest(f"{path} is too large to read")
            text = decode(data)
            if "\0" in text:
                raise BadRequest(f"{path} is not text")
            self._outlines[path] = Outline(path, mask(text))
        return self._outlines[path]

    def _no_such_file(self, path: str) -> str:
        name = posixpath.basename(path)
        namesakes = [other for other in self._tree.paths() if posixpath.basename(other) == name]
        hint = f"did you mean {' or '.join(namesakes[:3])}?" if namesakes else "`list` shows a folder's files"
        return f"there is no file {path} that you may read; {hint}"


def _definitions_in(outline: Outline, name: str) -> list[range]:
    """The lines of each function or type of this name, and of each top-level assignment to it."""
    assignment = re.compile(rf"(?:[a-z]+ ){{0,3}}{re.escape(name)}\b[^=(]{{0,80}}=(?!=)")
    found = []
    for number, line in enumerate(outline.lines, 1):
        if name not in line:
            continue
        definition = outline.at(number)
        if (definition and definition.name == name) or assignment.match(line):
            found.append(range(number, outline.end_of_block(number) + 1))
    return found


def _definition_excerpt(outline: Outline, lines: range) -> Excerpt:
    """Excerpt a whole definition, or of a long one its start and the first line of each function in it."""
    if len(lines) <= _MAX_DEFINITION_LINES:
        return _excerpt(outline, lines)
    members = [number for number in lines[_MAX_DEFINITION_LINES:] if outline.at(number)]
    return _excerpt(
        outline, [*lines[:_MAX_DEFINITION_LINES], *members], f"in part; it ends at line {lines[-1]}"
    )


def _lies_in(outline: Outline, lines: range, owners: Sequence[str]) -> bool:
    """Whether a definition belongs to the class that a name such as `Cart.total` gives."""
    return bool(owners) and any(outer.name == owners[-1] for outer in outline.around(lines[0]))


def _surroundings(outline: Outline, hits: Sequence[int]) -> set[int]:
    numbers: set[int] = set()
    for hit in hits:
        last = min(hit + _LINES_AROUND_A_HIT, len(outline.lines))
        numbers.update(range(max(hit - _LINES_AROUND_A_HIT, 1), last + 1))
        if family(outline.path):
            numbers.update(holder.first for holder in outline.around(hit))
    return numbers


def _excerpt(outline: Outline, numbers: Iterable[int], facts: str = "") -> Excerpt:
    lines = [
        Line(" ", number, shorten(outline.lines[number - 1], _MAX_LINE_CHARS)) for number in sorted(numbers)
    ]
    title = f"{outline.path} ({facts})" if facts else outline.path
    return Excerpt(outline.path, printable(title), runs_of(lines))
