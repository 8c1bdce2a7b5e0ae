"""Send a lock file to review if it fetches from a new place, or pins other content for the same version.

No judge reads lock files, so this rule is all that stands between one and an accept.
"""

from collections.abc import Iterator

from judge_hook.core.change import EXCLUDED, FileChange
from judge_hook.core.records import Finding
from judge_hook.git.names import is_checked_lock_file
from judge_hook.rules.common.subject import Subject


def check(subject: Subject) -> Iterator[Finding]:
    """Check the lock files of a change. Their readers are loaded only if it has any."""
    files = [file for file in subject.change.files if _is_checked(file)]
    if files:
        from judge_hook.rules.common.locks.comparison import compare_locks

        yield from compare_locks(subject, files)


def _is_checked(file: FileChange) -> bool:
    return is_checked_lock_file(file.path) and file.skipped != EXCLUDED
