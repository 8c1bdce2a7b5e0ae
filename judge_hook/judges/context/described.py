"""Find the code that changed prose refers to, so that one model call can check the two against each other."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.change import Change, Hit
from judge_hook.core.languages import PROSE, language_of
from judge_hook.judges.chunks import Chunk, Excerpt
from judge_hook.judges.context.outline import code_suffixes, defined_name, is_comment
from judge_hook.judges.context.search import excerpts_around, search

_CODE_SPAN = re.compile(r"`([^`\n]{2,120})`")
# An option, a name with an underscore or an inner capital, or a name that is called or assigned.
_NAME = re.compile(r"--[a-z][\w-]+|\b[A-Za-z]\w*(?:_|[a-z][A-Z])\w+|\b[A-Za-z]\w{2,}(?=\(| ?=)", re.A)
_MAX_NAMES = 12
_MAX_PLACES_OF_A_NAME = 2


class Described(NamedTuple):
    """Excerpts of the code that changed prose names, and the names that were not found in the code."""

    excerpts: Sequence[Excerpt] = ()
    absent_names: Sequence[str] = ()


def described_code(change: Change, chunk: Chunk, max_chars: int) -> Described:
    """Search the code for the names that a chunk's added prose puts in backticks.

    A chunk that holds code gets nothing, since it shows that code itself.
    """
    if not change.after or not max_chars or any(language_of(one.path) not in PROSE for one in chunk):
        return Described()
    added = [line.text for excerpt in chunk for run in excerpt.runs for line in run if line.marker == "+"]
    spans = _CODE_SPAN.findall("\n".join(added))
    names = list(dict.fromkeys(name for span in spans for name in _NAME.findall(span)))[:_MAX_NAMES]
    found = search(change.after, names, [excerpt.path for excerpt in chunk], code_suffixes())
    places, absent = [], []
    for name in names:
        hits = [hit for hit in found.hits if name in hit.text]
        places += sorted(hits[:200], key=lambda hit: _rank(hit, name))[:_MAX_PLACES_OF_A_NAME]
        if not hits and found.complete:
            absent.append(name)
    return Described(excerpts_around(change.after, places, max_chars), absent if found.hits else [])


def _rank(hit: Hit, name: str) -> tuple[bool, bool, bool]:
    """Sort key for a name's search hits: definitions first, then assignments, and comments last."""
    defined = defined_name(hit.path, hit.text)
    is_defined = bool(defined and defined.name == name)
    is_assigned = bool(re.search(rf"{re.escape(name)}\W{{0,2}}[:=]", hit.text))
    return not is_defined, not is_assigned, is_comment(hit.text)
