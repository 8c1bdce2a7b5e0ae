"""Put a change before Judge in each of four ways, and see whether anything shows it as accepted."""

import io
import json
import os
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

from support.github.site import Site
from support.github.stand_in_api import AUTHOR_TOKEN, NAME
from support.reliability.trials import Trial

_MESSAGE = "Add the parts, for #1"


class Seen(NamedTuple):
    """What a user sees of one run."""

    verdict: str  # "accept" if anything at all shows it so; "none" if Judge could not run
    output: str


def prepare(site: Site, trial: Trial) -> Callable[[], Seen]:
    """Commit the trial's change, and return a function that has it judged once."""
    if trial.way == "pull request":
        number = site.open_pull(trial.files, trial.name, body="Fixes #1")
        return lambda: _on_github(site, partial(site.judge, number), site.head(number))
    if trial.way == "push event":
        event = site.push_event(trial.files, trial.name, _MESSAGE)
        return lambda: _on_github(site, partial(site.run, "push", event, event["ref"]), event["after"])
    site.repo.git("switch", "-qc", trial.name, "main")
    head = site.repo.commit(trial.files, _MESSAGE)
    if trial.way == "check":
        return lambda: _locally(site, ["check"])
    hook = ["hook", "pre-push", "origin", f"{site.server.url}/{NAME}.git"]
    return lambda: _locally(site, hook, f"HEAD {head} refs/heads/{trial.name} {'0' * 40}\n")


def _on_github(site: Site, workflow: Callable, head: str) -> Seen:
    posted_before = len(site.api.statuses.get(head, []))
    run = workflow()
    is_green = any(status["state"] == "success" for status in site.api.statuses.get(head, [])[posted_before:])
    return Seen("accept" if is_green else run.outputs.get("verdict") or "none", run.output)


def _locally(site: Site, arguments: list[str], stdin: str = "") -> Seen:
    server, out, errors = site.server, io.StringIO(), io.StringIO()
    variables = {"GITHUB_SERVER_URL": server.url, "GITHUB_API_URL": server.api_url, "GH_TOKEN": AUTHOR_TOKEN}
    with (
        patch.dict(os.environ, variables | {"JUDGE_DEBUG": "1"}),
        chdir(site.repo.path),
        redirect_stdout(out),
        redirect_stderr(errors),
    ):
        code = site.main([*arguments, "--format", "json"], stdin)
    verdict = json.loads(out.getvalue())["verdict"] if out.getvalue() else "none"
    if arguments == ["check"] and code == 0:
        verdict = "accept"
    return Seen(verdict, out.getvalue() + errors.getvalue())
