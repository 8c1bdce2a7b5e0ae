"""The changes that a push would send.

Two questions are kept apart. All that the destination lacks is scanned for secrets. The judges
read what is new on a side branch, and on the default branch all that it lacks and is not cleared.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, takewhile

from judge_hook.core.change import MAX_FILE_BYTES, Change, FileChange, Version
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode, plural
from judge_hook.git.cleared import Clearances
from judge_hook.git.destination import Destination
from judge_hook.git.diff import MAX_PATCH_LINES, diff_trees
from judge_hook.git.history import versions_in
from judge_hook.git.push_input import PushedRef
from judge_hook.git.repository import Repository
from judge_hook.git.sources import commits_change, list_commits, rev_list, unread_change
from judge_hook.secrets.finding import find_secrets

MAX_REFS = 50  # with new commits; each may cost a whole budget of model calls
# By convention, other remotes are forks or mirrors of these, and `origin` is one of `upstream`.
_SOURCES = ("upstream", "origin")


@dataclass
class Pushed:
    """What one pushed object brings to the destination."""

    ref: PushedRef
    change: Change
    left_out: list[str] = field(default_factory=list)  # for the user: what no judge reads, and why
    dismissed: frozenset[str] = frozenset()  # the ids of secret findings that a person has accepted
    is_past_limit: bool = False  # more than MAX_REFS came before it, so it is only scanned


@dataclass
class _Target:
    """A pushed object, which several refs may name."""

    id: str
    type: str
    ref: PushedRef  # the one that matters most
    labels: list[Version] = field(default_factory=list)  # ref names and tag messages with a secret


class Outgoing:
    """One push to one destination."""

    def __init__(
        self,
        repository: Repository,
        destination: Destination,
        refs: Sequence[PushedRef],
        clearances: Clearances,
    ) -> None:
        self._repository = repository
        self._destination = destination
        self._clearances = clearances
        self._targets = self._find_targets(refs)
        self._heads = [target.id for target in self._targets if target.type == "commit"]
        self._holdings = destination.holdings(refs, self._heads)
        self._landed = self._landed_upstream()
        # Work that a tracking ref holds is not new, even if this destination lacks it.
        self._not_new = sorted(
            {*self._holdings.commits, *destination.tracking.branches.values(), *self._landed}
        )

    def changes(self, refuse_past_limit: bool = True) -> Iterator[Pushed]:
        """Yield a change for each pushed object that brings something to judge or to scan."""
        idle = self._needing_no_verdict()
        count = len(self._targets) - len(idle)
        if count > MAX_REFS and refuse_past_limit:
            raise JudgeError(
                f"{count:,} refs bring new commits, and the limit is {MAX_REFS}: push them in smaller groups"
            )
        judged = 0
        for target in self._targets:
            if target.id in idle:
                pushed = Pushed(target.ref, Change([]))
            elif judged < MAX_REFS:
                judged += 1
                pushed = self._work_of(target)
            else:
                pushed = self._scan_of(target)
            if pushed.change.files or pushed.change.commits or pushed.left_out or target.labels:
                pushed.change = _with_versions(pushed.change, target.labels.copy)
                yield pushed

    def _find_targets(self, refs: Sequence[PushedRef]) -> list[_Target]:
        """Group the refs by the object that they name. The default branch comes first and tags last."""
        targets: dict[str, _Target] = {}
        for ref in sorted(refs, key=lambda ref: (not self._destination.is_default(ref), ref.is_tag)):
            found, labels = self._repository.object(ref.local), []
            if not (ref.is_reported and ref.remote_id):  # a new name
                labels.append(Version(ref.remote_ref, ref.remote_ref, is_strings=True))
            while found and found.type == "tag":
                header, _, message = decode(found.data).partition("\n\n")
                labels.append(Version("(tag message)", message))
                found = self._repository.object(header.split()[1])
            if not found:
                raise JudgeError(f"unknown revision {ref.local!r}")
            target = targets.setdefault(found.id, _Target(found.id, found.type, ref))
            target.labels += [label for label in labels if find_secrets(label.text or "")]
        return list(targets.values())

    def _landed_upstream(self) -> list[str]:
        """The tips of the default branches of the remotes that the destination is a fork or mirror of."""
        landed = []
        for name in takewhile(lambda name: name != self._destination.name, _SOURCES):
            if name in self._destination.remotes:
                source = Destination(self._repository, name)
                landed.append(source.tracking.branches.get(source.likely_default_branch() or ""))
        return list(filter(None, landed))

    def _needing_no_verdict(self) -> set[str]:
        """The ids of the pushed objects that need not be judged.

        Those are commits that the destination has, and tags in the history of another pushed ref.
        """
        if len(self._targets) == 1:
            return set()
        listing = rev_list(self._repository, ["--parents"], self._heads, self._holdings.commits)
        rows = [row.split() for row in listing.decode().splitlines()]
        new = {row[0] for row in rows}
        on_the_way = {parent for row in rows for parent in row[1:]}
        tags = {target.id for target in self._targets if target.ref.is_tag}
        for_default = {target.id for target in self._targets if self._destination.is_default(target.ref)}
        return (set(self._heads) - new - for_default) | (tags & on_the_way)

    def _work_of(self, target: _Target) -> Pushed:
        if target.type != "commit":
            return Pushed(target.ref, self._change_of_object(target))
        known = self._not_new
        change = commits_change(self._repository, target.id, known)
        takes_in_branches = False
        if self._destination.is_default(target.ref):
            tip = self._destination.tip_before(target.ref, self._holdings)
            takes_in_branches = change.base != (tip or self._repository.empty_tree)
            known = [*self._landed, *filter(None, [tip])]
            if takes_in_branches:
                change = commits_change(self._repository, target.id, known)
        pushed = Pushed(target.ref, change)
        may_be_cleared = takes_in_branches or (len(change.commits) > 1 and self._clearances.has_decisions)
        if change.commits and may_be_cleared:
            pushed = self._without_cleared(pushed, target.id, known, with_accepts=takes_in_branches)
        if pushed.left_out or self._not_new != self._holdings.commits:
            self._add_unjudged_commits(pushed, target.id)
        return pushed

    def _without_cleared(self, whole: Pushed, head: str, known: Sequence[str], with_accepts: bool) -> Pushed:
        """Leave out the commits that were accepted before.

        A diff on which a person has decided is kept as it is, so that the outcome records their decision.
        """
        cleared = self._clearances.among(head, known, with_accepts)
        dismissed = cleared.secrets
        if dismissed and self._destination.lacks_pushed_work(head, self._holdings):
            dismissed = frozenset()  # a secret that may go to one place may not go to every other
        if not cleared.heads or self._clearances.is_decided(whole.change):
            return replace(whole, dismissed=dismissed)
        earlier = [commit for commit in cleared.heads if commit != head]
        rest = commits_change(self._repository, head, [*known, *earlier])
        if head in cleared.heads and not self._clearances.is_decided(rest):
            rest = Change([])
        count = len(whole.change.commits) - len(rest.commits)
        note = f"{plural(count, 'commit')} accepted earlier: not judged again"
        return Pushed(whole.ref, rest, [note], dismissed)

    def _add_unjudged_commits(self, pushed: Pushed, head: str) -> None:
        """Have the secret rule also read the commits that the destination lacks and no judge reads."""
        judged = {commit.id for commit in pushed.change.commits}
        lacked = list_commits(self._repository, head, self._holdings.commits)
        unjudged = [commit for commit in lacked if commit.id not in judged]
        if not unjudged:
            return
        messages = [Version("(commit message)", commit.message, commit=commit.id) for commit in unjudged]
        pushed.change = _with_versions(
            pushed.change, lambda: chain(versions_in(self._repository, unjudged), messages)
        )
        pushed.change.inherited = len(unjudged)
        if not pushed.left_out:
            pushed.left_out.append(
                f"{plural(len(unjudged), 'commit')} {self._why_unjudged()}: only scanned for secrets"
            )

    def _why_unjudged(self) -> str:
        if self._holdings.unanswered:
            return "that the destination may lack, since it did not answer"
        return "from upstream" if self._landed else "from elsewhere"

    def _scan_of(self, target: _Target) -> Pushed:
        note = f"past the limit of {MAX_REFS} refs: only scanned for secrets"
        pushed = Pushed(target.ref, Change([]), [note], is_past_limit=True)
        if target.type == "commit":
            self._add_unjudged_commits(pushed, target.id)
        else:
            pushed.change = _with_versions(pushed.change, self._change_of_object(target).versions)
        return pushed

    def _change_of_object(self, target: _Target) -> Change:
        """Build the change for a pushed tree or blob, which a tag can name in place of a commit."""
        if target.type == "tree":
            return diff_trees(self._repository, self._repository.empty_tree, target.id)
        name, data = target.id[:12], self._repository.blob(target.id)
        if len(data) > MAX_FILE_BYTES or data.count(b"\n") > MAX_PATCH_LINES:
            return unread_change(name, data)
        return Change([FileChange.of_text(name, decode(data))])


def _with_versions(change: Change, further: Callable[[], Iterable[Version]]) -> Change:
    """The change, with more text for the secret rule to read."""
    return replace(change, history=lambda: chain(change.versions(), further()))
