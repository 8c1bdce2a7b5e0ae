"""Find what people have accepted in other pull requests and issues that share a change's work."""

from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import Waiver
from judge_hook.decisions.locators import Locators
from judge_hook.decisions.matching import in_force
from judge_hook.github.api.issues import read_comments
from judge_hook.github.api.pulls import pulls_of, read_thread
from judge_hook.github.handlers.run import Run
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.ledger import Accept, BranchLedger, PullLedger, VerdictLedger
from judge_hook.github.state.payloads import Pull, User

_MAX_PULLS = 5
_MAX_ISSUES = 5


class Elsewhere(NamedTuple):
    """The waivers from accepts in other pull requests and issues, and which pull requests had any."""

    waivers: list[Waiver]
    pulls: list[int]  # those that hold them


def accepted_elsewhere(
    run: Run, change: Change, discussion: Discussion[VerdictLedger], pull: Pull | None = None
) -> Elsewhere:
    """Collect what people accepted in related pull requests, and in closed issues about the same lines.

    A pull request is related if it shares commits with this change, or the change is stacked on it. An
    accept counts only if the same person could have decided here. If GitHub fails, fewer count.
    """
    ledger = discussion.ledger
    related = list(ledger.related) if isinstance(ledger, PullLedger) else []
    accepts: list[Accept] = []
    with run.trying("read the decisions in other pull requests"):
        found = {number: _accepts_in_pull(run, number) for number in _pulls_below(run, change, pull, related)}
        related = [number for number in found if found[number]]
        accepts += [accept for number in related for accept in found[number]]
    with run.trying("read the decisions in closed issues"):
        accepts += _accepts_in_issues(run, change, ledger)
    waivers = []
    with run.trying("check who has decided elsewhere"):
        allowed = [accept for accept in accepts if discussion.can_decide(User(login=accept.who))]
        waivers = [waiver for accept in allowed for waiver in accept.waivers]
    return Elsewhere(waivers, related)


def _pulls_below(run: Run, change: Change, pull: Pull | None, related: list[int]) -> list[int]:
    """The other pull requests that hold the change's first commit, or the one on which it is stacked."""
    commits = [commit.id for commit in change.commits[:1]]
    if commits and pull and pull.base.ref != run.repo.default_branch:
        commits += change.commits[0].parents[:1]
    sharing = sorted(other.number for commit in commits for other in pulls_of(run.client, commit))
    others = [number for number in dict.fromkeys([*related, *sharing]) if not pull or number != pull.number]
    return others[:_MAX_PULLS]


def _accepts_in_pull(run: Run, number: int) -> list[Accept]:
    accepts = read_thread(run.client, run.people, number).discussion.accepts()
    return [accept for accept in accepts if accept.waivers]


def _accepts_in_issues(run: Run, change: Change, own: VerdictLedger) -> list[Accept]:
    """Collect the accepts in closed review issues, other than the one whose ledger is `own`.

    An issue's comments are read only if its accepts are about lines that are still in the change.
    """
    locators, accepts = Locators(change), []
    issues = []
    for closed in run.issues.listed(BranchLedger, state="closed"):
        waivers = [waiver for accept in closed.ledger.accepts for waiver in accept.waivers if waiver.locator]
        if closed.ledger.entries != own.entries and in_force(waivers, locators):
            issues.append(closed)
    for closed in issues[:_MAX_ISSUES]:
        author = closed.ledger.unsettled.author if closed.ledger.unsettled else ""
        comments = read_comments(run.client, closed.issue.number)
        accepts += Discussion(closed.ledger, run.people, author, comments).accepts()
    return accepts
