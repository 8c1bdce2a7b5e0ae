import os
import re
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.cli.options import add_gate_options, options_from
from judge_hook.core.errors import JudgeError

if TYPE_CHECKING:
    from judge_hook.git.policy import Policy
    from judge_hook.git.repository import Repository
    from judge_hook.github.run import Result, Run
    from judge_hook.setup import Setup

_FAILING = {"reject": ("failure",), "escalate": ("failure", "pending"), "never": ()}


def _input(name: str) -> str | None:
    """The Action passes its inputs through the environment, where no shell reads them."""
    return os.environ.get(f"JUDGE_INPUT_{name}", "").strip() or None


def add_arguments(parser: ArgumentParser) -> None:
    add_gate_options(parser)
    parser.add_argument("--mode", help="enforce or shadow")
    parser.add_argument(
        "--reviewers", metavar="NAMES", help="logins and ORG/TEAMs, parted by commas or spaces"
    )
    parser.add_argument("--fail-on", metavar="VERDICT", help="reject (default), escalate or never")
    parser.add_argument("--calibrate", action="store_true", help="check the judges instead of a change")
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="for the log and the cache")
    names = ("task", "config", "mode", "reviewers", "fail_on", "store")
    parser.set_defaults(
        **{name: _input(name.upper()) for name in names},
        calibrate=(_input("CALIBRATE") or "").lower() == "true",
    )
    parser.epilog = (
        "Reads GITHUB_TOKEN and the runner's GITHUB_* variables. Exit codes: 0, 1 failed, 3 could not run."
    )


def run(arguments: Namespace) -> int:
    from judge_hook.github import events, runner

    job = _start(arguments)
    stored = runner.store_contents(arguments.store) if arguments.store else {}
    # Standard output is the document, if one was asked for; the runner reads commands from both streams.
    say = partial(print, file=sys.stdout if arguments.format == "text" else sys.stderr, flush=True)
    try:
        fail_on = (arguments.fail_on or "reject").lower()
        if fail_on not in _FAILING:
            raise JudgeError(f"fail-on should be reject, escalate or never, not {fail_on!r}")
        if arguments.calibrate:
            from judge_hook.github.drift import calibrate_judges

            passed, report = calibrate_judges(job)
            say(report)
            runner.write_summary([report])
            return int(not passed and fail_on != "never")
        results = events.handle(job)
        _show(job, results, arguments.format)
        if not results or events.is_sweep(job):
            return 0
        runner.write_outcome(results[0].outcome, job.setup.store)
        for line in runner.annotations(results[0].outcome):
            say(line)
        return int(_fails(results[0], fail_on))
    except Exception as error:
        shadow = (arguments.mode or "").lower() == "shadow"
        message = str(error) if isinstance(error, JudgeError) else type(error).__name__
        events.post_error(job, message, shadow)
        runner.write_outputs({"verdict": "error"})
        say(runner.command("warning" if shadow else "error", f"Judge could not run: {message}"))
        if shadow:  # the way out when Judge itself is in the way
            return 0
        raise
    finally:
        if arguments.store:
            now = runner.store_contents(arguments.store)
            runner.write_outputs({name: str(now[name] != stored[name]).lower() for name in stored})
        for warning in dict.fromkeys(job.warnings):
            say(runner.command("warning", warning, title="Judge"))


def _start(arguments: Namespace) -> "Run":
    from judge_hook.git.task import task_from
    from judge_hook.github.client import Client
    from judge_hook.github.payloads import Event, read
    from judge_hook.github.run import Run
    from judge_hook.github.runner import event_payload, variable

    name, event = variable("GITHUB_EVENT_NAME"), read(Event, event_payload())
    token = variable("GITHUB_TOKEN")
    client = Client(variable("GITHUB_API_URL"), variable("GITHUB_REPOSITORY"), token)
    server_url = variable("GITHUB_SERVER_URL").rstrip("/")
    return Run(
        name,
        event,
        client,
        server_url,
        token,
        task_from(options_from(arguments)),
        partial(_load_setup, arguments),
    )


def _load_setup(arguments: Namespace, repository: "Repository", policy: "Policy") -> "Setup":
    from judge_hook.config.github import GitHubConfig
    from judge_hook.config.table import validate
    from judge_hook.providers.services import SERVICES
    from judge_hook.setup import load_setup

    setup = load_setup(
        repository,
        config_path=arguments.config,
        flags={"model": arguments.model, "rubric": arguments.rubric, "mode": (arguments.mode or "").lower()},
        policy=policy,
        store=arguments.store,
        local=arguments.local,
        cache=not arguments.no_cache,
    )
    _refuse_models_in(repository.root, setup)
    if arguments.reviewers:
        named = {"reviewers": re.findall(r"[^\s,]+", arguments.reviewers)}
        github = validate(GitHubConfig, setup.config.github.model_dump() | named, "inputs")
        setup.config = setup.config.model_copy(update={"github": github})
    # One key and one endpoint are one vendor's: that of the first judge. No other vendor is sent them.
    first = setup.panel.models.get(setup.panel.first_mode, "")
    if service := SERVICES.get(first.partition("/")[0]):
        given = {service.key_variable: _input("API_KEY"), service.endpoint_variable: _input("BASE_URL")}
        os.environ.update({name: value for name, value in given.items() if value})
    return setup


def _refuse_models_in(checkout: Path, setup: "Setup") -> None:
    from judge_hook.providers.local import source_of

    for provider, _, name in (model.partition("/") for model in setup.panel.models.values()):
        if provider != "local" or not isinstance(source := source_of(name), Path):
            continue
        if any(path.is_relative_to(checkout) for path in (Path(os.path.abspath(source)), source.resolve())):
            raise JudgeError(
                f"the model {name} is in the checkout, where a change could replace its own judge; "
                "keep it elsewhere, or name it as local/OWNER/REPO:FILE"
            )


def _show(job: "Run", results: list["Result"], format_name: str) -> None:
    from judge_hook.github import runner
    from judge_hook.render.console import show

    if not results and format_name == "text":
        print("judge: nothing to do for this event")
    show([result.outcome for result in results], format_name)
    runner.write_summary([result.report for result in results])


def _fails(result: "Result", fail_on: str) -> bool:
    """Without its status, the job is all that stands between a change and a merge."""
    from judge_hook.github.status import state_of

    state = state_of(result.outcome)
    return state in _FAILING[fail_on] or (not result.posted and state != "success")
