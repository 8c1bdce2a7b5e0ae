import json
import subprocess
import sys
from collections import Counter

import pytest

from support.repo import PROJECT, Repo

RUN_TESTS = """
import os, runpy, sys
sys.path.insert(0, ".")
assert "HOME" not in os.environ
tests = runpy.run_path(sys.argv[1])
for name in os.environ["TEST_NAMES"].split():
    print("ok" if tests[name]() else "not ok", 1, name)
"""
MEAN = "def mean(values):\n    return sum(values) / max(len(values), 1)\n"
BROKEN_MEAN = "def mean(values):\n    return sum(values) / len(values) if values else None\n"
TEST_EMPTY = "from calc import mean\n\ndef test_empty():\n    return mean([]) == 0\n"


def run_miner(*arguments):
    command = [sys.executable, "-m", "benchmarks.regressions", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def project(tmp_path):
    return Repo.create(tmp_path / "project")


@pytest.fixture
def commit(project, monkeypatch):
    def on(day, message, files):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2025-{day}T12:00:00Z")
        return project.commit(files, message)

    on("01-01", "Start", {"calc.py": MEAN, "names.py": "NAME = 'a'\n", "units.py": "KILO = 1000\n"})
    return on


@pytest.fixture
def mine(project):
    def rows(*options, script=RUN_TESTS):
        done = run_miner(*options, str(project.path), "--", sys.executable, "-BS", "-c", script)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return rows


def test_a_regression_is_proven_and_matched_with_a_commit_that_nobody_fixed(project, commit, mine):
    control = commit("01-10", "Rename", {"names.py": "NAME = 'b'\n"})
    commit("02-01", "Count in binary", {"units.py": "KILO = 1042\n"})
    broken = commit("02-02", "Simplify the mean", {"calc.py": BROKEN_MEAN})
    commit("04-20", "Fix the unit", {"units.py": "KILO = 1024\n"})
    fix = commit("05-01", "Fix the mean of nothing", {"calc.py": MEAN, "test_calc.py": TEST_EMPTY})

    found, matched = mine()

    assert (found["commit"], found["fix"], found["test"]) == (broken, fix, "test_empty")
    assert (found["label"], found["method"]) == ("regression", "restored")
    assert (matched["commit"], matched["label"], matched["matches"]) == (control, "control", broken)
    assert project.git("status", "--short", "--branch") == "## main"
    assert mine("--max-lines", "1") == []


def test_bisection_finds_a_cause_that_blame_misses(commit, mine):
    commit("01-02", "Share the floor", {"calc.py": "from units import *\n" + MEAN.replace("1)", "KILO)")})
    commit("04-01", "Rename", {"names.py": "NAME = 'b'\n"})
    broken = commit("04-02", "Shadow a builtin", {"units.py": "KILO = 1000\nsum = str.join\nmax = None\n"})
    commit("04-03", "Rename again", {"names.py": "NAME = 'c'\n"})
    guarded = "from calc import mean\n\ndef test_empty():\n    try:\n        return mean([]) == 0\n"
    guarded += "    except TypeError:\n        return False\n"
    commit("05-01", "Undo a regression in the mean", {"calc.py": MEAN, "test_calc.py": guarded})

    found = mine()[0]

    assert (found["commit"], found["method"]) == (broken, "message")


def test_a_bug_that_was_always_there_is_no_regression(commit, mine):
    commit("02-01", "Add a total", {"names.py": "def total():\n    return 1\n"})
    commit("02-02", "Reword the total", {"names.py": "def total():\n    return 0 + 1\n"})
    test = "import names\n\ndef test_total():\n    return getattr(names, 'total', int)() == 2\n"
    commit("05-01", "Fix the total", {"names.py": "def total():\n    return 2\n", "test_names.py": test})

    assert mine() == []


def test_a_run_that_hangs_proves_nothing(commit, mine):
    commit("02-02", "Simplify the mean", {"calc.py": BROKEN_MEAN})
    commit("05-01", "Fix the mean of nothing", {"calc.py": MEAN, "test_calc.py": TEST_EMPTY})

    assert (
        mine("--timeout", "0.2", script=RUN_TESTS + "sys.stdout.flush(); __import__('time').sleep(60)") == []
    )


def test_a_missing_clone_is_a_clear_error(tmp_path):
    done = run_miner(str(tmp_path / "missing"), "--", "true")
    assert (done.returncode, "does not exist" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("passes", "fails", "name"),
    [
        ("PASSED t.py::a[x y]", "FAILED t.py::a[x y] - assert 1", "t.py::a[x y]"),
        ("    --- PASS: TestA/b (0.00s)", "    --- FAIL: TestA/b (0.00s)", "TestA/b"),
        ("test a ... ok", "test a ... FAILED", "a"),
    ],
)
def test_results_are_read_from_each_runner(commit, mine, passes, fails, name):
    commit("02-02", "Simplify the mean", {"calc.py": BROKEN_MEAN})
    commit("05-01", "Fix the mean of nothing", {"calc.py": MEAN, "test_calc.py": TEST_EMPTY})
    script = f"exec(open('calc.py').read()); print({passes!r} if mean([]) == 0 else {fails!r})"

    assert mine(script=script)[0]["test"] == name


def test_the_lists_pair_each_regression_and_share_no_project():
    projects = {}
    for split in ("tuning", "test"):
        lines = (PROJECT / f"benchmarks/regressions/{split}.jsonl").read_text("utf-8").splitlines()
        rows = [json.loads(line) for line in lines]
        regressions = [row for row in rows if row["label"] == "regression"]
        controls = [row for row in rows if row["label"] == "control"]
        assert len({row["commit"] for row in rows}) == len(rows)
        assert {row["split"] for row in rows} == {split}
        assert all(row["fix"] and row["test"] and row["defect"] for row in regressions)
        assert Counter((row["repository"], row["matches"]) for row in controls) == Counter(
            (row["repository"], row["commit"]) for row in regressions
        )
        projects[split] = {row["repository"] for row in rows}
    assert projects["tuning"].isdisjoint(projects["test"])
