"""Work out a change's task, which is what it was meant to do, from options and commit messages."""

import re
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.options import Options
from judge_hook.core.records import ChangeCase
from judge_hook.core.text import decode_exactly
from judge_hook.git.repository import Repository
from judge_hook.secrets.masking import mask

_MAX_TASK_BYTES = 2**20
MAX_MESSAGE_CHARS = 8000
_ISSUE = r"(?<![\w/&])#([1-9]\d{0,8})\b"
_CLOSES = r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#([1-9]\d{0,8})\b"
_TRAILER = re.compile(r"^(?:[A-Za-z-]+-by|Change-Id): .*\n?", re.I | re.M)
_FILLER = frozenset(
    """a add added again all and bug bugs change changed changes checkpoint clean cleanup code commit done
    edit edits file files first fix fixed fixes fixup in init initial it minor misc more of progress save
    small some stuff temp test the things tmp tweak tweaks up update updated updates wip work x
    修复 修改 更新 提交 临时""".split()
)


class Task(NamedTuple):
    """A task given from outside the commits: by an option, an issue or a pull request."""

    text: str = ""
    id: str = ""
    acceptance: str = ""
    whole: bool = True  # False: the change is one step, and the task is only background
    is_claim: bool = False  # the change's author wrote it


def closed_issues(text: str) -> list[int]:
    """Return the issues that a text says it closes, as in "Fixes #18"."""
    return list(dict.fromkeys(map(int, re.findall(_CLOSES, text))))


def linked_issue(text: str) -> int | None:
    """Return the first issue that a text closes, or else the first that it mentions."""
    if "#" not in text:
        return None
    found = re.search(_CLOSES, text) or re.search(_ISSUE, text)
    return int(found[1]) if found else None


def is_vague(text: str) -> bool:
    """Whether a text, such as "wip" or "fix stuff", says nothing about the task."""
    return all(word in _FILLER for word in re.findall(r"[^\W\d_]+", text.lower()))


def case_for(change: Change, task: Task, branch: str, background: str = "") -> ChangeCase:
    """Pair a change with its task, as a case to judge.

    Unless `task` describes the whole change, the commit messages serve as the task.
    """
    messages = _messages_of(change)
    notes = []
    if len(messages) > MAX_MESSAGE_CHARS:
        messages = mask(messages[-2 * MAX_MESSAGE_CHARS :])[-MAX_MESSAGE_CHARS:]
        notes.append(f"the judges saw only the last {MAX_MESSAGE_CHARS:,} characters of the commit messages")
    given = bool(task.text or task.acceptance) and task.whole
    if not given:
        background = "\n\n".join(filter(None, [task.text, task.acceptance, background]))
    return ChangeCase(
        case_id=task.id or _issue_name(task.text, messages) or branch,
        input=task.text if given else messages,
        acceptance=task.acceptance if given else "",
        change=change,
        whole=given,
        task_is_claim=task.is_claim or not given,
        claims=messages if given else "",
        background=background,
        branch=branch,
        notes=notes,
    )


def _messages_of(change: Change) -> str:
    """The distinct commit messages, without trailers and without those of merges."""
    commits = (commit for commit in change.commits if len(commit.parents) < 2)
    messages = (_TRAILER.sub("", commit.message).strip() for commit in commits)
    return "\n\n".join(dict.fromkeys(filter(None, messages)))


def _issue_name(task: str, messages: str) -> str:
    issue = linked_issue(task) or linked_issue(messages)
    return f"issue-{issue}" if issue else ""


def earlier_steps(repository: Repository, change: Change, default_branch: str | None) -> str:
    """Return the subjects of the branch's commits that were pushed before."""
    if not default_branch or not change.commits or not change.commits[0].parents:
        return ""
    start = change.commits[0].parents[0]
    landed = repository.commit_id(default_branch)
    if not landed or start == landed:
        return ""
    options = ("--no-merges", "--max-count=20", "--reverse", "--encoding=UTF-8", "--format=- %s")
    lines = repository.text("rev-list", *options, start, "--not", landed, "--").split("\n")
    return "\n".join(line for line in lines if line.startswith("- "))


def task_from(options: Options) -> Task:
    """The task that the user gave on the command line. It is empty if they gave none."""
    text = _read_task_file(options.task_file) if options.task_file else options.task
    if text is not None and not text.strip():
        raise JudgeError(f"the task in {options.task_file or '--task'} is empty")
    return Task((text or "").strip(), options.task_id or "", "\n".join(options.acceptance or ()))


def _read_task_file(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_TASK_BYTES + 1)
    except OSError as error:
        raise JudgeError(f"cannot read the task file {path}: {error.strerror}") from None
    if len(data) > _MAX_TASK_BYTES:
        raise JudgeError(f"{path} is far longer than a task's 100,000 characters")
    return decode_exactly(data, path).replace("\r\n", "\n").replace("\r", "\n")
