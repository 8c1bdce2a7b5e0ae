import os
import sys
from argparse import ArgumentParser, Namespace

from judge_hook.cli.agent_hooks import add_agent_hooks
from judge_hook.cli.options import add_gate_options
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
    add_agent_hooks(hooks.add_parser)


def run(arguments: Namespace) -> int:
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


def _is_skipped(*hook_ids: str) -> bool:
    """Beside pre-commit, its SKIP variable means the plain hook too."""
    skipped = {name.strip() for name in os.environ.get("SKIP", "").split(",")}
    return "PRE_COMMIT_RUNNING_LEGACY" in os.environ and not skipped.isdisjoint(hook_ids)
