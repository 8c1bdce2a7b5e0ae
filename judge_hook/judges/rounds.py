"""Take a chunk, or the look at the whole, through the protocol. Context is gathered when first needed."""

from collections.abc import Sequence

from judge_hook.core.change import Files
from judge_hook.core.records import Mode, Round
from judge_hook.judges.chunks import PREFERRED_CHARS, Excerpt
from judge_hook.judges.context.guidance import guidance_for
from judge_hook.judges.context.related import has_untouched_callers, related_code
from judge_hook.judges.panel import Panel
from judge_hook.judges.prompt import WHOLE, Brief
from judge_hook.judges.protocol import Decision, next_step

Heard = tuple[list[Round], Decision]


def hear_chunk(brief: Brief, panel: Panel, policy: Files, context_chars: int) -> Heard:
    rounds: list[Round] = []
    step: Mode | Decision = panel.first_mode
    if step == "quick":
        rounds.append(panel.round(step, brief, []))
        step = next_step(rounds, panel.config.confirm)
        if step == Decision("accept") and has_untouched_callers(brief.change, brief.chunk):
            step = next_step(rounds, panel.config.confirm, suspect=True)
    if not isinstance(step, Decision) and brief.change.after:
        paths = [excerpt.path for excerpt in brief.chunk]
        guidance = guidance_for(paths, panel.config.guidance, policy, context_chars // 4)
        related = related_code(brief.change, brief.chunk, context_chars - len(guidance))
        brief = brief._replace(guidance=guidance, related=related)
    return _finish(brief, panel, rounds, step)


def hear_whole(first: Brief, excerpts: Sequence[Excerpt], panel: Panel, max_chars: int) -> Heard:
    from judge_hook.judges.context.overview import overview

    lines = overview(
        excerpts, f"{first.case.input} {first.case.acceptance}", min(PREFERRED_CHARS, max_chars) // 2
    )
    rounds, decision = _finish(first._replace(chunk=lines, part=WHOLE, notes=()), panel, [], panel.first_mode)
    # What seems to be missing may stand in a gap, so only a quoted mismatch can block.
    if decision.verdict == "reject" and not any(one.found_in == "change" for one in rounds[-1].improvements):
        decision = Decision("escalate", "ambiguous")
    return rounds, decision


def _finish(brief: Brief, panel: Panel, rounds: list[Round], step: Mode | Decision) -> Heard:
    while not isinstance(step, Decision):
        rounds.append(panel.round(step, brief, rounds))
        step = next_step(rounds, panel.config.confirm)
    return rounds, step
