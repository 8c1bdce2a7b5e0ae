"""`hook agent-start` and `hook agent-stop`. Both exit 0: to some agents other codes mean "go on"."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import plural, printable
from judge_hook.git.snapshot import WorkTree
from judge_hook.hooks.agents.events import Event, Reply, parse_event
from judge_hook.hooks.agents.messages import read_transcript, typed_by_user
from judge_hook.hooks.agents.session import MAX_MESSAGES, Result, Session
from judge_hook.secrets.masking import mask

MAX_TRIES = 3


def agent_start() -> int:
    """Prints nothing, since agents add this hook's output to the prompt. The stop reports any trouble."""
    _serve(_note_message)
    return 0


def agent_stop(arguments: Namespace) -> int:
    event, reply = _serve(lambda event, session: _consider_stop(event, session, arguments))
    print(event.answer(reply))
    return 0


def _serve(handle: Callable[[Event, Session], Reply]) -> tuple[Event, Reply]:
    event, reply = Event(), Reply()
    if "GIT_PREFIX" in os.environ:  # run as git's alias, whose repository may not be the agent's
        os.environ.pop("GIT_DIR", None)
    try:
        if sys.stdin.isatty():
            raise JudgeError("agents call this hook; to try Judge by hand, run `check --worktree`")
        event = parse_event(sys.stdin.buffer.read())
        if work_tree := WorkTree.find(event.folder):
            reply = handle(event, Session(work_tree, event.session))
    except Exception as error:
        if os.environ.get("JUDGE_DEBUG"):
            raise
        cause = str(error) if isinstance(error, JudgeError | OSError) else f"a bug in Judge: {error!r}"
        reply = Reply(f"judge: could not run, so the work is not judged: {printable(mask(cause))}")
    if event.from_cursor and reply.to_person:
        print(reply.to_person, file=sys.stderr)
    return event, reply


def _note_message(event: Event, session: Session) -> Reply:
    message = typed_by_user(event.prompt)
    if event.prompt.strip() and not message:
        return Reply()
    was_open = session.is_open  # interrupted, or added to: the work so far has yet to be judged
    session.hear(message)
    session.announced = True
    try:
        status = session.work_tree.status()
        if was_open:
            session.paused_at = status.signature
        else:
            session.begin(status)
    finally:
        session.save()
    return Reply()


def _consider_stop(event: Event, session: Session, arguments: Namespace) -> Reply:
    if not event.finished:
        return Reply()
    status = session.work_tree.status()
    changed = status.signature != session.signature
    if not session.announced and (changed or session.sent_back):
        _catch_up(event, session)
    result = session.sent_back  # unchanged work is not judged again
    if changed:
        session.signature, session.sent_back = status.signature, None
        try:
            session.take_snapshot(status)
            result = _judge(session, arguments) if session.has_work(status) else _if_pushed_unread(session)
        except Exception:
            session.settle(judged=True)  # so that the person is told once
            raise
    # An agent that has only talked since the user broke in is not claiming to be done.
    may_send_back = session.tries < MAX_TRIES and status.signature != session.paused_at
    if result and result.to_agent and (changed or result.firm) and may_send_back:
        session.send_back(result)
        notice = f"judge: sent the agent back ({session.tries} of {MAX_TRIES}): {result.summary}"
        return Reply(notice, result.to_agent)
    tries = session.tries
    session.settle(judged=bool(result))
    if result and result.to_agent and tries:
        opening = f"judge: the agent was sent back {plural(tries, 'time')}, and now stops. It is up to you."
        return Reply(f"{opening}\n{result.report}")
    return Reply(result.report if result else "")


def _catch_up(event: Event, session: Session) -> None:
    """Find the user's messages where the start hook has not passed them on."""
    messages = read_transcript(event.transcript, MAX_MESSAGES)
    if (prompt := typed_by_user(event.prompt)) and prompt not in messages[-1:]:
        messages.append(prompt)
    if messages and messages[-1:] != (session.current or session.earlier)[-1:]:
        session.earlier, session.current = messages[:-1] or [*session.earlier, *session.current], []
        session.hear(messages[-1])


def _if_pushed_unread(session: Session) -> Result | None:
    """An agent that has pushed all its work leaves nothing here to judge. Did a push hook see it?"""
    start, now = session.start, session.latest
    if not start or not now or start.head == now.head:
        return None
    from judge_hook.core.programs import own_command
    from judge_hook.git.repository import Repository
    from judge_hook.hooks.agents.work import pushed_since
    from judge_hook.setup import store_folder
    from judge_hook.store.log import Log

    repository = Repository(session.work_tree.root)
    if not pushed_since(repository, now, start, session.began):
        return None
    if Log(store_folder(repository)).standing(now.head):
        return None
    command = f"{own_command()} check {start.head and f'{start.head[:12]}..'}{now.head[:12]}"
    report = f"judge: not judged: this turn's commits were pushed, and no push hook read them. Run: {command}"
    return Result(report, "", "", firm=False)


def _judge(session: Session, arguments: Namespace) -> Result | None:
    from judge_hook.cli.options import options_from
    from judge_hook.config import CONFIG_FILE
    from judge_hook.gate import judge
    from judge_hook.git.push import policy_branch
    from judge_hook.git.repository import Repository
    from judge_hook.git.task import task_from
    from judge_hook.hooks.agents.feedback import result_of
    from judge_hook.hooks.agents.work import agent_case
    from judge_hook.setup import setup_from

    repository = Repository(session.work_tree.root)
    case = agent_case(repository, session, task_from(options_from(arguments)))
    if not (case.change.files or case.change.commits):
        return None
    setup = setup_from(options_from(arguments), repository, None, policy_branch(repository), in_hook=True)
    in_git = case.change.after and case.change.after.read(CONFIG_FILE) is not None
    ignored = not in_git and (repository.root / CONFIG_FILE).exists()
    if not setup.policy.branch and ignored and session.config_changed():
        raise JudgeError(f"{CONFIG_FILE} was changed during this turn, and git does not show the change")
    return result_of(judge(case, setup))
