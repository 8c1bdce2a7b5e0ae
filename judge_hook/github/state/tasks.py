"""Find the task in a pull request and the issues that it links."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import ChangeCase
from judge_hook.git.task import Task, case_for, closed_issues, linked_issue
from judge_hook.github.state.payloads import Issue, Pull

MAX_ISSUES = 20  # that one pull request closes
# A Markdown heading, a line in bold, or a short line that ends in a colon.
_HEADING = re.compile(r" {0,3}(?:(#{1,6}) |\*\*[^*]+\*\*:?\s*$|\w[^:]{0,40}:\s*$)")
_CRITERIA = re.compile(r"\W*(?:acceptance(?: criteria)?|definition of done|done when|验收标准)\W*", re.I)
_MAX_HEADING_CHARS = 60
_INFORMAL_HEADING = 7  # the level below Markdown's six
_PLAIN_TEXT = 8


class IssueLinks(NamedTuple):
    """The issues that a pull request names."""

    numbers: list[int]
    closes: bool  # it says that it does all of them; otherwise it only mentions one


def without_comments(text: str) -> str:
    """Remove HTML comments from a text. Templates hide their hints in them, and no reviewer sees those."""
    shown, *opened = text.split("<!--")
    pieces = [shown]
    for piece in opened:
        _, closing, after = piece.partition("-->")
        pieces.append(after if closing else f"<!--{piece}")
    return "".join(pieces).strip()


def split_criteria(body: str) -> tuple[str, str]:
    """Split an issue's text in two: all but the acceptance criteria, and the section that lists them."""
    rest: list[str] = []
    criteria: list[str] = []
    criteria_level = None  # that of their heading, while under it
    in_fence = False
    for line in body.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            in_fence = not in_fence
        level = _PLAIN_TEXT if in_fence else _heading_level(line)
        if not in_fence and len(line) < _MAX_HEADING_CHARS and _CRITERIA.fullmatch(line):
            criteria_level = min(level, _INFORMAL_HEADING)
        elif criteria_level and level > criteria_level:
            criteria.append(line)
        else:
            criteria_level = None
            rest.append(line)
    return "\n".join(rest).strip(), "\n".join(criteria).strip()


def _heading_level(line: str) -> int:
    heading = _HEADING.match(line)
    if not heading:
        return _PLAIN_TEXT
    return len(heading[1]) if heading[1] else _INFORMAL_HEADING


def issue_task(issue: Issue, whole: bool, author: str = "") -> Task:
    """Turn an issue into a task. If the change's `author` wrote it, it is marked as only their claim."""
    text, criteria = split_criteria(without_comments(issue.body))
    return Task(
        text=f"{issue.title}\n\n{text}".strip(),
        id=f"issue-{issue.number}",
        acceptance=criteria,
        whole=whole,
        is_claim=issue.user.login == author,
    )


def description(pull: Pull) -> str:
    """A pull request's title and text."""
    return f"{pull.title}\n\n{without_comments(pull.body)}".strip()


def commit_messages(change: Change) -> str:
    """All of a change's commit messages, as one text."""
    return "\n".join(commit.message for commit in change.commits)


def issue_links(pull: Pull, change: Change, repository: str) -> IssueLinks:
    """The issues of this repository that a pull request or its commits name."""
    own = re.escape(repository)
    long_forms = rf"https?://[\w.:-]+/{own}/issues/|(?<![\w/]){own}#"
    text = re.sub(long_forms, "#", description(pull), flags=re.I)
    messages = commit_messages(change)
    closed = closed_issues(f"{text}\n{messages}")
    if closed:
        return IssueLinks(closed, closes=True)
    mentioned = linked_issue(text) or linked_issue(messages)
    return IssueLinks([mentioned] if mentioned else [], closes=False)


def case_for_pull(
    pull: Pull, change: Change, given: Task, issues: Sequence[Issue], closes: bool
) -> ChangeCase:
    """The case to judge. Its task is the `given` one, else the issues that it closes, else its own text."""
    said = description(pull)
    task, background = Task(said, pull.head.ref, is_claim=True), ""
    if given.text:
        task = given
    elif issues and closes:
        task = _joined([issue_task(issue, whole=True, author=pull.user.login) for issue in issues])
    elif issues:
        mentioned = issue_task(issues[0], whole=False)
        task = task._replace(id=mentioned.id)
        background = f"{mentioned.text}\n\n{mentioned.acceptance}".strip()
    task = task._replace(id=given.id or task.id, acceptance=given.acceptance or task.acceptance)
    case = case_for(change, task, pull.head.ref, background)
    if task.text != said:
        case.claims = f"{said}\n\n{case.claims}".strip()
    return case


def _joined(tasks: Sequence[Task]) -> Task:
    return tasks[0]._replace(
        text="\n\n---\n\n".join(task.text for task in tasks),
        acceptance="\n".join(task.acceptance for task in tasks).strip(),
        is_claim=any(task.is_claim for task in tasks),
    )
