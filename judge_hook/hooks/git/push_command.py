"""The `git push` that started this hook.

Git does not tell a hook about `--dry-run`, and pre-commit passes on only one ref.
Git's own command line says both.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge_hook.git import asking
from judge_hook.git.push_input import PushedRef, is_under_git
from judge_hook.git.remotes import address
from judge_hook.git.repository import Repository

_GIT_OPTIONS_WITH_VALUE = (
    "-c",
    "-C",
    "--git-dir",
    "--work-tree",
    "--namespace",
    "--config-env",
    "--attr-source",
)
_OPTIONS_WITH_VALUE = ("repo", "receive-pack", "exec", "push-option", "recurse-submodules")
_SELECTING_OPTIONS = ("all", "branches", "mirror", "tags", "follow-tags")  # each adds refs
_LISTING_ONLY = (
    "--dry-run",
    "--porcelain",
    "--no-verify",
    "--force",
    "--no-signed",
    "--recurse-submodules=no",
)
_DELETED_OR_UNCHANGED = ("-", "=", "!")


class PushCommand(NamedTuple):
    """The arguments of a `git push` that bear on what it sends."""

    refspecs: list[str]
    switches: dict[str, bool]  # by their full names; False for `--no-NAME`
    receive_pack: str = ""

    @property
    def is_dry_run(self) -> bool:
        """Whether nothing will be sent."""
        return self.switches.get("dry-run", False)

    def may_send_several_refs(self, repository: Repository, remote: str) -> bool:
        """Whether the arguments or git's settings can name more than one ref."""

        def is_on(setting: str) -> bool:
            return repository.text("config", "--type=bool", "--get", setting, ok=(0, 1)) == "true"

        if any(self.switches.get(name) for name in _SELECTING_OPTIONS) or is_on(f"remote.{remote}.mirror"):
            return True
        if "follow-tags" not in self.switches and is_on("push.followTags"):
            return True
        configured = repository.text("config", "--get-all", f"remote.{remote}.push", ok=(0, 1))
        refspecs = self.refspecs or configured.split()
        if not refspecs:
            return repository.setting("push.default") == "matching"
        return len(refspecs) > 1 or "*" in refspecs[0] or refspecs[0] in (":", "+:")

    def list_refs(self, repository: Repository, remote: str, url: str) -> list[PushedRef] | None:
        """Have git name the refs, by a dry run of the same push. Returns None if the remote does not answer.

        Only options that choose refs are passed on, so that none can make the dry run a real one.
        """
        chosen = [name for name in _SELECTING_OPTIONS if name in self.switches]
        options = [f"--{name}" if self.switches[name] else f"--no-{name}" for name in chosen]
        if self.receive_pack:
            options.append(f"--receive-pack={self.receive_pack}")
        command = ("-c", "core.abbrev=no", "push", *_LISTING_ONLY, *options, "--", remote, *self.refspecs)
        report = repository.ask_remote(*command, seconds=asking.ASK_SECONDS)
        return None if report is None else _refs_in_report(report, url, repository)


def _refs_in_report(report: str, url: str, repository: Repository) -> list[PushedRef] | None:
    """Read the output of `git push --porcelain`, which has a section for each of the remote's URLs."""
    sections: dict[str, list[PushedRef]] = {}
    refs: list[PushedRef] = []
    for line in report.split("\n"):
        if line.startswith("To "):
            refs = sections.setdefault(address(line.removeprefix("To "), repository.root), [])
        elif line.count("\t") == 2 and not line.startswith(_DELETED_OR_UNCHANGED):
            _, refspec, summary = line.split("\t")
            local, _, remote_ref = refspec.rpartition(":")
            old = re.match(r"([0-9a-f]+)\.\.", summary)
            refs.append(PushedRef(local, remote_ref, old[1] if old else None))
    return sections.get(address(url, repository.root))


def find_push_command() -> PushCommand | None:
    """Return the nearest `git push` above this process. Git runs an alias as a further `git push`."""
    if not is_under_git():
        return None
    return next(filter(None, map(parse_push_command, _command_lines_above())), None)


def _command_lines_above() -> Iterator[list[str]]:
    import psutil

    try:
        for process in psutil.Process().parents():
            yield process.cmdline()
    except psutil.Error:  # another user's process, or one that has ended
        return


def parse_push_command(words: Sequence[str]) -> PushCommand | None:
    """Read a command line. Returns None if it is no `git push`."""
    arguments = _after_push(words)
    if arguments is None:
        return None
    positional: list[str] = []
    switches: dict[str, bool] = {}
    values: dict[str, str] = {}
    for word in arguments:
        if word in ("--", "--end-of-options"):
            positional += arguments
        elif word.startswith("--"):
            _read_long_option(word.removeprefix("--"), arguments, switches, values)
        elif word.startswith("-"):
            letters, takes_value, value = word.partition("o")  # -o VALUE, or -oVALUE
            if "n" in letters:
                switches["dry-run"] = True
            if takes_value and not value:
                next(arguments, None)
        else:
            positional.append(word)
    return PushCommand(positional[1:], switches, values.get("receive-pack") or values.get("exec", ""))


def _after_push(words: Sequence[str]) -> Iterator[str] | None:
    """The words that follow `git [OPTIONS] push`."""
    rest = iter(words)
    program = re.split(r"[/\\]", next(rest, ""))[-1].lower().removesuffix(".exe")
    if program == "git-push":
        return rest
    if program != "git":
        return None
    for word in rest:
        if word in _GIT_OPTIONS_WITH_VALUE:
            next(rest, None)
        elif not word.startswith("-"):
            return rest if word == "push" else None
    return None


def _read_long_option(
    option: str, rest: Iterator[str], switches: dict[str, bool], values: dict[str, str]
) -> None:
    """Parse one long option into `switches` or `values`. Git accepts any unambiguous prefix of its name."""
    given, has_value, value = option.partition("=")
    is_on = not given.startswith("no-")
    known = (*_OPTIONS_WITH_VALUE, *_SELECTING_OPTIONS, "dry-run")
    name = next((name for name in known if name.startswith(given.removeprefix("no-"))), None)
    if name in _OPTIONS_WITH_VALUE and name and is_on:
        values[name] = value if has_value else next(rest, "")
    elif name:
        switches[name] = is_on
