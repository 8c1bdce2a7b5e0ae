"""Which commits need no further verdict, because this clone holds an accept for exactly their work.

An outcome covers the step from its bases to its head, and nothing below them. So a commit is
cleared if it is the head of an accepted step whose bases need no verdict either.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import Outcome
from judge_hook.git.repository import Repository
from judge_hook.git.sources import commits_change, rev_list
from judge_hook.store.log import DecidedRun, Log

_MAX_COMPARISONS = 30  # each is a diff


class _Commit(NamedTuple):
    id: str
    authored: str  # the time, which a rebase keeps
    parents: list[str]


class Cleared(NamedTuple):
    """The commits in a range that need no further verdict, and the secrets that a person accepted in them."""

    heads: list[str]  # oldest first; each stands for its whole history
    secrets: frozenset[str]  # the ids of the secret findings in these commits that a person accepted


class Clearances:
    """The accepts and decisions in a clone's log."""

    def __init__(
        self, repository: Repository, log: Log, settings: str, digest_of: Callable[[Change], str]
    ) -> None:
        self._repository = repository
        self._log = log
        self._settings = settings
        self._digest_of = digest_of

    @cached_property
    def _decided(self) -> dict[str, DecidedRun]:
        """The last decision on each diff, by digest."""
        decided: dict[str, DecidedRun] = {}
        for run in self._log.decided_runs():
            decided.setdefault(run.decision.digest, run)
        return decided

    @property
    def has_decisions(self) -> bool:
        """Whether a person has decided anything in this clone."""
        return bool(self._decided)

    def is_decided(self, change: Change) -> bool:
        """Whether a person has decided on exactly this diff."""
        return bool(change.files) and self.has_decisions and self._digest_of(change) in self._decided

    def among(self, head: str, known: Sequence[str], with_accepts: bool) -> Cleared:
        """Find the commits that need no further verdict, among those that `head` has and `known` lacks.

        A person's accept always counts, and the judges' does if `with_accepts` is set.
        """
        commits = self._commits(head, known)
        by_people = [run.outcome for run in self._decided.values() if run.decision.verdict == "accept"]
        accepted = by_people + (self._accepts_of(commits) if with_accepts else [])
        steps: dict[str | None, list[Outcome]] = {}
        for outcome in accepted:
            steps.setdefault(outcome.head, []).append(outcome)
        seen = [outcome for outcome in by_people if outcome.head in commits]
        copies = self._possible_copies(by_people, commits)

        waiting = dict(commits)
        heads: list[str] = []
        for commit in commits:
            is_cleared = any(self._stands_on_cleared(step, waiting) for step in steps.get(commit, ()))
            if not is_cleared and commit in copies:
                original = self._decided_as(commits_change(self._repository, commit, [*known, *heads]))
                is_cleared = original is not None
                seen += [original] if original else []
            if is_cleared:
                heads.append(commit)
                _remove_history(commit, waiting)
        secrets = frozenset(finding.id for outcome in seen for finding in outcome.secret_blocks())
        return Cleared(heads, secrets)

    def _commits(self, head: str, known: Sequence[str]) -> dict[str, _Commit]:
        """The commits by id, parents first."""
        options = ("--topo-order", "--reverse", "--format=%at %P")
        lines = rev_list(self._repository, options, [head], known).decode().splitlines()
        commits = {}
        for title, facts in zip(lines[::2], lines[1::2], strict=True):
            commit = title.removeprefix("commit ")
            authored, _, parents = facts.partition(" ")
            commits[commit] = _Commit(commit, authored, parents.split())
        return commits

    def _accepts_of(self, commits: Iterable[str]) -> list[Outcome]:
        """The judges' accepts that no later verdict or decision on the same work has replaced."""
        latest: dict[tuple[str | None, str], Outcome] = {}
        for outcome in self._log.outcomes_for(commits):
            latest.setdefault((outcome.head, outcome.digest), outcome)
        undecided = (outcome for outcome in latest.values() if outcome.digest not in self._decided)
        return [outcome for outcome in undecided if outcome.verdict == "accept" and self._is_sound(outcome)]

    def _is_sound(self, outcome: Outcome) -> bool:
        """Whether a logged accept still counts, which needs the same settings as are in force now.

        Outside a hook, files on disk say what is skipped, so there the judges must have read everything.
        """
        provenance = outcome.provenance
        if provenance and provenance.settings != self._settings:
            return False
        return bool(provenance and provenance.in_hook) or not outcome.coverage.skipped

    def _stands_on_cleared(self, outcome: Outcome, waiting: dict[str, _Commit]) -> bool:
        if outcome.provenance:
            return waiting.keys().isdisjoint(outcome.provenance.bases)
        if outcome.base == self._repository.empty_tree:
            return True
        # An older outcome has only `base`. For a merge that was a temporary commit, which is gone.
        base = self._repository.commit_id(outcome.base or "")
        return bool(base) and base not in waiting

    def _possible_copies(self, decided: Sequence[Outcome], commits: dict[str, _Commit]) -> set[str]:
        """Commits that may hold decided work under a new id: rebased, reworded, or committed since."""
        moved = [outcome.head for outcome in decided if outcome.head and outcome.head not in commits]
        listed = "".join(f"{commit}\n" for commit in self._repository.commits_among(moved))
        lines = (
            self._repository.text("rev-list", "--no-walk", "--format=%at", "--stdin", stdin=listed)
            if listed
            else ""
        )
        times = set(lines.split("\n")[1::2])
        staged_on = {outcome.base for outcome in decided if not outcome.head}
        found = [
            commit.id
            for commit in commits.values()
            if commit.authored in times or not staged_on.isdisjoint(commit.parents)
        ]
        return set(found[:_MAX_COMPARISONS])

    def _decided_as(self, change: Change) -> Outcome | None:
        """The outcome of an earlier run on the same diff, if a person accepted it."""
        run = self._decided.get(self._digest_of(change)) if change.files else None
        return run.outcome if run and run.decision.verdict == "accept" else None


def _remove_history(commit: str, waiting: dict[str, _Commit]) -> None:
    pending = [commit]
    while pending:
        removed = waiting.pop(pending.pop(), None)
        if removed:
            pending += removed.parents
