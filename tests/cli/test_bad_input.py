import json
import signal
import subprocess
import sys
import threading

import jsonschema
import pytest

from support.model_server import ACCEPT, IMPROVE
from support.repo import Repo
from support.samples import GOOD


def assert_refused(done, cause):
    assert done.returncode == 3
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    assert cause in done.stderr


def test_outside_a_repository(tmp_path):
    assert_refused(Repo(tmp_path).judge("check"), "not in a git repository")


def test_without_git(repo):
    assert_refused(repo.judge("check", env={"PATH": ""}), "git was not found")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "nowhere..HEAD"], "unknown revision 'nowhere'"),
        (["check", "--staged", "--worktree"], "not allowed with"),
        (["check", "--file", "absent.txt"], "cannot read absent.txt"),
        (["check", "--task-file", "absent.txt"], "absent.txt"),
        (["check", "--task", " "], "empty"),
        (["check", "--config", "absent.toml"], "absent.toml"),
        (["check", "--model", "gpt"], "unknown model 'gpt'"),
        (["check", "--rubric", "other"], "no rubric 'other'"),
        (["override", "accept", "--reason", "x"], "nothing was judged"),
        (["chek"], "invalid choice"),
    ],
)
def test_bad_arguments(repo, arguments, cause):
    assert_refused(repo.judge(*arguments), cause)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("model = ", "not valid TOML"),
        ('modle = "local"', "did you mean 'model'"),
        ('[models]\nDeep = "local"', "models: unknown key 'Deep'; did you mean 'deep'"),
        ('confirm = "yes"', "confirm: should be 'doubtful', 'always' or 'never'"),
        ('sensitive = "billing/**"', "sensitive: should be a valid list"),
        ('base_url = "http://127.0.0.1"', "unknown key 'base_url'"),
    ],
)
def test_a_broken_config(repo, config, cause):
    repo.write({".judge.toml": config})
    assert_refused(repo.judge("check"), cause)


def test_a_hook_that_cannot_run_blocks(hooked):
    hooked.commit({".judge.toml": "model = "})
    assert hooked.push().returncode


def test_an_unwritable_log_is_found_before_a_model_is_paid(repo, model):
    repo.commit({"stats.py": GOOD})
    (repo.path / ".git/judge/verdicts.jsonl").mkdir(parents=True)
    assert_refused(repo.judge("check"), "cannot write the log")
    assert not model.requests


def test_a_git_error_is_never_nothing_to_judge(repo, model):
    repo.commit({"stats.py": GOOD})
    blob = repo.git("rev-parse", "HEAD:stats.py")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert_refused(repo.judge("check"), blob)


def test_ctrl_c_while_a_model_thinks(repo, model):
    asked = threading.Event()
    model.says(lambda body: asked.set() or (model.stopping.wait() and ACCEPT))
    repo.commit({"stats.py": GOOD})
    with subprocess.Popen(
        [sys.executable, "-m", "judge_hook", "check"],
        cwd=repo.path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"judge: error: interrupted\n"
    assert process.returncode == 130
    assert repo.log(None) == []


def test_every_log_line_fits_the_schema(repo, model):
    model.says(IMPROVE, "prose")
    repo.commit({"stats.py": GOOD})
    repo.check()
    repo.judge("override", "reject", "--reason", "no")
    assert repo.check()["verdict"] == "reject"
    schema = json.loads(repo.judge("schema").stdout)
    for entry in repo.log(None):
        jsonschema.validate(entry, schema)
    assert [entry["kind"] for entry in repo.log(None)] == ["round", "round", "outcome", "override", "outcome"]


@pytest.mark.parametrize(
    ("option", "text"),
    [("--config", '[rules]\nmust_not_include = ["café"]\n'), ("--task-file", "List cafés")],
)
def test_a_file_in_a_windows_code_page_is_refused(repo, model, option, text):
    repo.write({"saved": text.encode("cp1252")})
    done = repo.judge("check", "--file", "README.md", option, "saved")
    assert (done.returncode, "saved is not UTF-8" in done.stderr, model.requests) == (3, True, [])
