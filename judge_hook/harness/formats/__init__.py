"""The formats of `eval`. Imports no library until one is used."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judge_hook.harness.results import Report

BY_SUFFIX = {".txt": "text", ".json": "json", ".md": "markdown", ".xml": "junit", ".html": "html"}


def render(name: str, report: "Report", color: bool = False) -> Iterable[str]:
    """Write a report in the named format, in pieces."""
    if name == "json":
        from judge_hook.harness.stored import to_json

        return to_json(report)
    if name == "markdown":
        from judge_hook.harness.formats.text import to_markdown

        return [to_markdown(report)]
    if name == "html":
        from judge_hook.harness.formats.page import to_html

        return [to_html(report)]
    if name == "junit":
        from judge_hook.harness.formats.junit import to_junit

        return [to_junit(report)]
    from judge_hook.harness.formats.text import to_text

    return [to_text(report, color)]
