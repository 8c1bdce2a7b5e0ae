"""Query a remote over the network. Each query has a time limit and never prompts, so it may get no answer."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.git.policy import copy_environment
from judge_hook.git.repository import Repository
from judge_hook.git.runner import Git

ASK_SECONDS = 10
FETCH_SECONDS = 30
_MAX_TIPS = 200  # they go on a command line
_BRANCHES = "refs/heads/"


class Listing(NamedTuple):
    """What a remote says that it holds."""

    refs: dict[str, str]  # the object id of each branch and tag, by its full name
    default_branch: str  # empty if the remote has none yet


def list_refs(repository: Repository, url: str) -> Listing | None:
    """Ask a remote for its branches, its tags and its default branch."""
    output = _ask(repository, url, "ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*", "refs/tags/*")
    if output is None:
        return None
    refs = {}
    default_branch = ""
    for line in output.split("\n"):
        value, _, name = line.partition("\t")
        if name == "HEAD" and value.startswith("ref: "):
            default_branch = value.removeprefix(f"ref: {_BRANCHES}")
        elif name.startswith((_BRANCHES, "refs/tags/")) and not value.startswith("ref: "):
            refs[name] = value
    return Listing(refs, default_branch)


def common_commits(repository: Repository, url: str, tips: Sequence[str]) -> list[str]:
    """Ask a remote which commits it has in the history of `tips`. Nothing is downloaded.

    This is for a remote whose branches have moved on to commits that this clone lacks.
    """
    offered = [f"--negotiation-tip={tip}" for tip in tips[:_MAX_TIPS]]
    output = _ask(
        repository, url, "fetch", "--negotiate-only", "--no-recurse-submodules", *offered, "--", url
    )
    return (output or "").split()  # git also fails if there are none


def copy_branch(repository: Repository, url: str, branch: str, copy: Path, ref: str) -> None:
    """Fetch a branch's newest commit into the separate repository `copy`, as `ref`.

    A fetch into the user's own repository would change its refs and its shallow history.
    """
    copy.mkdir(parents=True, exist_ok=True)
    git = Git(repository.root, copy_environment(copy))
    if not (copy / "HEAD").exists():
        git.run("init", "--quiet", "--template=", f"--object-format={repository.object_format}")
    settings = ("-c", f"include.path={repository.common_dir / 'config'}")  # for credentials and proxies
    options = ("--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head")
    refspec = f"+{_BRANCHES}{branch}:{ref}"
    _ask(git, url, *settings, "fetch", *options, "--", url, refspec, seconds=FETCH_SECONDS)


def _ask(git: Git, url: str, *arguments: str, seconds: float | None = None) -> str | None:
    # Git has rewritten this URL already. An `insteadOf` setting must not send the question elsewhere.
    as_it_is = f"--config-env=url.{url}.insteadOf=JUDGE_REMOTE_URL"
    environment = {"JUDGE_REMOTE_URL": url}
    return git.ask_remote(as_it_is, *arguments, seconds=seconds or ASK_SECONDS, environment=environment)
