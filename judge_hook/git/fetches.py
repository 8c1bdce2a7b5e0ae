"""Find tracking refs that a fetch may have brought from another URL than the remote's present one.

If a remote's URL is changed and changed back between two pushes, Judge sees the same URL both times.
Git leaves two traces: the times of the config and the reflogs, and the URLs in FETCH_HEAD.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from judge_hook.git.remotes import Remote, Tracking, address
from judge_hook.git.repository import Repository

_FETCHED_BRANCH = r"(?m)^([0-9a-f]+)\t[^\t]*\tbranch '\S+' of (.+)"


def config_time(repository: Repository) -> int:
    """Return when the clone's git config was last written."""
    return _written_at(repository.common_dir / "config")


def of_unknown_origin(
    repository: Repository, remotes: dict[str, Remote], name: str, tracking: Tracking, since: int
) -> set[str]:
    """List the tips that were fetched between `since` and the last edit of the config, from an unknown URL.

    The default branch counts only if it is known to come from elsewhere. Doubting it could make a whole
    history look new.
    """
    until = config_time(repository)
    logs = repository.common_dir / "logs/refs/remotes" / name
    fetched = _last_fetch(repository)
    own = fetched.get(_place(remotes[name].fetch_url, repository), set())
    known = {_place(remote.fetch_url, repository) for remote in remotes.values()}
    foreign = {tip for place, tips in fetched.items() if place not in known for tip in tips}

    unknown = set()
    for branch, tip in tracking.branches.items():
        is_default = branch in (tracking.head, "main", "master")
        if tip in own or (is_default and tip not in foreign):
            continue
        if since <= _written_at(logs / branch) <= until and _was_fetched(logs / branch):
            unknown.add(tip)
    return unknown


def _last_fetch(repository: Repository) -> dict[str, set[str]]:
    """Read the tips that the last fetch saw, by the place that they came from."""
    tips: dict[str, set[str]] = {}
    for folder in {repository.common_dir, repository.git_dir}:
        for tip, url in re.findall(_FETCHED_BRANCH, _text_of(folder / "FETCH_HEAD")):
            tips.setdefault(url, set()).add(tip)
    return {_place(url, repository): found for url, found in tips.items()}


def _place(url: str, repository: Repository) -> str:
    """Reduce a URL to its address. FETCH_HEAD drops `.git`, also from a path."""
    return address(url, repository.root).removesuffix(".git").rstrip("/")


def _was_fetched(reflog: Path) -> bool:
    """Whether a fetch made a reflog's last entry. At a push, Judge's hook has seen the URL."""
    entries = _text_of(reflog).rstrip()
    return bool(entries) and not entries.endswith("\tupdate by push")


def _written_at(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def _text_of(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes())
    return ""
