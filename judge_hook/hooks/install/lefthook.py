"""Judge's entry in lefthook's config. `lefthook install` renames any other hook to `HOOK.old`.

The entry is a script and not a command. lefthook skips a command unless the checked-out branch has
files to push, so `git push origin other-branch` would pass unread.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import GIT_COMMAND
from judge_hook.git.repository import Repository
from judge_hook.hooks.install import GIT_HOOKS
from judge_hook.hooks.install.clone import keep_out_of_git
from judge_hook.hooks.install.folders import JUDGES_MARK, configured_folder, hooks_folder, is_judges
from judge_hook.hooks.install.script_text import SHEBANG, header
from judge_hook.hooks.install.scripts import write_script
from judge_hook.store.user_file import UserFile

_EXTENSIONS = (".yml", ".yaml", ".json", ".jsonc", ".toml")  # in lefthook's order
_ENTRY = {"runner": "sh", "use_stdin": True}
_SCRIPTS = {
    "pre-push": """\
remote=$1
shift # lefthook does not quote its arguments, so a URL with spaces arrives in parts
exec {call} "$remote" "$*"
""",
    "pre-commit": "exec {call}\n",
}
# lefthook runs the team's script and the clone's, if both are there.
_UNLESS_THE_TEAM_HAS_IT = "if [ -e .lefthook/{hook}/judge ]; then exit 0; fi\n"
_WATCHER = """\
# If lefthook is set up later and takes Judge's hook away, this gives Judge an entry there.
for hook in pre-push pre-commit; do
    old="${{0%/*}}/$hook.old"
    if [ ! -f "$old" ] || ! grep -q '^{mark}' "$old"; then continue; fi
    if [ -e ".lefthook/$hook/judge" ] || [ -e ".lefthook-local/$hook/judge" ]; then continue; fi
    judge install --hook-type "$hook"
done
"""


class Config(NamedTuple):
    """One of lefthook's two configs: the team's, or the one that only this clone has."""

    file: UserFile
    is_local: bool

    def script(self, root: Path, hook: str) -> UserFile:
        """Judge's script for this hook, in the folder that goes with this config."""
        from judge_hook.hooks.install.yaml_edit import read_mapping

        settings = read_mapping(self.file.text) or {}
        if self.is_local:
            folder = settings.get("source_dir_local", ".lefthook-local")
        else:
            folder = settings.get("source_dir", ".lefthook")
        return UserFile(root, Path(str(folder), hook, "judge").as_posix())


def find_configs(root: Path) -> list[Config]:
    """The configs that exist, the team's first."""
    found = (_find_config(root, is_local) for is_local in (False, True))
    return [config for config in found if config.file.exists]


def find_entry(root: Path, hook: str) -> Config | None:
    """The config that makes lefthook run Judge for this hook."""
    for config in find_configs(root):
        by_hand = f"judge-hook hook {hook}" in config.file.text
        if by_hand or (config.script(root, hook).exists and _lists_script(config, hook)):
            return config
    return None


def was_displaced(repository: Repository, hook: str) -> bool:
    """Whether lefthook has renamed Judge's script, so that git no longer runs it."""
    return is_judges(hooks_folder(repository) / f"{hook}.old")


def add_entry(repository: Repository, hook: str, options: Sequence[str]) -> str:
    """Make lefthook run Judge, and return what was done, for the user.

    A hook that lefthook displaced was this clone's alone, so it goes into the clone's own config.
    So does any hook, if the team's config cannot be edited.
    """
    root = repository.root
    if present := find_entry(root, hook):
        return f"the {hook} hook is in {present.file.name}"

    team = _find_config(root, is_local=False)
    for_the_team = team.file.exists and not was_displaced(repository, hook)
    if for_the_team and _write_entry(root, team, hook, options):
        names = f"{team.file.name} and {team.script(root, hook).name}"
        return f"added Judge to lefthook's {names}; once you commit them, teammates need Judge too"

    local = _find_config(root, is_local=True)
    if not _write_entry(root, local, hook, options):
        entry = json.dumps({hook: {"scripts": {"judge": _ENTRY}}})
        raise JudgeError(
            f"{local.file.name} is not plain YAML, and was left as it is. "
            f"Add this to it by hand, and run this command again: {entry}"
        )
    keep_out_of_git(repository, local.file.name)
    keep_out_of_git(repository, local.script(root, hook).name)
    return f"lefthook now runs the {hook} hook, so Judge was added to {local.file.name}"


