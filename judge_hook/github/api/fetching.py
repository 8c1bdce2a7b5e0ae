"""Bring in the commits that a shallow checkout lacks. No file of the work tree is touched or read."""

import base64
import os
from collections.abc import Sequence

from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.git.repository import Repository
from judge_hook.git.runner import cause_of
from judge_hook.git.sources import commits_change, list_commits
from judge_hook.github.state.payloads import is_commit

_DEPTHS = (50, 1000, 2**31 - 1)  # the last is git's "all"


class Fetcher:
    """Fetches from `origin` with the Action's token, as little as each question needs."""

    def __init__(self, repository: Repository, server_url: str, token: str) -> None:
        self.repository = repository
        credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        # Through the environment, so that no file or command line holds the token. The empty value drops
        # the header that checkout may have left: GitHub refuses two.
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        self._environment = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(first + 2)}
        for index, header in enumerate(["", f"Authorization: Basic {credentials}"], first):
            self._environment[f"GIT_CONFIG_KEY_{index}"] = f"http.{server_url}/.extraheader"
            self._environment[f"GIT_CONFIG_VALUE_{index}"] = header
        self._tips: dict[str, str] = {}

    def _is_shallow(self) -> bool:
        return self.repository.text("rev-parse", "--is-shallow-repository") == "true"

    def _fetch(self, wanted: Sequence[str], depth: int) -> None:
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--refmap="]
        if self._is_shallow():  # a depth would cut a full clone short
            options.append(f"--depth={depth}")
        import git  # slow to load, and most events fetch nothing

        environment = self.repository.environment | self._environment
        try:
            git.Git(self.repository.root).fetch(*options, "origin", *wanted, env=environment)
        except git.GitCommandError as error:
            raise JudgeError(f"git fetch failed: {cause_of(error.stderr)}") from None

    def tip(self, branch: str) -> str:
        """The commit at which the branch is now. An event may name an older one."""
        if branch not in self._tips:
            self._fetch([f"refs/heads/{branch}"], 1)
            self._tips[branch] = self.repository.text("rev-parse", "--verify", "FETCH_HEAD^{commit}")
        return self._tips[branch]

    def has(self, commit: str) -> bool:
        """Whether GitHub has this commit. It may drop one after a forced push."""
        if not is_commit(commit):
            return False
        try:
            self._fetch([commit], 1)
        except JudgeError as error:
            if "not our ref" in str(error) or "unadvertised object" in str(error):
                return False
            raise
        return True

    def change(self, head: str, known: Sequence[str]) -> Change:
        """Fetch the commits that are in `head` but not in `known`, and return them as a change.

        A shallow clone is deepened until it holds all that the change needs.
        """
        for depth in _DEPTHS:
            self._fetch([head, *known], depth)
            if self._is_whole(head, known):
                break
        return commits_change(self.repository, head, known)

    def leads_to(self, commit: str, later: str) -> bool:
        """Whether `commit` is an ancestor of `later`."""
        if commit == later or not self.has(later):
            return False
        return not self.change(commit, [later]).commits

    def _is_whole(self, head: str, known: Sequence[str]) -> bool:
        """Whether the shallow clone has all that the change needs."""
        if not self._is_shallow():
            return True
        commits = list_commits(self.repository, head, known)
        if not all(commit.parents for commit in commits):  # a cut looks like a root commit
            return False
        parents = {parent for commit in commits for parent in commit.parents}
        starts = parents - {commit.id for commit in commits}
        if len(starts) < 2:
            return True
        # Where upstream was merged in, the starting points are merged too, which needs their merge base.
        return bool(self.repository.text("merge-base", "--octopus", *starts, ok=(0, 1)))
