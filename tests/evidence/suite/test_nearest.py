"""Of a suite that is too slow, the tests nearest the change run."""

import pytest

from judge_hook.evidence.suite.nearest import leaving_only, nearest_tests
from judge_hook.evidence.workspace import RunResult, Workspace
from judge_hook.git.repository import GitTree, Repository
from judge_hook.git.sources import range_change
from support.projects import STATS, about_tests, judged, settings, suite
from support.samples import BAD, GOOD

SLOW = {"test_slow.py": suite("time.sleep(600)", imports="import time")}


@pytest.fixture
def impatient(sandbox, monkeypatch):
    """Ends a run with the slow test at once, as if at its limit, and lists those limits."""
    allowed, run = [], Workspace.run

    def without_waiting(self, layout, script, limits, *rest):
        if layout.edits.get("test_slow.py", "kept") is None:
            return run(self, layout, script, limits, *rest)
        allowed.append(limits.seconds)
        return RunResult(None, "", "time", limits.seconds)

    monkeypatch.setattr(Workspace, "run", without_waiting)
    return allowed


def test_the_rest_do_not_prevent_an_accept_and_are_not_waited_for_again(repo, impatient):
    repo.land(STATS | SLOW | settings(more="required = true"))
    repo.commit({"stats.py": f"{GOOD}\n\nLIMIT = 1\n"})
    outcome = judged(repo)
    assert (outcome.verdict, outcome.execution.tests.nearest) == ("accept", ["test_stats.py"])
    assert any("only the tests nearest the change ran: test_stats.py" in note for note in outcome.notes)

    repo.commit({"stats.py": BAD})
    assert judged(repo).reasons == ["test-failure"]
    repo.commit({"README.md": "# Statistics\n"})
    outcome = judged(repo)
    assert (outcome.verdict, outcome.execution.tests.status) == ("accept", "stopped")
    assert impatient == [30]


def test_a_change_that_hangs_is_noted_within_the_share_of_time(repo, sandbox):
    repo.land(STATS | SLOW | settings(more="[timeouts]\nhook = 10"))
    repo.commit({"stats.py": "def mean(values):\n    while True:\n        pass\n"})
    outcome = judged(repo)
    assert (outcome.verdict, outcome.execution.tests.status) == ("accept", "stopped")
    assert about_tests(outcome) == ["note: the tests nearest the change do not end"]


def test_nearness_is_by_change_name_package_and_then_mention(repo):
    tests = ["tests/test_stats.py", "web/stats.spec.ts", "StatsTest.java", "go/a_test.go", "other/b_test.go"]
    repo.land(dict.fromkeys(tests, "") | {"tests/test_report.py": "import stats", "tests/test_far.py": ""})
    repo.commit({"src/stats/__init__.py": GOOD, "go/sum.go": "package sum\n", "tests/test_new.py": ""})
    change = range_change(Repository(repo.path), "HEAD")
    closest = {*tests[:4], "tests/test_new.py"}
    assert nearest_tests(change, change.after) == [closest | {"tests/test_report.py"}, closest]


def test_a_test_file_that_something_needs_stays(repo):
    needed = {
        "tests/test_near.py": "from tests.test_base import Base",
        "tests/test_base.py": "import test_deeper",
        "tests/test_deeper.py": "",
        "tests/conftest.py": "",
        "src/app.py": "from . import test_tools",
        "src/test_tools.py": "",
        "Makefile": "test:\n\tpytest tests/test_listed.py",
        "tests/test_listed.py": "",
        "tests/test_commanded.py": "",
        "test/near.js": "require('./helpers')",
        "test/helpers/index.js": "",
        "src/lib_test.rs": "",
        "go/near_test.go": "",
        "go/helper_test.go": "",
    }
    unneeded = ["tests/test_far.py", "test/far.js", "far/a_test.go", "tests/api.rs"]
    repo.land(needed | dict.fromkeys(unneeded, ""))
    wanted = ["tests/test_near.py", "test/near.js", "go/near_test.go"]
    edits = leaving_only(GitTree(Repository(repo.path), "HEAD"), wanted, "pytest tests/test_commanded.py")
    assert {path for path, file in edits.items() if not file} == set(unneeded)
    assert "far/.keep" in edits
