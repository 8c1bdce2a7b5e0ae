from argparse import ArgumentParser, Namespace

from judge_hook.cli.install import GIT_HOOKS, add_hook_type, hook_types
from judge_hook.text import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_hook_type(parser)


def run(arguments: Namespace) -> int:
    from judge_hook.change.repository import Repository
    from judge_hook.cli.agent_install import uninstall_agent
    from judge_hook.cli.hook_scripts import uninstall_script
    from judge_hook.cli.pre_commit_config import FILE, HOOK_IDS, listed_hooks

    repository = Repository()
    for hook_type in hook_types(arguments):
        done = (uninstall_script if hook_type in GIT_HOOKS else uninstall_agent)(repository, hook_type)
        print(f"judge: {printable(done)}")
        for hook_id in listed_hooks(repository.root) & set(HOOK_IDS.get(hook_type, ())):
            print(f"judge: pre-commit still runs Judge: remove the hook `{hook_id}` from {FILE}")
    return 0
