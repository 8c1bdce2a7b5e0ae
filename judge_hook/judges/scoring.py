"""Combine a judge's replies into one scored round.

The verdict is computed here, never taken from the model.
"""

from collections.abc import Sequence

from judge_hook.core.records import Case, Defect, Round, Scores
from judge_hook.judges.caution import later_accept_for
from judge_hook.judges.protocol import MAX_VARIANCE, counted_verdict
from judge_hook.judges.reply import Reply
from judge_hook.judges.rubric import Rubric


def score(
    round_: Round,
    samples: Sequence[Sequence[Reply]],
    rubric: Rubric,
    case: Case,
    earlier: Sequence[Round],
) -> None:
    """Fill in a round's scores, defects and verdict.

    Each sample is one reply, or one for each dimension. Scores are averaged over the samples.
    """
    replies = [reply for sample in samples for reply in sample]
    scores_by_sample = [_merged_scores(sample) for sample in samples]
    chances = [reply.p_correct for reply in replies if reply.p_correct is not None]
    harshest = min(replies, key=lambda reply: _mean(list(reply.scores.values())))

    round_.scores = {name: _mean([one[name] for one in scores_by_sample]) for name in rubric.dimensions}
    round_.average = round(rubric.total(round_.scores), 2)
    round_.p_correct = _mean(chances) if chances else None
    round_.reasoning = harshest.reasoning
    round_.improvements = _defects_of(replies)
    by_scores = rubric.verdict(round_.scores, case.layer)
    round_.verdict = counted_verdict(by_scores, round_, earlier, later_accept_for(case))
    if len(samples) > 1:
        totals = [rubric.total(scores) for scores in scores_by_sample]
        verdicts = {rubric.verdict(scores, case.layer) for scores in scores_by_sample}
        round_.variance = _mean([(total - _mean(totals)) ** 2 for total in totals])
        round_.unstable = {"accept", "reject"} <= verdicts or round_.variance > MAX_VARIANCE


def _merged_scores(sample: Sequence[Reply]) -> Scores:
    return {name: value for reply in sample for name, value in reply.scores.items()}


def _defects_of(replies: Sequence[Reply]) -> list[Defect]:
    """The defects of all replies. One that several of them quote is listed once."""
    if len(replies) == 1:
        return replies[0].improvements
    by_quote: dict[str, Defect] = {}
    for reply in replies:
        for defect in reply.improvements:
            key = defect.quote or defect.issue
            if key not in by_quote or defect.is_reproduced:
                by_quote[key] = defect
    return list(by_quote.values())


def _mean(values: Sequence[float]) -> int | float:
    mean = round(sum(values) / len(values), 4)
    return int(mean) if mean == int(mean) else mean
