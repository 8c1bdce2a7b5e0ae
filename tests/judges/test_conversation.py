"""Judges that look things up, through the real command and a real server."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.judges.lookups.requests import BadRequest, checked_request
from judge_hook.judges.pace import Pace
from judge_hook.judges.reply_form import READING_TOOLS
from support.model_server import ACCEPT, IMPROVE, verdict
from support.replies import asks, finds
from support.samples import numbered
from support.tokens import github_token

CALC = """\
LIMIT = 10


def mean(values):
    if not values:
        return 0
    return sum(values) / len(values)
"""
NO_GUARD = CALC.replace("    if not values:\n        return 0\n", "")
REPORT = "import calc\n\n\nclass Report:\n    def line(self, rows):\n        return calc.mean(rows)\n"
CHANGED = "if not values:"


@pytest.fixture
def project(repo):
    repo.land(
        {
            "calc.py": CALC,
            "app/report.py": REPORT,
            "private/rates.py": "def mean_rate():\n    return mean([CONFIDENTIAL])\n",
            "settings.py": f"TOKEN = '{github_token()}'\n",
            "long.py": "class Long:\n" + "    def step(self):\n        pass\n" * 200,
            "big.py": numbered(3000),
            "logo.png": b"\x89PNG\0\0",
            ".judge.toml": 'exclude = ["private/"]',
        }
    )
    repo.commit({"calc.py": NO_GUARD}, "Simplify mean")
    return repo


def answer_to(project, model, *requests):
    """The message that answers these requests."""
    model.says(IMPROVE, asks(*requests), ACCEPT)
    assert project.check()["verdict"] == "accept"
    return model.requests[-1]["messages"][-1]["content"]


def test_several_look_ups_in_a_turn_are_answered_quotable_and_logged(project, model):
    project.write({"app/report.py": "uncommitted = calc.mean([])\n"})
    requests = [{"tool": "search", "text": "mean("}, {"tool": "read", "path": "calc.py", "from": 1, "to": 2}]
    model.says(IMPROVE, asks(*requests), verdict(1, quote="return calc.mean(rows)"))
    outcome = project.check()
    deep = outcome["rounds"][1]
    assert (outcome["verdict"], deep["turns"]) == ("reject", 2)
    assert deep["improvements"][0]["location"] == "app/report.py:6"
    assert [(one["tool"], one["subject"]) for one in deep["lookups"]] == [
        ("search", "mean("),
        ("read", "calc.py:1-2"),
    ]
    results = model.requests[-1]["messages"][-1]["content"]
    assert "1  LIMIT = 10" in results
    assert "uncommitted" not in results


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"tool": "definition", "text": "Report.line"}, "6          return calc.mean(rows)"),
        ({"tool": "definition", "text": "LIMIT"}, "1  LIMIT = 10"),
        ({"tool": "definition", "text": "Long"}, "(in part; it ends at line 401)"),
        ({"tool": "definition", "text": "nothing"}, "No definition was found"),
        ({"tool": "read_base", "path": "calc.py"}, "6          return 0"),
        ({"tool": "read", "path": "./app/../calc.py", "from": "4", "to": None}, "4  def mean"),
        ({"tool": "list", "path": ""}, "app/ (1)\nbig.py"),
        ({"tool": "search", "text": "mean(", "path": "app"}, "## app/report.py\n4  class Report:"),
        ({"tool": "search", "text": "max("}, "More, which a `path` would show: big.py (2970)"),
        ({"tool": "read", "path": "report.py"}, "did you mean app/report.py?"),
        ({"tool": "read", "path": "calc.py", "from": 90}, "calc.py has the lines 1 to 5"),
        ({"tool": "read", "path": "logo.png"}, "is not text"),
        ({"tool": "read", "path": "../outside"}, "inside the repository"),
        ({"tool": "read"}, "read needs `path`"),
        ({"tool": "list", "path": "nowhere"}, "there is no folder"),
        ({"tool": "run", "script": "ls"}, "there is no tool 'run' here"),
        ("calc.py", "a request is an object"),
    ],
)
def test_what_a_request_gets(project, model, asked, expected):
    assert expected in answer_to(project, model, asked)


def test_no_look_up_reaches_an_excluded_file_or_a_secret(project, model):
    token = github_token()
    results = answer_to(
        project,
        model,
        *({"tool": tool, "path": "private/rates.py"} for tool in ("read", "read_base")),
        {"tool": "read", "path": "app/..//private/./rates.py"},
        {"tool": "search", "text": "mean"},
        {"tool": "definition", "text": "mean_rate"},
        {"tool": "list", "path": "."},
        {"tool": "read", "path": "settings.py"},
        {"tool": "search", "text": token[:12]},
    )
    assert "CONFIDENTIAL" not in results
    assert "private/ (" not in results
    assert token[4:] not in results
    assert "No line holds this text" in results.partition("Result 8")[2]


def test_results_share_a_budget_and_a_short_one_is_whole(project, model):
    project.write({".judge.toml": "context_tokens = 1000"})
    long_reads = [{"tool": "read", "path": "big.py", "from": start, "to": 3000} for start in range(1, 12)]
    results = answer_to(project, model, {"tool": "read", "path": "app/report.py"}, *long_reads)
    assert "return calc.mean(rows)" in results
    assert "The rest is cut" in results
    assert "only the first 10 requests" in results
    assert len(results) < 6000


def test_no_context_tokens_turns_look_ups_off(project, model):
    project.write({".judge.toml": "context_tokens = 0"})
    results = answer_to(project, model, {"tool": "read", "path": "app/report.py"})
    assert "nothing can be looked up here" in results
    assert '"requests"' not in model.prompts[1] + json.dumps(model.requests[1]["response_format"])


def test_a_judge_that_will_not_decide_escalates(project, model):
    forced_scores = json.dumps(json.loads(ACCEPT) | {"requests": [{"tool": "list"}]})
    model.says(IMPROVE, forced_scores)
    outcome = project.check()
    assert (outcome["verdict"], outcome["reasons"], len(model.requests)) == ("escalate", ["no_verdict"], 5)
    assert "last turn" in model.requests[-1]["messages"][-1]["content"]


def test_a_turn_is_cached_by_the_whole_conversation(project, model):
    script = IMPROVE, asks({"tool": "read", "path": "app/report.py"}), ACCEPT
    model.says(*script)
    project.check()
    assert project.check()["usage"]["cached_calls"] == 3
    project.land({"calc.py": CALC, "app/report.py": REPORT + "# another caller\n"})
    project.commit({"calc.py": NO_GUARD}, "Simplify mean")
    usage = project.check()["usage"]
    assert (usage["cached_calls"], usage["calls"]) == (2, 1)


def test_the_tiebreaker_sees_what_the_deep_judge_looked_up(project, model):
    model.says(
        verdict(4, p=85), asks({"tool": "search", "text": "calc.mean"}), finds(CHANGED), finds(CHANGED)
    )
    assert project.check()["verdict"] == "reject"
    assert "return calc.mean(rows)" in model.requests[-1]["messages"][1]["content"]


@pytest.mark.parametrize(
    ("files", "options", "chance", "calls"),
    [
        ({"calc.py": NO_GUARD + "X = 1\n"}, [], 89, 2),
        ({"calc.py": NO_GUARD + "X = 1\n"}, [], 90, 1),
        ({"calc.py": NO_GUARD + "X = 1\n"}, ["--task", "Add X"], 90, 2),
        ({"calc.py": NO_GUARD + "# a comment\n"}, [], 80, 1),
        ({"new.py": "X = 1\n", "README.md": "Hello\n"}, ["--task", "Add X"], 80, 1),
    ],
)
def test_a_quick_accept_must_be_surer_where_used_code_changes(project, model, files, options, chance, calls):
    project.commit(files, "Add a constant")
    model.says(verdict(4, p=chance))
    assert project.check("HEAD", *options)["usage"]["calls"] == calls


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([finds(CHANGED, score=2), finds("return 0", score=2)], "reject confirmed"),
        ([finds(CHANGED, score=2, severity="minor"), finds(CHANGED, score=2)], "escalate ambiguous"),
        ([verdict(2, quote=CHANGED), verdict(2, quote=CHANGED)], "escalate ambiguous"),
        ([IMPROVE, finds(CHANGED, severity="older")], "escalate ambiguous"),
        ([IMPROVE, finds(CHANGED, score=4, p=90)], "escalate ambiguous"),
        ([IMPROVE, finds(CHANGED, score=4, p=90, severity="minor")], "accept"),
    ],
)
def test_what_a_defects_severity_does(project, model, script, expected):
    model.says(*script)
    outcome = project.check()
    assert " ".join([outcome["verdict"], *outcome["reasons"]]) == expected


def test_a_whole_task_lists_its_requirements_and_an_unmet_one_is_no_accept(project, model):
    listed = [
        {"requirement": "keep the mean", "quote": "return sum(values) / len(values)", "met": True},
        {"requirement": "add a median", "quote": "", "met": False},
    ]
    model.says(verdict(4, requirements=listed))
    outcome = project.check("--task", "Keep the mean, and add a median")
    assert outcome["verdict"] == "escalate"
    assert [list(one.values()) for one in outcome["rounds"][-1]["requirements"]] == [
        ["keep the mean", True, "calc.py", 5],
        ["add a median", False, None, None],
    ]


def slowly(seconds, reply):
    def answer(body):
        time.sleep(seconds)
        return reply

    return answer


def test_a_reject_with_a_defect_outlasts_the_tiebreakers_time_out(project, model):
    project.write({".judge.toml": "[timeouts]\ntiebreaker = 0.1"})
    model.says(verdict(4, p=85), finds(CHANGED), slowly(1, ACCEPT))
    outcome = project.check()
    assert (outcome["verdict"], outcome["rounds"][-1]["fault"]["code"]) == ("reject", "timeout")


def test_replies_of_20_seconds_leave_time_for_every_verdict_in_150():
    clock = {"left": 150 - 20}  # the quick judge has accepted, but not firmly
    turns_of = {}
    for judge, later_turns in (("deep", 1), ("tiebreaker", 0)):
        pace = Pace(lambda: clock["left"], slowest_turn=20, later_turns=later_turns)
        turns_of[judge] = 1
        while pace.has_time_for(turns=2):  # it asks for more as long as it may
            turns_of[judge] += 1
            clock["left"] -= 20
        clock["left"] -= 20
    assert turns_of == {"deep": 4, "tiebreaker": 2}
    assert clock["left"] > 0


@pytest.mark.parametrize(("left", "each"), [(float("inf"), 20), (60, 20), (30, 10), (0, 2)])
def test_all_runs_of_a_reproducer_fit_the_time_that_is_left(left, each):
    pace = Pace(lambda: left, slowest_turn=20, later_turns=0)
    assert pace.script_seconds(turns_after=0, runs=3) == each


JSON_VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12)
PATHS = st.lists(st.sampled_from(["a", ".", "..", "", " "]), max_size=5).map("/".join)


@given(
    st.fixed_dictionaries(
        {"tool": st.sampled_from(READING_TOOLS) | JSON_VALUES},
        optional={"path": PATHS | JSON_VALUES, "from": JSON_VALUES, "to": JSON_VALUES, "text": JSON_VALUES},
    )
)
def test_any_request_is_refused_or_stays_inside_the_repository(listed):
    try:
        request = checked_request(listed, READING_TOOLS)
    except BadRequest as error:
        assert len(str(error)) < 200
    else:
        assert not request.path or {"", ".", ".."}.isdisjoint(request.path.split("/"))
        assert request.first >= 0 and request.last >= 0
