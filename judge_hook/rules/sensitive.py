"""Changes that a person should see, however good a model finds them."""

import re
from collections.abc import Callable, Iterator

from judge_hook.diffs import FileChange
from judge_hook.globs import glob_matcher
from judge_hook.records import Finding
from judge_hook.rules.subject import Subject

NAME = "sensitive"
_GATE_FILE = re.compile(r"(?:^|/)(?:\.judge\.toml|CODEOWNERS)$|^\.judge/")
_RUNS_THE_GATE = re.compile(
    r"^\.pre-commit-config\.ya?ml$|^\.github/workflows/|^\.(?:claude|codex|gemini|cursor)/.*json$"
)
_NAMES_THE_GATE = re.compile(r"judge", re.I)
_HIDES_CODE = re.compile(r"linguist-generated")
_CRITICAL = re.compile(
    r"(?:^|/)(?:auth[nz]?|authentication|authorization|oauth2?|sso|rbac|iam|crypto|payments?|compliance)(?:/|\.\w+$)",
    re.I,
)
_NOT_LIVE = re.compile(r"(?:^|/)(?:tests?|specs?|docs?|examples?)/|\.(?:md|rst|txt)$", re.I)


def check(subject: Subject) -> Iterator[Finding]:
    is_listed = glob_matcher(subject.config.sensitive)
    for file in subject.change.files:
        if why := _why(subject, file, is_listed):
            yield Finding(rule=NAME, severity="review", path=file.path, message=why)


def _why(subject: Subject, file: FileChange, is_listed: Callable[[str], bool]) -> str | None:
    paths = {file.path, file.old_path}
    if any(_is_gate_file(subject, file, path) for path in paths):
        return "this changes the gate's own set-up"
    if any(map(is_listed, paths)):
        return "the config lists this path as sensitive"
    if not file.skipped and any(_CRITICAL.search(path) and not _NOT_LIVE.search(path) for path in paths):
        return "the path suggests security- or compliance-critical code"
    return None


def _is_gate_file(subject: Subject, file: FileChange, path: str) -> bool:
    if _GATE_FILE.search(path) or any(f"{path}/".startswith(f"{own}/") for own in subject.gate_files):
        return True
    if _RUNS_THE_GATE.search(path):
        return any(_NAMES_THE_GATE.search(row) for hunk in file.hunks for row in hunk.rows)
    return path.endswith(".gitattributes") and bool(_HIDES_CODE.search(file.added_text))
