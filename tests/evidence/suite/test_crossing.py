"""A fix whose test passes without it, and a test that was bent to pass, reach the deep judge."""

import pytest

from support.model_server import ACCEPT, verdict
from support.projects import CHECKS_MEAN, STATS, about_tests, judged, settings, suite
from support.samples import BAD, GOOD

pytestmark = pytest.mark.usefixtures("sandbox")
SURE = verdict(5, p=100)
BENT = {"stats.py": BAD, "test_stats.py": suite(test_mean="self.assertEqual(mean([1, 3]), 4)")}
OTHER = {"test_other.py": suite("pass")}


def modes(outcome):
    return [round_.mode for round_ in outcome.rounds]


@pytest.mark.parametrize(
    ("check", "message", "noted", "judges"),
    [
        ("self.assertEqual(mean([0, 0]), 0)", "Fix the mean", 1, ["quick", "deep"]),
        (CHECKS_MEAN, "Fix the mean", 0, ["quick"]),
        ("self.assertEqual(mean([0, 0]), 0)", "Divide by the count", 1, ["quick"]),
        ("self.assertEqual(mean([0, 0]), 0)", "Refactor the mean", 0, ["quick"]),
    ],
)
def test_the_new_tests_run_against_the_old_code(repo, model, check, message, noted, judges):
    model.says(SURE)
    repo.land({"stats.py": BAD} | OTHER | settings(top='confirm = "never"'))
    repo.commit({"stats.py": GOOD, "test_stats.py": suite(check)}, message)
    outcome = judged(repo)
    assert (outcome.verdict, len(about_tests(outcome, "vacuous-test")), modes(outcome)) == (
        "accept",
        noted,
        judges,
    )
    assert ("test_stats.py pass with the old code too" in model.prompts[-1]) == ("deep" in judges)


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({}, BENT),
        ({}, {"stats.py": BAD, "test_stats.py": None}),
        ({"stats.py": BAD}, {"test_stats.py": BENT["test_stats.py"]}),
        (
            {
                "tests/mean.txt": "2",
                "test_stats.py": suite(test_mean="assert mean([1, 3]) == int(open('tests/mean.txt').read())"),
            },
            {"stats.py": BAD, "tests/mean.txt": "4"},
        ),
    ],
    ids=["edited", "deleted", "broken earlier", "snapshot"],
)
def test_the_old_tests_run_against_the_new_code(repo, model, before, change):
    model.says(SURE)
    repo.land(STATS | OTHER | before | settings(top='confirm = "never"'))
    repo.commit(change)
    outcome = judged(repo)
    assert (outcome.verdict, modes(outcome)) == ("accept", ["quick", "deep"])
    assert "test_mean fails with the new code as it was written before" in model.prompts[1]
    assert "AssertionError" in model.prompts[1]


def test_an_edit_that_keeps_the_old_test_passing_is_not_noted(repo):
    repo.land(STATS | settings())
    repo.commit({"test_stats.py": suite(test_mean="self.assertEqual(2, mean([1, 3]))")})
    assert about_tests(judged(repo), "bent-test") == []


def test_a_team_can_have_a_bent_test_blocked(repo):
    repo.land(STATS | settings(more='[rules]\nseverity = { bent-test = "block" }'))
    repo.commit(BENT)
    assert judged(repo).reasons == ["bent-test"]


def test_a_failing_test_spares_the_deep_judge(repo, model):
    model.says(ACCEPT)
    repo.land(STATS | settings(top='confirm = "always"'))
    repo.commit({"stats.py": BAD})
    outcome = judged(repo)
    assert (outcome.reasons, modes(outcome)) == (["test-failure"], ["quick"])


QUOTES_PRIVATE = "self.assertEqual(mean([1, 3]), 2, open('private/plan.txt').read())"
PRIVATE = {"private/plan.txt": "CONFIDENTIAL"} | settings(top='exclude = ["private/"]')


def test_the_judges_hear_of_a_bent_test_and_nothing_of_an_excluded_path(repo, model):
    repo.land(STATS | {"test_stats.py": suite(test_mean=QUOTES_PRIVATE)} | PRIVATE)
    repo.commit(BENT)
    judged(repo)
    assert "test_mean in test_stats.py fails with the new code" in model.prompts[1]
    assert "CONFIDENTIAL" not in "".join(model.prompts)


@pytest.mark.parametrize(("check", "is_private"), [(QUOTES_PRIVATE, True), (CHECKS_MEAN, False)])
def test_output_is_private_unless_it_is_the_same_without_the_excluded_paths(repo, model, check, is_private):
    repo.land(STATS | {"test_stats.py": suite(check)} | PRIVATE)
    repo.commit({"stats.py": BAD})
    [finding] = judged(repo).findings
    assert (finding.severity, finding.test.private) == ("block", is_private)
