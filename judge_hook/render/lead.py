"""The sentence with which an outcome begins: what is wrong, or else why it has its verdict."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.reasons import Reason, explanation_of
from judge_hook.core.records import Outcome
from judge_hook.core.text import one_line
from judge_hook.render.points import Point, points_of
from judge_hook.render.wording import describe_scores, explain_reasons, why_not_run

VERDICT_WORDS = {"accept": "accepted", "reject": "rejected", "escalate": "not accepted"}
_MAX_SENTENCE_CHARS = 600
# A full stop in quotes or brackets, or after a single letter as in "e.g.", ends no sentence.
_FIRST_SENTENCE = r"""((?:"[^"]*"|`[^`]*`|\([^()]*\)|[^"`(])+?(?<!\b[a-z])\.) (.+)"""


class Lead(NamedTuple):
    """An outcome in one sentence."""

    sentence: str
    point: Point | None = None  # the one whose message is the sentence
    gives_reasons: bool = False  # the reason codes need not be said again


def lead_of(outcome: Outcome, points: Sequence[Point]) -> Lead:
    """Choose the sentence that opens an outcome, given its findings and defects."""
    if outcome.override:
        decision = outcome.override
        return Lead(_cut(f"decided by {decision.who}: {decision.reason}"), gives_reasons=True)
    if outcome.verdict == "reject":
        lead = _of_reject(outcome, points)
    elif outcome.verdict == "escalate":
        lead = _of_escalation(outcome, points)
    else:
        lead = None
    return lead or Lead(explain_reasons(outcome), gives_reasons=True)


def summary_of(outcome: Outcome, limit: int) -> str:
    """Sum an outcome up in at most `limit` characters: the defect, its place, and the reason codes."""
    lead = lead_of(outcome, points_of(outcome))
    sentence = lead.sentence or describe_scores(outcome.scores, outcome.average)
    ending = ""
    if lead.point and lead.point.place:
        ending += f" ({one_line(lead.point.place, limit // 4)})"
    if not lead.gives_reasons and outcome.reasons:
        ending += f" [{one_line(outcome.reasons[0], limit // 4)}]"
    if why_not_run(outcome):
        ending += "; not run"
    return one_line(sentence, limit - len(ending)) + ending


def split_first_sentence(text: str) -> tuple[str, str]:
    """Split a line into its first sentence and the rest, which may be empty."""
    found = re.fullmatch(_FIRST_SENTENCE, text)
    return (found[1], found[2]) if found else (text, "")


def _of_reject(outcome: Outcome, points: Sequence[Point]) -> Lead | None:
    errors = [point for point in points if point.level == "error" and point.message.strip()]
    if errors:
        return Lead(_cut(errors[0].message), errors[0])
    if not outcome.rejected_by_judges:
        return None
    # A calibrated judge may reject without a quote that can be found.
    unquoted = {defect.id for defect in outcome.defects() if defect.can_block}
    for point in points:
        if point.id in unquoted and point.message.strip():
            return Lead(_cut(point.message), point)
    for round_ in outcome.final_rounds():
        if round_.verdict == "reject" and round_.reasoning.strip():
            return Lead(_cut(round_.reasoning))
    return None


def _of_escalation(outcome: Outcome, points: Sequence[Point]) -> Lead | None:
    if Reason.JUDGE_DRIFT in outcome.reasons:  # then the model's defects count no more than its verdict
        return None
    for point in points:
        if point.level == "review" and point.is_defect and point.message.strip():
            opening = "a defect" if point.is_reproduced else "a possible defect"
            return Lead(f"{opening}: {_cut(point.message)}", point)
    if outcome.reasons and not explanation_of(outcome.reasons[0]):  # a rule's name explains nothing
        reviews = (point for point in points if point.level == "review" and point.message.strip())
        return next((Lead(_cut(point.message), point) for point in reviews), None)
    return None


def _cut(text: str) -> str:
    return one_line(text, _MAX_SENTENCE_CHARS)
