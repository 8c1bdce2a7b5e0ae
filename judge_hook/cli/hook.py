"""The arguments and exit codes of the hooks."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial

from judge_hook.cli.agent_hooks import add_agent_hooks
from judge_hook.cli.main import Parser
from judge_hook.cli.options import add_gate_options, options_from
from judge_hook.core.options import Options
from judge_hook.git.push_input import PushedRef, is_under_git, parse_push_input
from judge_hook.hooks.git.pre_commit import is_skipped


def add_arguments(parser: ArgumentParser) -> None:
    """Declare a sub-command for each hook."""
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
    """Run the chosen hook. A git hook exits with 1 if it blocks."""
    code: int = arguments.hook(arguments)
    return code


def _pre_push(arguments: Namespace) -> int:
    if not arguments.remote:  # pre-commit passes no arguments and no input
        from judge_hook.hooks.git.gating import judge_push_for_pre_commit

        return int(judge_push_for_pre_commit(partial(_options_with, arguments)))
    refs = _refs_to_judge(arguments.remote, arguments.url or "")
    if not refs:
        if arguments.format != "text":
            from judge_hook.render.console import show

            show([], arguments.format)
        return 0
    from judge_hook.hooks.git.gating import judge_push

    return int(judge_push(partial(_options_with, arguments), arguments.remote, arguments.url or "", refs))


def _refs_to_judge(remote: str, url: str) -> list[PushedRef]:
    text = os.fsdecode(sys.stdin.buffer.read())
    if is_skipped("judge", "judge-local"):
        return []
    if text.strip() or not is_under_git():
        return parse_push_input(text)
    from judge_hook.hooks.git.all_refs import refs_without_input

    return refs_without_input(remote, url)


def _pre_commit(arguments: Namespace) -> int:
    if is_skipped("judge-staged"):
        return 0
    from judge_hook.hooks.git.gating import judge_commit

    return int(judge_commit(partial(_options_with, arguments)))


def _options_with(arguments: Namespace, words: Sequence[str]) -> Options:
    """Return the hook's options, overridden by `words`: the `args` set for Judge in pre-commit's config."""
    if words:
        parser = Parser(prog="judge-hook hook", add_help=False)
        add_gate_options(parser)
        parser.parse_args(words, arguments)
    return options_from(arguments)
