"""The `report` command: read the logs, sum them up, and write that in a format."""

from pathlib import Path

from judge_hook.audit.report.document import describe
from judge_hook.audit.report.lists import opened_on_a_page
from judge_hook.audit.report.reading import Logs
from judge_hook.audit.report.summary import summarise
from judge_hook.audit.sources import Sources
from judge_hook.core.programs import own_command
from judge_hook.render.console import LiveProgress
from judge_hook.render.document_text import as_markdown, as_text
from judge_hook.render.html import as_html

# A page or a job summary is read on other machines, where this one's paths mean nothing.
_COMMAND_ELSEWHERE = "judge-hook"


def report(sources: Sources, format_name: str, color: bool = False) -> str:
    """Write the report in one of `text`, `json`, `markdown` and `html`."""
    with LiveProgress() as progress:
        progress.status("reading the logs")
        logs = Logs(sources.files, sources.thesaurus, sources.since)
        backtests = Logs(_backtest_files(sources), sources.thesaurus, sources.since)
    summary = summarise(logs, sources.notes, backtests.runs)
    if format_name == "json":
        return summary.model_dump_json(indent=2)
    if format_name == "html":
        opened = opened_on_a_page(summary)
        outcomes = backtests.outcomes(opened) | logs.outcomes(opened)
        return as_html(describe(summary, _COMMAND_ELSEWHERE, outcomes))
    if format_name == "markdown":
        return as_markdown(describe(summary, _COMMAND_ELSEWHERE))
    return as_text(describe(summary, own_command()), color)


def _backtest_files(sources: Sources) -> list[Path]:
    log = sources.backtest_log
    return [log.path] if log and log.path.exists() else []
