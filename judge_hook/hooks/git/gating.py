"""Judging a push or a commit, and what the outcome means for git."""

import os
import sys
from argparse import Namespace
from collections.abc import Container, Sequence

from judge_hook.cli.main import Parser
from judge_hook.cli.options import add_gate_options, options_from
from judge_hook.config import Config
from judge_hook.core.change import Files
from judge_hook.core.programs import own_command
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode
from judge_hook.core.threads import run_all
from judge_hook.gate import judge
from judge_hook.git.policy import Folder
from judge_hook.git.push import Pushed, policy_branch, push_remote, pushed_changes, remote_name
from judge_hook.git.push_input import PushedRef
from judge_hook.git.repository import GitTree, Repository
from judge_hook.git.sources import staged_change
from judge_hook.git.task import case_for, earlier_steps, task_from
from judge_hook.github.handlers.pre_push import PrePushGitHub
from judge_hook.hooks.git.receipt import Receipt
from judge_hook.hooks.install.pre_commit_config import FILE, entry_arguments
from judge_hook.render.console import LiveProgress, override_hint, show
from judge_hook.setup import setup_from
from judge_hook.store.log import Log

_REFS_AT_ONCE = 8


def judge_push(arguments: Namespace, refs: Sequence[PushedRef]) -> int:
    repository = Repository()
    named = arguments.remote or os.environ.get("PRE_COMMIT_REMOTE_NAME")
    remote = remote_name(repository, named) if named else push_remote(repository)
    default_branch = policy_branch(repository, remote)
    _take_entry_arguments(arguments, repository, default_branch, "pre-push")
    task = task_from(options_from(arguments))
    with LiveProgress() as progress:
        setup = setup_from(options_from(arguments), repository, progress, default_branch, in_hook=True)
        receipt = Receipt(setup.store, [remote, setup.config.model_dump_json(), *task])
        if (
            named
            and not arguments.remote
            and (code := receipt.redeem(repository.commit_id(refs[0].local))) is not None
        ):
            print("judge: see the verdict above")
            return code
        link = PrePushGitHub(
            arguments.url or os.environ.get("PRE_COMMIT_REMOTE_URL", ""), setup, progress.say
        )
        pushed = list(pushed_changes(repository, remote, refs, Log(setup.store).standing))
        cases = [
            case_for(
                change,
                link.task_with_issue(task, change),
                ref.name or repository.branch,
                earlier_steps(repository, change, default_branch),
            )
            for ref, change in pushed
        ]
        batches = (cases[at : at + _REFS_AT_ONCE] for at in range(0, len(cases), _REFS_AT_ONCE))
        outcomes = [
            outcome for batch in batches for outcome in run_all(lambda case: judge(case, setup), batch)
        ]
    parents = {parent for _, change in pushed for commit in change.commits for parent in commit.parents}
    code = _conclude(outcomes, setup.config, "push", arguments.format, parents)
    if not code:
        _call_people(link, pushed, outcomes)
    if "PRE_COMMIT_RUNNING_LEGACY" in os.environ:
        receipt.leave([repository.commit_id(ref.local) for ref in refs], code)
    return code


def _take_entry_arguments(
    arguments: Namespace, repository: Repository, branch: str | None, hook: str
) -> None:
    """The plain hook must not send code to a model that pre-commit's entry has replaced.

    The entry is policy, so the work tree's counts only where pre-commit is about to obey it anyway.
    """
    beside = "PRE_COMMIT_RUNNING_LEGACY" in os.environ
    if "PRE_COMMIT" in os.environ and not beside:  # it has passed them on
        return
    places: list[Files] = [GitTree(repository, branch)] if branch else []
    places += [Folder(repository.root)] if beside else []
    if words := entry_arguments((decode(place.read(FILE) or b"") for place in places), hook):
        parser = Parser(prog=f"judge-hook hook {hook}", add_help=False)
        add_gate_options(parser)
        parser.parse_args(words, arguments)


def _call_people(link: PrePushGitHub, pushed: Sequence[Pushed], outcomes: Sequence[Outcome]) -> None:
    calls = [
        (ref.name, change, outcome)
        for (ref, change), outcome in zip(pushed, outcomes, strict=True)
        if ref.remote_ref.startswith("refs/heads/") and link.wants_review(outcome)
    ]
    if calls:
        from judge_hook.hooks.git.dry_run import is_dry_run

        for call in [] if is_dry_run() else calls:
            link.ask_for_review(*call)


def judge_commit(arguments: Namespace) -> int:
    repository = Repository()
    default_branch = policy_branch(repository)
    _take_entry_arguments(arguments, repository, default_branch, "pre-commit")
    task = task_from(options_from(arguments))
    with LiveProgress() as progress:
        setup = setup_from(options_from(arguments), repository, progress, default_branch, in_hook=True)
        outcome = judge(case_for(staged_change(repository), task, repository.branch), setup)
    return _conclude([outcome], setup.config, "commit", arguments.format)


def blocks(outcome: Outcome, config: Config) -> bool:
    if outcome.verdict == "accept":
        return False
    if config.mode == "shadow":
        return bool(outcome.secret_blocks())
    return outcome.verdict == "reject" or config.on_escalate == "block"


def _conclude(
    outcomes: Sequence[Outcome],
    config: Config,
    action: str,
    format_name: str,
    lasting: Container[str | None] = (),
) -> int:
    """`lasting`: the bases that a command can name. That of a merge is a scratch commit."""
    blocked = any(blocks(outcome, config) for outcome in outcomes)
    show(outcomes, format_name, [_ending(outcome, config, action, blocked, lasting) for outcome in outcomes])
    sys.stdout.flush()  # before any wait for GitHub
    return int(blocked)


def _ending(
    outcome: Outcome, config: Config, action: str, blocked: bool, lasting: Container[str | None]
) -> str:
    if outcome.verdict == "accept":
        return ""
    faulted = outcome.verdict == "escalate" and any(round_.fault for round_ in outcome.rounds)
    if blocks(outcome, config):
        mend = f"Once the model answers, {action} again" if faulted else f"Fix this and {action} again"
        return (
            f"The {action} is blocked. {mend}. If a person finds it right as it is:\n"
            f"  {override_hint(outcome)}"
        )
    if config.mode == "shadow":
        return "Shadow mode: this verdict blocks nothing."
    fate = "This alone would not block" if blocked else f"The {action} goes ahead"
    review, later = "a person should review the change", ""
    if outcome.base in lasting and outcome.base and outcome.head:
        base, head = outcome.base[:12], outcome.head[:12]
        review += f" (git diff {base} {head})"
        later = f"\nOr, once the model answers:\n  {own_command()} check {base}..{head}" * faulted
    return f"{fate}, but {review}. To record that they did:\n  {override_hint(outcome)}{later}"
