"""`backtest` as a team would use it, on real repositories."""

import json

import pytest

from support.judges import batch_output, fair, findings_of, read_lines, write_lines
from support.model_server import IMPROVE, error, prompt_of
from support.replies import asks
from support.repo import Repo
from support.tokens import github_token


@pytest.fixture
def past(repo, judge_model, monkeypatch):
    """A root, a catch, a block, a miss, an empty commit and a merge, and then the revert and the fix."""
    caught = repo.commit({"a.py": "A = 'WRONG'\n"}, "Add a")
    repo.commit({"b.py": "B = 'WRONG'\n"}, "Add b")
    repo.commit({"c.py": "C = 1\n"}, "Add c")
    repo.commit({}, "Start the build again")
    repo.git("switch", "-qc", "topic")
    repo.commit({"d.py": "D = 1\n"}, "Add d")
    repo.commit({"e.py": "E = 1\n"}, "Add e")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge pull request #3 from dev/topic\n\nAdd d and e", "topic")
    repo.commit({"a.py": None}, f"Take a out\n\nThis reverts commit {caught}.")
    repo.commit({"c.py": "C = 2\n"}, "Fix c")
    monkeypatch.chdir(repo.path)
    return repo


def fates(backtest):
    return {one["title"]: one["fate"] for one in backtest["commits"]}


def as_json(cli, *words):
    return cli("backtest", "--format", "json", *words).json


def test_it_shows_catches_and_misses(past, cli):
    done = cli("backtest", "HEAD~2", "--output", "../page.html", "--output", "../page.md")
    assert done.code == 0 and "would have blocked 2 of 6 commits" in done.out
    caught, blocked, missed = done.out.split("\nCaught: ")[1].split("\n\n")[:3]
    assert "Add a" in caught and "it is wrong" in caught and "reverted by" in caught
    assert "Add b" in blocked
    assert "Add c" in missed and "lines fixed by" in missed
    for page in ("page.html", "page.md"):
        assert "reverted by" in (past.path.parent / page).read_text()


def test_a_root_an_empty_commit_and_a_merge_each_get_a_verdict(past, cli, judge_model):
    found = fates(as_json(cli))
    assert (found["Prepare the project"], found["Start the build again"]) == ("accepted", "empty")
    assert found["Add d and e"] == "accepted" and "Add d" not in found
    (merge,) = [prompt for prompt in judge_model.prompts if "D = 1" in prompt]
    assert "E = 1" in merge and "Add e" in merge and "C = 1" not in merge


def test_a_judge_sees_nothing_later_than_the_commit(past, cli, judge_model):
    past.commit({"AGENTS.md": "LATER guidance\n", "c.py": "C = 'LATER'\n"}, "Fix LATER")
    look = asks({"tool": "read", "path": "c.py"}, {"tool": "read", "path": "AGENTS.md"})
    judge_model.says(IMPROVE, look, fair)
    cli("backtest", "HEAD~5", "-n", 1)
    assert "Add c" in judge_model.prompts[0] and len(judge_model.prompts) == 3
    assert not any("LATER" in prompt or "Fix c" in prompt for prompt in judge_model.prompts)


def test_a_ticket_is_not_read_since_it_may_tell_what_went_wrong_later(past, cli, judge_model):
    past.git("config", "--global", "judge.ticketCommand", "git -c a.b=LATER-{id} config a.b")
    past.git("config", "--global", "judge.ticketProjects", "PAY")
    past.commit({"f.py": "F = 1\n"}, "PAY-12 Add f")
    cli("backtest", "-n", 1)
    cli("check", "HEAD")
    assert ["LATER" in prompt for prompt in judge_model.prompts] == [False, True]


