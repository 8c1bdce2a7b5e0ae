"""The arguments of `uninstall`."""

from argparse import ArgumentParser, Namespace

from judge_hook.cli import install


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments, which are those of `install`."""
    install.add_arguments(parser)


def run(arguments: Namespace) -> int:
    """Remove each hook, and say what was done."""
    from judge_hook.git.repository import Repository
    from judge_hook.hooks.install.installer import say, uninstall

    say(*uninstall(Repository(), install.hook_types(arguments)))
    return 0
