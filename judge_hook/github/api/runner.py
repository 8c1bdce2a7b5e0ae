"""Talk to the Actions runner: its variables, annotations, the job's summary and the step's outputs."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode, printable, shorten
from judge_hook.render.formats import render
from judge_hook.render.points import Point, as_plain_text, points_of
from judge_hook.secrets.masking import mask
from judge_hook.store.files import write_atomically

NEW_REPLIES = "new-replies"
_ANNOTATIONS_PER_LEVEL = 10  # the runner drops the rest
_MAX_MESSAGE_CHARS = 3000
_MAX_SUMMARY_BYTES = 1_000_000
_COMMANDS = {"error": "error", "review": "warning", "note": "notice", "minor": "notice"}
# The output that tells the Action to save a part of the store, and that part's files.
_STORE_PARTS = {
    NEW_REPLIES: "cache/*",
    "new-calibration": "calibration/*",
    "new-downloads": "downloads/made-for",
    "new-log": "verdicts.jsonl",
    "new-model": "models/*/snapshots/**/*.gguf",  # Hugging Face puts only whole files there
}


def variable(name: str) -> str:
    """The value of a variable that the runner always sets."""
    value = os.environ.get(name, "").strip()
    if not value:
        raise JudgeError(f"{name} is not set; `github` runs in GitHub Actions, and `check` anywhere else")
    return value


def event_payload() -> object:
    """Read the JSON of the event that started the workflow."""
    path = variable("GITHUB_EVENT_PATH")
    try:
        return json.loads(decode(Path(path).read_bytes()))
    except ValueError as error:
        raise JudgeError(f"the event in {path} is not valid JSON: {error}") from None


def command(name: str, message: str, **properties: object) -> str:
    """Format a workflow command, such as `::warning::...`, escaped so that no text can break out of it."""
    listed = ",".join(f"{key}={_escaped_property(str(value))}" for key, value in properties.items() if value)
    head = f"{name} {listed}".strip()
    return f"::{head}::{_escaped(shorten(mask(message), _MAX_MESSAGE_CHARS))}"


def _escaped(text: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in text.split("\n"))


def _escaped_property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")


def annotations(outcome: Outcome) -> Iterator[str]:
    """Yield the workflow commands that show the findings and defects at their lines."""
    if outcome.override and outcome.verdict == "accept":
        return
    counts: Counter[str] = Counter()
    for point in points_of(outcome):
        name = _COMMANDS.get(point.level)
        if not name:
            continue
        if name == "error" and outcome.shadow and point.rule != "secret":
            name = "warning"
        counts[name] += 1
        if counts[name] <= _ANNOTATIONS_PER_LEVEL:
            yield _annotation(name, point, outcome.head)


def _annotation(name: str, point: Point, head: str | None) -> str:
    message = as_plain_text(point if point.is_proven else point._replace(listings=()))
    line = point.line if point.file and point.commit in (None, head) else None
    return command(name, message, file=point.file, line=line, title=f"Judge: {point.rule}")


def write_summary(reports: Sequence[str]) -> None:
    """Add as many of these Markdown texts to the job's summary as fit."""
    room = _MAX_SUMMARY_BYTES
    fitting = []
    for report in reports:
        text = f"{report}\n\n"
        if len(text.encode()) <= room:
            fitting.append(text)
            room -= len(text.encode())
    _append("GITHUB_STEP_SUMMARY", "".join(fitting))


def write_outcome(outcome: Outcome, store: Path) -> None:
    """Set the Action's outputs, and write the files that two of them name."""
    outputs: dict[str, object] = {
        "verdict": outcome.verdict,
        "reasons": ",".join(outcome.reasons),
        "average": "" if outcome.average is None else outcome.average,
    }
    for name, format_name in (("outcome-file", "json"), ("sarif-file", "sarif")):
        path = store / "outcomes" / f"{outcome.run_id}.{format_name}"
        write_atomically(path, render(format_name, [outcome]).encode())
        outputs[name] = path
    write_outputs(outputs)


def store_contents(store: Path) -> dict[str, dict[Path, int]]:
    """The modification times of the store's files, grouped by the part of the store that they are in.

    A part that differs after the run has to be saved.
    """
    return {name: _times_of(store.glob(pattern)) for name, pattern in _STORE_PARTS.items()}


def _times_of(paths: Iterable[Path]) -> dict[Path, int]:
    times = {}
    for path in paths:
        with suppress(FileNotFoundError):  # the cache is pruned in the background
            facts = path.stat()
            if facts.st_size:
                times[path] = facts.st_mtime_ns
    return times


def write_outputs(outputs: Mapping[str, object]) -> None:
    """Set outputs of the step."""
    _append("GITHUB_OUTPUT", "".join(f"{name}={printable(str(value))}\n" for name, value in outputs.items()))


def _append(variable_name: str, text: str) -> None:
    path = os.environ.get(variable_name)
    if path:
        with open(path, "a", encoding="utf-8", newline="\n") as file:
            file.write(text)
