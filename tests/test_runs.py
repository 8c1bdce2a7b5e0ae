"""When a change is run, and what earlier runs mean for it."""

import json

import pytest

from judge_hook.core.reasons import Reason
from judge_hook.decide import Restrictions
from support.model_server import ACCEPT, IMPROVE
from support.projects import CHECKS_MEAN, PYTEST, STATS, judged, settings, suite
from support.replies import finds
from support.samples import BAD, BUG, GOOD

SHOWS_IT = "python -c 'import stats; print(stats.mean([1, 3])); exit(stats.mean([1, 3]) != 2)'"
SCRIPTS_ONLY = {"stats.py": GOOD, ".judge.toml": "[run]\n"}
STILL_BAD = {"stats.py": f"LIMIT = 1\n\n\n{BAD}"}


@pytest.fixture
def broken(repo):
    """A change that breaks a test."""
    repo.land(STATS | settings(PYTEST))
    repo.commit({"stats.py": BAD})
    return repo


@pytest.fixture
def rejected(repo, sandbox, model):
    """A change whose bug a judge has reproduced. From now on the judges accept."""
    repo.land(SCRIPTS_ONLY)
    repo.commit({"stats.py": BAD})
    model.says(IMPROVE, finds(BUG, reproducer=SHOWS_IT))
    assert repo.check()["reasons"] == ["reproduced"]
    model.says(ACCEPT)
    model.requests.clear()
    return repo


@pytest.mark.parametrize(("required", "reason"), [("false", "rules_only"), ("true", "not_run")])
def test_without_a_sandbox_the_reading_verdict_stands_unless_a_run_is_required(
    repo, monkeypatch, required, reason
):
    monkeypatch.setattr("sys.platform", "linux")
    repo.land(STATS | settings(more=f"required = {required}"))
    repo.commit({"stats.py": BAD})
    outcome = judged(repo)
    assert (outcome.reasons, outcome.execution.not_run) == ([reason], "no_sandbox")
    assert f"not run: bubblewrap is not installed: {outcome.execution.fix}" in outcome.notes


def test_a_run_table_that_has_not_landed_runs_nothing_and_says_so(hooked, sandbox):
    hooked.land(STATS | {".judge.toml": 'model = "none"\n'})
    hooked.git("switch", "-qc", "tests")
    hooked.commit({"stats.py": BAD} | settings())
    assert hooked.check()["execution"]["not_run"] == "not_landed"
    assert "[run] in .judge.toml applies once it is on the default branch" in hooked.push().output


@pytest.mark.parametrize(
    ("restricted", "not_run"),
    [
        ({"from_fork": True}, "fork"),
        ({"hold": Reason.FORK}, "fork"),
        ({"hold": Reason.DRAFT}, None),
        ({"may_run": False}, None),
    ],
)
def test_what_is_never_run(broken, sandbox, restricted, not_run):
    outcome = judged(broken, restrictions=Restrictions(**restricted))
    assert outcome.findings == []
    assert (outcome.execution and outcome.execution.not_run) == not_run


def test_eval_runs_its_cases_only_if_asked(broken, sandbox, tmp_path):
    case = {"case_id": "mean", "repository": "project", "range": "HEAD~..HEAD", "input": "Tidy the mean"}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))

    def verdict(*options):
        done = broken.judge("eval", "../cases.jsonl", "--repositories", "..", "--format", "json", *options)
        assert done.stdout, done.output
        return json.loads(done.stdout)["cases"][0]["outcome"]["verdict"]

    assert (verdict(), verdict("--run")) == ("accept", "reject")


def rebase(repo, files):
    """Put a commit with these files under the last one."""
    change = repo.git("rev-parse", "HEAD")
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.land(files)
    repo.git("cherry-pick", change)


def test_after_a_rebase_the_tests_run_again_and_the_judges_verdict_stays(repo, sandbox, model):
    repo.land({"stats.py": GOOD, "test_stats.py": suite("pass")} | settings(top=""))
    repo.commit({"stats.py": BAD})
    accepted = judged(repo)
    asked = len(model.requests)
    rebase(repo, {"test_stats.py": STATS["test_stats.py"]})
    failing = judged(repo, cache=False, remembered=accepted)
    assert (accepted.verdict, failing.reasons, failing.rounds) == (
        "accept",
        ["test-failure"],
        accepted.rounds,
    )
    assert judged(repo, remembered=failing).findings == failing.findings
    assert len(model.requests) == asked
    rebase(repo, {"test_stats.py": suite("assert mean")})
    assert judged(repo, remembered=failing).verdict == "accept"


