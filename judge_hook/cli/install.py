from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from judge_hook.core.text import printable

if TYPE_CHECKING:
    from judge_hook.git.repository import Repository

GIT_HOOKS = ("pre-push", "pre-commit")
HOOK_TYPES = (*GIT_HOOKS, "claude", "codex", "gemini", "cursor")


def add_hook_type(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-t",
        "--hook-type",
        choices=HOOK_TYPES,
        action="append",
        help="a git hook, or a coding agent's stop; may be repeated (default: pre-push)",
    )


def hook_types(arguments: Namespace) -> list[str]:
    return list(dict.fromkeys(arguments.hook_type or ["pre-push"]))


def add_arguments(parser: ArgumentParser) -> None:
    add_hook_type(parser)


def run(arguments: Namespace) -> int:
    from judge_hook.git.repository import Repository

    repository = Repository()
    for hook_type in hook_types(arguments):
        print(f"judge: {printable(install_hook(repository, hook_type))}")
    return 0


def install_hook(repository: "Repository", hook_type: str) -> str:
    """Returns what was done, for the user."""
    from judge_hook.hooks.agents.settings import COMMAND
    from judge_hook.hooks.install.agents import install_agent, set_alias
    from judge_hook.hooks.install.husky import add_call, husky_script
    from judge_hook.hooks.install.pre_commit_config import FILE, uses_local_hook
    from judge_hook.hooks.install.scripts import install_script
    from judge_hook.store.user_file import UserFile

    # Beside `judge-local`, no other hook may send code to another model.
    options = ["--local"] if uses_local_hook(repository.root) else []
    if hook_type not in GIT_HOOKS:
        return install_agent(repository, hook_type, options)
    if script := husky_script(repository, hook_type):
        set_alias(repository)
        return add_call(script, hook_type, options)
    if COMMAND in UserFile(repository.root, FILE).text:
        set_alias(repository)
    return install_script(repository, hook_type, options)
