"""Find changes to paths outside what the task may touch."""

from collections.abc import Iterable, Iterator

from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Subject

NAME = "scope"


def check(subject: Subject) -> Iterator[Finding]:
    """Report changed paths, old and new, that lie outside the config's scope or the case's."""
    if subject.change.is_answer:
        return
    paths = dict.fromkeys(path for file in subject.change.files for path in (file.old_path, file.path))
    # The config's scope leaves the config itself open, or nobody could ever widen it.
    not_the_gates = (path for path in paths if path not in subject.gate_files)
    yield from _outside(subject.config.rules.scope, not_the_gates, "widen [rules] scope")
    yield from _outside(subject.case.expected_constraints.scope, paths, "widen the case's scope")


def _outside(globs: list[str], paths: Iterable[str], way_past: str) -> Iterator[Finding]:
    if not globs:
        return
    is_inside = glob_matcher(glob.removeprefix(".") if glob.startswith("./") else glob for glob in globs)
    for path in paths:
        if not is_inside(path):
            yield Finding(
                rule=NAME,
                severity="block",
                path=path,
                message=f"this path is outside what the task may touch ({', '.join(globs)})",
                fix="undo the change to this file",
                way_past=f"if the task needs it, {way_past}",
            )
