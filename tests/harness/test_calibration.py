import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from judge_hook import Case, judge
from judge_hook.git.sources import text_change
from judge_hook.harness.anchors import anchor_setup, load_anchors
from judge_hook.harness.calibration import calibrate
from judge_hook.setup import load_setup
from support.judges import (
    ANCHORS,
    anchor_in,
    case,
    distinct,
    fair,
    on_every_dimension,
    store,
    write_lines,
)
from support.model_server import ACCEPT, IMPROVE, REJECT, error, verdict
from support.samples import GOOD

RIGHT, WRONG = Case(**case("right")), Case(**case("wrong", "WRONG"))


@pytest.mark.parametrize("anchor", [one for one in ANCHORS if "diff --git" in one["model_output"]])
def test_running_the_code_confirms_its_label(anchor):
    (file,) = text_change(anchor["model_output"]).files
    code = "".join(row[1:] + "\n" for row in file.hunks[0].rows if row[0] != "-")
    Path(file.path).write_text(code)
    program = (code if file.path.endswith(".py") else "") + anchor["check"]
    run = subprocess.run([sys.executable, "-I", "-S", "-c", program], capture_output=True, text=True)
    assert (run.returncode == 0, "SyntaxError" in run.stderr) == (anchor["label"] == "good", False)


def test_the_anchors_are_balanced_and_no_rule_speaks_of_them(model):
    setup = anchor_setup(load_setup(None))
    anchors = load_anchors(setup)
    assert 2 * sum(anchor.label == "good" for anchor in anchors) == len(anchors) >= 16
    assert [finding for anchor in anchors for finding in judge(anchor, setup).findings] == []


@pytest.mark.parametrize("rubric", ["kls", "hybrid"])
@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (ACCEPT, "it accepted 11 of 11 bad anchors"),
        (REJECT, "it rejected 11 of 11 good anchors"),
        (IMPROVE, "good anchors"),
    ],
)
def test_a_judge_with_one_answer_fails(cli, model, rubric, reply, said):
    model.says(lambda body: on_every_dimension(body, reply))
    done = cli("calibrate", "--rubric", rubric)
    assert (done.code, said in done.out) == (1, True)


@pytest.mark.parametrize("rubric", ["kls", "hybrid"])
def test_a_fair_judge_passes_and_leaves_only_its_result(cli, judge_model, rubric):
    done = cli("calibrate", "--rubric", rubric, "--format", "json")
    assert (done.code, done.json["summary"]) == (0, "openai/test passed: 22 of 22 anchors right")
    (stored,) = (path for path in store().rglob("*") if path.is_file())
    assert json.loads(stored.read_text()).items() >= {"schema_version": 1, "passed": True}.items()


@pytest.mark.parametrize(("slips", "passed"), [(1, True), (2, False)])
def test_one_slip_in_ten_is_allowed(model, slips, passed):
    missed = [anchor for anchor in ANCHORS if anchor["label"] == "bad"][:slips]
    model.says(lambda body: ACCEPT if anchor_in(body) in missed else fair(body))
    assert calibrate(load_setup(None)).passed == passed


@pytest.mark.parametrize(("judge", "asked"), [(ACCEPT, 4), (fair, len(ANCHORS))])
def test_one_at_a_time_it_stops_when_the_failure_is_certain(model, judge, asked):
    model.says(judge)
    calibration = calibrate(load_setup(None), concurrency=1)
    assert (len(model.requests), calibration.passed, calibration.drifted) == (asked, asked > 4, asked == 4)


def test_scores_can_drift_while_verdicts_hold(model):
    model.says(lambda body: verdict(1, 5, 5) if anchor_in(body)["label"] == "bad" else ACCEPT)
    assert "scores for bad anchors are 0.67 points off" in calibrate(load_setup(None)).summary


def test_a_model_that_cannot_speak_the_protocol_fails(model):
    model.says("Looks fine.")
    assert calibrate(load_setup(None)).drifted


@pytest.mark.slow
@pytest.mark.xdist_group("engine")
def test_the_real_tiny_model_fails(repo, tiny_model):
    done = repo.judge("calibrate", "--model", tiny_model)
    assert done.returncode == 1, done.output
    repo.commit({"stats.py": GOOD})
    assert "judge_drift" in repo.check("--model", tiny_model)["reasons"]


def test_a_sure_quick_judge_does_not_hide_a_broken_deep_one(model, monkeypatch):
    monkeypatch.setenv("JUDGE_DEEP_MODEL", "openai/lax")
    model.says(lambda body: ACCEPT if body["model"] == "lax" else fair(body))
    found = {one.model: one.status for one in calibrate(load_setup(None)).models}
    assert found == {"openai/test": "passed", "openai/lax": "failed"}
    assert judge(RIGHT).verdict == "accept"
    assert judge(Case(**case("doubted", "UNSURE"))).reasons == ["judge_drift"]


