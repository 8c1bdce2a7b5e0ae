"""Look for test commands at a repository's root, or else in the folders just below it."""

import shlex

from judge_hook.git.repository import GitTree
from judge_hook.onboarding.projects import compiled, javascript, python
from judge_hook.onboarding.projects.project import Commands, Project

# Each way to find commands, with the endings of the source files that its tests cover.
_FINDERS = {
    python.find_commands: (".py",),
    javascript.find_commands: (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte"),
    compiled.go_commands: (".go",),
    compiled.cargo_commands: (".rs",),
    compiled.jvm_commands: (".java", ".kt", ".scala", ".groovy"),
    compiled.make_commands: (),  # a last resort, since it often installs or lints too
}
_NOT_THE_PROJECT = ("doc", "docs", "example", "examples", "test", "tests", "vendor", "third_party")


def find_commands(tree: GitTree) -> list[Commands]:
    """List the test commands. The first is the one that covers the most source files."""
    found = _in_folder(tree, "")
    if not found:
        folders = {path.partition("/")[0] for path in tree.paths() if path.count("/") == 1}
        for folder in sorted(folders.difference(_NOT_THE_PROJECT)):
            found |= _in_folder(tree, folder)
    return sorted(found, key=lambda commands: -found[commands])


def _in_folder(tree: GitTree, folder: str) -> dict[Commands, int]:
    """The commands of one folder, each with the number of source files that it covers."""
    project = Project(tree, folder)
    found = {}
    for finder, endings in _FINDERS.items():
        commands = finder(project)
        if commands:
            from_root = Commands(_run_in(folder, commands.test), _run_in(folder, commands.setup))
            found[from_root] = len(project.ending_in(*endings))
    return found


def _run_in(folder: str, command: str) -> str:
    if not folder or not command:
        return command
    return f"cd {shlex.quote(f'./{folder}')} && {command}"
