"""Short runs of the scripts in benchmarks/reliability, and proof that their checks can fail."""

import subprocess

import pytest

from judge_hook.judges.protocol import Conclusion
from support.reliability.crowd import Crowd
from support.reliability.faults import storm


def test_random_faults_never_end_in_an_unearned_accept(model, tmp_path):
    counts, problems = storm(tmp_path, model, 16)
    assert problems == []
    assert all(counts[name] for name in ("accepted", "model faults", "GitHub faults"))


def test_the_servers_catch_a_gate_that_accepts_on_a_fault(model, tmp_path, monkeypatch):
    monkeypatch.setattr("judge_hook.decide.conclusion", lambda rounds: Conclusion("accept", rounds[-1]))
    assert any("no model accepted" in problem for problem in storm(tmp_path, model, 16)[1])


def test_killed_writers_harm_no_other(model, tmp_path):
    crowd = Crowd(tmp_path, model, processes=2)
    crowd.new_changes()
    for fate in ("cache", "log", ""):
        crowd.wave((fate,))
    crowd.audit(torn_at_most=2)
    assert crowd.problems == []
    assert (crowd.counts["torn lines"], crowd.counts["finished"], len(model.requests)) == (2, 2, 4)


def test_a_full_disk_is_found_before_a_model_is_paid(repo, model):
    own_mounts = ["/usr/bin/unshare", "--map-root-user", "--mount", "sh", "-c"]
    fill = "/bin/mount -t tmpfs -o size=4k tmpfs .git/judge && echo > .git/judge/filler"
    repo.commit({"stats.py": "x = 1\n"})
    (repo.path / ".git/judge").mkdir()
    try:
        subprocess.run([*own_mounts, fill], cwd=repo.path, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("no private mounts here")
    done = repo.run(*own_mounts, f"{fill} && python -P -m judge_hook check")
    assert (done.returncode, "No space left" in done.stderr, model.requests) == (3, True, [])
