"""Gather what each chunk's judges are told besides the chunk itself."""

from collections.abc import Sequence

from judge_hook.config import Config
from judge_hook.core.change import Change, Files
from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Case, ChangeCase, Finding
from judge_hook.evidence.scripts import ScriptRunner
from judge_hook.judges.brief import Brief
from judge_hook.judges.chunks import Chunk
from judge_hook.judges.context.described import described_code
from judge_hook.judges.context.guidance import ChunkGuidance, Guidance, path_rules_for
from judge_hook.judges.visible import visible_change

_CHARS_PER_TOKEN = 4
_MAX_DESCRIBED_CHARS = 6000


def briefs_for(
    case: Case,
    change: Change,
    chunks: Sequence[Chunk],
    findings: Sequence[Finding],
    config: Config,
    policy: Files,
    max_chars: int,
    runner: ScriptRunner | None,
) -> list[Brief]:
    """Make a brief for each chunk. Nothing that `exclude` names can be reached through one."""
    is_excluded = glob_matcher(config.exclude)
    change = visible_change(change, is_excluded)
    guidance = Guidance(config.guidance, policy, is_excluded)
    old_paths = {file.path: file.old_path for file in change.files}
    path_tables = [] if change.is_answer else config.paths
    notes = [finding for finding in findings if finding.severity == "note"]
    room = min(config.context_tokens * _CHARS_PER_TOKEN, max_chars // 2)
    guidance_chars = room // 2 if isinstance(case, ChangeCase) else 0
    briefs = []
    for part, chunk in enumerate(chunks, 1):
        told = guidance.for_chunk(chunk, guidance_chars) if guidance_chars else ChunkGuidance()
        described = described_code(change, chunk, min(room // 4, _MAX_DESCRIBED_CHARS))
        brief = Brief(
            case=case,
            change=change,
            chunk=chunk,
            part=part,
            parts=len(chunks),
            notes=notes,
            related=described.excerpts,
            absent_names=described.absent_names,
            guidance=told.text,
            guidance_notes=told.notes,
            path_rules=path_rules_for(chunk, path_tables, old_paths),
            lookup_chars=room,
            runner=runner,
        )
        briefs.append(brief)
    return briefs
