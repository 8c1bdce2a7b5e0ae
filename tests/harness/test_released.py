"""What release 0.1.0 stored opens whole. The files in `released/` were written by it."""

import json
import shutil
from pathlib import Path

import pytest

from judge_hook import Case, judge
from judge_hook.harness.pools import replay_pool
from judge_hook.harness.replies import import_replies
from judge_hook.harness.stored import load_report
from judge_hook.providers.base import Message, Request
from judge_hook.providers.model import Answer, Turn, Waiting
from judge_hook.setup import load_setup
from support.judges import case, read_lines, store, write_lines

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def setup():
    shutil.copytree(RELEASED / "store", store(), dirs_exist_ok=True)
    return load_setup(None)


def assert_holds(new, old):
    """Every value in `old` is in `new`, which may have further fields."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for new_item, old_item in zip(new, old, strict=True):
            assert_holds(new_item, old_item)
    else:
        assert new == old


def test_a_baseline_loses_nothing():
    path = RELEASED / "baseline.json"
    assert_holds(json.loads(load_report(path).model_dump_json()), json.loads(path.read_text()))


@pytest.mark.parametrize(("output", "regressions"), [("WRONG", 0), ("It is fine now.", 1)])
def test_a_baseline_is_still_compared_with(cli, judge_model, output, regressions):
    cases = write_lines("cases.jsonl", [case("right", label="good"), case("wrong", output, label="bad")])
    done = cli("eval", cases, "--baseline", RELEASED / "baseline.json", "--format", "json")
    assert (done.code, done.json["baseline"]["regression_count"]) == (regressions, regressions)


def test_calibrations_lose_nothing_and_a_failure_stands(setup, model):
    for path in (RELEASED / "store/calibration").iterdir():
        written = json.loads(path.read_text())
        assert_holds(json.loads(setup.calibrations.load(written["model"]).model_dump_json()), written)
    assert judge(Case(**case("one")), model="openai/lax").reasons == ["judge_drift"]
    assert judge(Case(**case("one")), model="openai/test").verdict == "accept"


def test_imported_replies_still_answer_their_requests(setup):
    exported = []
    model = replay_pool(setup, lambda *request: exported.append(request)).get("openai/test")
    results = []
    for line in read_lines(RELEASED / "requests.jsonl"):
        system, user = (message["content"] for message in line["body"]["messages"])
        schema = line["body"]["response_format"]["json_schema"]["schema"]
        results.append(model.ask(Turn(Request(system, [Message("user", user)], schema), json.loads, 30)))
    # The cut reply and the error have had their first attempt, and wait for their second.
    assert [result.usage.calls for result in results] == [1, 1, 1]
    assert [type(result) for result in results].count(Waiting) == len(exported) == 2
    assert [result.value["p_correct"] for result in results if isinstance(result, Answer)] == [95]
    assert import_replies(RELEASED / "replies.jsonl", setup) == (0, 3, 0)
