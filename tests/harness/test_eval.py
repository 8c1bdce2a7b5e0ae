import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options

from judge_hook.core.records import Case
from judge_hook.harness.run import evaluate
from judge_hook.setup import load_setup
from support.judges import (
    ANCHORS,
    MIXED,
    anchor_in,
    case,
    distinct,
    fair,
    on_every_dimension,
    store,
    write_lines,
)
from support.model_server import ACCEPT, REJECT, error, prompt_of, verdict
from support.tokens import github_token


def run(cli, cases, *options, format="json"):
    return cli("eval", write_lines("cases.jsonl", cases), "--format", format, *options)


def test_every_figure(cli, judge_model):
    done = run(cli, MIXED)
    expected = {
        "schema_version": 1,
        "status": "failed",
        "advisory": False,
        "case_count": 6,
        "accepted_count": 2,
        "rejected_count": 3,
        "escalated_count": 1,
        "pass_rate": pytest.approx(2 / 6, abs=1e-6),
        "rule_pass_rate": pytest.approx(5 / 6, abs=1e-6),
        "judge_avg_score": 2.6,
        "score_variance": 1.84,
        "judge_variance": None,
        "unstable_case_count": 0,
        "blocked_by_rule_count": 1,
        "blocked_by_score_count": 2,
        "baseline_version": None,
    }
    report = done.json
    assert (done.code, {name: report[name] for name in expected}) == (1, expected)
    assert report["rubric_version"].startswith("kls-") and report["judge_prompt_version"] and report["run_id"]
    assert {one["reason"]: one["count"] for one in report["top_failure_reasons"]} == {
        "low_semantic": 2,
        "low_pragmatic": 2,
        "low_syntactic": 2,
        "ambiguous": 1,
        "missing:rollback": 1,
    }
    shares = [report[name] for name in ("bad_accepted", "good_rejected", "escalated")]
    assert [(share["count"], share["total"]) for share in shares] == [(1, 3), (1, 2), (1, 5)]
    layers = {name: (one["case_count"], one["judge_avg_score"]) for name, one in report["by_layer"].items()}
    assert layers == {"L1": (2, 2.5), "L2": (3, 2.666667), "(none)": (1, None)}
    assert [one["case_id"] for one in report["cases"]] == [one["case_id"] for one in MIXED]
    assert report["usage"]["calls"] == len(judge_model.requests) == len(ANCHORS) + 6


def test_repeats_that_disagree_are_counted(cli, model):
    Path(".judge.toml").write_text("repeats = 2\n")
    samples = [ACCEPT, REJECT]
    model.says(lambda body: samples.pop() if "Number 0" in prompt_of(body) else fair(body))
    report = run(cli, distinct(2)).json
    assert (report["unstable_case_count"], report["judge_variance"]) == (1, 1.125)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ([], 1),
        (["--min-pass-rate", "0.33"], 0),
        (["--min-pass-rate", "0.34"], 1),
        (["--max-bad-accepted", "0.34", "--max-good-rejected", "0.5"], 0),
        (["--max-bad-accepted", "0.33"], 1),
        (["--max-good-rejected", "0"], 1),
    ],
)
def test_thresholds(cli, judge_model, options, code):
    assert run(cli, MIXED, *options).code == code


def test_a_limit_on_labels_cannot_pass_without_labels(cli, judge_model):
    assert run(cli, distinct(1)).code == 0
    assert run(cli, distinct(1), "--max-bad-accepted", "0.1").code == 1


@pytest.mark.parametrize("reply", [ACCEPT, REJECT])
def test_a_drifting_judge_makes_the_run_advisory(cli, model, reply):
    model.says(reply)
    done = run(cli, distinct(2), "--min-pass-rate", "0.5", "--output", "junit.xml")
    assert (done.code, done.json["advisory"], done.json["status"]) == (2, True, "advisory")
    counts = ElementTree.parse("junit.xml").getroot().attrib
    assert [counts[name] for name in ("tests", "failures", "errors", "skipped")] == ["3", "0", "1", "2"]


def test_what_a_drifting_judge_said_does_not_count_after_it_recovers(cli, model):
    cases = [case("one", "WRONG")]
    assert [run(cli, cases).json["cases"][0]["outcome"]["usage"]["calls"] for _ in range(2)] == [1, 0]
    model.says(fair)
    done = run(cli, cases)
    assert (done.code, done.json["rejected_count"], done.json["advisory"]) == (1, 1, False)


def test_an_outage_neither_passes_nor_fails(cli, model):
    model.says(lambda body: error(400, "no such thing") if "Number 1" in prompt_of(body) else fair(body))
    done = run(cli, distinct(3), "--min-pass-rate", "0")
    assert (done.code, done.json["status"], done.json["fault_count"]) == (2, "incomplete", 1)
    model.says(fair)
    assert run(cli, distinct(3)).json["usage"]["calls"] == 1


