"""The text of macOS's profile, and what is handed to `sandbox-exec`. None of this runs it."""

import re
from pathlib import Path

import pytest

from judge_hook.core.process import Finished
from judge_hook.evidence.sandbox import seatbelt
from judge_hook.evidence.sandbox.base import Job
from judge_hook.evidence.sandbox.watchdog import Limits

pytestmark = pytest.mark.posix
STRING = r'"(?:[^"\\]|\\.)*"'


@pytest.fixture
def job(tmp_path):
    root, files, folder = tmp_path / 'my "project") (allow default', tmp_path / "files", tmp_path / "job"
    for path in (root / "node_modules/left-pad", files, folder):
        path.mkdir(parents=True)
    environment = {"HOME": str(Path.home()), "PYTHONPATH": f"{root}/src"}
    toolchain = [tmp_path / "python"]
    hidden = [tmp_path / "python/pip.conf"]
    return Job("pwd", [files], root, ["node_modules"], toolchain, hidden, environment, folder, Limits(1))


def rules_of(profile):
    """The rules at the top level. Fails unless the brackets outside strings and comments match."""
    rules, depth = [], 0
    for token in re.findall(rf"{STRING}|;.*|[()]|[^\s()]+", profile):
        if token.startswith(";"):
            continue
        if not depth:
            assert token == "("
            rules.append([])
        depth += {"(": 1, ")": -1}.get(token, 0)
        rules[-1].append(token)
    assert depth == 0
    return [" ".join(rule[1:-1]) for rule in rules]


def test_all_is_denied_that_is_not_named_and_a_path_stays_text(job):
    rules = rules_of(seatbelt.profile(job, [job.folder]))
    assert rules[:2] == ["version 1", "deny default"]
    allowed = " ".join(re.sub(STRING, "", rule) for rule in rules if rule.startswith("allow"))
    assert not re.search("default|network|socket|preference|appleevent|lsopen", allowed)
    assert "deny system-fcntl ( fcntl-command 80 110 )" in rules
    assert not any("kern.proc" in rule for rule in rules)


def test_only_its_own_folders_are_written_and_every_read_names_its_paths(job):
    rules = rules_of(seatbelt.profile(job._replace(dependencies=[]), [job.folder]))
    about_content = [rule for rule in rules if re.search(r"^allow .*file-(?:read\*|read-data|write)", rule)]
    assert all("(" in rule for rule in about_content)
    written = [path for rule in about_content if "file-write" in rule for path in re.findall(STRING, rule)]
    assert [path for path in written if not path.startswith('"/dev/')] == [f'"{job.folder}"']


def test_the_later_rule_closes_the_work_tree_and_then_opens_its_dependencies(job):
    rules = rules_of(seatbelt.profile(job, [job.folder]))

    def last_about(ending):
        return max((place, rule.split()[0]) for place, rule in enumerate(rules) if f'{ending}" )' in rule)

    order = [last_about(ending) for ending in ("/python", "pip.conf", "(allow default", "/node_modules")]
    assert order == sorted(order)
    assert [action for _, action in order] == ["allow", "deny", "deny", "allow"]


def test_a_job_runs_in_its_copy_and_seems_to_run_in_the_work_tree(job, monkeypatch):
    given = {}

    def supervised(command, folder, environment, job):
        given.update(program=command[:2], folder=folder, **environment)
        return Finished(0, f"{folder}/a.py", "")

    monkeypatch.setattr(seatbelt, "supervised", supervised)
    [files] = job.layers
    assert seatbelt.Seatbelt().run(job).output == f"{job.root}/a.py"
    assert (given["program"], given["folder"]) == (["/usr/bin/sandbox-exec", "-p"], files)
    assert (given["PYTHONPATH"], given["HOME"]) == (f"{files}/src", f"{job.folder}/home")
    assert (files / "node_modules/left-pad").resolve() == job.root / "node_modules/left-pad"
