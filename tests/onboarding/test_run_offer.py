import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.errors import JudgeError
from judge_hook.onboarding.config_file import with_commands
from judge_hook.onboarding.projects.project import Commands
from support.projects import STATS, UNITTEST, settings, suite
from support.samples import BAD
from support.scripted_agent import run_here
from support.terminal import answers
from support.tokens import github_token

NO_QUESTIONS_LEFT = ("none", "", "n")  # the model, the agents and the workflow


@pytest.fixture
def project(repo):
    repo.land(STATS)
    return repo


def init(repo, *arguments):
    code, output, errors = run_here(repo, "init", *arguments)
    assert code == 0, output + errors
    return output + errors


def run_table(repo):
    return tomllib.loads((repo.path / ".judge.toml").read_text()).get("run")


def checks(repo):
    output = run_here(repo, "doctor", "--format", "json")[1]
    return [one for one in json.loads(output)["checks"] if one["subject"] in ("run", "sandbox", "tests")]


def test_after_init_and_landing_a_broken_test_blocks(project, sandbox):
    said = init(project, "--model", "none", "--run")
    assert f"`{UNITTEST}` passed in " in said
    assert "nothing is run until" in said
    assert "upgrade Judge" not in said
    assert [one["state"] for one in checks(project)] == ["warning", "ok", "ok"]

    project.git("add", "-A")
    project.git("commit", "-m", "Set Judge up")
    project.git("push", "--no-verify", "origin", "main")
    assert [one["state"] for one in checks(project)] == ["ok", "ok"]
    assert "upgrade" not in init(project)
    project.commit({"stats.py": BAD})
    code, output, errors = run_here(project, "check", "HEAD")
    assert code == 1
    assert "test-failure" in output + errors


@pytest.mark.parametrize(("options", "is_hinted"), [((), True), (("--no-run",), False)])
def test_nothing_is_tried_or_turned_on_unasked(project, sandbox, options, is_hinted):
    said = init(project, "--model", "none", *options)
    assert run_table(project) is None
    assert "passed" not in said
    assert ("init --run" in said) == is_hinted
    assert [one["state"] for one in checks(project)] == ["note"]


@pytest.mark.parametrize(
    ("typed", "table"), [(["n"], None), (["y", "n"], None), (["", ""], {"test": UNITTEST})]
)
def test_on_a_terminal_it_is_tried_and_offered(project, sandbox, monkeypatch, typed, table):
    project.commit({"Makefile": "check:\n\ttrue\n"})
    answers(monkeypatch, *NO_QUESTIONS_LEFT, *typed)
    said = init(project)
    assert ("(1 test)" in said) == ("also `make check`" in said) == (len(typed) == 2)
    assert run_table(project) == table


def test_without_a_sandbox_the_answer_is_no_and_the_fix_is_given(project, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    project.commit({"requirements.txt": "rich\n"})
    answers(monkeypatch, *NO_QUESTIONS_LEFT, "y", "")
    said = init(project)
    assert "install bubblewrap" in said
    assert "pip install -r requirements.txt" in said
    assert run_table(project) is None


def test_with_no_command_to_find_nothing_is_written(repo):
    code, _, errors = run_here(repo, "init", "--model", "none", "--run")
    assert code == 3
    assert "--test COMMAND" in errors
    assert not (repo.path / ".judge.toml").exists()


def test_a_given_command_replaces_only_the_old_one(project, sandbox):
    project.land(settings("old", more='setup = "mine"  # ours'))
    assert "only its exit code" in init(project, "--test", "true")
    assert run_table(project) == {"test": "true", "setup": "mine"}
    init(project, "--run")
    assert run_table(project) == {"test": "true", "setup": "mine"}


@pytest.mark.parametrize(
    ("command", "state", "words"),
    [
        ("no-such-runner", "fault", "cannot run"),
        ("echo broken; exit 1", "fault", "ends:\nbroken"),
        (UNITTEST, "warning", "1 passed and 1 failed (test_old.Tests.test_0)"),
        ("sleep 9", "warning", "did not end"),
    ],
)
def test_doctor_says_what_is_wrong_with_the_command(project, sandbox, command, state, words):
    limit = 1 if "sleep" in command else 150
    config = settings(command, more=f'setup = "make deps"\n[timeouts]\nhook = {limit}')
    project.land(config | {"test_old.py": suite("self.fail()")})
    _, tests, *notes = checks(project)
    assert tests["state"] == state
    assert words in tests["message"]
    assert ("make deps" in tests["fix"]) == (state == "fault")
    assert bool(notes) == (limit == 1)


def test_output_is_masked_and_stays_text(project, sandbox):
    token = github_token()
    project.commit({"out.txt": f"\x1b]0;title\x07{token}\n::error::x\n"})
    said = init(project, "--model", "none", "--test", "cat out.txt; false")
    assert "| ::error::x" in said
    assert token not in said
    assert "\x1b" not in said


@pytest.mark.parametrize(
    "config",
    [
        'model = "none"  # kept',
        '# kept\n[rules]\n# test = "not this"\n',
        "[run]  # kept",
        '[run]\n# test = "kept"\ntest = """\nold\n"""\n[run.env]\ntest = "x"\n',
        "run = { test = 'old', setup = 'old' }  # kept\n",
        'run.test = \'old\'  # kept\nrun.setup = "a \\" b"\n',
    ],
)
@given(test=st.text(st.characters(min_codepoint=9, max_codepoint=126), min_size=1))
def test_any_command_joins_any_config_and_its_comments_stay(config, test):
    edited = with_commands(config, Commands(test, "npm ci"))
    wanted = tomllib.loads(config)
    wanted["run"] = wanted.get("run", {}) | {"test": test, "setup": "npm ci"}
    assert tomllib.loads(edited) == wanted
    assert all(line[line.index("#") :] in edited for line in config.splitlines() if "#" in line)


def test_a_table_that_cannot_be_extended_is_left_alone():
    with pytest.raises(JudgeError, match="by hand"):
        with_commands("run = { required = true }\n", Commands("make test"))


def test_a_team_that_already_uses_judge_is_told_to_upgrade_first(project, sandbox):
    project.land({".judge.toml": 'model = "none"\n'})
    said = init(project, "--run")
    assert said.index("upgrade Judge") < said.index("nothing is run until")
