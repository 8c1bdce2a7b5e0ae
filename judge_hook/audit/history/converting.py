"""Turn a log that another program wrote or saved into lines as Judge writes them."""

from datetime import UTC, datetime
from pathlib import Path

from judge_hook.audit.report.entries import UNDATED
from judge_hook.audit.report.reading import Logs
from judge_hook.audit.sources import Sources
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Entry, Mark, Override


def as_judge_would_write(path: Path, sources: Sources) -> list[bytes]:
    """Convert a whole log to lines in Judge's own format, reading it as `report` does.

    An undated entry gets the file's modification time.
    """
    if not path.is_file():
        raise JudgeError(f"{path} is not a file; save the log to one first")
    saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)

    def timestamp(time: datetime) -> str:
        return (saved_at if time == UNDATED else time).isoformat()

    logs = Logs([path], sources.thesaurus)
    outcomes = logs.outcomes(run.run_id for run in logs.runs)
    entries: list[Entry] = []
    for run in logs.runs:
        if run.run_id in outcomes:
            entries.append(outcomes[run.run_id].model_copy(update={"timestamp": timestamp(run.time)}))
    for decision in logs.decisions:
        kind = Mark if decision.kind == "mark" else Override
        entries.append(kind.model_validate(decision._asdict() | {"timestamp": timestamp(decision.time)}))
    return [entry.model_dump_json().encode() for entry in entries]
