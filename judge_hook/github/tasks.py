"""The task, from a linked issue or a pull request."""

import re
from collections.abc import Sequence

from judge_hook.git.task import Task, closed_issues, linked_issue
from judge_hook.github.client import Client
from judge_hook.github.payloads import Issue, Pull, read

MAX_ISSUES = 20  # that one pull request closes
_HEADING = re.compile(r" {0,3}(?:(#{1,6}) |\*\*[^*]+\*\*:?\s*$|\w[^:]{0,40}:\s*$)")
_CRITERIA = re.compile(r"\W*(?:acceptance(?: criteria)?|definition of done|done when|验收标准)\W*", re.I)


def without_comments(text: str) -> str:
    """As GitHub shows it. Templates hide their hints in comments, and a reviewer never sees those."""
    shown, *others = text.split("<!--")
    return "".join([shown, *(p.partition("-->")[2] if "-->" in p else f"<!--{p}" for p in others)]).strip()


def split_criteria(body: str) -> tuple[str, str]:
    """The rest of an issue's text, and what stands under its heading for acceptance criteria."""
    rest: list[str] = []
    criteria: list[str] = []
    level, fenced = 0, False  # the level of the criteria's heading, while under it
    for line in body.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        heading = None if fenced else _HEADING.match(line)
        depth = len(heading[1] or "#######") if heading else 8
        if not fenced and len(line) < 60 and _CRITERIA.fullmatch(line):
            level = min(depth, 7)
            continue
        level = 0 if depth <= level else level
        (criteria if level else rest).append(line)
    return "\n".join(rest).strip(), "\n".join(criteria).strip()


def read_issue(client: Client, number: int) -> Issue | None:
    """None if it is gone, hidden from the token, or a pull request."""
    found = client.find(f"issues/{number}")
    issue = read(Issue, found) if found else None
    return issue if issue and issue.pull_request is None else None


def issue_task(issue: Issue, whole: bool, author: str = "") -> Task:
    text, criteria = split_criteria(without_comments(issue.body))
    own = issue.user.login == author
    return Task(f"{issue.title}\n\n{text}".strip(), f"issue-{issue.number}", criteria, whole, own)


def joined(tasks: Sequence[Task]) -> Task:
    return tasks[0]._replace(
        text="\n\n---\n\n".join(task.text for task in tasks),
        acceptance="\n".join(task.acceptance for task in tasks).strip(),
        is_claim=any(task.is_claim for task in tasks),
    )


def description(pull: Pull) -> str:
    return f"{pull.title}\n\n{without_comments(pull.body)}".strip()


def issue_links(pull: Pull, messages: str, repository: str) -> tuple[list[int], bool]:
    """The linked issues, and whether the pull request says that it does all of them."""
    own = re.escape(repository)
    text = re.sub(rf"https?://[\w.:-]+/{own}/issues/|(?<![\w/]){own}#", "#", description(pull), flags=re.I)
    if closed := closed_issues(f"{text}\n{messages}"):
        return closed, True
    mentioned = linked_issue(text) or linked_issue(messages)
    return [mentioned] if mentioned else [], False
