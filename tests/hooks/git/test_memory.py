"""What the hooks remember: accepted defects, the team's decisions, and rejects."""

import json

import pytest

from support.model_server import ACCEPT, error
from support.repo import Repo
from support.samples import BAD, BUG, GOOD, judge_who_finds, numbered
from support.tokens import github_token

DEFECT = (BUG, "mean([2]) divides by zero")
REWORDED = ("def mean(values):", "A list with one element causes a division by zero")
OTHER = (BUG, "a generator has no length, so it cannot be passed")
FILE = ".judge/decisions.txt"
DOWN = error(400, "the service is down")


def accept(repo, reason="a sample's mean"):
    done = repo.judge("override", "accept", "--reason", reason)
    assert done.returncode == 0, done.output
    return done.stdout


def amend(repo, files):
    repo.git("reset", "-q", "--soft", "HEAD^")
    repo.commit(files)


@pytest.fixture
def rejected(hooked, model):
    model.says(judge_who_finds(DEFECT))
    hooked.git("switch", "-qc", "work")
    hooked.commit({"stats.py": BAD})
    assert hooked.push().returncode
    model.requests.clear()
    return hooked


@pytest.fixture
def accepted(rejected):
    accept(rejected)
    return rejected


@pytest.mark.parametrize("defect", [DEFECT, REWORDED])
def test_an_accepted_defect_gets_through_with_new_work_and_names_who_accepted_it(accepted, model, defect):
    model.says(judge_who_finds(defect))
    amend(accepted, {"stats.py": numbered(9) + BAD, "more.py": "x = 1\n"})
    done = accepted.push()
    assert done.returncode == 0
    assert "1 problem accepted earlier, by" in done.output and "a sample's mean" in done.output
    outcome = accepted.log()[-1]
    assert (outcome["reasons"], outcome["scores"]) == (["accepted_before"], {})
    assert outcome["coverage"]["judged"] == ["more.py", "stats.py"]
    assert [one["mode"] for one in outcome["rounds"]] == ["quick", "deep"]
    assert "stats.py:11 mean([2]) divides by zero Accepted because: a sample's mean" in model.prompts[0]


@pytest.mark.parametrize(
    ("text", "defects"),
    [
        (BAD + "x = 1\n", [DEFECT, OTHER]),
        (BAD.replace("sum(", "max("), [DEFECT]),
        (BAD + "def half(values):\n    return 1 / len(values)\n", [("1 / len", "half([]) divides by zero")]),
    ],
    ids=["another defect", "the line changed", "new work"],
)
def test_all_else_is_judged(accepted, model, text, defects):
    model.says(judge_who_finds(*defects))
    amend(accepted, {"stats.py": text})
    done = accepted.push()
    assert done.returncode and defects[-1][1] in done.output
    assert len(accepted.log()[-1]["rounds"][-1]["improvements"]) == 1


def test_it_holds_on_a_stacked_branch_that_is_rebased_and_squashed(accepted):
    assert accepted.push().returncode == 0
    accepted.git("switch", "-qc", "stacked")
    accepted.commit({"stats.py": BAD + "x = 1\n"})
    assert accepted.push().returncode == 0  # the judge objects to the unchanged line
    accepted.git("switch", "-q", "main")
    accepted.land({"NEWS.md": "News\n"})
    accepted.git("merge", "-q", "--squash", "stacked")
    accepted.commit({})
    assert accepted.push().returncode == 0


def test_a_reject_takes_an_accept_back(accepted):
    amend(accepted, {"a.py": "x = 1\n"})
    assert accepted.push().returncode == 0
    accepted.judge("override", "reject", "--reason", "I was wrong")
    amend(accepted, {"a.py": "x = 2\n"})
    assert accepted.push("+HEAD").returncode


