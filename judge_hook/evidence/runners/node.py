"""Node's own runner, `node --test`. Into a file it writes TAP up to Node 22, and a list for people since."""

import re
from collections.abc import Iterator
from textwrap import dedent

from judge_hook.evidence.runners.report import Failure, Kind, Report, kind_in_javascript, runs_in, sections

_LAST_LINES = r"^[#ℹ] pass (\d{1,9})\n[#ℹ] fail \d+\n[#ℹ] cancelled \d+\n[#ℹ] skipped (\d{1,9})$"
_TAP_EVENT = r"^( *)(?:# Subtest: (.*)|not ok \d+ - (.*)|ok \d+ - .*)$"
_LISTED = r"^test at (.+):\d+:\d+\n✖ (.+?)(?: \([\d.]+ms\))?$"
_LIST_HEADING = "\n✖ failing tests:\n"
_FILE_NAME = r"\S+\.[cm]?[jt]sx?"


def read(output: str) -> Iterator[Report]:
    """Yield a report for each run of Node's runner."""
    for text, last_lines in runs_in(output, _LAST_LINES):
        if last_lines[0].startswith("#"):
            failures = list(_from_tap(text))
        else:
            after = re.split(_LAST_LINES, output[last_lines.end() :], maxsplit=1, flags=re.MULTILINE)[0]
            failures = list(_from_list(text, after.partition(_LIST_HEADING)[2]))
        yield Report(failures, int(last_lines[1]), int(last_lines[2]))


def _from_tap(text: str) -> Iterator[Failure]:
    names: list[str] = []
    earlier_text = text.partition("# Subtest: ")[0]
    for event, body in sections(text, _TAP_EVENT):
        indent, begun, failed = event.groups()
        if begun is not None:
            names[len(indent) // 4 :] = [begun]
            continue
        details, _, later_text = body.partition(f"\n{indent}  ...")
        if failed and not failed.endswith(" # TODO") and "'subtestsFailed'" not in details:
            printed = "\n".join(re.findall(r"(?m)^# (.*)", earlier_text))
            yield _of_tap([*names[: len(indent) // 4], failed], dedent(details), printed)
        earlier_text = later_text


def _of_tap(names: list[str], details: str, printed: str) -> Failure:
    if re.search(r"(?m)^exitCode: ", details):  # the file's process ended badly
        return Failure(names[-1], "build", printed, file=names[-1])
    place = re.search(r"(?m)^location: '(?:file:/*)?(.+):\d+:\d+'", details)
    file = place[1] if place else ""
    kind: Kind = "assertion" if re.search(r"(?m)^name: 'AssertionError'", details) else "error"
    output = re.sub(r"(?m)^(?:---|(?:duration_ms|type|location): .*)\n", "", details)
    return Failure(" › ".join(filter(None, [file, *names])), kind, output, names[-1], file)


def _from_list(text: str, listed: str) -> Iterator[Failure]:
    for heading, body in sections(listed, _LISTED):
        file, name = heading.groups()
        output = dedent(re.split(r"\n(?=\S)", body, maxsplit=1)[0]).strip()
        if re.fullmatch(_FILE_NAME, name) and output == "'test failed'":
            printed = re.split(r"(?m)^ *[✔✖▶﹣] .*\n", text.partition(f"✖ {name}")[0])[-1]
            yield Failure(file, "build", printed.strip("\n"), file=file)
        elif "# TODO" not in name:
            yield Failure(f"{file} › {name}", kind_in_javascript(output), output, name, file)
