"""The brief: all that the judges of one chunk are told, and what they may look up."""

from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import Case, ChangeCase, Finding
from judge_hook.decisions.telling import NOTHING_DECIDED, Decided
from judge_hook.evidence.scripts import ScriptRunner
from judge_hook.git.task import is_vague
from judge_hook.judges.chunks import Chunk, Excerpt
from judge_hook.judges.protocol import WHOLE
from judge_hook.judges.reply_form import READING_TOOLS


class Brief(NamedTuple):
    """One chunk of a change, with its task and its surroundings."""

    case: Case
    change: Change
    chunk: Chunk
    part: int
    parts: int
    notes: Sequence[Finding]
    related: Sequence[Excerpt] = ()  # unchanged code that is shown unasked
    absent_names: Sequence[str] = ()  # names in the change's prose that no code holds
    guidance: str = ""
    guidance_notes: Sequence[str] = ()  # for the user: what guidance the judges were not given
    path_rules: str = ""
    lookup_chars: int = 0  # the room for the results of one judge's look-ups
    runner: ScriptRunner | None = None
    decided: Decided = NOTHING_DECIDED

    @property
    def tools(self) -> tuple[str, ...]:
        """The names of the look-up tools that the deep judge and the tiebreaker may use."""
        if not self.change.after or not self.lookup_chars:
            return ()
        return (*READING_TOOLS, "run") if self.runner else READING_TOOLS

    @property
    def sees_all_parts(self) -> bool:
        """Whether this brief covers the whole change, so that a judge can tell if something is missing."""
        return self.parts == 1 or self.part == WHOLE

    @property
    def task_text(self) -> str:
        """The task with its criteria, plans and tickets, in which a judge's quote is looked up."""
        return "\n".join([self.case.input, self.case.acceptance, *_documents_of_task(self.case)])


def _documents_of_task(case: Case) -> list[str]:
    documents = case.documents if isinstance(case, ChangeCase) else []
    return [document.text for document in documents if document.is_task]


def has_task(case: Case) -> bool:
    """Whether the case says what the work was for. A commit message such as "wip" does not."""
    if isinstance(case, ChangeCase) and case.task_is_claim:
        return bool(case.acceptance or _documents_of_task(case)) or not is_vague(case.input)
    return bool(case.input.strip() or case.acceptance)


def is_whole_task(case: Case) -> bool:
    """Whether the work must do all of its task, and not just one step of it."""
    return has_task(case) and (not isinstance(case, ChangeCase) or case.whole)