def test_an_accepted_finding_holds_but_hides_no_new_one(hooked, model):
    model.says(ACCEPT)
    hooked.land({".judge.toml": '[[rules.pattern]]\nname = "pr"\nregex = "print"\nmessage = "no print"\n'})
    for count in (1, 5):
        prints = "".join(f"print({number})\n" for number in range(count))
        hooked.git("switch", "-qc", f"with-{count}", "main")
        hooked.commit({f"a{count}.py": prints})
        assert hooked.push().returncode
        accept(hooked)
        amend(hooked, {"b.py": GOOD})
        assert (hooked.push().returncode, hooked.log()[-1]["coverage"]["skipped"]) == (0, [])
        amend(hooked, {f"a{count}.py": prints + "print(0)\n"})
        assert hooked.push("+HEAD").returncode


def test_a_look_at_a_sensitive_file_holds_until_the_file_changes(hooked, model):
    model.says(ACCEPT)
    hooked.commit({"auth/login.py": GOOD})
    assert hooked.check()["reasons"] == ["sensitive"]
    accept(hooked)
    amend(hooked, {"a.py": GOOD})
    assert hooked.check()["verdict"] == "accept"
    amend(hooked, {"auth/login.py": GOOD + "x = 1\n"})
    assert hooked.check()["reasons"] == ["sensitive"]


def test_a_secret_is_not_waived(hooked):
    hooked.commit({"key.txt": github_token()})
    assert hooked.push().returncode
    assert FILE not in accept(hooked)
    amend(hooked, {"a.py": GOOD})
    assert hooked.push().returncode and github_token() not in hooked.stored()


def test_a_failing_test_that_was_accepted_does_not_come_back(hooked, model, sandbox):
    model.says(ACCEPT)
    tests = "import stats\n\ndef test_one():\n    assert stats.ONE\n\ndef test_two():\n    assert stats.TWO\n"
    config = '[run]\ntest = "python -m pytest -q"\n'
    hooked.land({".judge.toml": config, "test_stats.py": tests, "stats.py": "ONE = 1\nTWO = 2\n"})
    hooked.commit({"stats.py": "ONE = 0\nTWO = 2\n"})
    assert "test_one" in hooked.push().output
    accept(hooked)
    amend(hooked, {"a.py": GOOD})
    outcome = hooked.check()
    assert (outcome["verdict"], outcome["waivers"][0]["rule"]) == ("accept", "test-failure")
    amend(hooked, {"stats.py": "ONE = 0\nTWO = 0\n"})
    assert ["test_two" in one["test"]["id"] for one in hooked.check()["findings"]] == [True]


def test_a_reproduced_defect_that_was_accepted_does_not_come_back(hooked, model, sandbox):
    script = "python -c 'import stats; stats.mean([2])' 2>/dev/null"

    def reproduces(issue):
        reply = json.loads(judge_who_finds((BUG, issue))({"messages": [{"content": BAD}]}))
        reply["improvements"][0]["reproducer"] = script
        return json.dumps(reply)

    hooked.land({".judge.toml": "[run]\n", "stats.py": GOOD})
    model.says(reproduces("mean([2]) divides by zero"))
    hooked.commit({"stats.py": BAD})
    assert hooked.check()["reasons"] == ["reproduced"]
    first = hooked.log()[-1]["run_id"]
    amend(hooked, {"a.py": GOOD})
    assert "no model was asked" in hooked.push().output
    hooked.judge("override", "accept", "--run-id", first, "--reason", "meant")
    model.requests.clear()
    assert (hooked.push().returncode, hooked.log()[-1]["reasons"]) == (0, ["accepted_before"])
    assert model.requests


def test_the_offered_line_holds_in_another_clone_once_it_has_landed(rejected, model, tmp_path):
    line = accept(rejected).splitlines()[-1]
    rejected.git("clone", "-q", f"{rejected.path}.git", tmp_path / "other")
    other = Repo(tmp_path / "other")
    other.judge("install")
    other.git("switch", "-qc", "own")
    other.commit({"stats.py": BAD, FILE: line})
    assert other.push().returncode  # a change cannot bring its own
    rejected.git("switch", "-q", "main")
    rejected.commit({FILE: f"{line}\ndocs/ | Not for this file\n*.py | Use {github_token()}"})
    rejected.git("push", "-q", "--no-verify", "origin", "HEAD")
    other.git("fetch", "-q")
    other.git("switch", "-qc", "later", "origin/main")
    other.commit({"stats.py": BAD})
    done = other.push()
    assert done.returncode == 0 and f"by the team in {FILE}: a sample's mean" in done.output
    prompt = model.prompts[-1]
    assert "*.py: Use [masked" in prompt and "Not for this file" not in prompt
    amend(other, {"stats.py": BAD.replace("sum(", "max(")})
    assert other.push("+HEAD").returncode


