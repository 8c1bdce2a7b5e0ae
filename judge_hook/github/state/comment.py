"""The Markdown that people read: the comment on a pull request, an issue's text, the job's summary."""

from collections.abc import Sequence

from judge_hook.core.reasons import MODEL_FAULTS, Reason
from judge_hook.core.records import Outcome
from judge_hook.core.text import plural
from judge_hook.decisions import team_file
from judge_hook.decisions.waivers import waivers_of
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.ledger import PullLedger, VerdictLedger
from judge_hook.github.state.packing import MAX_CHARS
from judge_hook.github.state.reviewers import MAX_REVIEWERS
from judge_hook.render.markdown import details, headline
from judge_hook.render.markdown_text import code, code_block, prose

_POST_LIMIT = 65_000
_OWN_WORDS = 12_000  # the most that stands around the details
_MAX_OFFERED = 3
_ROOM_FOR_DETAILS = _POST_LIMIT - MAX_CHARS - _OWN_WORDS

_WHAT_COMES_NEXT = {
    Reason.DRAFT: "It will be judged when it is ready for review.",
    Reason.FORK: "To have a model judge it, somebody with write access comments `/judge run`.",
    Reason.NO_MODEL: (
        "The workflow passes a key on as the input `api-key`; a fork's own run never gets it. Once the "
        "model and its key are set up, or for a fork, somebody with write access comments `/judge run`."
    ),
    **dict.fromkeys(MODEL_FAULTS, "The next scheduled run tries again; `/judge run` does so now."),
}
_REVOKE = "**Revoke the secret.** GitHub has it already, and keeps it even if you rewrite the commit."
_DAMAGED = (
    "**Judge's record of this was damaged.** Earlier accepts, reviews and dismissals may no longer count, "
    "so please repeat them. If the last decision was `/judge reject`, it holds until the diff changes."
)
_COMMANDS = """\
- `/judge accept REASON` or `/judge reject REASON`; what you accept stays accepted while its lines stand
- `/judge dismiss ID REASON` to keep a wrong finding from coming back
- `/judge run` to judge again"""


def report(
    judged: Outcome, final: Outcome, site: str, discussion: Discussion[VerdictLedger] | None = None
) -> str:
    """Describe an outcome. `final` is `judged` with a person's decision, if there is one.

    With a `discussion`, the text also answers the last command and says how to decide.
    """
    parts = [headline(final), *_advice(final), *_offer(judged, final)]
    if discussion:
        parts += _answers(discussion)
    parts.append(_details(judged, final, site))
    if discussion and discussion.ledger.dismissals:
        ids = [code(dismissal.id) for dismissal in discussion.ledger.dismissals]
        parts.append(
            f"**{plural(len(ids), 'finding')} dismissed**, from the next judging on: {', '.join(ids)}"
        )
    if discussion and final.verdict != "accept":
        parts.append(f"**To decide**, {_how_to_decide(final, discussion.ledger)}:\n\n{_COMMANDS}")
    parts.append(f"<sub>Commit {final.head}, run {prose(judged.run_id)}</sub>")
    return "\n\n".join(parts)


def mentions(names: Sequence[str]) -> str:
    """A first paragraph that notifies these people. It is empty if there are none."""
    if not names:
        return ""
    listed = ", ".join(f"@{name}" for name in names[:MAX_REVIEWERS])
    return f"For {listed}.\n\n"


def _advice(final: Outcome) -> list[str]:
    if final.verdict == "reject" and final.secret_blocks():
        return [_REVOKE]
    for reason, words in _WHAT_COMES_NEXT.items():
        if final.verdict == "escalate" and reason in final.reasons:
            return [words]
    return []


def _offer(judged: Outcome, final: Outcome) -> list[str]:
    """After a person's accept, suggest lines for the team's decisions file that would record it."""
    decision = final.override
    if not decision or decision.verdict != "accept":
        return []
    lines = team_file.lines_to_offer(waivers_of(judged, decision.who, decision.reason))[:_MAX_OFFERED]
    if not lines:
        return []
    where = f"add this to {code(team_file.FILE)} on the default branch"
    return [f"To keep the reason for the team, {where}:", code_block("\n".join(lines))]


def _answers(discussion: Discussion[VerdictLedger]) -> list[str]:
    """Paragraphs that say why the last command was ignored, or that earlier decisions may have been lost."""
    last = discussion.ledger.last
    if not last:
        return []
    answers = []
    if discussion.ledger.rebuilt_for == last.digest:
        answers.append(_DAMAGED)
    refusal = discussion.refusal(last)
    if refusal:
        answers.append(f"**The last command, by {code(refusal.who)}, does not count:** {refusal.why}.")
    return answers


def _details(judged: Outcome, final: Outcome, site: str) -> str:
    text = details(judged, site, _ROOM_FOR_DETAILS)
    if not final.override:
        return text
    return f"<details><summary>Before this decision</summary>\n\n{headline(judged)}\n\n{text}\n\n</details>"


def _how_to_decide(final: Outcome, ledger: VerdictLedger) -> str:
    if not isinstance(ledger, PullLedger):
        return "comment"
    if final.verdict == "reject":
        return "write a comment (a review clears no reject, whatever it says)"
    if ledger.last and ledger.last.held:
        return "comment"
    return "approve or request changes in a review, or comment"
