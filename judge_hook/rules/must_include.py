"""Find required text that the work does not add."""

import unicodedata
from collections.abc import Iterator

from judge_hook.core.records import ChangeCase, Finding
from judge_hook.rules.common.encodings import is_legacy
from judge_hook.rules.common.subject import Subject

NAME = "must-include"


def check(subject: Subject) -> Iterator[Finding]:
    """Look for each required text in all that the change adds."""
    case, files = subject.case, subject.change.judged
    required = list(subject.config.rules.must_include) if files else []
    if not isinstance(case, ChangeCase) or case.whole:
        required += case.expected_constraints.must_include
    if not required:
        return
    added = _comparable("\n".join(file.added_text for file in files))
    for text in dict.fromkeys(required):
        if _comparable(text) in added:
            continue
        # It may be there, in a file whose letters beyond ASCII could not be read.
        is_doubtful = not text.isascii() and is_legacy(added)
        yield Finding(
            rule=NAME,
            severity="review" if is_doubtful else "block",
            reason=f"missing:{text}",
            message=f"the required text {text!r} is not in what the change adds",
            fix="add it, in a file saved as UTF-8" if is_doubtful else "add it",
        )


def _comparable(text: str) -> str:
    """Remove the differences of letter case, line endings and the way that accents are stored."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n")).casefold()
