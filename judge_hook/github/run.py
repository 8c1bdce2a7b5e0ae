"""One run of the Action: what it was asked to do, and what it works with."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.git.policy import Policy
from judge_hook.git.repository import GitTree, NotARepository, Repository
from judge_hook.git.task import Task
from judge_hook.github.client import Client, GitHubError
from judge_hook.github.fetching import Fetcher
from judge_hook.github.issues import Issues
from judge_hook.github.payloads import Event, Repo, read
from judge_hook.github.people import People
from judge_hook.setup import Setup


class Result(NamedTuple):
    outcome: Outcome  # with a person's decision, if there is one
    report: str  # Markdown
    posted: bool  # whether the status was


@dataclass
class Run:
    event_name: str
    event: Event
    client: Client
    server_url: str
    token: str = field(repr=False)
    task: Task  # from the inputs
    load_setup: Callable[[Repository, Policy], Setup]
    warnings: list[str] = field(default_factory=list)

    @property
    def site(self) -> str:
        return f"{self.server_url}/{self.client.repository}"

    @property
    def url(self) -> str:
        run_id = os.environ.get("GITHUB_RUN_ID")
        return f"{self.site}/actions/runs/{run_id}" if run_id else self.site

    @cached_property
    def repo(self) -> Repo:
        named = self.event.repository
        return named if named and named.default_branch else read(Repo, self.client.get(""))

    @cached_property
    def fetcher(self) -> Fetcher:
        try:
            return Fetcher(Repository(), self.server_url, self.token)
        except NotARepository as error:
            raise JudgeError(f"{error}; run actions/checkout first, with git installed") from None

    @cached_property
    def setup(self) -> Setup:
        """Never by the work tree, which may be the change's. A push to the default branch is judged by what
        that branch held before it."""
        branch, before = self.repo.default_branch, self.event.before
        pushed_there = self.event_name == "push" and self.event.ref == f"refs/heads/{branch}"
        commit = before if pushed_there and before and self.fetcher.has(before) else self.fetcher.tip(branch)
        tree = GitTree(self.fetcher.repository, commit)
        return self.load_setup(self.fetcher.repository, Policy(tree, tree, branch))

    @property
    def shadow(self) -> bool:
        return self.setup.config.mode == "shadow"

    @cached_property
    def people(self) -> People:
        return People(self.client, self.setup.config.github)

    @cached_property
    def issues(self) -> Issues:
        return Issues(self.client, self.people)

    @contextmanager
    def trying(self, to: str) -> Iterator[None]:
        """For a step whose failure must not stop those after it."""
        try:
            yield
        except GitHubError as error:
            self.warnings.append(f"could not {to}: {error}")