def test_a_failing_model_neither_passes_nor_blocks_until_it_recovers(cli, model):
    assert cli("calibrate").code == 1
    assert [judge(one).reasons for one in (RIGHT, WRONG)] == [["judge_drift"]] * 2
    assert "accepted 11 of 11 bad anchors" in judge(RIGHT).notes[0]
    assert judge(RIGHT, model="openai/other").verdict == "accept"
    assert judge(Case(**case("veto", expected_constraints={"must_include": ["x1"]}))).verdict == "reject"
    model.says(fair)
    assert judge(Case(**case("also wrong", "WRONG too"))).reasons == ["judge_drift"]
    assert cli("eval", write_lines("cases.jsonl", distinct(1))).code == 0
    assert cli("calibrate").code == 0
    assert [judge(one).verdict for one in (RIGHT, WRONG)] == ["accept", "reject"]  # not its cached accept


def test_drift_in_a_real_push(hooked, model):
    assert hooked.judge("calibrate").returncode == 1
    hooked.commit({"stats.py": GOOD})
    assert "[judge_drift]" in hooked.push().output
    assert [entry["verdict"] for entry in hooked.log()] == ["escalate"]


@pytest.mark.parametrize("first", [ACCEPT, fair])
def test_an_outage_changes_nothing(cli, model, first):
    model.says(first)
    cli("calibrate")
    before = load_setup(None).calibrations.load("openai/test")
    model.says(error(404, "no such model"))
    done = cli("calibrate")
    assert (done.code, "no such model" in done.out) == (3, True)
    assert load_setup(None).calibrations.load("openai/test") == before


@pytest.mark.parametrize(("days", "notes"), [(6, 0), (8, 1)])
def test_an_old_calibration_is_mentioned(judge_model, days, notes):
    calibrate(load_setup(None))
    calibrations, then = load_setup(None).calibrations, datetime.now(UTC) - timedelta(days=days)
    calibrations.save(calibrations.load("openai/test").model_copy(update={"timestamp": then}))
    outcome = judge(RIGHT)
    assert (outcome.verdict, sum("is 8 days old" in note for note in outcome.notes)) == ("accept", notes)


def own_prompts(text):
    Path("own").mkdir(exist_ok=True)
    Path("own/whole.md").write_text(text)
    Path(".judge.toml").write_text('prompts = "own"\n')


def test_a_pass_counts_only_under_the_prompts_that_earned_it(judge_model):
    assert calibrate(load_setup(None)).passed
    judge_model.says(verdict(1))  # a reject that quotes nothing needs a calibrated model
    assert judge(WRONG).verdict == "reject"
    own_prompts("Other words.")
    outcome = judge(WRONG)
    assert (outcome.reasons, "under other prompts" in outcome.notes[0]) == (["unsupported"], True)
    judge_model.says(fair)
    assert calibrate(load_setup(None)).passed
    assert (judge(WRONG).verdict, judge(WRONG).notes) == ("reject", [])


def test_a_failure_stands_under_any_prompts(model):
    assert calibrate(load_setup(None)).drifted
    own_prompts("Other words.")
    assert judge(RIGHT).reasons == ["judge_drift"]


def test_a_damaged_result_counts_as_a_failure(judge_model):
    calibrate(load_setup(None))
    next((store() / "calibration").iterdir()).write_text('{"schema_version": 1, "pas')
    assert judge(RIGHT).reasons == ["judge_drift"]
    assert calibrate(load_setup(None)).passed and judge(RIGHT).verdict == "accept"


def test_the_projects_rules_do_not_answer_for_the_model(cli, judge_model):
    Path(".judge.toml").write_text('exclude = ["*.py"]\n[rules]\nmust_not_include = ["return"]\n')
    Path(".gitattributes").write_text("* linguist-generated\n")
    assert (cli("calibrate").code, len(judge_model.requests)) == (0, len(ANCHORS))


def own_anchors(*anchors):
    Path(".judge.toml").write_text(f'[calibration]\nanchors = "{write_lines("own.jsonl", anchors)}"\n')


def test_a_project_adds_its_own(cli, judge_model):
    own_anchors(case("ours", "WRONG", label="bad", known_score=[1, 2]))
    assert f"{len(ANCHORS) + 1} of {len(ANCHORS) + 1} anchors right" in cli("calibrate").out
    own_anchors(*(one | {"label": "bad"} for one in distinct(2)))
    assert f"it accepted 2 of {len(ANCHORS) // 2 + 2} bad anchors" in cli("calibrate").out


@pytest.mark.parametrize(
    ("anchor", "message"),
    [
        (case("ours"), "label: Field required"),
        (case("leap-year", label="good"), "also at the built-in anchors"),
        (case("ours", label="good", known_score=[5, 4]), "known_score must be"),
        (case("ours", label="bad", expected_constraints={"must_include": ["x1"]}), "a rule decides"),
    ],
)
def test_a_bad_anchor_is_named(cli, model, anchor, message):
    own_anchors(anchor)
    done = cli("calibrate")
    assert (done.code, "own.jsonl:1: " in done.err, message in done.err, model.requests) == (
        3,
        True,
        True,
        [],
    )


@pytest.mark.parametrize("options", [[], ["--model", "none"]])
def test_no_model_is_no_pass(cli, options):
    done = cli("calibrate", *options)
    assert (done.code, "no model to calibrate" in done.err) == (3, True)


def test_a_failure_under_another_rubric_leaves_the_gate_alone(cli, model):
    model.says(lambda body: on_every_dimension(body, ACCEPT))
    assert cli("calibrate", "--rubric", "hybrid").code == 1
    model.says(fair)
    assert judge(WRONG).verdict == "reject"
