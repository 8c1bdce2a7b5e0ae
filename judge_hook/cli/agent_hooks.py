"""The arguments of the hooks that coding agents call: `hook agent-start`, `agent-stop` and `agent-relay`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from judge_hook.cli.main import main
from judge_hook.cli.options import add_judge_options, add_task_options, options_from

_AGENT_HOOKS = ("agent-start", "agent-stop")


def add_agent_hooks(add_parser: Callable[..., ArgumentParser]) -> None:
    """Add the three hooks to `hook`, with the `add_parser` of its sub-commands."""
    start = add_parser("agent-start", help="note the user's request, and what is there before the work")
    start.set_defaults(hook=_run, agent_hook=_start)

    stop = add_parser("agent-stop", help="judge an agent's work, and send it back if need be")
    stop.set_defaults(hook=_run, agent_hook=_stop)
    add_task_options(stop)
    add_judge_options(stop)

    relay = add_parser("agent-relay", help="run one of those two for an agent started in a subfolder")
    relay.set_defaults(hook=_run, agent_hook=_relay)
    relay.add_argument("agent", choices=("claude", "gemini"))
    relay.add_argument("relayed", choices=_AGENT_HOOKS)


def _run(arguments: Namespace) -> int:
    # Set in an agent that Judge runs as its model. Git's hooks ignore it: no variable may open the gate.
    if os.environ.get("JUDGE_HOOK_INSIDE"):
        return 0
    if "GIT_PREFIX" in os.environ:  # run as git's alias, whose repository may not be the agent's
        os.environ.pop("GIT_DIR", None)
    code: int = arguments.agent_hook(arguments)
    return code


def _start(_: Namespace) -> int:
    from judge_hook.hooks.agents.turns import agent_start

    agent_start()
    return 0


def _stop(arguments: Namespace) -> int:
    from judge_hook.hooks.agents.turns import agent_stop

    agent_stop(options_from(arguments))
    return 0


def _relay(arguments: Namespace) -> int:
    from judge_hook.hooks.agents.relay import relayed_options

    options = relayed_options(arguments.agent, arguments.relayed)
    if options is None:
        return 0
    return main(["hook", arguments.relayed, *options])