def test_the_cost_is_stated_first_and_a_terminal_is_asked(past, cli, judge_model, monkeypatch):
    monkeypatch.setenv("JUDGE_MODEL", "openai")
    dry = cli("backtest", "--dry-run")
    assert dry.code == 0 and "8 commits will be judged" in dry.err and "expect about $0.0" in dry.err
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: "")
    assert (cli("backtest").code, judge_model.requests) == (2, [])
    assert cli("backtest", "--yes").code == 0
    monkeypatch.setattr("builtins.input", lambda question: "y")
    assert cli("backtest").code == 0


def test_the_estimate_knows_an_unknown_price_a_budget_and_rules_alone(past, cli):
    past.write({".judge.toml": "[budget]\ndollars = 0.5\ntokens = 9000\n"})
    said = cli("backtest", "--dry-run", "--rubric", "hybrid").err
    assert "price of openai/test is not known" in said and "$4.00" in said and "72,000" in said
    assert "costs nothing" in cli("backtest", "--model", "none").err


def test_it_resumes_after_an_outage_and_keeps_each_verdict_once(past, cli, judge_model):
    judge_model.says(lambda body: error(401, "down") if "Add b" in prompt_of(body) else fair(body))
    first = cli("backtest", "--no-cache")
    assert first.code == 2 and "1 commit could not be judged" in first.out
    judge_model.says(fair)
    judge_model.requests.clear()
    assert cli("backtest", "--no-cache").code == 0
    assert len(judge_model.requests) == 1
    assert len(read_lines(past.path / ".git/judge/backtest.jsonl")) == 8


def test_shards_and_a_batch_give_the_same_backtest(past, cli, tmp_path, judge_model):
    shards = [tmp_path / f"{number}.json" for number in (1, 2, 3)]
    for number, path in enumerate(shards, 1):
        assert cli("backtest", "--no-cache", "--shard", f"{number}/3", "--output", path).code == 0
    assert "shard 3/3 is missing" in cli("backtest", "--merge", *shards[:2]).err
    merged = as_json(cli, "--merge", *shards)
    assert findings_of(merged) == findings_of(as_json(cli, "--no-cache"))

    judge_model.requests.clear()
    requests = tmp_path / "requests.jsonl"
    done = cli("backtest", "--export-requests", requests)
    while done.code == 2:
        replies = write_lines(tmp_path / "replies.jsonl", batch_output(read_lines(requests)))
        done = cli("backtest", "--format", "json", "--import-replies", replies, "--export-requests", requests)
    assert (fates(done.json), judge_model.requests) == (fates(merged), [])


def test_a_marked_verdict_counts_in_the_report(past, cli):
    run_ids = {one["title"]: one["outcome"]["run_id"] for one in as_json(cli)["commits"]}
    assert "it is wrong" in cli("show", run_ids["Add a"]).out
    assert cli("mark", "right", "--run-id", run_ids["Add a"]).code == 0
    assert cli("mark", "wrong", "--run-id", run_ids["Add c"]).code == 0
    agreement = cli("report", "--format", "json").json["agreement"]["overall"]
    assert (agreement["count"], agreement["total"]) == (1, 2)


def test_its_verdicts_and_their_marks_neither_clear_nor_block_a_push(hooked, cli, judge_model, monkeypatch):
    monkeypatch.chdir(hooked.path)
    hooked.commit({"a.py": "A = 'WRONG'\n"})
    rejected = as_json(cli, "-n", 1, "--no-cache")["commits"][0]["outcome"]["run_id"]
    cli("mark", "wrong", "--run-id", rejected)
    assert cli("override", "accept", "--run-id", rejected, "--reason", "fine").code == 3
    assert hooked.push().returncode

    hooked.land({})
    hooked.commit({"b.py": "B = 'WRONG'\n"})
    assert fates(as_json(cli, "-n", 1, "--no-cache")) == {"Add the mean of a list": "blocked"}
    judge_model.says(lambda body: fair(body | {"messages": []}))
    assert not hooked.push().returncode


