"""Maven, by the reports of its Surefire and Failsafe plugins."""

from collections.abc import Iterator

from judge_hook.evidence.runners.junit import printing, read_printed
from judge_hook.evidence.runners.report import Report

BEFORE = 'export MAVEN_ARGS="--offline --batch-mode $MAVEN_ARGS"'  # read since Maven 3.9
AFTER = printing(
    "maven", "pom.xml", ["target/surefire-reports/TEST-*.xml", "target/failsafe-reports/TEST-*.xml"]
)


def read(output: str) -> Iterator[Report]:
    """Yield a report for each test class."""
    return read_printed("maven", output)
