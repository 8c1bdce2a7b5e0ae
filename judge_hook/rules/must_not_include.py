"""Find forbidden text that the work brings in."""

from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Source, excuse_hint
from judge_hook.secrets.masking import mask

NAME = "must-not-include"


def check_file(source: Source) -> Iterator[Finding]:
    """Report each added line with a forbidden text, if the file now holds that text more often."""
    subject, file = source.subject, source.file
    if file.path in subject.gate_files:  # the config has to spell the text out
        return
    listed = subject.config.rules.must_not_include + subject.case.expected_constraints.must_not_include
    added, removed = file.added_text.casefold(), file.removed_text.casefold()
    for text in filter(str.strip, dict.fromkeys(listed)):
        wanted = text.casefold()
        if added.count(wanted) <= removed.count(wanted):  # it was only moved or edited
            continue
        first_line = wanted.strip("\n").split("\n")[0]
        for line in _holding(first_line, source.fresh) or _holding(first_line, file.added):
            message = f"the text {text!r} is forbidden"
            finding = source.finding(NAME, "block", line, message, "remove it", excuse_hint(NAME))
            yield finding.model_copy(update={"reason": mask(f"forbidden:{text}")})


def _holding(text: str, lines: list[Line]) -> list[Line]:
    return [line for line in lines if text in line.text.casefold()]