def test_shadow_mode_and_on_escalate_show_what_would_be_blocked(past, cli):
    past.commit({"f.py": "F = 'UNSURE'\n"}, "Add f")
    past.write({".judge.toml": 'mode = "shadow"\n'})
    assert [fates(as_json(cli))[title] for title in ("Add a", "Add f")] == ["blocked", "escalated"]
    past.write({".judge.toml": 'on_escalate = "block"\n'})
    assert fates(as_json(cli))["Add f"] == "blocked"


def test_it_runs_code_only_when_asked(past, cli, sandbox):
    assert "--run needs a [run] table" in cli("backtest", "--run").err
    past.land({".judge.toml": '[run]\ntest = "test ! -e broken"\n'})
    past.commit({"broken": "yes\n", "c.py": "C = 3\n"}, "Break it")
    assert fates(as_json(cli, "-n", 1)) == {"Break it": "accepted"}
    assert fates(as_json(cli, "-n", 1, "--run")) == {"Break it": "blocked"}


@pytest.fixture
def shallow(past, monkeypatch):
    past.git("clone", "-q", "--depth=3", past.path.as_uri(), "../shallow")
    monkeypatch.chdir(past.path.parent / "shallow")
    return Repo(past.path.parent / "shallow")


@pytest.mark.parametrize("revisions", ["HEAD", "HEAD~50..HEAD"])
def test_a_shallow_clone_is_judged_as_far_as_it_goes(shallow, cli, revisions):
    done = cli("backtest", revisions)
    assert done.code == 0 and "of 2 commits" in done.out and "git fetch --unshallow" in done.out
    assert "no commit together with its parent" in cli("backtest", "HEAD~2").err


def test_eval_goes_on_past_an_empty_commit_a_root_and_a_shallow_clone(past, shallow, cli, tmp_path):
    root = past.git("rev-list", "--max-parents=0", "HEAD")
    ranges = [("project", "HEAD~3"), ("project", root), ("project", f"{root}^..{root}")]
    ranges += [("shallow", "HEAD"), ("shallow", "HEAD~2"), ("shallow", f"{root}..HEAD")]
    cases = [
        {"case_id": number, "input": "Do it.", "repository": name, "range": revisions}
        for number, (name, revisions) in enumerate(ranges)
    ]
    path = write_lines(tmp_path / "cases.jsonl", cases)
    report = cli("eval", path, "--repositories", tmp_path, "--format", "json").json
    reasons = [case["outcome"]["reasons"] for case in report["cases"]]
    assert reasons == [["no_change"], [], [], [], ["shallow_clone"], ["shallow_clone"]]
    assert report["status"] == "incomplete" and "--unshallow" in report["problems"][0]


def test_text_from_the_history_stays_text_and_secrets_are_masked(past, cli):
    token = github_token()
    past.commit({"f.py": "F = 'WRONG'\n"}, f"<script>\x1b[2J {token}")
    outputs = [cli("backtest", "--format", name).out for name in ("text", "markdown", "html", "json")]
    assert not any(token in output or "\x1b" in output for output in [*outputs, past.stored()])
    assert "<script>" not in outputs[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "unknown revision 'nowhere'"),
        (["nowhere..HEAD"], "unknown revision 'nowhere'"),
        (["HEAD..HEAD~1"], "holds no commits"),
        (["--since", "2999-01-01"], "holds no commits since then"),
        (["--model", "anthropic"], "ANTHROPIC_API_KEY"),
        (["--output", "report.xml"], "must end in"),
        (["--merge", "README.md"], "not a whole report of `backtest"),
        (["--merge", "README.md", "-n", "3"], "--max-count has no meaning"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_asked(past, cli, judge_model, words, message):
    done = cli("backtest", *words)
    assert (done.code, judge_model.requests) == (3, []) and message in done.err


def test_a_saved_backtest_that_lacks_a_commit_is_refused(past, cli, tmp_path):
    saved = as_json(cli)
    del saved["commits"][1]
    (tmp_path / "cut.json").write_text(json.dumps(saved))
    assert "exactly once" in cli("backtest", "--merge", tmp_path / "cut.json").err
