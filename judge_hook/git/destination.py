"""The repository that a push goes to: what it holds, and which is its default branch.

Tracking refs usually answer both questions. They are believed only if they came from this very
place. Otherwise the destination is asked, and only when the answer matters.
"""

import time
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from judge_hook.core.hashing import hash_of
from judge_hook.git import asking, fetches
from judge_hook.git.policy import copy_folder
from judge_hook.git.push_input import PushedRef
from judge_hook.git.remotes import (
    Remote,
    Tracking,
    address,
    cloned_from,
    fetches_every_branch,
    list_remotes,
    read_tracking,
)
from judge_hook.git.repository import Repository
from judge_hook.git.sources import rev_list
from judge_hook.store.remote_memory import RemoteMemory, load_memory, save_memory

USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_ASK_AGAIN_SECONDS = 3600


class Holdings(NamedTuple):
    """Commits that a destination holds, each with its whole history."""

    commits: list[str]
    unanswered: bool = False  # it may hold more, but it did not say


class Destination:
    """The target of a push: one URL of a remote, or a URL that belongs to no remote."""

    def __init__(self, repository: Repository, name_or_url: str, url: str = "") -> None:
        self._repository = repository
        self.remotes = list_remotes(repository)
        self._remote = self.remotes.get(name_or_url) or self._remote_at(url or name_or_url)
        self.name = self._remote.name if self._remote else name_or_url
        self.url = url or self._first_push_url(name_or_url)
        self._listing: asking.Listing | None = None
        self._has_asked = False

    @cached_property
    def tracking(self) -> Tracking:
        """The remote's tracking refs. A plain URL has none."""
        return read_tracking(self._repository, self.name) if self._remote else Tracking({}, "")

    @cached_property
    def default_branch(self) -> str | None:
        """The name of the default branch. The destination is asked if the clone cannot tell."""
        if self._is_default_in_doubt() and _is_due(self._memory.asked_at):
            self._ask()
        return self.likely_default_branch()

    def likely_default_branch(self) -> str | None:
        """The name of the default branch, as far as it is known without asking."""
        usual = (name for name in USUAL_DEFAULTS if name in self.tracking.branches)
        return self._remembered_default() or self.tracking.head or next(usual, None)

    def is_default(self, ref: PushedRef) -> bool:
        """Whether a pushed ref is the default branch, or may be about to become it."""
        if not ref.branch:
            return False
        default_branch = self.default_branch
        if self._listing and not self._listing.refs:  # hosts make the first branch the default
            return True
        if self._listing and ref.branch == self._listing.default_branch:
            return True
        return ref.branch == default_branch if default_branch else ref.branch in USUAL_DEFAULTS

    def default_ref(self) -> str | None:
        """The name that the default branch's tracking ref has, or would have if it were fetched."""
        if not self._remote or not self.default_branch:
            return None
        return f"refs/remotes/{self.name}/{self.default_branch}"

    def copy_default_branch(self) -> None:
        """Bring Judge's own copy of the default branch up to date, at most once an hour."""
        ref = self.default_ref()
        if not ref or not self.default_branch or not _is_due(self._memory.copied_at):
            return
        asking.copy_branch(
            self._repository, self.url, self.default_branch, copy_folder(self._repository), ref
        )
        self._memory.copied_at = time.time()
        self._save()

    def _remembered_default(self) -> str:
        """The default branch that the remote last reported, unless `git remote set-head` changed it since."""
        memory = self._memory
        return memory.default_branch if memory.tracking_head == self.tracking.head else ""

    def _is_default_in_doubt(self) -> bool:
        branches = self.tracking.branches
        if self._remembered_default():
            return self._remembered_default() not in branches
        if self._memory.moved:
            return True
        if self.tracking.head:
            return False
        has_one_usual_branch = list(branches) in (["main"], ["master"])
        return not (has_one_usual_branch and fetches_every_branch(self._repository, self.name))

    def holdings(self, refs: Sequence[PushedRef], heads: Sequence[str]) -> Holdings:
        """Find commits that the destination already has, enough to tell what pushing `heads` would add."""
        reported = [ref.remote_id for ref in refs if ref.remote_id and ref.is_reported]
        proven = set(filter(None, map(self._repository.commit_id, reported)))
        hinted = {ref.remote_id for ref in refs if ref.remote_id and not ref.is_reported}
        tracked = set(self.tracking.branches.values())
        doubted = self._doubted(refs, tracked) - proven
        if doubted:
            doubted |= hinted - tracked
        believed = proven | ((tracked | hinted) - doubted)
        knows_nothing = not tracked and not proven and bool(self.url)
        if self._has_asked or knows_nothing or self._hides_commits(doubted, believed, heads):
            return self._ask_for_holdings(believed, doubted, heads)
        return Holdings(sorted(believed))

    def tip_before(self, ref: PushedRef, holdings: Holdings) -> str | None:
        """The remote ref's tip before the push, as far as this clone has it. None for a new ref."""
        tracked = self.tracking.branches.get(ref.branch)
        if ref.is_reported:
            said = ref.remote_id
        else:
            said = self._listing.refs.get(ref.remote_ref) if self._listing else tracked
        if not said:
            return None
        commit = self._repository.commit_id(said)
        if commit or not tracked:
            return commit
        # The branch has moved on to commits that this clone lacks, or it is another history altogether.
        is_lacked = self._hides_commits([tracked], holdings.commits, [tracked])
        return None if is_lacked else tracked

    def lacks_pushed_work(self, head: str, holdings: Holdings) -> bool:
        """Whether the destination lacks commits of `head` that were pushed to this remote at another URL."""
        return self._hides_commits(self.tracking.branches.values(), holdings.commits, [head])

    def _doubted(self, refs: Sequence[PushedRef], tracked: set[str]) -> set[str]:
        """The commits of tracking refs that the destination may well lack."""
        if not self._has_one_place():
            return tracked
        self._doubt_unknown_fetches()
        if any(map(self._contradicts_tracking, refs)):
            self._memory.doubted = sorted(tracked)
            self._save()
        return tracked.intersection(self._memory.doubted)

    def _doubt_unknown_fetches(self) -> None:
        """Doubt what may have been fetched while the remote had another URL for a time."""
        memory, config_time = self._memory, fetches.config_time(self._repository)
        if not self._remote or memory.config_time == config_time:
            return
        unknown = fetches.of_unknown_origin(
            self._repository, self.remotes, self.name, self.tracking, since=memory.config_time
        )
        memory.doubted = sorted(unknown.union(memory.doubted))
        memory.config_time = config_time
        self._save()

    def _contradicts_tracking(self, ref: PushedRef) -> bool:
        """Whether the remote branch was deleted or rewound since its tracking ref was updated.

        A branch that has merely moved on does not count.
        """
        tracked = self.tracking.branches.get(ref.branch)
        if not tracked or tracked == ref.remote_id:
            return False
        if not ref.remote_id:
            return ref.is_reported
        return bool(self._repository.commit_id(ref.remote_id))

    def _hides_commits(
        self, doubted: Collection[str], believed: Collection[str], heads: Sequence[str]
    ) -> bool:
        """Whether `heads` has commits that are reachable from `doubted` but not from `believed`.

        Trusting the doubted refs would leave those commits out of what is checked.
        """
        if not doubted or not heads:
            return False
        with_doubt = rev_list(self._repository, ["--count"], heads, [*believed])
        return with_doubt != rev_list(self._repository, ["--count"], heads, [*believed, *doubted])

    def _ask_for_holdings(self, believed: set[str], doubted: set[str], heads: Sequence[str]) -> Holdings:
        listing = self._ask()
        if not listing:
            return Holdings(sorted(believed), unanswered=True)
        repository = self._repository
        held = believed | repository.commits_among(listing.refs.values())
        tips = {tip for name, tip in listing.refs.items() if name.startswith("refs/heads/")}
        if not tips <= held and self._hides_commits(doubted, held, heads):
            held |= repository.commits_among(asking.common_commits(repository, self.url, heads))
        if doubted and self._has_one_place():
            lacked = rev_list(repository, [], doubted, [*held]).decode().split()
            self._memory.doubted = sorted(doubted.intersection(lacked))
            self._save()
        return Holdings(sorted(held))

    def _ask(self) -> asking.Listing | None:
        if not self._has_asked and self.url:
            self._has_asked = True
            self._listing = asking.list_refs(self._repository, self.url)
            self._memory.asked_at = time.time()
            # A further push URL, such as a mirror, does not say whose policy counts.
            if self._listing and (self._has_one_place() or not self.tracking.head):
                self._memory.default_branch = self._listing.default_branch
                self._memory.tracking_head = self.tracking.head
            self._save()
        return self._listing

    @cached_property
    def _memory(self) -> RemoteMemory:
        """The saved state for this remote. After a change of URL, all older tracking refs are doubted."""
        urls = hash_of(*sorted(self._places()))
        stored = load_memory(self._repository.store, self.name)
        if stored and stored.urls == urls:
            return stored
        origin = cloned_from(self._repository)
        is_origin = bool(origin) and self._places() == {self._address(origin)}
        memory = RemoteMemory(urls)
        if stored or not is_origin:
            memory.doubted = sorted(set(self.tracking.branches.values()))
            memory.moved = bool(stored or (origin and self.tracking.head))
        if self.url:
            save_memory(self._repository.store, self.name, memory)
        return memory

    def _save(self) -> None:
        save_memory(self._repository.store, self.name, self._memory)

    def _places(self) -> set[str]:
        """The addresses of the remote's fetch and push URLs. Both a fetch and a push update tracking refs."""
        urls = [self._remote.fetch_url, *self._remote.push_urls] if self._remote else [self.url]
        return {self._address(url) for url in urls}

    def _has_one_place(self) -> bool:
        return self._places() == {self._address(self.url)}

    def _address(self, url: str) -> str:
        return address(url, self._repository.root)

    def _remote_at(self, url: str) -> Remote | None:
        wanted = self._address(url)
        return next((one for one in self.remotes.values() if self._address(one.fetch_url) == wanted), None)

    def _first_push_url(self, name_or_url: str) -> str:
        if name_or_url in self.remotes:
            return self.remotes[name_or_url].push_urls[0]
        is_url = any(mark in name_or_url for mark in "/:\\")
        return name_or_url if is_url else ""


def _is_due(last_time: float) -> bool:
    return not 0 <= time.time() - last_time < _ASK_AGAIN_SECONDS
