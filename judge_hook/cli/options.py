"""The options that commands share."""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from judge_hook.errors import JudgeError
from judge_hook.reports.formats import FORMATS

if TYPE_CHECKING:
    from judge_hook.change.repository import Repository
    from judge_hook.change.task import Task
    from judge_hook.progress import Progress
    from judge_hook.setup import Setup

_MAX_TASK_BYTES = 2**20


def add_task_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the task (default: the commit messages)")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--task", metavar="TEXT", help="what the work must do, all of it")
    source.add_argument("--task-file", metavar="PATH", help="the same, from a file")
    group.add_argument(
        "--acceptance", metavar="TEXT", action="append", help="a criterion to meet; may be repeated"
    )
    group.add_argument("--task-id", metavar="ID", help="the task's name in the log")


def add_judge_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the judges")
    group.add_argument("--model", metavar="NAME", help="PROVIDER/NAME, a preset such as local, or none")
    group.add_argument(
        "--local", action="store_true", help="use the embedded model, whatever else is configured"
    )
    group.add_argument("--rubric", metavar="NAME", help="kls, hybrid or a rubric file")
    group.add_argument("--config", metavar="PATH", help="instead of .judge.toml")
    group.add_argument("--no-cache", action="store_true", help="neither read nor store replies")


def add_gate_options(parser: ArgumentParser) -> None:
    add_task_options(parser)
    add_judge_options(parser)
    parser.add_argument("--format", choices=FORMATS, default="text")


def task_from(arguments: Namespace) -> "Task":
    from judge_hook.change.task import Task
    from judge_hook.text import decode_exactly

    text = arguments.task
    if arguments.task_file:
        try:
            with open(arguments.task_file, "rb") as file:
                data = file.read(_MAX_TASK_BYTES + 1)
        except OSError as error:
            raise JudgeError(f"cannot read the task file {arguments.task_file}: {error.strerror}") from None
        if len(data) > _MAX_TASK_BYTES:
            raise JudgeError(f"{arguments.task_file} is far longer than a task's 100,000 characters")
        text = decode_exactly(data, arguments.task_file).replace("\r\n", "\n")
    if text is not None and not text.strip():
        raise JudgeError(f"the task in {arguments.task_file or '--task'} is empty")
    return Task((text or "").strip(), arguments.task_id or "", "\n".join(arguments.acceptance or ()))


def setup_from(
    arguments: Namespace,
    repository: "Repository | None",
    progress: "Progress | None" = None,
    default_branch: str | None = None,
    in_hook: bool = False,
) -> "Setup":
    from judge_hook.setup import load_setup

    return load_setup(
        repository,
        config_path=arguments.config,
        flags={"model": arguments.model, "rubric": arguments.rubric},
        default_branch=default_branch,
        local=arguments.local,
        cache=not arguments.no_cache,
        in_hook=in_hook,
        progress=progress,
    )


def own_command() -> str:
    """How the user can run Judge. Under pre-commit it is on the hook's PATH, but not on theirs."""
    import shlex
    import shutil

    if "PRE_COMMIT" not in os.environ and shutil.which("judge-hook"):
        return "judge-hook"
    script = shutil.which("judge-hook", path=os.path.dirname(sys.executable))
    return shlex.join([script] if script else [sys.executable, "-m", "judge_hook"])
