"""Text that the work must not bring in."""

from collections.abc import Iterator

from judge_hook.records import Finding
from judge_hook.rules.subject import Subject, quoted

NAME = "must-not-include"


def check(subject: Subject) -> Iterator[Finding]:
    listed = subject.config.rules.must_not_include + subject.case.expected_constraints.must_not_include
    if not (forbidden := [text for text in dict.fromkeys(listed) if text.strip()]):
        return
    for file in subject.change.judged:
        if file.path in subject.gate_files:  # the config has to spell the text out
            continue
        added, removed = file.added_text.casefold(), file.removed_text.casefold()
        for text in forbidden:
            needle = text.casefold()
            if added.count(needle) <= removed.count(needle):  # it was only moved or edited
                continue
            old = {line.text.strip() for line in file.removed}
            holders = [line for line in file.added if needle.split("\n")[0] in line.text.casefold()]
            line = next((line for line in holders if line.text.strip() not in old), holders[0])
            yield Finding(
                rule=NAME,
                severity="block",
                reason=f"forbidden:{text}",
                path=file.path,
                line=line.number,
                quote=quoted(line.text),
                message=f"the text {text!r} is forbidden",
                fix="remove it",
            )
