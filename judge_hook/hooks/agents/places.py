"""Finds every place that may hold work of this turn: work trees, branches and pushed commits."""

from typing import NamedTuple

from judge_hook.core.hashing import hash_of
from judge_hook.git.snapshot import Status, WorkTree
from judge_hook.hooks.agents.commits import NewCommits, Reflog, published_or_trunk
from judge_hook.hooks.agents.events import Event
from judge_hook.hooks.agents.ownership import Ownership
from judge_hook.hooks.agents.refs import Refs, read_refs
from judge_hook.hooks.agents.session import Session


class Checkout(NamedTuple):
    """A work tree with its present status."""

    work_tree: WorkTree
    status: Status
    stale: frozenset[str] = frozenset()  # paths that were already edited when the turn began


class Place(NamedTuple):
    """One line of work: some commits, and the edits on top of them if a work tree has them."""

    label: str  # empty for the work tree in which the turn began
    branch: str
    head: str
    known: list[str]  # the commits that the work builds on, as arguments of rev-list
    checkout: Checkout | None = None

    @property
    def may_hold_work(self) -> bool:
        """Whether there are new commits or edits. A quick check, which errs towards True."""
        if self.head and self.known != [self.head]:
            return True
        return self.checkout is not None and not self.checkout.stale.issuperset(self.checkout.status.changed)


class Survey(NamedTuple):
    """The state of the repository when the agent stops, with the places that may hold its work."""

    status: Status  # of the work tree in which the turn began
    refs: Refs
    places: list[Place]  # only those that may hold work

    @property
    def signature(self) -> str:
        """A fingerprint of the turn's work, which changes whenever that work does."""
        elsewhere = [
            (place.head, place.checkout and place.checkout.status.signature)
            for place in self.places
            if place.label
        ]
        return hash_of(self.status.signature, elsewhere) if elsewhere else self.status.signature


def survey(session: Session, event: Event) -> Survey:
    """Look at the session's work tree, and at whatever else has moved since the turn began."""
    home = Checkout(session.work_tree, session.work_tree.status())
    refs = read_refs(session.work_tree)
    if session.notes.refs:
        places = _places_since(session, Ownership(session, event), home, session.notes.refs, refs)
    else:
        places = [_all_unpushed_work(home, session.notes.bases)]
    return Survey(home.status, refs, [place for place in places if place.may_hold_work])


def bases_of_unpushed_work(work_tree: WorkTree, head: str) -> list[str]:
    """The commits on which the unpushed work builds. Unlike a remote's branches, they stay where they are."""
    if not head:
        return []
    git = work_tree.git
    listed = git.text("rev-list", "--boundary", head, "--not", *published_or_trunk(git), "--").split()
    return [line.removeprefix("-") for line in listed if line.startswith("-")] if listed else [head]


def _all_unpushed_work(home: Checkout, bases: list[str] | None) -> Place:
    """All unpushed commits and edits as one place. Used when no hook saw the turn begin."""
    git, head = home.work_tree.git, home.status.head
    known = published_or_trunk(git) if bases is None else bases
    if head and not git.text("rev-list", "--max-count=1", head, "--not", *known, "--"):
        known = [head]
    return Place("", home.status.branch, head, known, home)


def _places_since(
    session: Session, ownership: Ownership, home: Checkout, before: Refs, now: Refs
) -> list[Place]:
    checkouts = {"": home}
    for root in now.heads:
        if ownership.of_work_tree(root, is_new=root not in before.heads):
            checkouts |= _other_checkout(root, session.notes.began)

    commits = None
    if now.signature != before.signature or home.status.head != session.notes.head:
        commits = _new_commits(session, ownership, checkouts, before, now)

    places = []
    for root, checkout in checkouts.items():
        head = checkout.status.head
        known = commits.take(head) if commits and head else [head]
        label = f"the work tree {root}" if root else ""
        places.append(Place(label, checkout.status.branch, head, known, checkout))
    branch_at = {commit: name for name, commit in now.branches.items()}
    while commits and (tip := commits.newest()):
        label = f"the branch {branch_at[tip]}" if tip in branch_at else f"the commit {tip[:12]}"
        places.append(Place(label, branch_at.get(tip, "HEAD"), tip, commits.take(tip)))
    return places


def _new_commits(
    session: Session, ownership: Ownership, checkouts: dict[str, Checkout], before: Refs, now: Refs
) -> NewCommits:
    """The commits made since the turn began, in these work trees and on the agent's branches."""
    own_branches = []
    foreign = [commit for root, commit in now.heads.items() if root not in checkouts]
    current = {checkout.status.branch for checkout in checkouts.values()}
    for name, commit in now.branches.items():
        if before.branches.get(name) == commit:
            continue
        if name in current or (name not in now.checked_out and ownership.of_branch(name)):
            own_branches.append(name)
        else:
            foreign.append(commit)

    git, began = session.work_tree.git, session.notes.began
    heads = [now.branches[name] for name in own_branches]
    reflog = Reflog(made=set(), received=set())
    reflog.guess_if_switched_off(git, began)
    reflog.read(git, [f"refs/heads/{name}" for name in own_branches], began)
    for checkout in checkouts.values():
        if checkout.status.head:
            heads.append(checkout.status.head)
            reflog.read(checkout.work_tree.git, ["HEAD"], began)

    old_commits = [*before.commits, *filter(None, [session.notes.head])]
    commits = NewCommits(git, heads, old_commits, foreign, reflog)
    for name in own_branches:
        if name in before.branches and name != checkouts[""].status.branch:
            commits.drop_replays(before.branches[name], now.branches[name])
    return commits


def _other_checkout(root: str, began: float) -> dict[str, Checkout]:
    """Return `{root: checkout}` for another work tree, or `{}` if it has just been removed."""
    work_tree = WorkTree.find(root)
    if not work_tree:
        return {}
    status = work_tree.status()
    stale = frozenset(path for path in status.changed if _last_touched(work_tree, path) < began)
    return {root: Checkout(work_tree, status, stale)}


def _last_touched(work_tree: WorkTree, path: str) -> float:
    """When a file was last written. For a deleted one, that is when its folder changed."""
    file = work_tree.root / path
    while not (file.exists() or file.is_symlink()):
        file = file.parent
    facts = file.lstat()
    return max(facts.st_mtime, facts.st_ctime)
