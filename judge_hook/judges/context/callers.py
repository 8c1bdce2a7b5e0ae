"""Find the callers that a change does not update when it removes a function or alters its signature."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.change import Change, Hit
from judge_hook.judges.chunks import Chunk, Excerpt
from judge_hook.judges.context.outline import defined_name, is_comment
from judge_hook.judges.context.search import closeness, excerpts_around, search
from judge_hook.judges.context.signatures import changed_signatures

_MAX_NAMES = 30
_MAX_CALLERS_OF_A_NAME = 4


class Callers(NamedTuple):
    """Untouched uses of a changed signature."""

    may_exist: bool = False  # also where the search could not rule them out
    excerpts: Sequence[Excerpt] = ()


def untouched_callers(change: Change, chunk: Chunk, max_chars: int) -> Callers:
    """Find unedited uses of the signatures that a chunk changes, and excerpt as many as fit.

    The search is in the judged commit.
    """
    paths = [excerpt.path for excerpt in chunk]
    in_chunk = set(paths)
    names = changed_signatures(change, [file for file in change.judged if file.path in in_chunk])
    if not change.after or not names:
        return Callers()
    found = search(change.after, names[:_MAX_NAMES], paths)
    untouched = sorted(_untouched(change, found.hits), key=lambda hit: -closeness(hit.path, paths))
    uses = [hit for name in names[:_MAX_NAMES] for hit in _uses(untouched, name)[:_MAX_CALLERS_OF_A_NAME]]
    is_certain = found.complete and len(names) <= _MAX_NAMES
    return Callers(bool(uses) or not is_certain, excerpts_around(change.after, uses, max_chars))


def _untouched(change: Change, hits: Sequence[Hit]) -> list[Hit]:
    paths = {hit.path for hit in hits}
    added = {(file.path, line.number) for file in change.files if file.path in paths for line in file.added}
    return [hit for hit in hits if (hit.path, hit.line) not in added and not is_comment(hit.text)]


def _uses(hits: Sequence[Hit], name: str) -> list[Hit]:
    """The lines that use a name without defining it, calls first."""
    word = re.compile(rf"(?<![\w$]){name}\b")
    mentions = [hit for hit in hits if name in hit.text and word.search(hit.text)][:200]
    uses = [hit for hit in mentions if not _defines(hit, name)]
    return sorted(uses, key=lambda hit: f"{name}(" not in hit.text)


def _defines(hit: Hit, name: str) -> bool:
    defined = defined_name(hit.path, hit.text)
    return bool(defined and defined.name == name)
