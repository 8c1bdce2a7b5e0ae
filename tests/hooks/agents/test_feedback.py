"""An agent is sent back with the evidence: the failing test, or the script with both outputs."""

import json

from judge_hook.core.records import Defect, FailedTest, Finding, Outcome, Proof, Round, ScriptResult
from judge_hook.hooks.agents.feedback import MAX_CHARS, Judged, result_of

SCRIPT = "python - <<'END'\nif True:\n    print(mean([1, 3]))\nEND"


def told(**fields):
    outcome = Outcome(verdict="reject", digest="d", judge_prompt_version="", rubric_version="", **fields)
    feedback = result_of([Judged("", outcome)], []).to_agent
    assert len(feedback) < MAX_CHARS + 1000
    return [json.loads(line) for line in feedback.split("\n") if line.startswith("{")]


def failing(**test):
    return Finding(rule="test-failure", severity="block", message="a test fails", test=FailedTest(**test))


def test_a_failing_test_comes_with_the_start_and_the_end_of_its_output():
    [problem] = told(findings=[failing(id="test_mean", output=f"first\n\x1b{'x' * 9000}\nE  4 != 2")])
    assert problem["test"] == "test_mean"
    assert problem["output"].startswith("first\n\\x1b")
    assert problem["output"].endswith("\nE  4 != 2")


def test_output_that_may_quote_an_excluded_path_is_kept_back():
    [problem] = told(findings=[failing(id="test[CONFIDENTIAL]", output="CONFIDENTIAL", private=True)])
    assert problem == {"rule": "test-failure", "problem": "a test fails"}


def test_a_reproduced_defect_comes_with_its_script_and_both_outputs():
    sides = {"base": ScriptResult(exit_code=0, output="2\n"), "head": ScriptResult(exit_code=1, output="4\n")}
    shown = Defect(issue="it is wrong", reproducer=SCRIPT, proof=Proof(status="reproduced", **sides))
    refuted = Defect(issue="a mistake", found_in="change", reproducer="true", proof=Proof(status="not_shown"))
    round_ = Round(model="m", mode="deep", verdict="reject", improvements=[shown, refuted])
    [problem] = told(rounds=[round_], run_id="abc123")
    assert problem["script"] == SCRIPT
    assert problem["output_before_your_change"] == "2\n[exit code 0]"
    assert problem["output_with_your_change"] == "4\n[exit code 1]"
    assert problem["check_your_fix_with"].endswith(" replay abc123")
