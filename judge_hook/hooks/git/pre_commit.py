"""What pre-commit tells a hook through the environment. This loads only the standard library."""

import os

from judge_hook.git.push_input import PushedRef


def is_beside_pre_commit() -> bool:
    """Whether pre-commit is running Judge's own git hook script (the "plain hook") before its own hooks."""
    return "PRE_COMMIT_RUNNING_LEGACY" in os.environ


def is_under_pre_commit() -> bool:
    """Whether this is one of pre-commit's own hooks, which gets its entry's `args`."""
    return "PRE_COMMIT" in os.environ and not is_beside_pre_commit()


def is_skipped(*hook_ids: str) -> bool:
    """Whether the plain hook must skip its run, because pre-commit's SKIP variable names one of these ids."""
    skipped = {name.strip() for name in os.environ.get("SKIP", "").split(",")}
    return is_beside_pre_commit() and not skipped.isdisjoint(hook_ids)


def pushed_to() -> tuple[str, str]:
    """Return the remote's name and URL. Both are empty in a manual run."""
    return os.environ.get("PRE_COMMIT_REMOTE_NAME", ""), os.environ.get("PRE_COMMIT_REMOTE_URL", "")


def passed_on_ref() -> PushedRef:
    """Return the one ref that pre-commit passes on. A root commit has no ids, and a manual run nothing."""
    local = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    remote_ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "")
    start = os.environ.get("PRE_COMMIT_FROM_REF") or None
    # In a push, pre-commit may have taken the start from the tracking refs.
    # In a manual run the user gave it.
    is_manual = "PRE_COMMIT_REMOTE_NAME" not in os.environ
    return PushedRef(local, remote_ref, start, is_reported=is_manual and bool(start))
