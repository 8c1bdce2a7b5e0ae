"""Short runs of the scripts in benchmarks/reliability, and proof that their checks can fail."""

import subprocess

import pytest

from judge_hook.judges.protocol import Conclusion
from support.reliability.crowd import Crowd
from support.reliability.faults import storm
from support.reliability.trials import Trial


def trial(seed, **chosen):
    """A trial of the way that the seed gives, in which nothing goes wrong but what is chosen."""
    made = Trial(seed)
    calm = {"model_fault_rate": 0, "github_fault_rate": 0, "first_model_is_down": False, "kill_after": None}
    calm |= {"objection_rate": 0}
    plain = {"has_run": False, "requires_run": False, "token_cap": None, "sandbox": "works"}
    vars(made).update(calm | plain | {"program": "works", "confirm": "doubtful"} | chosen)
    return made


def test_random_faults_never_end_in_an_unearned_accept(model, sandbox, tmp_path):
    trials = [
        trial(0, model_fault_rate=0.2, github_fault_rate=0.2),
        trial(1, has_run=True, program="leaves a daemon", has_fallback=True, first_model_is_down=True),
        trial(2, has_run=True, requires_run=True, sandbox="is down", kill_after=0.2),
        trial(3, token_cap=3500, confirm="always"),
    ]
    counts, problems = storm(tmp_path, model, trials, runs=2)
    assert problems == []
    seen = ("verdict: accept", "model faults", "GitHub's faults", "fallback's requests", "sandbox runs")
    assert [name for name in seen if not counts[name]] == []


# Each row breaks Judge on purpose: a name, what replaces it, the trial that meets it, and the complaint.
BREAKAGES = {
    "accepts on a fault": (
        "decide.conclusion",
        lambda rounds: Conclusion("accept", rounds[-1]),
        {"model_fault_rate": 1},
        "no model accepted",
    ),
    "ignores the tests": (
        "runs.ChangeRuns.findings",
        lambda self: [],
        {"has_run": True, "program": "fails its tests"},
        "the tests fail",
    ),
    "ignores the budget": (
        "providers.allowance.Allowance._fits",
        lambda self, total: True,
        {"token_cap": 100},
        "tokens were spent",
    ),
    "keeps its folders": ("evidence.scratch._JANITOR", "", {"has_run": True}, "was left behind"),
    "crashes": ("gate.decide", None, {}, "Traceback"),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_a_broken_gate_is_caught(model, sandbox, tmp_path, monkeypatch, breakage):
    name, replacement, chosen, complaint = BREAKAGES[breakage]
    monkeypatch.setattr(f"judge_hook.{name}", replacement)
    monkeypatch.setattr("support.reliability.leftovers.GRACE_SECONDS", 0.2)
    _, problems = storm(tmp_path, model, [trial(3, **chosen)], runs=1)
    assert complaint in "\n".join(problems)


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