def remove_entry(repository: Repository, hook: str) -> list[str]:
    """Take Judge out of both configs, and return what was done, for the user."""
    if was_displaced(repository, hook):  # `lefthook uninstall` would bring it back
        (hooks_folder(repository) / f"{hook}.old").unlink()
    done = []
    for config in find_configs(repository.root):
        script = config.script(repository.root, hook)
        if JUDGES_MARK in script.text:
            done.append(_remove_from(config, script, hook))
    return done


def watch_for_lefthook(repository: Repository) -> None:
    """Install a post-commit hook that notices when lefthook has displaced Judge's hooks.

    Nothing of Judge's would run at a push to notice it. A post-commit hook of the user's stays.
    """
    path = hooks_folder(repository) / "post-commit"
    is_taken = (path.exists() or path.is_symlink()) and not is_judges(path)
    if not is_taken and not configured_folder(repository):
        write_script(path, header("pre-push") + _WATCHER.format(mark=JUDGES_MARK))


def stop_watching(repository: Repository) -> None:
    """Remove the hook that `watch_for_lefthook` installed."""
    path = hooks_folder(repository) / "post-commit"
    if is_judges(path):
        path.unlink()


def entry_files(root: Path) -> list[str]:
    """The team's files that may hold Judge's entries."""
    team = _find_config(root, is_local=False)
    if not team.file.exists:
        return []
    return [team.file.name, *(team.script(root, hook).name for hook in GIT_HOOKS)]


def _find_config(root: Path, is_local: bool) -> Config:
    """The config that lefthook would read, or else where it would look first."""
    stem = "lefthook-local" if is_local else "lefthook"
    names = [f"{prefix}{stem}{extension}" for extension in _EXTENSIONS for prefix in ("", ".", ".config/")]
    name = next((name for name in names if (root / name).is_file()), names[0])
    return Config(UserFile(root, name), is_local)


def _is_yaml(config: Config) -> bool:
    return config.file.name.endswith((".yml", ".yaml"))


def _lists_script(config: Config, hook: str) -> bool:
    from judge_hook.hooks.install.yaml_edit import read_mapping

    if not _is_yaml(config):
        return "judge" in config.file.text
    entry: object = read_mapping(config.file.text)
    for key in (hook, "scripts", "judge"):
        entry = entry.get(key) if isinstance(entry, dict) else None
    return entry is not None


def _write_entry(root: Path, config: Config, hook: str, options: Sequence[str]) -> bool:
    """Write the entry and its script. Returns False, with nothing written, if the config cannot be edited."""
    from judge_hook.hooks.install.yaml_edit import with_key

    script = config.script(root, hook)
    if script.exists and JUDGES_MARK not in script.text:
        raise JudgeError(f"{script.name} is not Judge's; rename it, and run this command again")
    script.check_editable()
    if not (config.is_local or _is_yaml(config)):
        return False
    if not _lists_script(config, hook):
        edited = with_key(config.file.text, (hook, "scripts", "judge"), _ENTRY)
        if edited is None or not _is_yaml(config):
            return False
        config.file.write(edited)

    text = f"{SHEBANG}{JUDGES_MARK}\n"
    if config.is_local:
        text += _UNLESS_THE_TEAM_HAS_IT.format(hook=hook)
    call = " ".join([GIT_COMMAND, "hook", hook, *options])
    write_script(script.path, text + _SCRIPTS[hook].format(call=call))
    return True


def _remove_from(config: Config, script: UserFile, hook: str) -> str:
    from judge_hook.hooks.install.yaml_edit import without_key

    if _lists_script(config, hook):
        edited = without_key(config.file.text, (hook, "scripts", "judge"))
        if edited is None:
            return f"remove the script `judge` from {config.file.name} by hand, and run this again"
        if config.is_local and not edited:
            config.file.path.unlink()
        else:
            config.file.write(edited)
    script.path.unlink()
    with suppress(OSError):  # the folders hold other scripts
        script.path.parent.rmdir()
        script.path.parent.parent.rmdir()
    return f"removed Judge from {config.file.name}"
