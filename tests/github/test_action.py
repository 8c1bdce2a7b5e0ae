"""The Action's files agree with each other, with the package and with the docs."""

import re
import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from judge_hook.github import LOG_ARTIFACT_PREFIX
from support.repo import PROJECT

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
WORKFLOW = (PROJECT / "tests/github/released/workflow.yml").read_text()
DOCS = (PROJECT / "docs/github.md").read_text()


def test_the_lock_has_every_dependency():
    lock = (PROJECT / "action/requirements.txt").read_text()
    pins = re.findall(r"^([\w.-]+)==(\S+).* \\\n +--hash=", lock, re.M)
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["local"]]):
        locked = [pin for name, pin in pins if name == canonicalize_name(wanted.name)]
        assert locked and all(pin in wanted.specifier for pin in locked), f"{wanted}: run action/lock"


def test_actions_are_pinned_and_no_script_holds_an_expression():
    for step in ACTION["runs"]["steps"]:
        assert re.search("@[0-9a-f]{40}$", step["uses"]) if "uses" in step else "${{" not in step["run"]
    assert ACTION["runs"]["steps"][-1]["with"]["name"].startswith(LOG_ARTIFACT_PREFIX)


def test_the_docs_hold_the_workflow_and_every_input_and_output():
    assert WORKFLOW in DOCS
    for name in [*ACTION["inputs"], *ACTION["outputs"]]:
        assert f"`{name}`" in DOCS
