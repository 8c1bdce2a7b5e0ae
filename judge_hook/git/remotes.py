"""A repository's remotes: where each one is, and what its tracking refs say."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from judge_hook.git.repository import Repository

_LISTED = re.compile(r"^(.+?)\t(.+) \((fetch|push)\)", re.M)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://(?:[^/]*@)?(?P<host>[^/]*)(?P<path>.*)")
_SCP_STYLE = re.compile(r"(?:[^/]*@)?(?P<host>[^/\\:]{2,}):(?P<path>.*)")  # one letter is a drive
_MAX_REFLOG_LINE = 4096


class Remote(NamedTuple):
    """A remote's URLs, after git's `insteadOf` settings."""

    name: str
    fetch_url: str
    push_urls: list[str]


class Tracking(NamedTuple):
    """A remote's branches as this clone last saw them."""

    branches: dict[str, str]  # the commit of each, by name
    head: str  # the branch that `REMOTE/HEAD` names, if any


def list_remotes(repository: Repository) -> dict[str, Remote]:
    """Return the configured remotes by name."""
    remotes: dict[str, Remote] = {}
    for name, url, direction in _LISTED.findall(repository.text("remote", "--verbose")):
        remote = remotes.setdefault(name, Remote(name, url, []))
        if direction == "push":
            remote.push_urls.append(url)
    return remotes


def read_tracking(repository: Repository, remote: str) -> Tracking:
    """Read a remote's tracking refs."""
    prefix = f"refs/remotes/{remote}/"
    listing = repository.text("for-each-ref", "--format=%(objectname) %(refname) %(symref)", prefix)
    branches = {}
    head = ""
    for line in filter(None, listing.split("\n")):
        commit, ref, target = line.split(" ")
        if ref == f"{prefix}HEAD":
            head = target.removeprefix(prefix)
        else:
            branches[ref.removeprefix(prefix)] = commit
    return Tracking(branches, head)


def fetches_every_branch(repository: Repository, remote: str) -> bool:
    """Whether a fetch brings all of the remote's branches, as it does not in a single-branch clone."""
    refspecs = repository.text("config", "--get-all", f"remote.{remote}.fetch", ok=(0, 1))
    return "refs/heads/*:" in refspecs


def address(url: str, root: Path) -> str:
    """Reduce a URL to the repository that it names, so that its HTTPS and SSH forms compare equal."""
    parts = _URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not parts or not parts["host"]:
        return os.path.normpath(root / url.removeprefix("file://"))
    path = parts["path"].strip("/").removesuffix(".git")
    return f"{parts['host'].lower()}/{path}"


def cloned_from(repository: Repository) -> str:
    """Return the URL that this repository was cloned from, if its reflog still says."""
    try:
        with (repository.common_dir / "logs/HEAD").open("rb") as reflog:
            first_entry = os.fsdecode(reflog.readline(_MAX_REFLOG_LINE))
    except OSError:
        return ""
    return first_entry.partition("\tclone: from ")[2].rstrip("\n")
