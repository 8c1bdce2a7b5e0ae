"""Send changes to Judge's own set-up to review. They need a person, whatever the settings say."""

from collections.abc import Iterator
from posixpath import basename, normpath

from judge_hook.core.change import FileChange
from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Subject

_HOOK_PLACES = (
    ".pre-commit-config.y",
    ".github/workflows/",
    ".husky/",
    ".githooks/",
    "lefthook",
    ".lefthook",
)
_AGENT_PLACES = (".claude/", ".codex/", ".gemini/", ".cursor/")


def check(subject: Subject) -> Iterator[Finding]:
    """Yield a finding for each file that sets up Judge, on either side of a rename."""
    required = subject.config.rules.required
    schemas = {normpath(entry.json_schema) for entry in required if entry.json_schema}
    own = tuple(f"{path}/" for path in (".judge", *subject.gate_files, *schemas))
    for file in subject.change.files:
        if any(_is_gate_file(subject, file, path, own) for path in {file.path, file.old_path}):
            message = "this changes the gate's own set-up"
            yield Finding(rule="sensitive", severity="review", path=file.path, message=message)


def edits_config(subject: Subject) -> bool:
    """Say whether the change edits the config, or a file that the config names."""
    return any(file.path in subject.gate_files for file in subject.change.files)


def _is_gate_file(subject: Subject, file: FileChange, path: str, own: tuple[str, ...]) -> bool:
    if basename(path) in (".judge.toml", "CODEOWNERS") or f"{path}/".startswith(own):
        return True
    is_agent_setting = path.startswith(_AGENT_PLACES) and path.endswith((".json", ".toml"))
    if is_agent_setting or path.startswith(_HOOK_PLACES):
        return _names_judge(subject, file)
    return path.endswith(".gitattributes") and "linguist-generated" in _brought_in(subject, file)


def _names_judge(subject: Subject, file: FileChange) -> bool:
    """Say whether the file mentions Judge, before or after the change.

    The whole file counts, since `if: false` far from Judge's step switches it off as well.
    """
    texts = [subject.change.old_text(file) or "", *(row for hunk in file.hunks for row in hunk.rows)]
    return any("judge" in text.lower() for text in texts)


def _brought_in(subject: Subject, file: FileChange) -> str:
    """Return the text that is new at this path: the added lines, or the whole file if it was moved here."""
    whole = subject.change.new_text(file) if file.status == "renamed" else None
    return whole or file.added_text
