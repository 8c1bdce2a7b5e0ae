"""Paths outside what the task may touch."""

from collections.abc import Iterator

from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Subject

NAME = "scope"


def check(subject: Subject) -> Iterator[Finding]:
    if subject.change.is_answer:
        return
    # The config's scope leaves the config itself open, or nobody could ever widen it.
    scopes = [(subject.config.rules.scope, subject.gate_files), (subject.case.expected_constraints.scope, ())]
    paths = dict.fromkeys(path for file in subject.change.files for path in (file.old_path, file.path))
    for globs, exempt in scopes:
        is_inside = glob_matcher(
            glob.replace("./", "/", 1) if glob.startswith("./") else glob for glob in globs
        )
        for path in paths if globs else ():
            if not is_inside(path) and path not in exempt:
                yield Finding(
                    rule=NAME,
                    severity="block",
                    path=path,
                    message=f"this path is outside what the task may touch ({', '.join(globs)})",
                    fix="undo the change to this file",
                )
