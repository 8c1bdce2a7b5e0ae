"""`go test`, as text or with `-json`. Each package's tests come before the line that names it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from judge_hook.core.text import encodable
from judge_hook.evidence.runners.report import Failure, Kind, Report, runs_in, sections

# Only `go test` knows these flags. Without `-count`, a second run would repeat the first one's result.
BEFORE = 'export GOFLAGS="-test.v=true -count=1 $GOFLAGS"'

_PACKAGE_LINE = r"^(ok  |FAIL)\t(\S+)(.*)"
_EVENT = r"^(?: *--- (?P<word>PASS|FAIL|SKIP): (?P<ended>\S++).*|=== [A-Z]+ +(?P<running>\S*))$"
_ANY_PACKAGE = ""
_CRASH = r"(?m)^(?:panic|fatal error): "


def read(output: str) -> Iterator[Report]:
    """Yield a report for each package."""
    output = _as_text(output)
    errors = _compiler_errors(output) if " failed]" in output else {}
    for text, package_line in runs_in(output, _PACKAGE_LINE):
        word, package, ending = package_line.groups()
        if ending.endswith(" failed]"):
            yield Report([Failure(package, "build", errors.get(package) or errors.get(_ANY_PACKAGE, ""))])
            continue
        report = _of_package(package, text)
        if word == "FAIL" and not report.failures:  # it crashed outside a test, or was stopped
            report = report._replace(failures=[Failure(package, "build", text.strip("\n"))])
        yield report


def _as_text(output: str) -> str:
    """Turn the events of `-json` back into text, one package after another."""
    if '"Action":"' not in output:
        return output
    texts: dict[str, list[str]] = defaultdict(list)
    for line in output.split("\n"):
        package, text = "", f"{line}\n"
        with suppress(ValueError, AttributeError, RecursionError):
            event = json.loads(line)
            package, text = str(event.get("Package", "")), str(event.get("Output", ""))
        texts[package].append(encodable(text))
    return "".join(text for package in sorted(texts) for text in texts[package])


def _compiler_errors(output: str) -> dict[str, str]:
    """Extract each package's compiler errors from the output.

    A package that has none imports one that did not compile, so `_ANY_PACKAGE` has all packages' errors.
    """
    blocks: dict[str, list[str]] = defaultdict(list)
    for name, errors in re.findall(r"(?m)^# (\S++).*\n((?:(?!# |ok  \t|FAIL|=== |--- ).+\n)+)", output):
        blocks[name.removesuffix("_test")].append(errors)
        blocks[_ANY_PACKAGE].append(errors)
    return {package: "".join(dict.fromkeys(listed)).strip("\n") for package, listed in blocks.items()}


def _of_package(package: str, text: str) -> Report:
    words: dict[str, str] = {}
    printed: dict[str, list[str]] = defaultdict(list)
    for event, body in sections(text, _EVENT):
        printed[event["ended"] or event["running"]].append(re.sub(r"(?m)^(?:FAIL|PASS)$", "", body))
        if event["ended"]:
            words[event["ended"]] = event["word"]
    failed = [test for test, word in words.items() if word == "FAIL"]
    failed_by_a_subtest = {parent for test in failed for parent in _parents(test)}
    passed = [f"{package}.{test}" for test, word in words.items() if word == "PASS"]
    return Report(
        failures=[
            _failure(package, test, printed[test]) for test in failed if test not in failed_by_a_subtest
        ],
        passed=len(passed),
        skipped=list(words.values()).count("SKIP"),
        passed_ids=frozenset(passed),
    )


def _parents(test: str) -> list[str]:
    return [test[:position] for position, letter in enumerate(test) if letter == "/"]


def _failure(package: str, test: str, printed: list[str]) -> Failure:
    output = "\n".join(filter(str.strip, printed)).rstrip()
    kind: Kind = "error" if re.search(_CRASH, output) else "assertion"
    file = re.search(r"(?<![\w.-])[\w.-]+_test\.go", output)
    return Failure(f"{package}.{test}", kind, output, test.partition("/")[0], file[0] if file else "")
