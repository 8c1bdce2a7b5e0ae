"""What code makes of a reproducer, in the real sandbox and through the real command."""

import pytest

from judge_hook.config.run import RunConfig
from judge_hook.evidence.opening import open_runs
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from support.model_server import ACCEPT, IMPROVE
from support.replies import asks, finds
from support.samples import BAD, BUG, GOOD

SHOWS_IT = "python -c 'import stats; print(stats.mean([1, 3])); exit(stats.mean([1, 3]) != 2)'"
SETTINGS = 'exclude = ["private/"]\n[run]\n'


@pytest.fixture
def project(repo, sandbox):
    repo.land({"src/stats.py": GOOD, "private/plan.txt": "CONFIDENTIAL", ".judge.toml": SETTINGS})
    repo.commit({"src/stats.py": BAD})
    return repo


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (SHOWS_IT, ("reproduced", None)),
        (f"{SHOWS_IT} >/dev/null 2>&1", ("reproduced", None)),
        ("python -c 'import stats; stats.mean([1, 3])'", ("not_shown", None)),
        ("python -c 'import stats; stats.median([1])'", ("unproven", "fails_on_both")),
        ("! grep -n -e '- 1' src/stats.py", ("unproven", "only_reads")),
        ("python -c \"assert '- 1' not in open('src/stats.py').read()\"", ("unproven", "only_reads")),
        ("no-such-program", ("unproven", "cannot_run")),
    ],
)
def test_what_a_script_shows(project, script, expected):
    repository = Repository(project.path)
    runs = open_runs(range_change(repository, "HEAD"), RunConfig(), [], repository.store, None)
    proof = runs.scripts.reproduce(script, 60)
    assert (proof.status, proof.why) == expected


def test_a_reproduced_defect_rejects_with_both_outputs(project, model):
    model.says(IMPROVE, finds(BUG, reproducer=SHOWS_IT))
    outcome = project.check()
    assert (outcome["verdict"], outcome["reasons"]) == ("reject", ["reproduced"])
    proof = outcome["rounds"][1]["improvements"][0]["proof"]
    assert proof["base"] == {"exit_code": 0, "output": "2.0\n"}
    assert (proof["head"]["exit_code"], proof["head"]["output"][:4]) == (1, "4.0\n")


def test_a_models_script_never_sees_an_excluded_path(project, model):
    model.says(
        IMPROVE, asks({"tool": "run", "script": "cat private/*; grep -r CONFID . /run /tmp; ls src"}), ACCEPT
    )
    project.check()
    assert "stats.py" in model.requests[-1]["messages"][-1]["content"]
    assert "CONFIDENTIAL" not in model.prompts[-1]


def test_nothing_runs_unless_the_default_branch_says_so(repo, sandbox, model):
    repo.land({"stats.py": GOOD})
    repo.commit({"stats.py": BAD, ".judge.toml": "[run]\n"})
    model.says(IMPROVE, finds(BUG, reproducer=SHOWS_IT))
    assert repo.check()["rounds"][1]["improvements"][0]["proof"] is None
