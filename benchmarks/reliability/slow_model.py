"""Real pushes through the hook, with a slow model: python -m benchmarks.reliability.slow_model [SECONDS...]

Every reply takes that long, by default 20 seconds and then 3. Each push holds a bug, and each later judge
looks things up for as long as it may before it rejects. The pushes only wait, so they run side by side.
It fails if one gets through, loses the defect, or goes on past the hook's default time.
"""

import os
import shlex
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import scratch_world
from judge_hook.config.settings import Timeouts
from support.model_server import IMPROVE, ModelServer, verdict
from support.replies import asks, finds, is_last_turn
from support.repo import Repo
from support.samples import BAD, BUG, GOOD

_SECONDS_BETWEEN_STARTS = 2.3  # so that the pushes do not compete for the processor
_ENDING_SECONDS = 3  # to log and print the outcome, once the hook's time is up
_WEAK_ACCEPT = verdict(4, p=70)
_REPRODUCER = "python -c 'import stats; exit(stats.mean([1, 3]) != 2)'"
_MODELS = {f"JUDGE_{judge.upper()}_MODEL": f"openai/{judge}" for judge in ("quick", "deep", "tiebreaker")}
# Notes when each run of the project starts and ends. One that is stopped has only the marks up to then.
_TIMED_SANDBOX = """\
#!/bin/sh
case "$*" in *{project}*) ;; *) exec {bwrap} "$@" ;; esac
mark() {{ date +%s.%N >> {marks}/$$; }}
mark
while sleep 0.2; do mark; done >/dev/null 2>&1 &
{bwrap} "$@"
status=$?
mark
exit $status
"""


class Scenario(NamedTuple):
    """What the quick judge says, and what there is to run."""

    name: str
    quick: str
    test_seconds: int | None = None  # None for no `[run]`
    script_seconds: int = 0
    has_reproducer: bool = False


SCENARIOS = [
    Scenario("Quick is unsure, deep rejects", IMPROVE),
    Scenario("Quick accepts weakly, deep and tiebreaker reject", _WEAK_ACCEPT),
    Scenario("Unsure; tests of 5 s, scripts of 1 s, a reproducer", IMPROVE, 5, 1, True),
    Scenario("Weak accept; tests of 5 s, scripts of 1 s", _WEAK_ACCEPT, 5, 1),
    Scenario("Weak accept; tests of 5 s, scripts of 1 s, a reproducer", _WEAK_ACCEPT, 5, 1, True),
    Scenario("Unsure; tests of 5 s, scripts of 18 s, a reproducer", IMPROVE, 5, 18, True),
    Scenario("Weak accept; tests of 5 s, scripts of 18 s, a reproducer", _WEAK_ACCEPT, 5, 18, True),
    Scenario("Weak accept; the tests and all scripts hang", _WEAK_ACCEPT, 999, 999, True),
]


class SlowJudges:
    """An entry for ModelServer's script, which notes when it kept Judge waiting."""

    def __init__(self, scenario: Scenario, seconds: float) -> None:
        self._scenario, self._seconds = scenario, seconds
        self.waits: list[tuple[float, float]] = []

    def __call__(self, body):
        now = time.time()
        self.waits.append((now, now + self._seconds))
        time.sleep(self._seconds)
        if body["model"] == "quick":
            return self._scenario.quick
        pause = f"sleep {self._scenario.script_seconds}"
        if is_last_turn(body):
            script = f"{pause}; {_REPRODUCER}" if self._scenario.has_reproducer else ""
            return finds(BUG, issue="mean([2]) divides by zero", reproducer=script)
        requests = [{"tool": "search", "text": "mean("}, {"tool": "read_base", "path": "stats.py"}]
        if self._scenario.test_seconds:
            requests.append({"tool": "run", "script": f"{pause}; echo {len(self.waits)}"})
        return asks(*requests)


def _hooked_project(folder: Path, scenario: Scenario) -> Repo:
    """A repository with the hook, a timed sandbox beside it, and a commit with a bug to push."""
    (folder / "marks").mkdir(parents=True)
    repo = Repo.create(folder / "project")
    config = f'[run]\ntest = "sleep {scenario.test_seconds}"\n' if scenario.test_seconds else ""
    repo.land({"stats.py": GOOD, ".judge.toml": config})
    repo.judge("install")
    repo.commit({"stats.py": BAD})
    paths = {"project": repo.path, "bwrap": shutil.which("bwrap"), "marks": folder / "marks"}
    quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
    (folder / "bwrap").write_text(_TIMED_SANDBOX.format(**quoted))
    (folder / "bwrap").chmod(0o755)
    return repo


def _covered(spans: list[tuple[float, float]], end: float) -> float:
    """The seconds before `end` that lie in at least one of the spans."""
    total = reached = 0.0
    for first, last in sorted(spans):
        total += max(min(last, end) - max(first, reached), 0)
        reached = max(reached, last)
    return total


def _push(repo: Repo, scenario: Scenario, seconds: float) -> tuple[str, bool]:
    """Push once. Returns a row of the table, and whether the gate held in time."""
    folder, judges = repo.path.parent, SlowJudges(scenario, seconds)
    with ModelServer() as model:
        model.says(judges)
        variables = {"OPENAI_BASE_URL": model.url, "PATH": f"{folder}:{os.environ['PATH']}"}
        began = time.time()
        done = repo.push(env=_MODELS | variables)
        ended = time.time()
    marks = [[float(mark) for mark in path.read_text().split()] for path in (folder / "marks").iterdir()]
    waited = _covered([*judges.waits, *((min(run), max(run)) for run in marks if run)], ended)
    [outcome] = repo.log()
    whole = ended - began
    is_blocked = done.returncode != 0 and repo.on_remote("main") != repo.git("rev-parse", "HEAD")
    is_in_time = ended - judges.waits[0][0] <= Timeouts().hook + _ENDING_SECONDS
    has_held = is_blocked and "divides by zero" in done.output and is_in_time
    turns = " + ".join(str(round_["turns"]) for round_ in outcome["rounds"])
    result = f"{outcome['verdict']}, {outcome['reasons'][0]}" + ("" if has_held else " (FAILED)")
    cells = [scenario.name, turns, result, f"{whole:.1f}", f"{waited:.1f}", f"{whole / waited:.3f}"]
    return f"| {' | '.join(cells)} |", has_held


def measure(folder: Path, seconds: float) -> bool:
    """Print the table for one speed of the model, and say whether the gate held in every push."""
    repos = [_hooked_project(folder / str(number), one) for number, one in enumerate(SCENARIOS)]
    with ThreadPoolExecutor(len(SCENARIOS)) as threads:
        pushes = []
        for repo, scenario in zip(repos, SCENARIOS, strict=True):
            pushes.append(threads.submit(_push, repo, scenario, seconds))
            time.sleep(_SECONDS_BETWEEN_STARTS)
    rows = [push.result() for push in pushes]
    print(f"\n| Replies of {seconds:g} s | Turns | Outcome | Seconds | In waits and runs | Ratio |")
    print("|---|---|---|--:|--:|--:|", *(row for row, _ in rows), sep="\n", flush=True)
    return all(has_held for _, has_held in rows)


if __name__ == "__main__":
    if not shutil.which("bwrap"):
        sys.exit("this needs Linux with bubblewrap installed")
    with scratch_world() as (home, _):
        held = [measure(home / speed, float(speed)) for speed in sys.argv[1:] or ["20", "3"]]
    sys.exit(not all(held))