def test_without_a_model(cli):
    done = run(cli, MIXED, format="text")
    assert (done.code, "name a model" in done.out.splitlines()[1]) == (2, True)
    done = run(cli, distinct(2), "--model", "none", format="text")
    assert (done.code, "by the rules alone" in done.out) == (0, True)


def test_cases_are_cached_but_anchors_are_not_and_nothing_is_logged(cli, judge_model):
    run(cli, distinct(3))
    judge_model.requests.clear()
    run(cli, distinct(3))
    assert len(judge_model.requests) == len(ANCHORS) and all(map(anchor_in, judge_model.requests))
    assert len([path for path in store().rglob("*") if path.is_file()]) == 3


def test_anchors_are_spread_through_the_run(cli, judge_model):
    run(cli, distinct(len(ANCHORS)), "--concurrency", "1")
    assert [bool(anchor_in(body)) for body in judge_model.requests] == [True, False] * len(ANCHORS)


def test_labels_ids_and_unknown_fields_reach_no_judge(cli, judge_model):
    run(cli, [case("zebra", label="bad", hint="giraffe"), case("okapi", label="good")], "--no-cache")
    prompts = {prompt_of(body) for body in judge_model.requests if not anchor_in(body)}
    assert len(prompts) == 1
    assert not any(word in prompt for prompt in prompts for word in ("zebra", "giraffe", "okapi"))


def test_from_python(judge_model):
    report = evaluate((Case(**one) for one in MIXED), load_setup(None))
    assert [one.status for one in report.cases] == "passed failed failed passed undecided failed".split()
    assert evaluate([Case(**case("one"))], load_setup(None), anchors=()).status == "advisory"


def test_the_formats_agree(cli, judge_model):
    done = run(cli, MIXED, *(f"--output=report.{kind}" for kind in ("json", "md", "xml")), format="text")
    assert done.out.splitlines()[1] == "Failed: 4 of 6 cases did not pass"
    for text in (done.out, Path("report.md").read_text()):
        assert all(part in text for part in ("83.3%", "2.60", "1 of 3 (33.3%; 95% interval 6.1% to 79.2%)"))
    failed = [test.get("name") for test in ElementTree.parse("report.xml").iterfind(".//failure/..")]
    assert failed == ["the run passes", "good-rejected", "bad-accepted", "doubted", "vetoed"]
    assert cli("eval", "--merge", "report.json").out == done.out


def test_hostile_text_stays_text(cli, model):
    token = github_token()
    hostile = f"::error::x\n::error::y \x1b[2J\x00\ufffe | <img src=x> ]]> [a](http://e.test) **b** {token}"
    reply = verdict(1, quote="WRONG", issue=hostile, reasoning=hostile)
    model.says(lambda body: fair(body) if anchor_in(body) else on_every_dimension(body, reply))
    cases = [case(hostile + "\ud800", "WRONG", layer=hostile) | {"input": hostile}]
    done = run(cli, cases, *(f"--output=report.{kind}" for kind in ("json", "md", "xml")), format="text")
    markdown, xml, saved = (Path(f"report.{kind}").read_text() for kind in ("md", "xml", "json"))
    for text in (done.out, markdown, xml, saved):
        assert token not in text and "\x1b" not in text
        assert not any(line.lstrip().startswith("::") for line in text.split("\n"))
    page = github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)
    assert not any(tag in page for tag in ("<img", "<a ", "<strong>b"))
    assert "<img src=x>" in ElementTree.fromstring(xml).find(".//testsuite[2]//failure").text
    assert json.loads(saved)["rejected_count"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shard", "0/2"], "I from 1 to N"),
        (["--shard", "1/2", "--min-pass-rate", "0"], "cannot judge one shard"),
        (["--min-pass-rate", "90"], "from 0 to 1"),
        (["--min-pass-rate", "nan"], "from 0 to 1"),
        (["--concurrency", "0"], "from 1 to 512"),
        (["--max-regressions", "1"], "needs --baseline"),
        (["--baseline", "absent.json"], "cannot read absent.json"),
        (["--baseline", "base.json", "--output", "base.json"], "would be overwritten"),
        (["--export-requests", "cases.jsonl"], "would be overwritten"),
        (["--output", "absent/report.json"], "a folder that exists"),
        (["--output", "report.doc"], "must end in"),
    ],
)
def test_bad_options_cost_nothing(cli, model, options, message):
    done = run(cli, MIXED, *options)
    assert (done.code, message in done.err, done.out, model.requests) == (3, True, "", [])


def test_an_outage_does_not_overwrite_a_baseline(cli, judge_model):
    run(cli, distinct(2), "--output", "baseline.json")
    saved = Path("baseline.json").read_bytes()
    judge_model.says(error(401, "bad key"))
    assert "is kept" in run(cli, distinct(2), "--output", "baseline.json", "--no-cache").err
    assert Path("baseline.json").read_bytes() == saved
    assert json.loads(Path("baseline.incomplete.json").read_bytes())["status"] == "incomplete"
