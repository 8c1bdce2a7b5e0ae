"""Talking to the Actions runner: its variables, annotations, the job's summary and the step's outputs."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode, printable, shorten
from judge_hook.render.formats import render
from judge_hook.render.points import points_of
from judge_hook.secrets.masking import mask
from judge_hook.store.files import write_atomically

_ANNOTATIONS_PER_LEVEL = 10  # the runner drops the rest
_MAX_SUMMARY = 1_000_000
_COMMANDS = {"error": "error", "review": "warning", "note": "notice"}


def variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise JudgeError(f"{name} is not set; `github` runs in GitHub Actions, and `check` anywhere else")
    return value


def event_payload() -> object:
    path = variable("GITHUB_EVENT_PATH")
    try:
        return json.loads(decode(Path(path).read_bytes()))
    except ValueError as error:
        raise JudgeError(f"the event in {path} is not valid JSON: {error}") from None


def command(name: str, message: str, **properties: object) -> str:
    """A workflow command that no text in it can end."""
    listed = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
        if value
    )
    return f"::{f'{name} {listed}'.strip()}::{_escaped(shorten(mask(message), 3000))}"


def _escaped(text: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in text.split("\n"))


def annotations(outcome: Outcome) -> Iterator[str]:
    if outcome.override and outcome.verdict == "accept":
        return
    shown: Counter[str] = Counter()
    for point in points_of(outcome):
        if not (name := _COMMANDS.get(point.level)):
            continue
        if name == "error" and outcome.shadow and point.rule != "secret":
            name = "warning"
        shown[name] += 1
        if shown[name] <= _ANNOTATIONS_PER_LEVEL:
            message = "\n".join(filter(None, [point.message, point.fix and f"Fix: {point.fix}"]))
            line = point.line if point.file and point.commit in (None, outcome.head) else None
            yield command(name, message, file=point.file, line=line, title=f"Judge: {point.rule}")


def write_summary(reports: list[str]) -> None:
    text = ""
    for report in reports:
        if len(text.encode()) + len(report.encode()) < _MAX_SUMMARY:
            text += f"{report}\n\n"
    _append("GITHUB_STEP_SUMMARY", text)


def write_outcome(outcome: Outcome, store: Path) -> None:
    """The outputs, and the files that two of them name."""
    files = {"outcome-file": "json", "sarif-file": "sarif"}
    paths = {name: store / "outcomes" / f"{outcome.run_id}.{suffix}" for name, suffix in files.items()}
    for name, path in paths.items():
        write_atomically(path, render(files[name], [outcome]).encode())
    average = "" if outcome.average is None else outcome.average
    write_outputs(
        {"verdict": outcome.verdict, "reasons": ",".join(outcome.reasons), "average": average, **paths}
    )


def store_contents(store: Path) -> dict[str, set[tuple[Path, int]]]:
    """To tell which parts a run has added to, and so which the Action has to save."""
    parts = {"new-replies": "cache/*", "new-calibration": "calibration/*", "new-log": "verdicts.jsonl"}
    parts["new-model"] = "models/*/snapshots/**/*.gguf"  # Hugging Face puts only whole files there
    return {
        name: {(path, facts.st_mtime_ns) for path in store.glob(files) if (facts := path.stat()).st_size}
        for name, files in parts.items()
    }


def write_outputs(outputs: Mapping[str, object]) -> None:
    _append("GITHUB_OUTPUT", "".join(f"{name}={printable(str(value))}\n" for name, value in outputs.items()))


def _append(name: str, text: str) -> None:
    if path := os.environ.get(name):
        with open(path, "a", encoding="utf-8", newline="\n") as file:
            file.write(text)
