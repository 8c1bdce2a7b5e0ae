"""Take a chunk, or the look at the whole, through the protocol. Context is gathered when first needed."""

from collections.abc import Sequence

from judge_hook.core.change import Files
from judge_hook.core.records import Mode, Round
from judge_hook.judges.chunks import PREFERRED_CHARS, Excerpt
from judge_hook.judges.context.guidance import guidance_for
from judge_hook.judges.context.related import has_untouched_callers, related_code
from judge_hook.judges.panel import Panel
from judge_hook.judges.prompt import Brief
from judge_hook.judges.protocol import WHOLE, next_judge


def hear_chunk(brief: Brief, panel: Panel, policy: Files, context_chars: int) -> list[Round]:
    """Ask the judges about one chunk until it is settled."""
    rounds: list[Round] = []
    mode: Mode | None = panel.first_mode
    if mode == "quick":
        rounds.append(panel.round(mode, brief, []))
        mode = next_judge(rounds, panel.config.confirm)
        if not mode and rounds[0].verdict == "accept" and has_untouched_callers(brief.change, brief.chunk):
            mode = next_judge(rounds, panel.config.confirm, suspect=True)
    if mode and brief.change.after:
        paths = [excerpt.path for excerpt in brief.chunk]
        guidance = guidance_for(paths, panel.config.guidance, policy, context_chars // 4)
        related = related_code(brief.change, brief.chunk, context_chars - len(guidance))
        brief = brief._replace(guidance=guidance, related=related)
    return _finish(brief, panel, rounds, mode)


def hear_whole(first: Brief, excerpts: Sequence[Excerpt], panel: Panel, max_chars: int) -> list[Round]:
    """Ask the judges whether the chunks of a large change fit together."""
    from judge_hook.judges.context.overview import overview

    task = f"{first.case.input} {first.case.acceptance}"
    lines = overview(excerpts, task, min(PREFERRED_CHARS, max_chars) // 2)
    return _finish(first._replace(chunk=lines, part=WHOLE, notes=()), panel, [], panel.first_mode)


def _finish(brief: Brief, panel: Panel, rounds: list[Round], mode: Mode | None) -> list[Round]:
    while mode:
        rounds.append(panel.round(mode, brief, rounds))
        mode = next_judge(rounds, panel.config.confirm)
    return rounds
