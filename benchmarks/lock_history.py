"""What `lock-file` says of real updates: python -m benchmarks.lock_history COMMITS REPOSITORY..."""

import sys
import time
from collections import Counter
from posixpath import basename

from judge_hook.config import load_config
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Case
from judge_hook.git.names import LOCK_FILES, is_named_as_lock_file
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from judge_hook.rules import Subject, lock_file


def measure(folder: str, count: int) -> None:
    """Print each finding on the last commits that touch a lock file, and then the totals."""
    repository = Repository(folder)
    paths = [f":(glob)**/{name}" for name in LOCK_FILES]
    commits = repository.text("rev-list", "--no-merges", f"--max-count={count}", "HEAD", "--", *paths)
    case, config = Case(input="", model_output=""), load_config(b"", "", {})
    kinds, seconds, reviewed = Counter[str](), [], 0
    for commit in commits.split():
        try:
            change = range_change(repository, commit)
            began = time.process_time()
            found = lock_file.check(Subject(case, change, config))
            findings = [finding for finding in found if finding.severity != "note"]
        except JudgeError:  # a clone that lacks some old file
            continue
        seconds.append(time.process_time() - began)
        kinds.update({basename(file.path) for file in change.files if is_named_as_lock_file(file.path)})
        reviewed += bool(findings)
        for finding in findings[:2]:
            print(f"  {commit[:9]} {finding.path}:{finding.line} {finding.message}")
    if seconds:
        median = sorted(seconds)[len(seconds) // 2]
        print(
            f"{folder}: {reviewed} of {len(seconds)} to review; median {median * 1000:.0f} ms; {dict(kinds)}"
        )


if __name__ == "__main__":
    for name in sys.argv[2:]:
        measure(name, int(sys.argv[1]))
