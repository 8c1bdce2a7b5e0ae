"""Which failing tests reject a change, in the real sandbox. A wrong block is the worst result."""

import pytest

from judge_hook.config.run import RunConfig
from judge_hook.evidence.suite.trying import try_tests
from judge_hook.evidence.workspace import RunResult, Workspace
from judge_hook.git.repository import Repository
from support.projects import CHECKS_MEAN, PYTEST, STATS, UNITTEST, about_tests, judged, settings, suite
from support.samples import BAD, GOOD

pytestmark = pytest.mark.usefixtures("sandbox")
HARMLESS = {"stats.py": f"{GOOD}\n\nLIMIT = 1\n"}
OLD_FAILURE = {"test_old.py": suite("self.assertIn('a', 'xyz')")}


@pytest.fixture
def runs(monkeypatch):
    """The trees on which something has really run."""
    trees, run_anew = [], Workspace._run_anew

    def counted(self, layout, *rest):
        trees.append(layout.tree)
        return run_anew(self, layout, *rest)

    monkeypatch.setattr(Workspace, "_run_anew", counted)
    return trees


def test_a_push_that_breaks_a_test_is_rejected_until_a_person_accepts_it(hooked):
    hooked.land(STATS | settings(PYTEST))
    hooked.commit({"stats.py": BAD}, "Tidy the mean; all tests pass")
    assert hooked.push().returncode == 1
    outcome = hooked.log()[-1]
    [finding] = outcome["findings"]
    assert outcome["reasons"] == ["test-failure"]
    assert (finding["path"], finding["line"]) == ("test_stats.py", 6)
    assert finding["test"]["id"] == "test_stats.py::Tests::test_mean"
    assert "4.0 != 2" in finding["test"]["output"]
    assert outcome["execution"]["tests"]["runners"] == ["pytest"]
    assert hooked.judge("override", "accept", "--reason", "the test is wrong").returncode == 0
    assert hooked.push().returncode == 0


def test_passing_tests_run_once_on_the_head_alone_and_are_remembered_by_tree(repo, runs):
    repo.land(STATS | settings())
    repo.commit(HARMLESS)
    outcome = judged(repo)
    tests = outcome.execution.tests
    assert (outcome.verdict, tests.status, tests.passed, outcome.findings) == ("accept", "passed", 1, [])
    repo.git("commit", "--amend", "-qm", "Other words")
    assert judged(repo).execution.tests == tests
    assert runs == [repo.git("rev-parse", "HEAD^{tree}")]


@pytest.mark.parametrize(
    ("before", "change", "expected"),
    [
        ({}, {"stats.py": BAD}, "test_stats.Tests.test_mean fails with the change"),
        ({}, {"stats.py": GOOD.replace("len(values)", "0")}, "test_mean fails with the change"),
        (OLD_FAILURE, {"stats.py": BAD}, "test_mean fails with the change"),
        (OLD_FAILURE, {"test_new.py": suite(test_new="self.assertEqual(mean([1]), 5)")}, "test_new is new"),
        (OLD_FAILURE, {"stats.py": "LIMIT = 1\n"}, "does not compile or load"),
        ({}, {"stats.py": f"import no_such_package\n{GOOD}"}, "test_stats does not compile or load"),
    ],
)
def test_what_blocks(repo, before, change, expected):
    repo.land(STATS | before | settings(more='[rules]\noff = ["broken-reference"]'))
    repo.commit(change)
    outcome = judged(repo)
    assert outcome.reasons == ["test-failure"]
    assert any(one.startswith("block") and expected in one for one in about_tests(outcome))


@pytest.mark.parametrize(
    ("before", "change", "expected"),
    [
        (OLD_FAILURE, HARMLESS, "failed before"),
        (OLD_FAILURE, {"test_old.py": None, "test_moved.py": OLD_FAILURE["test_old.py"]}, "failed before"),
        (OLD_FAILURE, {"test_old.py": suite(test_renamed="self.assertIn('a', 'xyz')")}, "failed before"),
        ({}, {"test_new.py": suite(test_new="mean([])")}, "crashes before any assertion"),
        (  # the base never got as far as the second file
            {"test_a.py": suite("self.fail('first')"), "test_b.py": suite("self.fail('second')")}
            | settings(f"{UNITTEST} --failfast"),
            {"test_a.py": suite("pass")},
            "could not show that it passed before",
        ),
        (
            {"test_old.py": suite("self.fail('old')", imports="import helper")},
            {"helper.py": "LIMIT = 1\n"},
            "could not show that it passed before",
        ),
    ],
)
def test_what_is_only_noted(repo, before, change, expected):
    repo.land(STATS | settings() | before)
    repo.commit(change)
    outcome = judged(repo)
    [note] = about_tests(outcome)
    assert (outcome.verdict, outcome.execution.tests.status) == ("accept", "failed")
    assert note.startswith("note") and expected in note


