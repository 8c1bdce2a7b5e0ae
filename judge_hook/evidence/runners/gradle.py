"""Gradle, by the reports of its test tasks."""

from collections.abc import Iterator

from judge_hook.evidence.runners.junit import printing, read_printed
from judge_hook.evidence.runners.report import Report

AFTER = printing("gradle", "*.gradle*", ["build/test-results/*/TEST-*.xml"])


def read(output: str) -> Iterator[Report]:
    """Yield a report for each test class."""
    return read_printed("gradle", output)
