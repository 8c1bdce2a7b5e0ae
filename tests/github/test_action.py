"""The Action's files agree with each other, with the package and with the docs."""

import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from judge_hook.github import LOG_ARTIFACT_PREFIX
from judge_hook.github.workflows import workflow_files
from support.repo import PROJECT

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]
DOCS = (PROJECT / "docs/github.md").read_text()
LOCK = (PROJECT / "action/requirements.txt").read_text()


def test_the_lock_has_every_dependency():
    pins = re.findall(r"^([\w.-]+)==(\S+).* \\\n +--hash=", LOCK, re.M)
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["local"]]):
        locked = [pin for name, pin in pins if name == canonicalize_name(wanted.name)]
        assert locked and all(pin in wanted.specifier for pin in locked), f"{wanted}: run action/lock"


def test_the_lock_names_no_registry():
    assert "://" not in LOCK and not re.search("^-", LOCK, re.M)


def test_the_client_needs_no_cryptography_which_the_lock_leaves_out():
    script = (
        "import sys; sys.modules['cryptography'] = None\n"
        "from judge_hook.github.api.client import Client; Client('http://127.0.0.1', 'acme/app', 'token')"
    )
    assert "cryptography==" not in LOCK
    subprocess.run([sys.executable, "-c", script], check=True)


def test_actions_are_pinned_and_no_script_holds_an_expression():
    for step in STEPS:
        assert re.search("@[0-9a-f]{40}$", step["uses"]) if "uses" in step else "${{" not in step["run"]
    assert STEPS[-1]["with"]["name"].startswith(LOG_ARTIFACT_PREFIX)


def test_every_script_starts_python_with_its_library():
    for step in (step for step in STEPS if "run" in step):
        assert (
            step["run"].startswith('bash "$GITHUB_ACTION_PATH/action/python" ')
            and "BASE_PYTHON" in step["env"]
        )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs the variable")
@pytest.mark.parametrize(("before", "after"), [("", "/tools/x64/lib"), ("/own", "/tools/x64/lib:/own")])
def test_the_library_path_never_holds_the_checkout(monkeypatch, before, after):
    monkeypatch.setenv("BASE_PYTHON", "/tools/x64/bin/python")
    monkeypatch.setenv("LD_LIBRARY_PATH", before)
    script = "import os, sys; print(os.environ['LD_LIBRARY_PATH'], sys.flags.isolated)"
    command = ["bash", PROJECT / "action/python", sys.executable, "-c", script]
    assert subprocess.check_output(command, text=True).split() == [after, "1"]


@pytest.mark.parametrize(
    ("event", "cache_mode", "can_save"),
    [
        ("push", "", "true"),
        ("issue_comment", "", "false"),
        ("issue_comment", "write", "true"),
        ("push", "read", "false"),
    ],
)
def test_a_cache_that_is_read_only_is_not_saved(monkeypatch, tmp_path, event, cache_mode, can_save):
    variables = {"RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": tmp_path / "outputs"}
    for name, value in (variables | {"GITHUB_EVENT_NAME": event, "ACTIONS_CACHE_MODE": cache_mode}).items():
        monkeypatch.setenv(name, str(value))
    subprocess.run([sys.executable, PROJECT / "action/environment.py", "locate"], check=True)
    assert f"can-save={can_save}\n" in (tmp_path / "outputs").read_text()
    saving = [step for step in STEPS if "cache/save" in step.get("uses", "")]
    assert saving and all("can-save == 'true'" in step["if"] for step in saving)


def test_the_docs_hold_the_workflows_and_every_input_and_output():
    assert all(text in DOCS for text in workflow_files().values())
    for name in [*ACTION["inputs"], *ACTION["outputs"]]:
        assert f"`{name}`" in DOCS
