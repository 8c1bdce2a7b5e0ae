"""Check the syntax of the Python in a notebook's code cells."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import dedent
from typing import Any

from judge_hook.core.change import Files
from judge_hook.git.notebooks import cell_lines
from judge_hook.rules.common.parsing.damage import damage_in
from judge_hook.rules.common.parsing.examine import first_objection, problem_in
from judge_hook.rules.common.parsing.problem import Code, Problem

# A cell magic, a pasted session, or a command that is continued: such a cell is not checked.
_NOT_PYTHON = r"(?m)\A\s*+%%|^[ \t]*+(?:>>>|In \[|%%\w|[%!].*\\$|%\w.*[,(\[{]$)"
# IPython's own lines: magics, shell commands, help, and commands typed without `%`.
_IPYTHON_LINE = r"""(?mx)^([ \t]*+)(?:
    [%!?].* | [\w.,\ ]++=[ \t]*+[%!].* | [\w.*]++\?\??
    | (?:pip|conda|ls|cd|cat|run|mkdir|rm|cp|mv|env|time|timeit|matplotlib)\ [^\s=(].*
)$"""
_MEANT_TO_FAIL = ("raises-exception", "skip-execution")


def broken_cells(text: str, path: str, project: Files | None, before: str = "") -> Iterator[Problem]:
    """Find the new or edited cells that do not parse, each at its line in the notebook's file.

    Only unpaired brackets are certain. A notebook may well hold an exercise with a gap to fill in.
    """
    unchanged = {source for source, _ in _python_cells(before)}
    for source, numbers in _python_cells(text):
        if source in unchanged or re.search(_NOT_PYTHON, source):
            continue
        as_typed = Code("python", path, dedent(source), project)
        if not first_objection(as_typed):
            continue
        code = as_typed._replace(text=re.sub(_IPYTHON_LINE, r"\1pass", as_typed.text))
        problem = problem_in(code)
        if not problem or not problem.is_certain:
            continue
        line = numbers[min(problem.line, len(numbers)) - 1]
        # A line that starts with `%` or `!=` may go on with an expression, and close its bracket.
        is_cut_off = damage_in(code) and not _pairs_up(source)
        yield Problem(line, problem.message, "certain" if is_cut_off else "doubtful")


def _pairs_up(source: str) -> bool:
    return all(source.count(opening) == source.count(closing) for opening, closing in ("()", "[]", "{}"))


def _python_cells(text: str) -> Iterator[tuple[str, list[int]]]:
    """Yield each cell that should be valid Python, with the file's line number for each of its lines."""
    lines = cell_lines(text)
    if not lines:
        return
    notebook = json.loads(text)
    if not _is_python(notebook.get("metadata", {})):
        return
    content = (line for line in lines if line.cell and not line.is_heading)
    for index, group in groupby(content, key=lambda line: line.cell):
        own = list(group)
        if _should_run(notebook["cells"][index - 1]):
            yield "".join(f"{line.text}\n" for line in own), [line.number for line in own]


def _is_python(metadata: dict[str, Any]) -> bool:
    """Whether the kernel is Python's. Those of Sage, xonsh and the like have syntax of their own."""
    kernel = metadata.get("kernelspec", {})
    return kernel.get("language") == "python" or kernel.get("name") in ("python", "python3")


def _should_run(cell: dict[str, Any]) -> bool:
    """Whether this is a code cell that is neither marked as failing nor in another language."""
    metadata = json.dumps(cell.get("metadata", {}))
    if any(word in metadata for word in (*_MEANT_TO_FAIL, '"languageId"', '"sql')):
        return False
    outputs = cell.get("outputs")
    shows_error = isinstance(outputs, list | tuple) and any(_is_error(output) for output in outputs)
    return cell.get("cell_type") == "code" and not shows_error


def _is_error(output: object) -> bool:
    return isinstance(output, dict) and output.get("ename") in ("SyntaxError", "IndentationError")
