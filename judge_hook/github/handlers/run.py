"""One run of the Action: what started it, and what it works with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import NamedTuple

from judge_hook.config.github import GitHubConfig
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.git.policy import Policy
from judge_hook.git.repository import GitTree, NotARepository, Repository
from judge_hook.git.task import task_from
from judge_hook.github.api.client import Client, GitHubError, parse
from judge_hook.github.api.fetching import Fetcher
from judge_hook.github.api.issues import Issues
from judge_hook.github.api.people import People
from judge_hook.github.api.runner import event_payload, variable
from judge_hook.github.api.statuses import Statuses
from judge_hook.github.handlers.inputs import Inputs, github_config, setup_for, setup_without_policy
from judge_hook.github.handlers.preparing import prepare
from judge_hook.github.state.comment import report
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.effects import Status, status_of
from judge_hook.github.state.excerpts import for_the_public, is_confidential
from judge_hook.github.state.ledger import VerdictLedger
from judge_hook.github.state.payloads import Event, Pull, Repo
from judge_hook.setup import Setup


class Result(NamedTuple):
    """What the job shows for one change. `Run.result` makes it, and holds back what must not be public."""

    outcome: Outcome  # with a person's decision, if there is one
    summary: str  # Markdown
    posted: bool  # whether the commit shows the outcome's status


class Run:
    """The state and clients that all handlers share. What needs GitHub or git is loaded on first use."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.event_name = variable("GITHUB_EVENT_NAME")
        self.event = parse(Event, event_payload())
        self._token = variable("GITHUB_TOKEN")
        self._server_url = variable("GITHUB_SERVER_URL").rstrip("/")
        self.client = Client(variable("GITHUB_API_URL"), variable("GITHUB_REPOSITORY"), self._token)
        self.task = task_from(inputs.options)

        self.site = f"{self._server_url}/{self.client.repository}"
        run_id = os.environ.get("GITHUB_RUN_ID")
        self.url = f"{self.site}/actions/runs/{run_id}" if run_id else self.site
        self.statuses = Statuses(self.client, self.url)

        self.warnings = inputs.warnings()
        self.pull: Pull | None = None  # the one being judged, for the status if the run fails
        self.has_held_back = False  # whether it has seen an outcome that the public must not

    @cached_property
    def repo(self) -> Repo:
        """The repository. A scheduled run's event may not describe it."""
        named = self.event.repository
        return named if named and named.default_branch else parse(Repo, self.client.get(""))

    @cached_property
    def fetcher(self) -> Fetcher:
        """Fetches commits into the checkout."""
        try:
            return Fetcher(Repository(), self._server_url, self._token)
        except NotARepository as error:
            raise JudgeError(f"{error}; run actions/checkout first, with git installed") from None

    @cached_property
    def setup(self) -> Setup:
        """The set-up, loaded from the default branch.

        The work tree may hold the change, and is never read.
        """
        tree = GitTree(self.fetcher.repository, self._policy_commit())
        setup = setup_for(self.inputs, self.fetcher.repository, Policy(tree, tree, self.repo.default_branch))
        setup.prepare_runs = partial(prepare, store=setup.store, warnings=self.warnings)
        return setup

    def _policy_commit(self) -> str:
        """The commit to read the policy from, which is normally the default branch's tip.

        A push to the default branch is judged by what that branch held before it.
        """
        branch, before = self.repo.default_branch, self.event.before
        is_push_to_default = self.event_name == "push" and self.event.ref == f"refs/heads/{branch}"
        if is_push_to_default and before and self.fetcher.has(before):
            return before
        return self.fetcher.tip(branch)

    @property
    def shadow(self) -> bool:
        """Whether all of the repository is in shadow mode."""
        return self.setup.config.is_all_shadow

    @cached_property
    def config(self) -> GitHubConfig:
        """The settings for GitHub."""
        return github_config(self.inputs, self.setup)

    @cached_property
    def people(self) -> People:
        """The repository's permissions."""
        return People(self.client, self.config)

    @cached_property
    def issues(self) -> Issues:
        """Judge's own issues."""
        return Issues(self.client, self.people)

    def fall_back_to_defaults(self) -> None:
        """If the settings cannot be loaded, go on with the default ones, which ask no model."""
        try:
            self.config = github_config(self.inputs, self.setup)
        except JudgeError:
            self.setup = setup_without_policy(self.inputs, self.fetcher.repository)
            self.config = self.setup.config.github

    @contextmanager
    def trying(self, to: str) -> Iterator[None]:
        """Turn a fault of GitHub's into a warning, for a step that must not stop those after it."""
        try:
            yield
        except GitHubError as error:
            self.warnings.append(f"could not {to}: {error}")

    def post_status(self, commit: str, context: str, status: Status, url: str = "") -> bool:
        """Post a status, and return whether the commit now shows it."""
        with self.trying(f"post the status {context}"):
            self.statuses.post(commit, context, status, url)
            return True
        return False

    def status_of(self, outcome: Outcome) -> Status:
        """The commit status for an outcome, without confidential details, since nobody can delete a status.

        It tells no more than a push's issue does.
        """
        return status_of(self.disclosed(outcome, has_landed=True))

    def disclosed(self, outcome: Outcome, has_landed: bool) -> Outcome:
        """The outcome, without its confidential details if the repository is public.

        This is the form for the run's log, summary, annotations, files and issues.
        """
        if self.repo.private or not is_confidential(outcome):
            return outcome
        self.has_held_back = True
        return for_the_public(outcome, has_landed)

    def result(
        self,
        judged: Outcome,
        final: Outcome,
        *,
        posted: bool,
        has_landed: bool,
        discussion: Discussion[VerdictLedger] | None = None,
    ) -> Result:
        """Build the `Result` that the job shows. `final` is `judged` with a person's decision."""
        judged, final = self.disclosed(judged, has_landed), self.disclosed(final, has_landed)
        return Result(final, report(judged, final, self.site, discussion), posted)
