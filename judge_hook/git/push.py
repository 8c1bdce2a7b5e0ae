"""Where a push goes, and which branch's policy the hooks obey."""

from judge_hook.git.destination import Destination
from judge_hook.git.policy import branch_tree
from judge_hook.git.repository import Repository

_REMOTE_SETTINGS = r"\.(remote|pushremote|pushdefault)$"  # git lists these names in lower case


def push_remote(repository: Repository) -> str:
    """Return the remote that a bare `git push` would use."""
    branch = repository.branch
    listing = repository.text("config", "-z", "--get-regexp", _REMOTE_SETTINGS, ok=(0, 1))
    settings = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    for key in (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote"):
        name = settings.get(key, "")
        if name not in ("", "."):
            return name
    remotes = repository.text("remote").split()
    return remotes[0] if len(remotes) == 1 else "origin"


def policy_branch(repository: Repository, destination: Destination | None = None) -> str | None:
    """Return the ref of the default branch whose policy the hooks obey, if there is one.

    That is the destination's, or else that of `origin`. If the clone fetches neither,
    the ref is in Judge's own copy of the branch, so read it with `branch_tree`.
    """
    destination = destination or Destination(repository, push_remote(repository))
    if _is_fetched(destination):
        return destination.default_ref()
    candidates = [destination]
    if destination.name != "origin" and "origin" in destination.remotes:
        origin = Destination(repository, "origin")
        if _is_fetched(origin):
            return origin.default_ref()
        candidates.append(origin)
    for candidate in candidates:
        candidate.copy_default_branch()
        ref = candidate.default_ref()
        if ref and branch_tree(repository, ref):
            return ref
    return None


def _is_fetched(destination: Destination) -> bool:
    return destination.default_branch in destination.tracking.branches
