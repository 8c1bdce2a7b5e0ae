from argparse import ArgumentParser, Namespace

from judge_hook.cli.install import GIT_HOOKS, add_hook_type, hook_types
from judge_hook.core.text import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_hook_type(parser)


def run(arguments: Namespace) -> int:
    from judge_hook.git.repository import Repository
    from judge_hook.hooks.install.agents import installed_agents, uninstall_agent
    from judge_hook.hooks.install.husky import husky_script, remove_call
    from judge_hook.hooks.install.pre_commit_config import FILE, HOOK_IDS, listed_hooks
    from judge_hook.hooks.install.scripts import is_installed, uninstall_script

    repository = Repository()
    for hook_type in hook_types(arguments):
        if hook_type not in GIT_HOOKS:
            done = uninstall_agent(repository, hook_type)
        elif script := husky_script(repository, hook_type):
            done = remove_call(script)
        else:
            done = uninstall_script(repository, hook_type)
        print(f"judge: {printable(done)}")
        for hook_id in listed_hooks(repository.root) & set(HOOK_IDS.get(hook_type, ())):
            print(f"judge: pre-commit may still run Judge: remove the hook `{hook_id}` from {FILE}")
    if left := [
        *(hook for hook in GIT_HOOKS if is_installed(repository, hook)),
        *installed_agents(repository),
    ]:
        print(f"judge: still installed: {', '.join(left)}; name them with --hook-type to remove them")
    return 0
