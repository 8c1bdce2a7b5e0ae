"""How often does `test-failure` stop real work? Judges a clone's last commits, with no model.

    python -m benchmarks.running_history CLONE [--commits 50] [--test COMMAND] [--seconds 60]

Install the project's dependencies in the clone first. Its tests run only in the sandbox, with the
command that `init` would offer. Commits that change no code are passed over. Every block is printed
with its output, so that each can be read.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace

from judge_hook.config.rules import RUN_RULES
from judge_hook.config.run import RunConfig, tests_seconds
from judge_hook.core.text import one_line, printable
from judge_hook.decide import History
from judge_hook.evidence.suite.nearest import is_code
from judge_hook.gate import conclude, screen
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from judge_hook.git.task import Task, case_for
from judge_hook.onboarding.check_run import committed_commands
from judge_hook.setup import load_setup

_NOTE_CHARS = 300


def commits_with_code(repository, newest):
    """Yield each commit that changes code, the newest first, with its change."""
    for commit in repository.text("rev-list", "--no-merges", "--min-parents=1", newest).split():
        change = range_change(repository, f"{commit}~..{commit}")
        if any(is_code(file.path) for file in change.files):
            yield commit, change


def setup_for(repository, command, seconds):
    """Settings under which the tests get this many seconds for each commit."""
    flags = {"model": "none", "timeouts": {"hook": seconds / tests_seconds(1)}}
    return replace(load_setup(repository, flags=flags, cache=False), run_config=RunConfig(test=command))


def report(commit, outcome, seconds):
    """Print what the tests said of one commit, and return a word for it."""
    tests = outcome.execution.tests if outcome.execution else None
    if not tests:
        print(f"{commit[:10]} not run ({', '.join(outcome.reasons)})")
        return "not run"
    findings = [finding for finding in outcome.findings if finding.rule in RUN_RULES]
    is_blocked = any(finding.severity == "block" for finding in findings)
    word = "blocked" if is_blocked else tests.status
    print(f"{commit[:10]} {word}: {tests.passed} passed, {tests.failed} failed, {seconds:.1f} s {tests.why}")
    for finding in findings:
        print(printable(f"    {finding.severity} {finding.rule}: {one_line(finding.message, _NOTE_CHARS)}"))
        if finding.severity == "block" and finding.test:
            for line in finding.test.output.splitlines():
                print(printable(f"        {line}"))
    return word


def main():
    """Judge the commits, and print how many ended in each way."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone")
    parser.add_argument("--commits", type=int, default=50, help="how many to run the tests for")
    parser.add_argument("--newest", default="HEAD", help="the commit to go back from")
    parser.add_argument("--test")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()

    repository = Repository(arguments.clone)
    found = [commands.test for commands in committed_commands(repository)]
    if not arguments.test and not found:
        parser.error("no test command was found: give one with --test")
    setup = setup_for(repository, arguments.test or found[0], arguments.seconds)
    endings = Counter()
    for commit, change in commits_with_code(repository, arguments.newest):
        began = time.monotonic()
        outcome = conclude(screen(case_for(change, Task(), "main"), setup), setup, History(), None)
        endings[report(commit, outcome, time.monotonic() - began)] += 1
        if endings.total() - endings["not run"] >= arguments.commits:
            break
    print(", ".join(f"{count} {word}" for word, count in endings.most_common()))


if __name__ == "__main__":
    main()
