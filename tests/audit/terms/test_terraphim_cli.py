import json
import os
import sys
from pathlib import Path

import pytest

from judge_hook import Case, judge
from judge_hook.audit.terms import terraphim_cli
from support.model_server import verdict
from support.samples import BAD, BUG
from support.tokens import github_token

CASE = Case(input="Add the mean", model_output=BAD)
REJECT = verdict(1, quote=BUG, issue="mean([2]) divides by zero and is laggy")


@pytest.fixture
def terraphim(tmp_path, monkeypatch):
    """Switches terraphim-cli on, and installs a stand-in that runs this code and records its arguments."""

    def install(code, folder=tmp_path / "bin"):
        folder.mkdir(exist_ok=True)
        program = folder / "terraphim-cli"
        record = f"json.dump(sys.argv[1:], open({str(tmp_path / 'called')!r}, 'w'))"
        program.write_text(f"#!{sys.executable} -S\nimport json, sys, time\n{record}\n{code}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    Path(".judge.toml").write_text("[terms]\nterraphim = true\n")
    return install


def prints(**answer):
    return f"print({json.dumps(answer)!r})"


def test_terraphim_adds_whole_words_and_sees_no_secret(model, cli, terraphim):
    matches = [{"term": "laggy", "normalized": "speed"}, {"term": "lag", "normalized": "delay"}]
    terraphim(prints(matches=matches, terms=matches))
    model.says(REJECT)
    assert judge(CASE).rounds[0].terms == ["judge-semantic", "judge-semantic:edge case", "speed"]
    cli("kg", "find", "--", f"--laggy {github_token()}")
    command, text, *options = json.loads(Path("called").read_text())
    assert (command, options) == ("find", ["--format", "json"])
    assert text.startswith("laggy [masked")
    assert "delay\n  lag\n" in cli("kg", "thesaurus").out


@pytest.mark.parametrize(
    ("code", "note"),
    [
        (prints(error="no role") + "; sys.exit(1)", "failed: no role"),
        ("print('hello')", "no answer"),
        (prints(matches=[{"term": 1}]), "no answer"),
        ("time.sleep(30)", "did not answer"),
    ],
)
def test_a_failing_terraphim_leaves_the_verdict_and_the_built_in_terms(
    model, monkeypatch, terraphim, code, note
):
    terraphim(code)
    if "sleep" in code:
        monkeypatch.setattr(terraphim_cli, "TIME_LIMIT", 0.2)
    model.says(REJECT)
    outcome = judge(CASE)
    assert (outcome.verdict, outcome.rounds[0].terms[0]) == ("reject", "judge-semantic")
    assert note in outcome.notes[0]


def test_terraphim_runs_only_if_switched_on_and_installed_outside_the_work(model, tmp_path, terraphim):
    terraphim(prints(matches=[]), Path("tools"))
    assert judge(CASE).notes == []
    terraphim(prints(matches=[]))
    Path(".judge.toml").unlink()
    assert judge(CASE).notes == []
    assert not Path("called").exists()
