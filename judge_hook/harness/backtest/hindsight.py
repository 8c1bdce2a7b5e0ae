"""Find out which commits were later reverted or fixed. No judge is told any of this."""

from collections import Counter
from collections.abc import Sequence

from judge_hook.core.languages import is_test
from judge_hook.git.names import is_named_as_built
from judge_hook.harness.backtest.edits import FileEdit, Span
from judge_hook.harness.backtest.history import Landed, Past
from judge_hook.harness.backtest.mentions import Names, is_fix, is_revert
from judge_hook.harness.backtest.results import Evidence, FollowUp
from judge_hook.judges.context.outline import family

FIX_WINDOW_SECONDS = 90 * 24 * 3600  # a later edit of the same lines is more likely new work
MAX_FIX_LINES = 100  # a larger change touches lines that were not at fault
_OLDER = -1  # owns the lines from before the first commit of the backtest


def with_possible_fixes(past: Past) -> list[Landed]:
    """List the commits whose edits are needed: the chosen ones, and those soon after them."""
    end = past.chosen[-1].time + FIX_WINDOW_SECONDS
    in_window = [count for count, landed in enumerate(past.later, 1) if landed.time <= end]
    return [*past.chosen, *past.later[: max(in_window, default=0)]]


def follow_ups(past: Past, edits: Sequence[Sequence[FileEdit]]) -> list[list[FollowUp]]:
    """List what later reverted or fixed each chosen commit. `edits` are those of `with_possible_fixes`."""
    line = [*past.chosen, *past.later]
    found: list[list[FollowUp]] = [[] for _ in line]
    names, owners = Names(), LineOwners()
    for position, landed in enumerate(line):
        blamed: dict[int, Evidence] = {}
        for earlier, evidence in names.blamed_by(landed):
            blamed.setdefault(earlier, evidence)
        if position < len(edits):
            code = [file for file in edits[position] if _is_code(file)]
            if not blamed and is_fix(landed.title) and not is_revert(landed.title):
                author = _main_author(code, owners)
                if author is not None and landed.time - line[author].time <= FIX_WINDOW_SECONDS:
                    blamed[author] = "same_lines"
            owners.apply(position, code)
        names.add(position, landed)
        for earlier, evidence in blamed.items():
            found[earlier].append(FollowUp(evidence=evidence, commit=landed.id, title=landed.title))
    # To revert a revert puts the work back, and finds no fault with the revert.
    return [[] if is_revert(landed.title) else found[at] for at, landed in enumerate(past.chosen)]


def _is_code(file: FileEdit) -> bool:
    path = file.path or file.old_path
    return bool(family(path)) and not is_test(path) and not is_named_as_built(path)


def _main_author(code: Sequence[FileEdit], owners: "LineOwners") -> int | None:
    """Find the commit that wrote most of the lines that a small edit changes."""
    spans = [(file.old_path, span) for file in code for span in file.spans]
    if sum(span.removed + span.added for _, span in spans) > MAX_FIX_LINES:
        return None
    counts = Counter(owner for path, span in spans for owner in owners.of(path, span))
    for owner, count in counts.items():
        if owner != _OLDER and 2 * count > counts.total():
            return owner
    return None


class LineOwners:
    """Which commit last wrote each line of each file, as `git blame` would say."""

    def __init__(self) -> None:
        self._files: dict[str, list[int]] = {}

    def of(self, path: str, span: Span) -> list[int]:
        """List the owners of the lines that a span replaces, or of the two between which it adds."""
        if not path:
            return []
        owners = self._files.get(path, [])
        numbers = range(span.start, span.start + span.removed) or range(span.start - 1, span.start + 1)
        return [owners[number] if 0 <= number < len(owners) else _OLDER for number in numbers]

    def apply(self, position: int, files: Sequence[FileEdit]) -> None:
        """Record the commit at `position` as the owner of the lines that its edits add."""
        before = [self._files.pop(file.old_path, []) for file in files]
        for file, owners in zip(files, before, strict=True):
            for start, removed, added in reversed(file.spans):
                owners += [_OLDER] * (start + removed - len(owners))
                owners[start : start + removed] = [position] * added
            if file.path:
                self._files[file.path] = owners
