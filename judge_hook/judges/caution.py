"""Choose how confident the judges must be, by the kind of change and task."""

from judge_hook.config.settings import Confirm
from judge_hook.core.change import FileChange
from judge_hook.core.languages import is_test
from judge_hook.core.records import Case, ChangeCase
from judge_hook.judges import protocol
from judge_hook.judges.brief import Brief, is_whole_task
from judge_hook.judges.context.outline import family, is_comment
from judge_hook.judges.protocol import Caution


def caution_for(brief: Brief, confirm: Confirm, has_untouched_callers: bool) -> Caution:
    """Return the conditions under which the quick judge's verdict on this chunk is final.

    More confidence is needed where the change can break code that the quick judge does not see.
    """
    return Caution(confirm, _firm_accept(brief, has_untouched_callers), wants_proof=bool(brief.runner))


def later_accept_for(case: Case) -> float:
    """Return the `p_correct` that the deep judge and the tiebreaker need to accept.

    An author's own account fits the change. A task that someone else set may be only partly done.
    """
    is_authors_own = isinstance(case, ChangeCase) and case.task_is_claim
    if is_whole_task(case) and not is_authors_own:
        return protocol.LATER_ACCEPT_OF_A_SET_TASK
    return protocol.LATER_ACCEPT


def _firm_accept(brief: Brief, has_untouched_callers: bool) -> float:
    if has_untouched_callers:
        return protocol.NEVER_FIRM
    paths = {excerpt.path for excerpt in brief.chunk}
    edits_used_code = any(_edits_used_code(file) for file in brief.change.files if file.path in paths)
    if not brief.tools or not edits_used_code:
        return protocol.FIRM_ACCEPT
    case = brief.case
    nobody_waits_for_a_push = isinstance(case, ChangeCase) and (case.whole or case.from_conversation)
    return protocol.FIRM_ACCEPT_WITH_CARE if nobody_waits_for_a_push else protocol.FIRM_ACCEPT_OF_EDITS


def _edits_used_code(file: FileChange) -> bool:
    """Whether the change touches more than comments in a source file that was there before."""
    if file.status == "added" or not family(file.path) or is_test(file.path):
        return False
    changed = [line.text for line in (*file.added, *file.removed)]
    return any(text.strip() and not is_comment(text) for text in changed)
