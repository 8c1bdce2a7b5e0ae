"""Changes to the gate itself. They always need a person, whatever the settings say."""

import re
from collections.abc import Iterator
from posixpath import basename, normpath

from judge_hook.core.change import FileChange
from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Subject

_HOOK_PLACES = (".pre-commit-config.y", ".github/workflows/", ".husky/", ".githooks/")
_AGENT_PLACES = (".claude/", ".codex/", ".gemini/", ".cursor/")


def check(subject: Subject) -> Iterator[Finding]:
    schemas = {normpath(entry.json_schema) for entry in subject.config.rules.required if entry.json_schema}
    own = tuple(f"{path}/" for path in (".judge", *subject.gate_files, *schemas))
    for file in subject.change.files:
        if any(_is_gate_file(subject, file, path, own) for path in {file.path, file.old_path}):
            message = "this changes the gate's own set-up"
            yield Finding(rule="sensitive", severity="review", path=file.path, message=message)


def edits_config(subject: Subject) -> bool:
    return any(file.path in subject.gate_files for file in subject.change.files)


def _is_gate_file(subject: Subject, file: FileChange, path: str, own: tuple[str, ...]) -> bool:
    if basename(path) in (".judge.toml", "CODEOWNERS") or f"{path}/".startswith(own):
        return True
    if path.startswith(_HOOK_PLACES) or (
        path.startswith(_AGENT_PLACES) and path.endswith((".json", ".toml"))
    ):
        # `if: false` far from the step that names Judge switches it off as well.
        texts = [subject.change.old_text(file) or "", *(row for hunk in file.hunks for row in hunk.rows)]
        return any(re.search("(?i)judge", text) for text in texts)
    return path.endswith(".gitattributes") and "linguist-generated" in file.added_text
