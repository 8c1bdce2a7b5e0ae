"""Run the judges' rounds on one chunk, or on the overview of all chunks, until there is a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.records import EarlierRound, Fault, Mode, Round, Usage
from judge_hook.core.threads import run_all
from judge_hook.decisions.matching import set_aside
from judge_hook.evidence.scripts import AwaitTests
from judge_hook.judges.brief import Brief
from judge_hook.judges.caution import caution_for
from judge_hook.judges.chunks import PREFERRED_CHARS, Excerpt
from judge_hook.judges.context.callers import untouched_callers
from judge_hook.judges.conversation import Conversation
from judge_hook.judges.panel import Panel
from judge_hook.judges.protocol import NEVER_FIRM, WHOLE, Caution, next_judge
from judge_hook.judges.scoring import score
from judge_hook.providers.base import NoModel


class _Held(NamedTuple):
    round: Round
    looked_up: Sequence[Excerpt] = ()


def hear_chunk(brief: Brief, panel: Panel, tests: AwaitTests) -> list[Round]:
    """Ask the judges about one chunk until it is settled."""
    callers = untouched_callers(brief.change, brief.chunk, brief.lookup_chars // 8)
    caution = caution_for(brief, panel.config.confirm, callers.may_exist)
    return _until_settled(brief, panel, caution, callers.excerpts, tests)


def hear_whole(
    first: Brief, excerpts: Sequence[Excerpt], panel: Panel, max_chars: int, tests: AwaitTests
) -> list[Round]:
    """Ask the judges whether the chunks of a large change fit together."""
    from judge_hook.judges.context.overview import overview

    lines = overview(excerpts, first.task_text, min(PREFERRED_CHARS, max_chars) // 2)
    brief = first._replace(chunk=lines, part=WHOLE, notes=(), related=(), absent_names=())
    return _until_settled(
        brief, panel, Caution(panel.config.confirm), [], lambda: tests()._replace(doubts=())
    )


def _until_settled(
    brief: Brief, panel: Panel, caution: Caution, callers: Sequence[Excerpt], tests: AwaitTests
) -> list[Round]:
    rounds: list[Round] = []
    mode: Mode | None = panel.first_mode
    related = [*brief.related, *callers]
    while mode:
        told = (
            brief
            if mode == "quick"
            else brief._replace(related=related, notes=[*brief.notes, *tests().doubts])
        )
        held = _hold_round(panel, mode, told, rounds)
        rounds.append(set_aside(held.round, brief.decided.waivers))
        related = [*related, *held.looked_up]  # spares the tiebreaker the same look-ups
        news = tests()
        if news.doubts:
            caution = caution._replace(firm_accept=NEVER_FIRM)
        mode = None if news.blocks else next_judge(rounds, caution)
    return rounds


def _hold_round(panel: Panel, mode: Mode, brief: Brief, earlier: Sequence[Round]) -> _Held:
    """Run one judge's round on a chunk, and score it.

    There is a conversation for each sample, and for each dimension if the rubric asks them apart.
    """
    round_ = Round(
        model=panel.models[mode],
        mode=mode,
        round=len(earlier) + 1,
        chunk=brief.part,
        previous_rounds=[EarlierRound.model_validate(one, from_attributes=True) for one in earlier],
    )
    rubric = panel.rubric
    names = list(rubric.dimensions)
    groups = [[name] for name in names] if rubric.per_dimension else [names]
    forms = [panel.prompts.form(mode, brief, rubric, group) for group in groups]
    samples = range(panel.config.repeats or rubric.repeats)
    try:
        conversations = [
            Conversation(panel, mode, brief, form, earlier, sample) for sample in samples for form in forms
        ]
    except NoModel as missing:
        round_.fault = Fault(code=missing.code, message=str(missing))
        return _Held(round_)

    opinions = run_all(Conversation.opinion, conversations)
    round_.model, *round_.other_models = dict.fromkeys(opinion.model for opinion in opinions)
    round_.usage = Usage.total(opinion.usage for opinion in opinions)
    round_.turns = max(opinion.turns for opinion in opinions)
    round_.lookups = [lookup for opinion in opinions for lookup in opinion.lookups]
    round_.requirements = list(opinions[0].requirements)
    round_.fault = next((opinion.fault for opinion in opinions if opinion.fault), None)
    replies = [opinion.reply for opinion in opinions if opinion.reply]
    if round_.fault:  # the other repeats or dimensions give no verdict, but what they found is shown
        round_.improvements = [defect for reply in replies for defect in reply.improvements]
    else:
        by_sample = [replies[start : start + len(forms)] for start in range(0, len(replies), len(forms))]
        score(round_, by_sample, rubric, brief.case, earlier)
    return _Held(round_, opinions[0].looked_up)
