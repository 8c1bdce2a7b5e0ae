"""The pre-push and pre-commit hooks: judge the work, print the outcomes, and say whether git must stop."""

from collections.abc import Callable, Sequence

from judge_hook.core.change import Files
from judge_hook.core.options import Options
from judge_hook.core.records import ChangeCase, Outcome
from judge_hook.core.text import decode, plural
from judge_hook.core.threads import run_all
from judge_hook.gate import judge
from judge_hook.git.destination import Destination
from judge_hook.git.outgoing import MAX_REFS, Pushed
from judge_hook.git.policy import Folder, branch_tree
from judge_hook.git.push import policy_branch, push_remote
from judge_hook.git.push_input import PushedRef
from judge_hook.git.repository import Repository
from judge_hook.git.sources import staged_change
from judge_hook.git.task import case_for, task_from
from judge_hook.github.handlers.pre_push import PrePushGitHub
from judge_hook.hooks.git import pre_commit
from judge_hook.hooks.git.cases import outgoing, pushed_case
from judge_hook.hooks.git.endings import report
from judge_hook.hooks.git.receipt import Receipt
from judge_hook.hooks.install.pre_commit_config import FILE, entry_arguments
from judge_hook.render.console import LiveProgress
from judge_hook.setup import Setup, setup_from

_REFS_AT_ONCE = 8
# Gives the hook's options, with these further command-line words laid over them.
ReadOptions = Callable[[Sequence[str]], Options]


def judge_push(read_options: ReadOptions, remote: str, url: str, refs: Sequence[PushedRef]) -> bool:
    """Judge the refs that git gave the plain hook. Returns whether the push is blocked."""
    repository = Repository()
    destination = Destination(repository, remote, url)
    default_branch = policy_branch(repository, destination)
    options = read_options(_entry_arguments(repository, default_branch, "pre-push"))
    is_blocked = _judge_refs(repository, destination, default_branch, refs, options)
    if pre_commit.is_beside_pre_commit():
        Receipt(repository, url, options).leave(refs, is_blocked)
    return is_blocked


def judge_push_for_pre_commit(read_options: ReadOptions) -> bool:
    """Judge the whole push of which pre-commit names one ref. Returns whether it is blocked."""
    from judge_hook.hooks.git.all_refs import refs_under_pre_commit

    repository = Repository()
    remote, url = pre_commit.pushed_to()
    destination = Destination(repository, remote or push_remote(repository), url)
    default_branch = policy_branch(repository, destination)
    options = read_options(_entry_arguments(repository, default_branch, "pre-push"))
    was_blocked = Receipt(repository, url, options).redeem(pre_commit.passed_on_ref()) if remote else None
    if was_blocked is not None:
        print("judge: see the verdict above")
        return was_blocked
    refs = refs_under_pre_commit(repository, LiveProgress().say)
    return _judge_refs(repository, destination, default_branch, refs, options)


def judge_commit(read_options: ReadOptions) -> bool:
    """Judge the index. Returns whether the commit is blocked."""
    repository = Repository()
    default_branch = policy_branch(repository)
    options = read_options(_entry_arguments(repository, default_branch, "pre-commit"))
    task = task_from(options)
    with LiveProgress() as progress:
        setup = setup_from(options, repository, progress, default_branch, in_hook=True)
        outcome = judge(case_for(staged_change(repository), task, repository.branch), setup)
    return report([outcome], setup.config, "commit", options.format)


def _entry_arguments(repository: Repository, default_branch: str | None, hook: str) -> list[str]:
    """The `args` of Judge's entry in pre-commit's config, where pre-commit has not passed them on.

    The plain hook must not send code to a model that the entry has replaced. The entry is policy,
    so the work tree's counts only where pre-commit is about to obey it anyway.
    """
    if pre_commit.is_under_pre_commit():
        return []
    tree = branch_tree(repository, default_branch) if default_branch else None
    places: list[Files] = [tree] if tree else []
    if pre_commit.is_beside_pre_commit():
        places.append(Folder(repository.root))
    return entry_arguments((decode(place.read(FILE) or b"") for place in places), hook)


def _judge_refs(
    repository: Repository,
    destination: Destination,
    default_branch: str | None,
    refs: Sequence[PushedRef],
    options: Options,
) -> bool:
    task = task_from(options)
    with LiveProgress() as progress:
        revisions = [ref.local for ref in refs]
        setup = setup_from(options, repository, progress, default_branch, in_hook=True, pushed=revisions)
        github = PrePushGitHub(destination.url, setup, progress.say)
        in_shadow = setup.config.is_all_shadow
        pushed = list(outgoing(repository, destination, refs, setup).changes(refuse_past_limit=not in_shadow))
        cases = [
            pushed_case(repository, one, github.task_with_issue(task, one.change), default_branch)
            for one in pushed
        ]
        results = list(zip(pushed, _judge_all(cases, setup), strict=True))
    past_limit = sum(one.is_past_limit for one in pushed)
    if past_limit:  # one line for them all, since no judge has read them
        progress.say(f"{plural(past_limit, 'ref')} past the limit of {MAX_REFS}: only scanned for secrets")
    shown = [outcome for one, outcome in results if not one.is_past_limit or outcome.verdict != "accept"]
    is_blocked = report(shown, setup.config, "push", options.format)
    if is_blocked:
        return True
    _call_people(github, results)
    accepted = [(one, outcome) for one, outcome in results if outcome.verdict == "accept" and outcome.head]
    if accepted and github.calls and not _is_dry_run():
        from judge_hook.hooks.git.fixes import Fixes

        fixes = Fixes(github, repository, destination, setup, task, progress.say)
        for one, outcome in accepted:
            fixes.close_calls(one, outcome)
    return False


def _judge_all(cases: Sequence[ChangeCase], setup: Setup) -> list[Outcome]:
    outcomes = []
    for start in range(0, len(cases), _REFS_AT_ONCE):
        outcomes += run_all(lambda case: judge(case, setup), cases[start : start + _REFS_AT_ONCE])
    return outcomes


def _call_people(github: PrePushGitHub, results: Sequence[tuple[Pushed, Outcome]]) -> None:
    """Ask on GitHub for a review of each branch that goes out unaccepted."""
    escalated = [
        (one, outcome) for one, outcome in results if one.ref.branch and github.wants_review(outcome)
    ]
    if not escalated or _is_dry_run():
        return
    for one, outcome in escalated:
        github.ask_for_review(one.ref.branch, one.change, outcome)


def _is_dry_run() -> bool:
    from judge_hook.hooks.git.push_command import find_push_command

    command = find_push_command()
    return bool(command and command.is_dry_run)
