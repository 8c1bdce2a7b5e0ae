"""Text that the work has to add."""

from collections.abc import Iterator

from judge_hook.core.records import ChangeCase, Finding
from judge_hook.rules.common.subject import Subject

NAME = "must-include"


def check(subject: Subject) -> Iterator[Finding]:
    case, files = subject.case, subject.change.judged
    required = list(subject.config.rules.must_include) if files else []
    if not isinstance(case, ChangeCase) or case.whole:
        required += case.expected_constraints.must_include
    if not required:
        return
    added = "\n".join(file.added_text for file in files).casefold()
    for text in dict.fromkeys(required):
        if text.casefold() not in added:
            yield Finding(
                rule=NAME,
                severity="block",
                reason=f"missing:{text}",
                message=f"the required text {text!r} is not in what the change adds",
                fix="add it",
            )
