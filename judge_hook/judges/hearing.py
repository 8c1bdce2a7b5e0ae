"""Put a whole change before the panel: cut it, hear the chunks in parallel, and let the worst decide."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from judge_hook.core.change import Change, FileChange, Files
from judge_hook.core.records import Case, Finding, Round, Verdict
from judge_hook.core.text import plural
from judge_hook.core.threads import run_all
from judge_hook.git.diff import TOO_LARGE
from judge_hook.judges.chunks import Chunk, Excerpt, cut, excerpt_of, has_unreadable_line
from judge_hook.judges.context.enclosing import widened
from judge_hook.judges.panel import Panel
from judge_hook.judges.prompt import Brief, has_task
from judge_hook.judges.protocol import worst
from judge_hook.judges.rounds import hear_chunk, hear_whole
from judge_hook.providers.base import NoModel

MAX_TASK_CHARS = 100_000
_CHARS_PER_TOKEN = 4


class Ruling(NamedTuple):
    verdict: Verdict
    reasons: Sequence[str]
    unread: str | dict[str, str]  # why no judge read any file; or else each unread path, and why
    notes: Sequence[str] = ()
    rounds: Sequence[Round] = ()
    deciding: Round | None = None


def hear(case: Case, change: Change, findings: Sequence[Finding], panel: Panel, policy: Files) -> Ruling:
    try:
        max_chars = panel.chunk_chars()
    except NoModel as missing:
        return Ruling("escalate", ["no_model"], "no model", [str(missing)])
    if len(case.input) + len(case.acceptance) > MAX_TASK_CHARS:
        return _too_large(f"the task is longer than {MAX_TASK_CHARS:,} characters")
    unread = {file.path: TOO_LARGE for file in change.files if _is_too_large(file, max_chars)}
    files = [file for file in change.judged if file.path not in unread]
    budget = panel.config.max_chunks
    if not (cutting := _cut(change, files, budget, max_chars)):
        return _too_large(
            f"the change does not fit {plural(budget, 'chunk')} of {max_chars:,} characters: "
            "split it, list bulky files under `exclude`, or raise `max_chunks`"
        )

    excerpts, chunks = cutting
    evidence = [finding for finding in findings if finding.severity == "note"]
    briefs = [Brief(case, change, chunk, part, len(chunks), evidence) for part, chunk in enumerate(chunks, 1)]
    context_chars = min(panel.config.context_tokens * _CHARS_PER_TOKEN, max_chars // 2)
    hearings = [partial(hear_chunk, brief, panel, policy, context_chars) for brief in briefs]
    if len(chunks) > 1:
        hearings.append(partial(hear_whole, briefs[0], excerpts, panel, max_chars))
    heard = run_all(lambda hearing: hearing(), hearings)
    verdict = worst([decision.verdict for _, decision in heard])
    finals = [rounds[-1] for rounds, decision in heard if decision.verdict == verdict]
    reasons = [decision.reason for _, decision in heard if decision.reason and verdict == "escalate"]
    notes = [] if has_task(case) else ["no task was found, so the change was judged on its own terms"]
    if verdict == "reject":
        reasons = [reason for final in finals for reason in panel.rubric.reject_reasons(final.scores)]
    elif unread:
        verdict, reasons = "escalate", [*reasons, "too_large"]
        notes.append("a file or a line is too large to judge; if it is data, list it under `exclude`")
    for chunk, (rounds, _) in zip(chunks, heard, strict=False):
        if rounds[0].fault:
            unread |= {excerpt.path: "no valid reply" for excerpt in chunk}
    scored = [final for final in finals if final.average is not None]
    deciding = min(scored, key=lambda final: final.average or 0, default=None)
    return Ruling(verdict, reasons, unread, notes, [one for rounds, _ in heard for one in rounds], deciding)


def _cut(
    change: Change, files: list[FileChange], budget: int, max_chars: int
) -> tuple[list[Excerpt], list[Chunk]] | None:
    changed_chars = sum(len(file.added_text) + len(file.removed_text) for file in files)
    if not files or changed_chars > budget * max_chars:
        return None
    excerpts = [excerpt_of(widened(change, file)) for file in files]
    chunks = cut(excerpts, budget, max_chars)
    return (excerpts, chunks) if chunks else None


def _is_too_large(file: FileChange, max_chars: int) -> bool:
    return file.skipped == TOO_LARGE or (not file.skipped and has_unreadable_line(file, max_chars))


def _too_large(note: str) -> Ruling:
    return Ruling("escalate", ["too_large"], TOO_LARGE, [note])