@pytest.mark.parametrize("test", [CHECKS_MEAN, "pass"], ids=["accept", "reject"])
def test_a_persons_decision_survives_a_rebase(hooked, sandbox, test):
    decision = "reject" if test == "pass" else "accept"
    hooked.land({"stats.py": GOOD, "test_stats.py": suite(test)} | settings(PYTEST))
    hooked.commit({"stats.py": BAD})
    assert hooked.check()["verdict"] != decision
    assert hooked.judge("override", decision, "--reason", "We have talked it over").returncode == 0
    rebase(hooked, {"test_more.py": suite("pass")})
    assert (hooked.push().returncode == 0) == (decision == "accept")


def test_a_run_that_was_lacking_is_made_up_for_after_a_rebase(repo, sandbox, model):
    repo.land(STATS | settings(top="", more="required = true"))
    repo.commit({"stats.py": f"{GOOD}\n\nLIMIT = 1\n"})
    not_run = judged(repo, restrictions=Restrictions(from_fork=True))
    rebase(repo, {"NEWS.md": "News\n"})
    outcome = judged(repo, remembered=not_run)
    assert (not_run.reasons, outcome.verdict) == (["not_run"], "accept")
    assert not any("not run" in note for note in outcome.notes)


def test_after_a_rebase_a_defect_that_is_no_longer_shown_goes_to_a_person(rejected, model):
    model.says(IMPROVE, finds(BUG, reproducer=SHOWS_IT))
    earlier = judged(rejected)
    rebase(rejected, {"NEWS.md": "News\n"})
    assert judged(rejected, remembered=earlier).reasons == ["reproduced"]
    rebase(rejected, {"stats/__init__.py": GOOD})
    assert judged(rejected, remembered=earlier).reasons == ["no_longer_shown"]


def test_a_bug_that_is_still_there_is_sent_back_without_a_model(rejected, model):
    rejected.commit({"stats.py": "def mean(values:\n"})
    assert rejected.check()["reasons"] == ["syntax"]
    for files in (STILL_BAD, {"NEWS.md": "Mended\n"}):
        rejected.commit(files)
        outcome = rejected.check()
        [defect] = outcome["rounds"][0]["improvements"]
        assert (outcome["reasons"], defect["line"], defect["proof"]["head"]["exit_code"]) == (
            ["reproduced"],
            5,
            1,
        )
    assert model.requests == []
    assert "no model was asked" in rejected.judge("check").output
    assert rejected.judge("report").returncode == 0


@pytest.mark.parametrize("way", ["fixed", "fails otherwise", "accepted", "landed", "other branch"])
def test_the_judges_are_asked_unless_it_is_the_same_open_bug(rejected, model, way):
    files = {
        "fixed": {"stats.py": f"LIMIT = 1\n\n\n{GOOD}"},
        "fails otherwise": {"stats.py": GOOD.replace("mean", "average")},
    }.get(way, STILL_BAD)
    if way == "accepted":
        rejected.judge("override", "accept", "--reason", "it is meant")
    if way == "landed":
        rejected.land({})
    if way == "other branch":
        rejected.git("switch", "-qc", "other")
    rejected.commit(files)
    assert rejected.check("origin/main..HEAD")["verdict"] == "accept"
    assert model.requests


def test_replay_runs_the_reproducers_on_the_work_tree(rejected, model):
    failing = rejected.judge("replay")
    assert (failing.returncode, failing.stdout.split(":")[0]) == (1, "still fails")
    assert "  | 4.0" in failing.stdout
    rejected.write({"stats.py": BAD.replace("- 1", "+ 2")})
    assert rejected.judge("replay").stdout.startswith("fails in another way")
    rejected.write({"stats.py": GOOD})
    passing = rejected.judge("replay", rejected.log()[0]["run_id"][:6])
    assert (passing.returncode, "1 of 1 reproducer passed" in passing.stdout) == (0, True)
    assert model.requests == []


def test_replay_says_why_it_cannot_run(broken):
    assert "nothing to replay" in broken.judge("replay").stderr
    assert "has no run abc" in broken.judge("replay", "abc").stderr
    done = broken.judge("replay", broken.check()["run_id"])
    assert (done.returncode, "reproduced no defect" in done.stderr) == (3, True)


def test_an_agent_that_says_the_tests_pass_is_sent_back_with_the_failing_one(repo, sandbox):
    repo.land(STATS | settings(PYTEST))

    def event(name, **fields):
        fields |= {"session_id": "one", "cwd": str(repo.path), "hook_event_name": name}
        return repo.judge("hook", "agent-stop", input=json.dumps(fields))

    event("UserPromptSubmit", prompt="Tidy the mean")
    repo.write({"stats.py": BAD})
    answer = json.loads(event("Stop", last_assistant_message="Done, and all tests pass.").stdout)
    assert answer["decision"] == "block"
    assert "test_stats.py::Tests::test_mean" in answer["reason"]
    assert "4.0 != 2" in answer["reason"]
