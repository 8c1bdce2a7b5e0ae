"""The changes that a push would send."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from judge_hook.core.change import MAX_FILE_BYTES, Change, Commit, FileChange
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode
from judge_hook.git.diff import MAX_PATCH_LINES, diff_trees
from judge_hook.git.push_input import PushedRef
from judge_hook.git.repository import Repository
from judge_hook.git.sources import commits_change, rev_list, unread_change
from judge_hook.secrets.finding import find_secrets

MAX_REFS = 50  # with new commits; each may cost a whole budget of model calls
_MAX_LOOKED_UP = 500  # commits; each is searched for in the log
# By convention, other remotes are forks or mirrors of these, and `origin` is one of `upstream`.
_SOURCES = ("upstream", "origin")
Standing = Callable[[str], Outcome | None]  # what this clone has logged of a commit


class Pushed(NamedTuple):
    ref: PushedRef
    change: Change


def remote_name(repository: Repository, name_or_url: str) -> str:
    """A push to a URL counts as one to the remote that has this URL."""
    if not any(mark in name_or_url for mark in "/:\\"):
        return name_or_url
    urls = repository.text("config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1))
    for key, _, url in (line.partition(" ") for line in urls.splitlines()):
        if url == name_or_url:
            return key.removeprefix("remote.").removesuffix(".url")
    return name_or_url


def push_remote(repository: Repository) -> str:
    """The remote that a bare `git push` would use."""
    branch = repository.branch
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    named = next((name for key in keys if (name := repository.setting(key)) not in ("", ".")), None)
    if not named and len(remotes := repository.text("remote").split()) == 1:
        return remotes[0]
    return named or "origin"


def policy_branch(repository: Repository, remote: str = "") -> str | None:
    """The default branch whose settings the hooks obey."""
    return repository.default_branch(remote or push_remote(repository)) or repository.default_branch("origin")


def on_remote(remote: str) -> list[str]:
    return [f"--remotes={remote}/*"]


def outgoing_change(repository: Repository, remote: str, head: str, known: Sequence[str]) -> Change:
    """A fork or a mirror also receives what its source has landed. That is only scanned for secrets."""
    whole = commits_change(repository, head, known)
    sources = takewhile(lambda name: name != remote, _SOURCES)
    if not (landed := [ref for name in sources if (ref := repository.default_branch(name))]):
        return whole
    ids = set(rev_list(repository, [], [head], [*known, *landed]).decode().split())
    if not (others := [commit for commit in whole.commits if commit.id not in ids]):
        return whole
    own = commits_change(repository, head, [*known, *landed])
    own.commits = [*own.commits, *(commit for commit in others if find_secrets(commit.message))]
    own.history, own.inherited = whole.history, len(others)
    return own


def pushed_changes(
    repository: Repository, remote: str, refs: Sequence[PushedRef], standing: Standing
) -> Iterator[Pushed]:
    """One change for each pushed object that brings something new.

    So does a commit whose `standing` is not accept, when it moves on from its branch into the default branch.
    """
    remote_tips = {ref.remote_id and repository.commit_id(ref.remote_id) for ref in refs}
    known = [*on_remote(remote), *sorted(filter(None, remote_tips))]
    targets: dict[str, tuple[PushedRef, list[Commit]]] = {}
    for ref in sorted(refs, key=lambda ref: ref.remote_ref.startswith("refs/tags/")):
        target, tags = _peel(repository, ref.local)
        targets.setdefault(target, (ref, []))[1].extend(tags)
    settled = _needing_no_verdict(repository, {target: ref for target, (ref, _) in targets.items()}, known)
    if (count := len(targets) - len(settled)) > MAX_REFS:
        raise JudgeError(
            f"{count:,} refs bring new commits, and the limit is {MAX_REFS}: push them in smaller groups"
        )
    for target, (ref, tags) in targets.items():
        if target in settled:
            change = Change([], base=target, head=target)
        else:
            change = _change_of_object(repository, remote, target, known)
        skips_some = ref.remote_id and change.base != ref.remote_id  # they are on another of its branches
        if skips_some and (start := _before_unsettled(repository, remote, ref, target, standing)):
            change = outgoing_change(repository, remote, target, [start])
        # Tags are not work to judge, but their messages are published like any other.
        change.commits = [*change.commits, *(tag for tag in tags if find_secrets(tag.message))]
        if change.commits or change.files or change.inherited:
            yield Pushed(ref, change)


def _before_unsettled(
    repository: Repository, remote: str, ref: PushedRef, target: str, standing: Standing
) -> str | None:
    """The default branch's tip, if this push brings that branch a commit which was never accepted."""
    start, default = ref.remote_id and repository.commit_id(ref.remote_id), repository.default_branch(remote)
    if not start or not default or not repository.commit_id(target):
        return None
    default = repository.text("rev-parse", "--symbolic-full-name", default)
    if default != ref.remote_ref.replace("refs/heads/", f"refs/remotes/{remote}/", 1):
        return None

    def between(head: str, known: Sequence[str]) -> set[str]:
        options = (f"--max-count={_MAX_LOOKED_UP}", "--ignore-missing")
        return set(rev_list(repository, options, [head], known).decode().split())

    logged = [
        one
        for commit in between(target, [start]) - between(target, on_remote(remote))
        if (one := standing(commit))
    ]
    unsettled = {str(one.head) for one in logged if one.verdict != "accept"}
    for one in logged:
        if unsettled and one.verdict == "accept":  # a fix is judged together with what was blocked
            unsettled -= between(str(one.head), [start, str(one.base)])
    return start if unsettled else None


def _needing_no_verdict(repository: Repository, refs: dict[str, PushedRef], known: Sequence[str]) -> set[str]:
    """Commits that the remote has, and tags on the way to another pushed ref: its change holds them."""
    if len(refs) == 1:
        return set()
    commits = [target for target in refs if repository.commit_id(target)]
    rows = [row.split() for row in rev_list(repository, ["--parents"], commits, known).decode().splitlines()]
    new, passed = {row[0] for row in rows}, {parent for row in rows for parent in row[1:]}
    tags = {target for target, ref in refs.items() if ref.remote_ref.startswith("refs/tags/")}
    return (set(commits) - new) | (tags & passed)


def _peel(repository: Repository, revision: str) -> tuple[str, list[Commit]]:
    tags = []
    while (found := repository.object(revision)) and found.type == "tag":
        header, _, message = decode(found.data).partition("\n\n")
        tags.append(Commit(found.id, (), message))
        revision = header.split()[1]
    if not found:
        raise JudgeError(f"unknown revision {revision!r}")
    return found.id, tags


def _change_of_object(repository: Repository, remote: str, target: str, known: Sequence[str]) -> Change:
    found = repository.object(target)
    if found and found.type == "blob":
        if len(found.data) > MAX_FILE_BYTES or found.data.count(b"\n") > MAX_PATCH_LINES:
            return unread_change(target[:12], found.data)
        return Change([FileChange.of_text(target[:12], decode(found.data))])
    if found and found.type == "tree":
        return diff_trees(repository, repository.empty_tree, target)
    return outgoing_change(repository, remote, target, known)
