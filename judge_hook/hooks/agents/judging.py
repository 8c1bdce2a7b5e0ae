"""Judges the work of a turn: one case for each place that holds some."""

from collections.abc import Mapping, Sequence

from judge_hook.core.change import Change
from judge_hook.core.options import Options
from judge_hook.core.records import ChangeCase
from judge_hook.core.threads import run_all
from judge_hook.gate import judge
from judge_hook.git.push import policy_branch
from judge_hook.git.repository import Repository
from judge_hook.git.snapshot import Snapshot
from judge_hook.git.task import Task, case_for, task_from
from judge_hook.hooks.agents.feedback import Judged, result_of
from judge_hook.hooks.agents.places import Place
from judge_hook.hooks.agents.request import Request, find_request
from judge_hook.hooks.agents.session import Result, Session
from judge_hook.hooks.agents.work import change_at
from judge_hook.setup import Setup, setup_from

MAX_PLACES = 8  # each may cost a whole budget of model calls


def judge_turn(
    session: Session,
    places: Sequence[Place],
    snapshots: Mapping[str, Snapshot],
    options: Options,
    closing_words: str,
) -> Result | None:
    """Judge the places that really hold work of this turn. Returns None if there are none."""
    work: list[tuple[Place, Change]] = []
    unread: list[str] = []
    for place in places:
        if len(work) == MAX_PLACES:
            unread.append(place.label)
            continue
        change = change_at(place, session, snapshots)
        if change.files or change.commits:
            work.append((place, change))
    if not work:
        return None

    notes, given = session.notes, task_from(options)
    request = find_request(notes.earlier, notes.current, notes.undone)
    # Where the work is spread out, no part of it has to do all of the task.
    is_spread_out = sum(bool(change.files) for _, change in work) > 1
    if is_spread_out:
        request = request._replace(whole=False)
        given = given._replace(whole=False)

    setup = _setup_before_the_work(session, [place for place, _ in work], options)

    def judge_place(place_and_change: tuple[Place, Change]) -> Judged:
        place, change = place_and_change
        case = _case(change, place, given, request)
        case.kept_plans = notes.plans
        if is_spread_out:  # the agent speaks of all of its work, which no one place would bear out
            case.claims = f"{case.claims}\n\n{closing_words}".strip()
        else:
            case.closing_words = closing_words
        if notes.refs:
            case.notes.append("this turn's work only")
        return Judged(place.label, judge(case, setup))

    return result_of(run_all(judge_place, work), unread)


def _setup_before_the_work(session: Session, places: Sequence[Place], options: Options) -> Setup:
    """Load the policy as it was before the turn, since the agent may have committed or pushed its own."""
    repository = Repository(session.work_tree.root)
    branch, before = policy_branch(repository), session.notes.refs
    if not before:
        return setup_from(options, repository, None, branch, in_hook=True)
    earlier_tip = before.remote_branches.get(branch or "")
    if branch and earlier_tip and earlier_tip != repository.commit_id(branch):
        branch = earlier_tip
    bases = [commit for place in places for commit in place.known if commit]
    return setup_from(
        options, repository, None, branch, in_hook=True, pushed=bases or [repository.empty_tree]
    )


def _case(change: Change, place: Place, given: Task, request: Request) -> ChangeCase:
    """Make the case for the change at one place, with the user's request as its task or background.

    `given` is a task from the hook's options, which outranks the user's messages.
    """
    branch = "HEAD" if place.branch == "(detached)" else place.branch
    if given.text:
        return case_for(change, given, branch, request.earlier)
    if request.whole:
        case = case_for(change, given._replace(text=request.text), branch, request.earlier)
    else:
        all_that_was_said = "\n\n".join(filter(None, [request.earlier, request.text]))
        case = case_for(change, given, branch, all_that_was_said)
    case.from_conversation = bool(request.text or request.earlier)
    return case
