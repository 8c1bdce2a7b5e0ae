"""Baselines and shards."""

import json
from pathlib import Path

import pytest

from support.judges import MIXED, case, distinct, fair, findings_of, write_lines
from support.model_server import ACCEPT, error, prompt_of

BASELINE = ("--baseline", "base.json")


def run(cli, cases, *options):
    return cli("eval", write_lines("cases.jsonl", cases), "--format", "json", *options)


def flips(done):
    return [tuple(flip.values()) for flip in done.json["baseline"]["flipped"]]


def edit(path, change):
    report = json.loads(Path(path).read_text())
    change(report)
    Path(path).write_text(json.dumps(report))


def shards(cli, cases, count, *options):
    names = [f"shard-{number}.json" for number in range(1, count + 1)]
    for number, name in enumerate(names, 1):
        done = run(cli, cases, "--shard", f"{number}/{count}", "--output", name, *options)
        assert (done.code, done.json["status"]) == (0, "shard")
    return names


def test_known_failures_pass_and_new_ones_do_not(cli, judge_model):
    before = [case("a", "Right a.", layer="L1"), case("b", "WRONG b.", layer="L1"), case("c", "Right c.")]
    base = run(cli, before, "--output", "base.json").json
    same = run(cli, before, *BASELINE, "--output", "junit.xml")
    assert 'failures="0" errors="0" skipped="1"' in Path("junit.xml").read_text().split("\n")[1]
    assert (same.code, same.json["baseline_version"], flips(same)) == (0, base["run_id"], [])
    after = [case("b", "Right b.", layer="L1"), case("a", "UNSURE a.", layer="L1"), before[2]]
    done = run(cli, after, *BASELINE, "--output", "report.txt")
    assert (done.code, flips(done)) == (
        1,
        [("a", "accept", "escalate", True), ("b", "reject", "accept", False)],
    )
    comparison = done.json["baseline"]
    assert comparison["deltas"]["judge_avg_score"] == pytest.approx(2 / 3, abs=1e-5)
    assert comparison["layer_deltas"]["L1"]["judge_avg_score"] == 1
    assert "+0.67" in Path("report.txt").read_text()
    assert run(cli, after, *BASELINE, "--max-regressions", "1").code == 0


def test_a_drop_in_score(cli, judge_model):
    run(cli, [case("a")], "--output", "base.json")
    codes = [
        run(cli, [case("a", "UNSURE")], *BASELINE, "--max-regressions=1", f"--max-score-drop={most}").code
        for most in (0.9, 1)
    ]
    assert codes == [1, 0]


def test_a_baseline_excuses_only_what_it_holds(cli, judge_model):
    run(cli, distinct(2), "--output", "base.json")
    done = run(cli, [*distinct(1), case("new-right"), case("new-wrong", "WRONG")], *BASELINE)
    assert (done.code, flips(done)) == (
        1,
        [("new-wrong", None, "reject", True), ("case-1", "accept", None, True)],
    )


def test_rules_alone_cannot_meet_a_models_baseline(cli, judge_model):
    run(cli, MIXED, "--output", "base.json")
    assert run(cli, MIXED, *BASELINE, "--model", "none").code == 3


@pytest.mark.parametrize(
    ("judge", "options", "message"),
    [
        (fair, ["--shard", "1/2"], "this is shard 1 of 2"),
        (ACCEPT, [], "fails the anchors"),
        (lambda body: error(400, "no") if "UNSURE" in prompt_of(body) else fair(body), [], "not be judged"),
    ],
)
def test_a_run_with_holes_is_no_baseline_whatever_it_claims(cli, model, judge, options, message):
    model.says(judge)
    run(cli, MIXED, "--output", "base.json", *options)
    edit("base.json", lambda report: report.update(status="passed", advisory=False, fault_count=0))
    model.requests.clear()
    done = run(cli, MIXED, *BASELINE)
    assert (done.code, message in done.err, model.requests) == (3, True, [])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda report: report["cases"].pop(), "every case"),
        (lambda report: report["anchors"].clear(), "every case"),
        (lambda report: report["cases"].append(report["cases"][0]), "every case"),
        (lambda report: report.update(shard=[1, 0]), "every case"),
        (lambda report: report.update(cases=[], total_cases=0), "every case"),
        (lambda report: report.pop("cases"), "not a whole report"),
        (lambda report: report.update(schema_version=2), "another version"),
    ],
)
def test_a_damaged_report_is_refused(cli, judge_model, change, message):
    run(cli, distinct(2), "--output", "base.json")
    edit("base.json", change)
    for done in (run(cli, distinct(2), *BASELINE), cli("eval", "--merge", "base.json")):
        assert (done.code, message in done.err) == (3, True)


def test_a_report_that_was_cut_short_or_saved_by_powershell(cli, judge_model):
    text = run(cli, distinct(2)).out
    Path("base.json").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert run(cli, distinct(2), *BASELINE).code == 0
    Path("base.json").write_text(text[:-200])
    assert run(cli, distinct(2), *BASELINE).code == 3


@pytest.mark.parametrize("count", [1, 3, 7])
def test_shards_merge_into_the_report_of_one_run(cli, judge_model, count):
    whole = run(cli, MIXED, "--no-cache")
    merged = cli("eval", "--format", "json", "--merge", *reversed(shards(cli, MIXED, count, "--no-cache")))
    assert (merged.code, findings_of(merged.json)) == (1, findings_of(whole.json))
    assert merged.json["usage"]["calls"] == whole.json["usage"]["calls"] == len(judge_model.requests) / 2


def test_drift_shows_in_the_merge(cli, model):
    assert cli("eval", "--merge", *shards(cli, distinct(2), 2)).code == 2


def test_only_all_the_shards_of_one_run_merge(cli, judge_model):
    first, second, third = shards(cli, distinct(4), 3)
    run(cli, distinct(4, "Other."), "--shard", "3/3", "--output", "other.json")
    run(cli, distinct(4), "--shard", "3/3", "--model", "openai/else", "--output", "model.json")
    for names, message in [
        ([first], "shard 2/3 is missing, and 1 more"),
        ([first, second, second], "both hold shard 2/3"),
        ([first, second, "other.json"], "not parts of one run"),
        ([first, second, "model.json"], "not parts of one run"),
    ]:
        done = cli("eval", "--merge", *names)
        assert (done.code, message in done.err) == (3, True)
    edit(third, lambda report: report.update(shard=None))
    assert cli("eval", "--merge", third).code == 3
