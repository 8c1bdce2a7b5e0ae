"""A log that version 5c68519 wrote still holds.

`released/verdicts.jsonl` comes from that version's hook, run on the branches that `branches` makes.
The dates are fixed, so the commits have the same ids every time.
"""

import shutil
from pathlib import Path

import pytest

from judge_hook.store.log import Log
from support.repo import Repo
from support.samples import BAD, GOOD
from support.tokens import github_token

RELEASED = Path(__file__).parent / "released"
BRANCHES = {
    "accepted": {"accepted.py": GOOD},
    "overridden": {"overridden.py": BAD, "key.txt": github_token()},
    "vetoed": {"vetoed.py": GOOD},  # the judges accepted it, and a person rejected it
    "escalated": {"escalated.py": BAD},  # the model was down
}


@pytest.fixture
def branches(tmp_path, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2027-01-01T00:00:00Z")
    repo = Repo.create(tmp_path / "project")
    repo.land({"README.md": "# Project\n"})
    for name, files in BRANCHES.items():
        repo.git("switch", "-qc", name, "main")
        repo.commit(files)
    repo.judge("install")
    return repo


@pytest.fixture
def upgraded(branches):
    branches.git("push", "-q", "--no-verify", "origin", "accepted", "vetoed", "escalated")
    shutil.copytree(RELEASED, branches.path / ".git/judge", dirs_exist_ok=True)
    return branches


def test_every_outcome_and_decision_opens():
    log = Log(RELEASED)
    assert [outcome.task_id for outcome in log.outcomes()] == list(reversed(BRANCHES))
    decided = [(run.outcome.task_id, run.decision.verdict) for run in log.decided_runs()]
    assert decided == [("vetoed", "reject"), ("overridden", "accept")]


def test_an_accept_still_clears_its_branch(upgraded, model):
    assert (upgraded.push("accepted:main").returncode, model.requests) == (0, [])


def test_an_escalated_branch_is_still_judged_on_its_way_into_main(upgraded):
    assert "escalated.py:2" in upgraded.push("escalated:main").output


def test_decisions_still_hold(upgraded, model):
    assert upgraded.push("vetoed:main").returncode
    assert upgraded.push("--dry-run", "overridden").returncode == 0
    assert [outcome["reasons"] for outcome in upgraded.log()[-2:]] == [["override"]] * 2
    upgraded.git("switch", "-q", "overridden")
    upgraded.commit({"more.py": GOOD})
    assert (upgraded.push().returncode, len(model.requests)) == (0, 1)


def test_its_last_run_can_be_decided(upgraded):
    assert "escalated (run" in upgraded.judge("override", "accept", "--reason", "read it").stdout
    assert upgraded.push("escalated:main").returncode == 0
