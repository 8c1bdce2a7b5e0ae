"""Concurrency, rate limits, progress and resuming."""

import os
import signal
import subprocess
import sys
import threading
from itertools import count

import pytest

from judge_hook.harness import meter
from judge_hook.providers import paced
from support.judges import ANCHORS, distinct, fair, store, write_lines
from support.model_server import error


def run(cli, cases, *options):
    return cli("eval", write_lines("cases.jsonl", distinct(cases)), "--format", "json", *options)


@pytest.mark.parametrize("width", [4, 40])
def test_as_many_requests_run_at_once_as_asked(cli, model, width):
    together, running, peaks = threading.Barrier(width, timeout=30), [], []

    def judge(body):
        running.append(body)
        peaks.append(len(running))
        together.wait()
        running.pop()
        return fair(body)

    model.says(judge)
    assert run(cli, 80 - len(ANCHORS), "--concurrency", width).code == 0
    assert max(peaks) == width


def test_rate_limits_are_waited_out(cli, model):
    model.says(*[error(429, "slow down", "rate_limit_exceeded", Retry_After="0")] * 12, fair)
    done = run(cli, 3, "--concurrency", "3")
    assert (done.code, done.json["fault_count"]) == (0, 0)


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "pay up", "insufficient_quota"),
        error(429, "tomorrow", "rate_limit_exceeded", Retry_After="86400"),
        error(404, "no such model"),
    ],
)
def test_a_model_that_is_down_is_soon_left_alone(cli, model, refusal):
    model.says(refusal)
    done = run(cli, 100, "--concurrency", "2")
    assert (done.code, done.json["status"], done.json["fault_count"]) == (2, "incomplete", 100)
    assert len(model.requests) <= paced.FAULTS_IN_A_ROW + 2


def test_the_pace_on_a_clock_of_its_own(monkeypatch):
    clock = [100.0]
    monkeypatch.setattr(paced, "monotonic", lambda: clock[0])
    pace = paced.Pace(4, 30, threading.Event())
    monkeypatch.setattr(pace._changed, "wait", lambda seconds: clock.__setitem__(0, clock[0] + seconds))

    def start():
        pace.enter()
        pace.leave()
        return round(clock[0] - 100)

    assert [start(), start(), start()] == [0, 2, 4]
    assert (pace.limited(30), start()) == (True, 34)
    assert (pace.limited(None), start()) == (True, 64)  # with no Retry-After, as long again
    assert not pace.limited(61)
    pace.answered()
    assert pace.limited(61)


def test_progress_reaches_a_log(cli, judge_model, monkeypatch):
    monkeypatch.setattr(meter, "_SECONDS_BETWEEN_LINES", 0)
    assert f" of {len(ANCHORS) + 5} judged" in run(cli, 5).err


@pytest.mark.parametrize(
    ("stop", "options", "lost"),
    [(signal.SIGINT, [], 0), (signal.SIGINT, ["--no-cache"], 0), (signal.SIGKILL, [], 4)],
)
def test_a_stopped_run_resumes(cli, model, stop, options, lost):
    """Ctrl-C loses nothing; a crash, the requests under way."""
    write_lines("cases.jsonl", distinct(20))
    calls, under_way, stopped = count(1), threading.Barrier(5, timeout=60), threading.Event()

    def judge(body):
        if 16 < next(calls) <= 20:
            under_way.wait()
            stopped.wait(60)
        return fair(body)

    model.says(judge)
    words = ["eval", "cases.jsonl", "--concurrency", "4", *options]
    with subprocess.Popen(
        [sys.executable, "-m", "judge_hook", *words],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        under_way.wait()
        os.kill(process.pid, stop)
        said = process.stderr.readline()
        stopped.set()
        assert process.wait() == (-stop if lost else 130)
    assert lost or "rerun to resume" in said
    done = cli(*words)
    assert (done.code, "resuming" in done.err) == (0, True)
    assert len(model.requests) == 20 + len(ANCHORS) + lost
    assert list((store() / "runs").iterdir()) == []
