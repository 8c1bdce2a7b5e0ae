import os
import sys
from argparse import ArgumentParser, Namespace

from judge_hook.cli.options import add_gate_options, add_judge_options, add_task_options
from judge_hook.git.push_input import parse_push_input, pre_commit_ref


def add_arguments(parser: ArgumentParser) -> None:
    hooks = parser.add_subparsers(metavar="HOOK", required=True)
    push = hooks.add_parser("pre-push", help="judge every pushed ref")
    push.add_argument("remote", nargs="?", help="the remote's name, from git")
    push.add_argument("url", nargs="?", help="the remote's URL, from git")
    push.set_defaults(hook=_pre_push)
    commit = hooks.add_parser("pre-commit", help="judge the index")
    commit.set_defaults(hook=_pre_commit)
    for hook in (push, commit):
        add_gate_options(hook)
    start = hooks.add_parser("agent-start", help="note the user's request, and what is there before the work")
    start.set_defaults(hook=_agent_start)
    stop = hooks.add_parser("agent-stop", help="judge an agent's work, and send it back if need be")
    stop.set_defaults(hook=_agent_stop)
    add_task_options(stop)
    add_judge_options(stop)


def run(arguments: Namespace) -> int:
    # Set in an agent that Judge runs as its model. A git hook still judges: no variable may open the gate.
    if os.environ.get("JUDGE_HOOK_INSIDE") and arguments.hook in (_agent_start, _agent_stop):
        return 0
    code: int = arguments.hook(arguments)
    return code


def _pre_push(arguments: Namespace) -> int:
    if arguments.remote:
        refs = parse_push_input(os.fsdecode(sys.stdin.buffer.read()))
    else:
        refs = [pre_commit_ref(os.environ)]
    if not refs or _is_skipped("judge", "judge-local"):
        if arguments.format != "text":
            from judge_hook.render.console import show

            show([], arguments.format)
        return 0
    from judge_hook.hooks.git.gating import judge_push

    return judge_push(arguments, refs)


def _pre_commit(arguments: Namespace) -> int:
    if _is_skipped("judge-staged"):
        return 0
    from judge_hook.hooks.git.gating import judge_commit

    return judge_commit(arguments)


def _agent_start(_: Namespace) -> int:
    from judge_hook.hooks.agents.turns import agent_start

    return agent_start()


def _agent_stop(arguments: Namespace) -> int:
    from judge_hook.hooks.agents.turns import agent_stop

    return agent_stop(arguments)


def _is_skipped(*hook_ids: str) -> bool:
    """Beside pre-commit, its SKIP variable means the plain hook too."""
    skipped = {name.strip() for name in os.environ.get("SKIP", "").split(",")}
    return "PRE_COMMIT_RUNNING_LEGACY" in os.environ and not skipped.isdisjoint(hook_ids)
