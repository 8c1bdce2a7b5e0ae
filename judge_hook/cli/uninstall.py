from argparse import ArgumentParser, Namespace

from judge_hook.cli.install import add_hook_type


def add_arguments(parser: ArgumentParser) -> None:
    add_hook_type(parser)


def run(arguments: Namespace) -> int:
    from judge_hook.change.repository import Repository
    from judge_hook.cli.hook_scripts import uninstall_script

    print(f"judge: {uninstall_script(Repository(), arguments.hook_type)}")
    return 0
