"""What `hook agent-start` and `hook agent-stop` do.

Neither ever fails, since some agents take an exit code for an order to go on.
"""

import os
import sys
import time
from collections.abc import Callable

from judge_hook.core.errors import JudgeError
from judge_hook.core.options import Options
from judge_hook.core.text import plural, printable
from judge_hook.git.snapshot import Snapshot, WorkTree
from judge_hook.hooks.agents.events import Event, Reply, parse_event
from judge_hook.hooks.agents.messages import closing_words, read_transcript, transcript_size, typed_by_user
from judge_hook.hooks.agents.places import Survey, bases_of_unpushed_work, survey
from judge_hook.hooks.agents.refs import read_refs
from judge_hook.hooks.agents.session import MAX_MESSAGES, Result, Session

MAX_TRIES = 3


def agent_start() -> None:
    """Note the user's message, and what is there before the work.

    This prints nothing, since agents add its output to the prompt. The stop reports any trouble.
    """
    _serve(_note_message)


def agent_stop(options: Options) -> None:
    """Judge the turn's work, and print the reply that lets the agent stop or sends it back."""
    event, reply = _serve(lambda event, session: _consider_stop(event, session, options))
    print(event.answer(reply))


def _serve(handle: Callable[[Event, Session], Reply]) -> tuple[Event, Reply]:
    """Read the agent's event and handle it. An error becomes a message for the person."""
    event, reply = Event(), Reply()
    try:
        if sys.stdin.isatty():
            raise JudgeError("agents call this hook; to try Judge by hand, run `check --worktree`")
        event = parse_event(sys.stdin.buffer.read())
        work_tree = WorkTree.find(event.folder)
        if work_tree:
            reply = handle(event, Session(work_tree, event.session))
    except Exception as error:
        if os.environ.get("JUDGE_DEBUG"):
            raise
        reply = _reply_to_error(error)
    if event.from_cursor and reply.to_person:
        print(reply.to_person, file=sys.stderr)
    return event, reply


def _reply_to_error(error: Exception) -> Reply:
    from judge_hook.secrets.masking import mask

    cause = str(error) if isinstance(error, JudgeError | OSError) else f"a bug in Judge: {error!r}"
    return Reply(f"judge: could not run, so the work is not judged: {printable(mask(cause))}")


def _note_message(event: Event, session: Session) -> Reply:
    from judge_hook.hooks.agents.plans import keep_plans

    message = typed_by_user(event.prompt)
    if event.prompt.strip() and not message:  # a program wrote it
        return Reply()
    origin = session.where_the_turn_began()
    if origin is not session and survey(origin, event).signature != origin.notes.signature:
        session = origin  # the user broke in after the agent had moved here
    was_open = session.notes.is_open
    session.hear(message)
    session.notes.announced = True
    try:
        keep_plans(session, event.folder)
        if was_open:  # interrupted or added to, so the work so far has yet to be judged
            session.notes.paused_at = survey(session, event).signature
        else:
            _begin_turn(event, session)
    finally:
        session.save()
    return Reply()


def _begin_turn(event: Event, session: Session) -> None:
    """Record what is there now, which is not the agent's work for this turn."""
    moment, home = time.time(), session.work_tree
    status, refs = home.status(), read_refs(home)
    session.start_from(moment, status, refs, transcript_size(event.transcript))

    judged_before = [root for root in session.notes.starts if root in refs.heads]
    session.notes.starts = {}
    session.notes.starts[str(home.root)] = session.snapshot(home, status)
    for work_tree in filter(None, map(WorkTree.find, judged_before)):
        session.notes.starts[str(work_tree.root)] = session.snapshot(work_tree, work_tree.status())


def _consider_stop(event: Event, session: Session, options: Options) -> Reply:
    if not event.finished:
        return Reply()
    session = session.where_the_turn_began()
    notes, moment = session.notes, time.time()
    found = survey(session, event)
    changed = found.signature != notes.signature
    if not notes.announced and (changed or notes.sent_back):
        _catch_up(event, session)

    def settle(judged: bool) -> None:
        session.start_from(moment, found.status, found.refs, transcript_size(event.transcript))
        notes.starts |= snapshots
        session.settle(judged)
        session.save()

    snapshots: dict[str, Snapshot] = {}
    result = notes.sent_back  # unchanged work is not judged again
    try:
        if changed or notes.tries:
            snapshots = _take_snapshots(session, found)
        if changed or (result and session.has_log_grown()):  # a person may have decided
            result = _judge(event, session, found, snapshots, options)
    except Exception:
        settle(judged=True)  # so that the person is told once
        raise

    tries = notes.tries
    if result and _sends_back(result, session, found, changed):
        notes.signature = found.signature
        if not notes.refs and notes.bases is None:  # or a push would take the work out of the turn
            notes.bases = bases_of_unpushed_work(session.work_tree, found.status.head)
        session.send_back(result)
        session.save()
        notice = f"judge: sent the agent back ({tries + 1} of {MAX_TRIES}): {result.summary}"
        return Reply(notice, result.to_agent)
    settle(judged=result is not None)
    return _final_reply(result, tries)


def _take_snapshots(session: Session, found: Survey) -> dict[str, Snapshot]:
    """A snapshot of the session's work tree and of each other one that holds work, by its root."""
    statuses = {session.work_tree: found.status}
    for place in found.places:
        if place.checkout:
            statuses[place.checkout.work_tree] = place.checkout.status
    return {str(tree.root): session.snapshot(tree, status) for tree, status in statuses.items()}


def _judge(
    event: Event, session: Session, found: Survey, snapshots: dict[str, Snapshot], options: Options
) -> Result | None:
    if not found.places:
        return None
    from judge_hook.hooks.agents.judging import judge_turn

    said = closing_words(event.closing_words, event.transcript, session.notes.transcript_start)
    return judge_turn(session, found.places, snapshots, options, said)


def _sends_back(result: Result, session: Session, found: Survey, changed: bool) -> bool:
    if not result.to_agent or session.notes.tries >= MAX_TRIES:
        return False
    # An agent that has only talked since the user broke in is not claiming to be done.
    if found.signature == session.notes.paused_at:
        return False
    # By changing nothing, an agent may stand by work that the judges only doubt.
    return changed or result.firm


def _final_reply(result: Result | None, tries: int) -> Reply:
    if not result:
        return Reply()
    if result.to_agent and tries:
        opening = f"judge: the agent was sent back {plural(tries, 'time')}, and now stops. It is up to you."
        return Reply(f"{opening}\n{result.report}")
    return Reply(result.report)


def _catch_up(event: Event, session: Session) -> None:
    """Find the user's messages where the start hook has not passed them on."""
    messages = read_transcript(event.transcript, MAX_MESSAGES)
    prompt = typed_by_user(event.prompt)
    if prompt and prompt not in messages[-1:]:
        messages.append(prompt)
    notes = session.notes
    heard = [*notes.earlier, *notes.current]
    if not messages or messages[-1:] == heard[-1:]:
        return
    notes.earlier = messages[:-1] or heard
    notes.current = []
    session.hear(messages[-1])
