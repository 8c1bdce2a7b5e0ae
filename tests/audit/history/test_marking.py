import json

import jsonschema
import pytest

from judge_hook.audit.history import lines, marking
from support.logs import backtested, foreign, judged, log, marked, write_text
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


def test_shadow_pushes_then_marks_then_a_report(model, hooked, monkeypatch, cli, summary):
    model.says(finds_the_bug)
    hooked.land({".judge.toml": 'mode = "shadow"\n'})
    monkeypatch.chdir(hooked.path)
    for name, code, view in (("good.py", GOOD, "right"), ("bad.py", BAD, "wrong")):
        hooked.commit({name: code})
        assert hooked.push().returncode == 0
        assert f"is marked {view}" in cli("mark", view, "--reason", f"ran it with {github_token()}").out
    found = summary()
    assert found["shadow"]
    assert (found["agreement"]["on_accepts"]["rate"], found["agreement"]["on_rejects"]["rate"]) == (1, 0)
    assert found["failure_terms"][0]["topics"] == [{"name": "edge case", "changes": 1}]
    assert github_token() not in hooked.stored()
    jsonschema.validate(hooked.log("mark")[0], json.loads(cli("schema").out))
    shown = cli("mark", "--run-id", found["disagreements"][0]["run_id"]).out
    assert "divides by zero" in shown
    assert "bad.py" in hooked.git(*shown.rpartition("The change: git ")[2].split())


def test_a_mark_unblocks_nothing(model, hooked):
    model.says(finds_the_bug)
    hooked.commit({"calc.py": BAD})
    assert hooked.push().returncode
    assert hooked.judge("mark", "wrong").returncode == 0
    assert hooked.push().returncode


def test_the_last_mark_on_a_change_holds(cli, summary):
    first = judged("reject", days=1)
    path = log(first, judged("accept"))
    for view, rate in (("wrong", 0), ("right", 1)):
        cli("mark", view, "--log", path, "--run-id", first.run_id[:8])
        share = summary(path)["agreement"]["on_rejects"]
        assert (share["rate"], share["total"]) == (rate, 1)


def test_the_sample_holds_only_what_would_count_and_stays_the_same(cli):
    done, waiting = judged("accept"), [judged("accept") for _ in range(12)]
    path = log(judged("reject", "openai/old", days=9), done, marked(done), judged("escalate"), *waiting)
    text = cli("mark", "--log", path).out
    assert text == cli("mark", "--log", path).out
    assert "12 to review" in text
    assert sum(one.run_id in text for one in waiting) == 10
    assert "mark right --log log.jsonl --run-id ID" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--log", "log.jsonl"], "neither right nor wrong"),
        (["--log", "log.jsonl", "--run-id", "xyz"], "no verdict in a run xyz"),
        (["--log", "log.jsonl", "--run-id", ""], "give more of the id"),
        (["--log", "."], "one log file"),
        (["--log", "wide.jsonl"], "save it as UTF-8"),
        ([], "nothing was judged yet"),
    ],
)
def test_what_cannot_be_marked(cli, arguments, message):
    path = log(judged("accept", days=1), judged("escalate"))
    before = path.read_bytes()
    path.with_name("wide.jsonl").write_bytes(before.decode().encode("utf-16"))
    assert message in cli("mark", "right", *arguments, code=3).err
    assert path.read_bytes() == before


def test_a_mark_parses_only_the_lines_that_it_needs(cli, monkeypatch):
    oldest = judged("reject")
    path = log(oldest, *(judged("accept") for _ in range(60)))
    parsed, parse = [], lines.parse
    monkeypatch.setattr(lines, "parse", lambda kind, line: parsed.append(line) or parse(kind, line))
    monkeypatch.setattr(marking, "RUNS_TO_DRAW_FROM", 20)
    cli("mark", "right", "--log", path)
    cli("mark", "right", "--log", path, "--run-id", oldest.run_id[:8])
    assert len(parsed) == 2
    assert "19 to review among the last 20 runs" in cli("mark", "--log", path).out
    assert len(parsed) == 2 + 20 + 10


def test_a_run_in_terraphims_log_can_be_marked(cli, summary):
    path = write_text(foreign("reject", "a", timestamp=None), foreign("accept", "b"))
    run_id = summary(path)["recent"][-1]["run_id"]
    assert "the reject of a" in cli("mark", "wrong", "--log", path, "--run-id", run_id).out
    assert summary(path)["disagreements"][0]["task_id"] == "a"
    assert "1 to review" in cli("mark", "--log", path).out


def test_backtests_are_drawn_but_are_never_the_last_run(cli):
    past = judged("accept")
    backtested(past)
    assert "nothing was judged yet" in cli("mark", "right", code=3).err
    assert past.run_id in cli("mark").out
    cli("mark", "right", "--run-id", past.run_id)
    assert "has been reviewed" in cli("mark").out
    assert "nothing was judged in that time" in cli("mark", "--since", "2999-01-01", code=3).err
