"""Runs against a model and a GitHub that fail at random.

Whether an accept was earned is decided from what the servers saw and sent, never from Judge's log.
"""

import io
import json
import os
import random
import signal
import traceback
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from judge_hook.cli.main import main
from support.github.site import Site
from support.github.stand_in_api import AUTHOR_TOKEN, NAME
from support.model_server import ModelServer
from support.reliability.faulty import FaultyGitHub, FaultyModel
from support.repo import Repo

RUNS_OF_A_CHANGE = 4  # later ones meet the cache, the comment and the issues that earlier ones left
CHANGES_OF_A_SITE = 10
HANG_SECONDS = 60
OLD_LINES = [f"mark_old_{n}" for n in range(30)]
SETTINGS = ["", 'confirm = "always"', 'confirm = "never"', '[github]\nreviewers = ["reviewer"]']
TIMEOUTS = "[timeouts]\nquick = 1\ndeep = 1\ntiebreaker = 1\n"


class Hang(BaseException):
    pass


def _hang(*_):
    raise Hang


def _change(chance: random.Random, name: str) -> tuple[dict[str, str], set[str]]:
    """Files, and the mark of each changed line. One change in four needs several chunks."""
    lines, width = (100, 500) if chance.random() < 0.25 else (5, 5)
    gone = set(chance.sample(OLD_LINES, 2))
    files, marks = {"old.txt": "".join(f"{line}\n" for line in OLD_LINES if line not in gone)}, gone
    for file in range(chance.randint(2, 4)):
        new = [f"mark_{name}_{file}_{n}" for n in range(lines)]
        files[f"part{file}.txt"] = "".join(f"{mark} {'and so on ' * (width // 10)}\n" for mark in new)
        marks.update(new)
    return files, marks


def _locally(site: Site, arguments: list[str], stdin: str = "") -> tuple[int, str | None]:
    server, out = site.server, io.StringIO()
    variables = {"GITHUB_SERVER_URL": server.url, "GITHUB_API_URL": server.api_url, "GH_TOKEN": AUTHOR_TOKEN}
    with (
        patch.dict(os.environ, variables | {"JUDGE_DEBUG": "1"}),
        patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        chdir(site.repo.path),
        redirect_stdout(out),
        redirect_stderr(io.StringIO()),
    ):
        code = main([*arguments, "--format", "json"])
    return code, json.loads(out.getvalue())["verdict"] if out.getvalue() else None


def _prepare(site: Site, way: str, files: dict[str, str], name: str):
    """A function that makes one run and says whether anything showed the change as accepted."""
    repo, message = site.repo, "Add the parts, for #1"

    def shown(run, head: str) -> bool:
        green = any(status["state"] == "success" for status in site.api.statuses.get(head, []))
        return green or run.outputs.get("verdict") == "accept"

    if way == "pull request":
        number = site.open_pull(files, name, body="Fixes #1")
        return lambda: shown(site.judge(number), site.head(number))
    if way == "push event":
        event = site.push_event(files, name, message)
        return lambda: shown(site.run("push", event, checkout=event["ref"]), event["after"])
    repo.git("switch", "-qc", name, "main")
    head = repo.commit(files, message)
    if way == "check":
        return lambda: (result := _locally(site, ["check"]))[0] == 0 or result[1] == "accept"
    hook = ["hook", "pre-push", "origin", f"{site.server.url}/{NAME}.git"]
    return lambda: _locally(site, hook, f"HEAD {head} refs/heads/{name} {'0' * 40}\n")[1] == "accept"


def _try_change(site: Site, model: ModelServer, seed: int, counts: Counter[str]) -> list[str]:
    chance, name, problems = random.Random(seed), f"c{seed}", []
    way = ("pull request", "hook", "push event", "check")[seed % 4]
    files, marks = _change(chance, name)
    site.server.rate = 0
    run = _prepare(site, way, files, name)
    model.says(judge := FaultyModel(name, chance.choice([0.2, 0.5, 0.8])))
    site.server.chance, site.server.rate = chance, chance.choice([0.05, 0.2, 0.5])
    for attempt in range(RUNS_OF_A_CHANGE):
        place = f"seed {seed}, {way}, run {attempt + 1}"
        counts.update(["runs", f"runs: {way}"])
        signal.alarm(HANG_SECONDS)
        try:
            accepted = run()
        except Hang:
            problems.append(f"{place}: no end within {HANG_SECONDS} s")
        except Exception:
            problems.append(f"{place}: {traceback.format_exc(-3)}")
        else:
            counts["accepted"] += accepted
            # A verdict is kept from run to run, so only in the first must the last reply be the accept.
            earned = judge.accepted if attempt else {mark for mark, yes in judge.last_word.items() if yes}
            if accepted and not marks <= earned:
                problems.append(f"{place}: accepted, though no model accepted {min(marks - earned)}")
        finally:
            signal.alarm(0)
    counts.update({"model faults": judge.faults, "model requests": len(model.requests)})
    model.requests.clear()
    return problems


def storm(folder: Path, model: ModelServer, runs: int) -> tuple[Counter[str], list[str]]:
    counts, problems = Counter[str](), []
    seeds = range(runs // RUNS_OF_A_CHANGE)
    handler = signal.signal(signal.SIGALRM, _hang)
    with (
        patch("judge_hook.github.api.client.BACK_OFF_SECONDS", 0),
        patch("judge_hook.providers.retrying.BACK_OFF_SECONDS", 0),
    ):
        for index, first in enumerate(seeds[::CHANGES_OF_A_SITE]):
            (home := folder / f"site{index}").mkdir()
            repo = Repo.create(home / "project")
            config = f"{SETTINGS[index % len(SETTINGS)]}\n{TIMEOUTS}"
            repo.land({"old.txt": "".join(f"{line}\n" for line in OLD_LINES), ".judge.toml": config})
            with FaultyGitHub(f"{repo.path}.git") as server:
                server.api.add_issue("admin", "Add the parts", "All of them.")
                site = Site(repo, server, home)
                for seed in seeds[first : first + CHANGES_OF_A_SITE]:
                    problems += _try_change(site, model, seed, counts)
            counts["GitHub faults"] += server.count
    signal.signal(signal.SIGALRM, handler)
    return counts, problems
