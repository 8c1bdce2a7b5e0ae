"""Say how far a batch has come, while it has no report yet."""

import json
from pathlib import Path

from judge_hook.core.text import plural, printable
from judge_hook.harness.batch import Batch


def waiting_json(batch: Batch) -> str:
    """Describe a waiting batch for `--format json`."""
    fields = {
        "schema_version": 1,
        "kind": "batch",
        "status": "waiting",
        "waiting": batch.waiting,
        "written": batch.written,
        "model": batch.model,
    }
    return json.dumps(fields, indent=2)


def waiting_text(batch: Batch, requests_file: Path | None) -> str:
    """Describe a waiting batch and its next step, in one line."""
    if not batch.written:
        waiting = plural(batch.waiting, "request")
        return f"judge: {waiting} still unanswered; write them out with --export-requests FILE"
    text = f"wrote {plural(batch.written, 'request')} for {batch.model} to {requests_file}"
    if batch.waiting > batch.written:
        text += f" ({batch.waiting - batch.written:,} more follow)"
    return printable(f"judge: {text}; run them, and pass the engine's output to --import-replies")