def test_a_broken_file_is_kept_out_and_lets_nothing_be_accepted_but_its_fix(hooked, model):
    model.says(ACCEPT)
    hooked.commit({FILE: "# Why\nno bar\n"})
    done = hooked.push()
    assert done.returncode and "line 2: write `PATH | REASON`" in done.output
    hooked.land({})
    hooked.commit({"a.py": GOOD})
    assert "were not all read: line 2" in hooked.push().output
    assert (hooked.log()[-1]["verdict"], hooked.log()[-1]["reasons"]) == ("escalate", ["decisions-file"])
    hooked.commit({FILE: "a.py | Mended\n"})
    assert (hooked.push().returncode, hooked.log()[-1]["reasons"]) == (0, ["sensitive"])


@pytest.mark.parametrize("reply", [ACCEPT, DOWN])
def test_a_new_message_or_a_rebase_clears_no_reject(rejected, model, reply):
    model.says(reply)
    rejected.git("commit", "-q", "--amend", "-m", "Divide by one less, on purpose")
    assert rejected.push().returncode
    rejected.git("switch", "-q", "main")
    rejected.land({"NEWS.md": "News\n"})
    rejected.git("rebase", "-q", "main", "work")
    done = rejected.push()
    assert (done.returncode, model.requests) == (1, [])
    assert "divides by zero" in done.output and "were not asked again" in done.output
    runs = rejected.log()
    assert (len({run["run_id"] for run in runs}), runs[-1]["usage"]["calls"]) == (3, 0)
    accept(rejected)
    assert rejected.push().returncode == 0


@pytest.mark.parametrize(
    ("name", "reply", "verdict"),
    [
        ("openai/other", ACCEPT, "escalate"),
        ("openai/other", DOWN, "reject"),
        ("none", ACCEPT, "reject"),
        ("", ACCEPT, "reject"),
    ],
)
def test_another_model_can_only_send_it_to_a_person(rejected, model, name, reply, verdict):
    model.says(reply)
    done = rejected.push(env={"JUDGE_MODEL": name})
    outcome = rejected.log()[-1]
    assert (outcome["verdict"], outcome["reasons"][0]) == (verdict, "rejected_before")
    assert "divides by zero" in done.output
    assert (FILE in accept(rejected)) == (verdict == "reject")  # the defect is there to be accepted


def test_a_task_from_the_user_has_it_judged_again(rejected, model):
    model.says(ACCEPT)
    head = rejected.git("rev-parse", "HEAD")
    refs = f"refs/heads/work {head} refs/heads/work {'0' * 40}\n"
    rejected.judge("hook", "pre-push", "origin", "--task", "Divide by one less", input=refs)
    assert (rejected.log()[-1]["verdict"], len(model.requests) > 0) == ("escalate", True)


def test_check_neither_obeys_nor_clears_a_reject(rejected, model):
    model.says(ACCEPT)
    outcome = rejected.check("--no-cache")
    assert outcome["verdict"] == "accept" and "still holds in a hook" in outcome["notes"][0]
    assert rejected.push().returncode


def test_moving_a_line_is_not_blocked_by_the_reject_of_its_first_place(hooked, model):
    hooked.land({"a.py": numbered(20)})
    model.says(judge_who_finds(("import os", "it comes too late")))
    hooked.commit({"a.py": numbered(20) + "import os\n"})
    assert hooked.push().returncode
    model.says(ACCEPT)
    amend(hooked, {"a.py": "import os\n" + numbered(20)})
    assert hooked.push().returncode == 0
