"""The arguments of `install`."""

from argparse import ArgumentParser, Namespace

from judge_hook.hooks.install import HOOK_TYPES


def add_arguments(parser: ArgumentParser) -> None:
    """Add `--hook-type`, which `uninstall` and `init` take too."""
    parser.add_argument(
        "-t",
        "--hook-type",
        choices=HOOK_TYPES,
        action="append",
        help="a git hook, or a coding agent's stop; may be repeated (default: pre-push)",
    )


def hook_types(arguments: Namespace) -> list[str]:
    """The hooks that were named, each once, or else the push hook."""
    return list(dict.fromkeys(arguments.hook_type or ["pre-push"]))


def run(arguments: Namespace) -> int:
    """Install each hook, and say what was done."""
    from judge_hook.git.repository import Repository
    from judge_hook.hooks.install.installer import install, say

    repository = Repository()
    for hook_type in hook_types(arguments):
        say(*install(repository, hook_type))
    return 0
