"""Find every ref of a push where the tool that starts Judge passes on only one, or none."""

from collections.abc import Callable

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.git.push_input import PushedRef, is_under_git
from judge_hook.git.repository import Repository
from judge_hook.hooks.git.pre_commit import passed_on_ref, pushed_to
from judge_hook.hooks.git.push_command import find_push_command
from judge_hook.hooks.git.relay import add_relay, take_relayed_refs


def refs_under_pre_commit(repository: Repository, say: Callable[[str], None]) -> list[PushedRef]:
    """Return all refs of the push, from the relay script or from git's command line.

    Raises JudgeError, which stops the push, if neither source has them.
    """
    first = passed_on_ref()
    remote, url = pushed_to()
    if not remote:
        return [first]
    refs = take_relayed_refs(repository, first)
    new_relay = add_relay(repository)
    if new_relay:
        say(f"added {new_relay}, so that pre-commit shows Judge all of each push")
    if refs is not None:
        return refs
    if not is_under_git():
        return [first]
    command = find_push_command()
    if (
        command
        and first.remote_ref.startswith("refs/")
        and not command.may_send_several_refs(repository, remote)
    ):
        return [first]
    refs = command.list_refs(repository, remote, url) if command else None
    if refs is not None:
        return refs
    remedy = "Push again" if new_relay else f"Run `{own_command()} install` once, and push again"
    raise JudgeError(
        f"pre-commit names only one ref of this push, and the others could not be found. {remedy}"
    )


def refs_without_input(remote: str, url: str) -> list[PushedRef]:
    """Find the refs of a push whose hook got no input. Raises JudgeError if the remote does not say.

    Either nothing is pushed, or something else has read git's input first. lefthook loses it when an
    earlier job ends without reading it all.
    """
    command = find_push_command()
    if not command:
        return []
    refs = command.list_refs(Repository(), remote, url or remote)
    if refs is None:
        raise JudgeError(
            "the hook was not told what is pushed, and the remote did not say. "
            f"Pass git's standard input on to Judge, or run `{own_command()} install`"
        )
    return refs
