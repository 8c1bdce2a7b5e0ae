import json
import re

from hypothesis import given

from judge_hook.render.sarif import sarif
from support.outcomes import (
    ISSUE,
    NO_SANDBOX,
    SCRIPT,
    failed_test,
    hostile_outcome,
    outcome_of,
    round_of,
    with_everything,
)
from support.pages import hostile_texts


def run_of(outcome):
    return json.loads(sarif([outcome]))["runs"][0]


def test_a_reproduced_defect_has_its_script_and_both_outputs():
    outcome = with_everything()
    run = run_of(outcome)
    shown, not_shown, *remarks = run["results"]
    text = shown["message"]["text"]
    assert text.startswith(ISSUE) and text.endswith(f"judge-hook replay {outcome.run_id}")
    assert "it passes:\n    3 pages" in text and "(exit 1):\n    AssertionError" in text
    assert [one["text"] for one in shown["properties"]["evidence"]] == [SCRIPT, "3 pages", "AssertionError"]
    assert [result["level"] for result in run["results"]] == ["error", "note", "note", "note"]
    assert "not shown" in not_shown["message"]["text"] and "blocks nothing" in remarks[0]["message"]["text"]
    assert [one["met"] for one in run["properties"]["requirements"]] == [True, False]
    assert run["properties"]["execution"]["tests"]["passed"] == 14


def test_a_failing_test_has_its_output():
    (result,) = run_of(outcome_of("reject", findings=[failed_test()], reasons=["test-failure"]))["results"]
    assert result["ruleId"] == "test-failure" and "E  assert 2 == 3" in result["message"]["text"]


def test_not_run_is_a_result():
    (result,) = run_of(outcome_of("accept", round_of("accept"), execution=NO_SANDBOX))["results"]
    assert result["message"]["text"] == "Not run: bubblewrap is missing\nFix: sudo apt install bubblewrap"


@given(hostile_texts)
def test_hostile_text_makes_no_link_and_holds_no_control(text):
    for result in run_of(hostile_outcome(text))["results"]:
        message = result["message"]["text"]
        assert not re.search(r"[\[\]]", re.sub(r"\\.", "", message))
        assert message.replace("\n", "").isprintable()