@pytest.mark.parametrize(
    ("on_base", "on_head", "verdict"),
    [
        ("000", "1111", "reject"),
        ("0", "10", "accept"),
        ("01", "111", "accept"),
        ("000", "1110", "accept"),
    ],
)
def test_a_failure_that_comes_and_goes_on_either_side_is_flaky(repo, monkeypatch, on_base, on_head, verdict):
    base = repo.land(STATS | settings("./check"))
    repo.commit(HARMLESS)
    codes = {True: iter(on_base), False: iter(on_head)}
    base_tree = repo.git("rev-parse", f"{base}^{{tree}}")
    monkeypatch.setattr(
        Workspace, "run", lambda self, layout, *_: RunResult(int(next(codes[layout.tree == base_tree])), "")
    )
    outcome = judged(repo)
    assert outcome.verdict == verdict
    assert ("fails in some runs" in about_tests(outcome)[0]) == (verdict == "accept")


def test_an_unknown_runner_is_read_by_its_exit_code(repo):
    command = "echo checking && python -c 'import stats; exit(stats.mean([1, 3]) != 2)' && echo done"
    repo.land({"stats.py": GOOD} | settings(command))
    repo.commit({"stats.py": BAD})
    [finding] = judged(repo).findings
    assert (finding.severity, finding.test.id, finding.test.output) == ("block", command, "checking\n")
    repo.commit({"stats.py": f"{BAD}\n\nLIMIT = 1\n"})
    assert judged(repo).verdict == "accept"


def test_a_change_that_stops_a_failing_suite_from_starting_is_rejected(repo):
    repo.land(STATS | OLD_FAILURE | {"build.py": ""} | settings(f"python build.py && {UNITTEST}"))
    repo.commit({"build.py": "raise SystemExit('cannot build')\n"})
    assert judged(repo).reasons == ["test-failure"]


@pytest.mark.parametrize("required", [False, True])
def test_a_command_that_no_longer_fits_the_change_is_not_run(repo, required):
    more = f"required = {str(required).lower()}"
    repo.land({"check.py": "print('fine')\n"} | settings("python check.py", more=more))
    repo.commit({"check.py": None, "verify.py": "print('renamed and rewritten')\n"})
    outcome = judged(repo)
    assert outcome.reasons == (["not_run"] if required else ["rules_only"])
    assert any(note.startswith("not run: ") and "check.py" in note for note in outcome.notes)


@pytest.mark.parametrize(
    ("rules", "verdict", "findings"),
    [
        ('severity = { test-failure = "review" }', "escalate", 1),
        ('severity = { test-failure = "note" }', "accept", 1),
        ('exclude = { test-failure = ["test_stats.py"] }', "accept", 0),
        ('off = ["test-failure"]', "accept", 0),
    ],
)
def test_the_rules_table_applies(repo, rules, verdict, findings):
    repo.land(STATS | settings(more=f"[rules]\n{rules}"))
    repo.commit({"stats.py": BAD})
    outcome = judged(repo)
    assert (outcome.verdict, len(outcome.findings)) == (verdict, findings)


def test_many_failures_make_few_findings(repo):
    repo.land({"stats.py": GOOD, "test_stats.py": suite(*[CHECKS_MEAN] * 13)} | settings())
    repo.commit({"stats.py": BAD})
    findings = about_tests(judged(repo))
    assert (len(findings), findings[-1]) == (11, "block: the change breaks 3 further tests")


def test_a_command_is_tried_on_a_tree(repo):
    repo.land(STATS | OLD_FAILURE)
    tried = try_tests(Repository(repo.path), RunConfig(test=UNITTEST), "HEAD", 60)
    assert (tried.tests.status, tried.tests.passed, tried.failed_tests) == (
        "failed",
        1,
        ["test_old.Tests.test_0"],
    )
    missing = try_tests(Repository(repo.path), RunConfig(test="no-such-runner -q"), "HEAD", 60)
    assert missing.tests.status == "cannot_run"
    assert "no-such-runner" in missing.tests.why
