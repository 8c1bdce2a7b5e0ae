"""Ask a language's own parser, where it is installed, about a file.

The tool runs in an empty folder with next to no environment, so that no setting or
plug-in of the project reaches it. A program inside the repository is never used.
"""

import os
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from judge_hook.core import process
from judge_hook.core.programs import find_program
from judge_hook.rules.common.parsing.problem import Code, Problem
from judge_hook.rules.common.parsing.toolchains import TOOLS, Reading, Tool
from judge_hook.rules.common.parsing.versions import Version, declared_version, parse_version

_SECONDS = 10
# What the tools, and the version managers that stand in for them, need in order to start.
_PASSED_ON = "HOME USERPROFILE SYSTEMROOT JAVA_HOME RUSTUP_HOME CARGO_HOME".split()
# Tools cut short the source that they quote, and half a secret is not recognised for masking.
_EXCERPT = r"""(?<!\w)(?:"[^"]*+"?|'[^']*+'?|`[^`']*+[`']?)|\S{20,}"""
_LONGEST_EXCERPT = 10
_NO_DOWNLOADS = {"RUSTUP_AUTO_INSTALL": "0", "GOTOOLCHAIN": "local", "MISE_AUTO_INSTALL": "0"}


class Answer(NamedTuple):
    """What a tool said. No problem means that it parsed the file."""

    problem: Problem | None


class _Installed(NamedTuple):
    program: str
    version: Version
    search_path: str


def ask_installed_parser(code: Code) -> Answer | None:
    """Return the tool's answer, or None if there is no tool or it gives no clear answer.

    An objection is certain only if the tool is at least as new as the project's language.
    """
    tool = TOOLS.get(code.language)
    installed = tool and _find(tool, os.environ.get("PATH", ""), _work_tree())
    if not tool or not installed:
        return None
    answers = []
    for reading in tool.readings:
        answer = _read(code, tool, installed, reading)
        if answer == Answer(None):
            return answer
        answers.append(answer)
    problems = [answer.problem for answer in answers if answer and answer.problem]
    if len(problems) < len(answers):
        return None
    # The reading that gets furthest is the one that fits the file.
    problem = max(problems, key=lambda one: one.line)
    if installed.version >= (declared_version(code) or tool.latest_syntax):
        return Answer(problem)
    version = ".".join(map(str, installed.version))
    message = f"{problem.message} (by {Path(installed.program).stem} {version}, which may be too old)"
    return Answer(Problem(problem.line, message, "doubtful"))


def _read(code: Code, tool: Tool, installed: _Installed, reading: Reading) -> Answer | None:
    # Ruby obeys the options on a `#!` line, such as `-r`, even when it only checks syntax.
    text = re.sub(r"\A#!(?!\[).*", "", code.text).replace("\r\n", "\n")
    text = reading.frame.replace("{}", text)
    command = [installed.program, *reading.arguments.split()]
    finished = _run(command, installed.search_path, reading.file_name, text)
    if not finished:
        return None
    said = f"{finished.errors}\n{finished.output if finished.code else ''}".replace("\r\n", "\n")
    if error := re.search(tool.error, said, re.M):
        message = re.sub(_EXCERPT, _without_long_excerpt, error["message"])
        return Answer(Problem(max(int(error["line"]), 1), message, "certain"))
    return None if finished.code else Answer(None)


def _without_long_excerpt(excerpt: re.Match[str]) -> str:
    return excerpt[0] if len(excerpt[0]) <= _LONGEST_EXCERPT else "..."


@cache
def _find(tool: Tool, user_path: str, work_tree: Path) -> _Installed | None:
    """Find the tool and its version."""
    folders = [folder for folder in user_path.split(os.pathsep) if _is_outside(folder, work_tree)]
    search_path = os.pathsep.join(folders)
    for name in tool.programs:
        program = _trusted_program(name, work_tree)
        reporter = _trusted_program(tool.version_program or name, work_tree)
        # One from another folder may belong to another installation.
        if not program or not reporter or Path(program).parent != Path(reporter).parent:
            continue
        if version := _version_from([reporter, tool.version_argument], search_path):
            return _Installed(program, version, search_path)
    return None


def _trusted_program(name: str, work_tree: Path) -> str | None:
    """Find a program that a change cannot have supplied."""
    program = find_program(name)
    if not program or not _is_outside(os.path.dirname(program), work_tree):
        return None
    return None if Path(program).resolve().is_relative_to(work_tree) else program


def _version_from(command: list[str], search_path: str) -> Version | None:
    finished = _run(command, search_path)
    if not finished or finished.code:
        return None
    number = re.search(r"\d++(?:\.\d++)?", finished.output)
    return parse_version(number[0]) if number else None


def _is_outside(folder: str, work_tree: Path) -> bool:
    """Say whether a folder lies outside the repository and outside any project's packages."""
    path = Path(folder)
    if not path.is_absolute() or "node_modules" in path.parts:
        return False
    return not path.is_relative_to(work_tree) and not path.resolve().is_relative_to(work_tree)


def _work_tree() -> Path:
    """Return the root of the repository in which Judge runs, or else the current folder."""
    current = Path.cwd().resolve()
    return next((folder for folder in (current, *current.parents) if (folder / ".git").exists()), current)


def _run(
    command: list[str], search_path: str, file_name: str = "", text: str = ""
) -> process.Finished | None:
    """Run a tool in a folder that holds only the text. Returns None if it does not finish."""
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    environment |= {"PATH": search_path, "LC_ALL": "C", "NO_COLOR": "1", **_NO_DOWNLOADS}
    with TemporaryDirectory(prefix="judge-parse-", ignore_cleanup_errors=True) as folder:
        if file_name:
            Path(folder, file_name).write_bytes(text.encode())
        try:
            finished = process.run(
                command, folder=Path(folder), environment=environment, timeout=_SECONDS, stdin=text
            )
        except OSError:
            return None
    return None if finished.exceeded else finished
