"""Text that the work must not bring in."""

from collections.abc import Iterator

from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Source
from judge_hook.secrets.masking import mask

NAME = "must-not-include"


def check_file(source: Source) -> Iterator[Finding]:
    subject, file = source.subject, source.file
    if file.path in subject.gate_files:  # the config has to spell the text out
        return
    listed = subject.config.rules.must_not_include + subject.case.expected_constraints.must_not_include
    added, removed = file.added_text.casefold(), file.removed_text.casefold()
    for text in filter(str.strip, dict.fromkeys(listed)):
        needle = text.casefold()
        if added.count(needle) <= removed.count(needle):  # it was only moved or edited
            continue
        start = needle.strip("\n").split("\n")[0]
        fresh, every = (
            [line for line in lines if start in line.text.casefold()] for lines in (source.fresh, file.added)
        )
        for line in fresh or every:
            finding = source.finding(NAME, "block", line, f"the text {text!r} is forbidden", "remove it")
            yield finding.model_copy(update={"reason": mask(f"forbidden:{text}")})
