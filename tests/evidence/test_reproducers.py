"""What code makes of a reproducer, in the real sandbox and through the real command."""

import pytest

from judge_hook.config.run import RunConfig
from judge_hook.evidence.opening import open_runs
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from support.model_server import ACCEPT, IMPROVE
from support.passwords import ALPHABETS, passwords
from support.replies import asks, finds
from support.repo import Repo
from support.samples import BAD, BUG, GOOD
from support.tokens import github_token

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


def scripts_of(repo, exclude=(), **settings):
    repository = Repository(repo.path)
    change = range_change(repository, "HEAD")
    return open_runs(change, RunConfig(**settings), exclude, repository.store, None).scripts


def test_a_script_whose_result_varies_proves_nothing(project):
    """Two runs end alike by a chance of 1 in 100, so one of three scripts is enough."""
    scripts = scripts_of(project)
    tries = (f"python -c 'import stats, random; exit(random.randint(1, 100))' # {one}" for one in range(3))
    proofs = (scripts.reproduce(script, 60) for script in tries)
    assert any((proof.status, proof.why) == ("unproven", "varies") for proof in proofs)


def test_an_excluded_file_in_a_folder_that_paths_adds_is_hidden(project):
    files = {"data/open.txt": "open\n", "data/deep/fine.txt": "fine\n", "data/deep/own.key": "CONFIDENTIAL"}
    project.write(files | {"data/private/plan.txt": "CONFIDENTIAL"})
    (project.path / "data/link").symlink_to("deep/own.key")
    scripts = scripts_of(project, ["private/", "*.key"], paths=["data"])
    assert scripts.on_head("find -L data -type f | sort | xargs cat", 60).output == "fine\nopen\n"


def test_each_side_gets_its_own_commit_of_a_submodule_without_excluded_paths(project, tmp_path, monkeypatch):
    library = Repo.create(tmp_path / "library")
    library.commit({"version": "one\n", "private/plan.txt": "CONFIDENTIAL"})
    project.git("submodule", "-q", "add", str(library.path), "vendor/library")
    project.commit({})
    inner = Repo(project.path / "vendor/library")
    inner.commit({"version": "two\n"})
    project.commit({})
    inner.write({"version": "uncommitted\n"})
    monkeypatch.setenv("GIT_DIR", str(project.path / ".git"))  # as in a hook
    script = "find vendor -type f | xargs -r cat"
    base, head = scripts_of(project, ["private/"]).compare(script, 60)
    assert (base.output, head.output) == ("one\n", "two\n")
    project.git("submodule", "-q", "deinit", "--force", "--all")
    assert scripts_of(project).on_head(script, 60).output == ""


def test_a_password_that_a_script_prints_bare_is_masked(project, model):
    generated = passwords(1, ALPHABETS["with !@#$%^&*"], lengths=(18,))[0]
    settings = f'DB_PASSWORD = "{generated}"\nMAIL_PASSWORD = "Winter2031!"\nTAG = "build2031"\n'
    project.commit({"src/conf.py": settings})
    script = "python -c 'import conf; print(conf.DB_PASSWORD); print([conf.MAIL_PASSWORD]); print(conf.TAG)'"
    model.says(IMPROVE, asks({"tool": "run", "script": script}), ACCEPT)
    project.check()
    result = model.requests[-1]["messages"][-1]["content"]
    assert "[masked password]\n['[masked password]']\nbuild2031" in result


LOGS_IN = """python - <<'END'
import stats
password = "Tr0ub4dor&3xyz"
address = "postgres://user:s3cretPassw0rd@localhost/db"
print(len(password), len(address))
exit(stats.mean([len(password), len(address)]) != 28.5)
END"""


def test_a_dummy_password_stays_in_a_script_also_from_the_cache_and_in_a_replay(project, model):
    shown = finds(BUG, reproducer=LOGS_IN)
    model.says(IMPROVE, asks({"tool": "run", "script": LOGS_IN}), shown)
    outcome = project.check()
    assert outcome["reasons"] == ["reproduced"]
    assert "exit 0\n14 43" in model.requests[-1]["messages"][-1]["content"]
    (project.path / ".git/judge/verdicts.jsonl").unlink()
    assert (project.check()["reasons"], len(model.requests)) == (["reproduced"], 3)
    project.write({"src/stats.py": GOOD})
    assert project.judge("replay").returncode == 0


def test_a_token_in_a_script_is_masked_and_the_script_then_refutes_nothing(project, model):
    token = github_token()
    model.says(IMPROVE, finds(BUG, reproducer=f"test '{token}' != {token[:4]}"))
    outcome = project.check()
    proof = outcome["rounds"][1]["improvements"][0]["proof"]
    assert (proof["status"], proof["why"]) == ("unproven", "cannot_run")
    assert token not in project.stored()
