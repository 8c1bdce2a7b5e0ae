"""Failures that the sandbox or the machine causes are notes, even of tests that passed at the base."""

import json
from pathlib import Path

import pytest

from support.projects import STATS, about_tests, judged, settings, suite
from support.samples import BAD, GOOD

pytestmark = pytest.mark.usefixtures("sandbox")
NO_STATIC_CHECK = '[rules]\noff = ["broken-reference"]'


def using(line):
    return {
        "stats.py": f"import os, socket, subprocess\n\n\n{GOOD.replace('    return', f'    {line}; return')}"
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (
            "own = socket.socket(); own.bind(('127.0.0.1', 0)); socket.create_connection(own.getsockname())",
            "a service",
        ),
        ("open('local/' + 'weights.json')", "local/weights.json, which is not committed"),
        ("assert os.path.exists('local/weights.json')", "local/weights.json, which is not committed"),
        ("open(os.path.expanduser('~/' + '.statsrc'))", "~/.statsrc"),
        ("import generated", "generated.py, which is not committed"),
        ("assert os.getenv('REGION')", "$REGION"),
        ("subprocess.run(['no-such-converter'])", "the program no-such-converter"),
        ("subprocess.run(['sleep', '9'], timeout=0.01)", "ran out of time"),
        ("subprocess.run(['git', 'describe'], check=True)", "git's history"),
    ],
)
def test_what_the_sandbox_lacks_does_not_block(repo, monkeypatch, line, cause):
    repo.land(STATS | {".gitignore": "local/\ngenerated.py\n"} | settings(more=NO_STATIC_CHECK))
    repo.write({"local/weights.json": "{}", "generated.py": ""})
    Path.home().joinpath(".statsrc").write_text("")
    monkeypatch.setenv("REGION", "north")
    repo.commit(using(line))
    outcome = judged(repo)
    [note] = about_tests(outcome)
    assert outcome.verdict == "accept"
    assert cause in note


def test_a_suite_that_cannot_load_in_the_sandbox_counts_as_not_run(repo):
    repo.land(STATS | {".gitignore": "generated.py\n"} | settings(more=f"required = true\n{NO_STATIC_CHECK}"))
    repo.write({"generated.py": ""})
    repo.commit({"stats.py": f"import generated\n{GOOD}"})
    outcome = judged(repo)
    assert outcome.reasons == ["not_run"]
    assert any(note.startswith("not run: ") and "`paths` in [run]" in note for note in outcome.notes)


def test_a_file_that_was_never_added_is_the_changes_fault(repo):
    repo.land(STATS | settings())
    repo.commit(using("open('weights.json').close()"))
    repo.write({"weights.json": "{}"})
    assert judged(repo).verdict == "reject"


def test_words_in_the_tests_own_code_are_no_excuse(repo):
    check = "self.assertEqual(mean([1, 3]), 2)  # even if the connection timed out"
    repo.land(STATS | {"test_stats.py": suite(check)} | settings())
    repo.commit({"stats.py": BAD})
    assert judged(repo).verdict == "reject"


def package_json(version):
    return json.dumps({"dependencies": {"pad": version}})


def lock_file(version):
    entry = {"version": version, "integrity": f"sha512-{version}"}
    return json.dumps({"packages": {"node_modules/pad": entry}})


@pytest.mark.parametrize(
    ("before", "change", "verdict"),
    [
        ({}, {"requirements.txt": "pytest>=999\n"}, "accept"),
        ({}, {"requirements.txt": "pytest>=1\n"}, "reject"),
        ({}, {"pyproject.toml": '[project]\ndependencies = ["not-installed"]\n'}, "accept"),
        ({"pyproject.toml": '[dependency-groups]\ndocs = ["not-installed"]\n'}, {}, "reject"),
        ({"package.json": package_json("^1.0.0")}, {"package.json": package_json("^2.0.0")}, "accept"),
        ({"package.json": package_json("^1.0.0")}, {"package.json": package_json("^1.1.0")}, "reject"),
        ({"package-lock.json": lock_file("1.2.0")}, {"package-lock.json": lock_file("1.3.0")}, "accept"),
        ({"package-lock.json": lock_file("1.1.0")}, {"package-lock.json": lock_file("1.2.0")}, "reject"),
        ({"Gemfile.lock": "one\n"}, {"Gemfile.lock": "two\n"}, "accept"),
    ],
)
def test_a_failure_blocks_only_if_what_is_installed_fits_the_change(repo, before, change, verdict):
    rules = '[rules]\noff = ["sensitive", "lock-file"]'
    repo.land(STATS | {".gitignore": "node_modules/\n"} | before | settings(more=rules))
    repo.write({"node_modules/pad/package.json": '{"version": "1.2.0"}'})
    repo.commit({"stats.py": BAD} | change)
    outcome = judged(repo)
    assert outcome.verdict == verdict, outcome.findings


@pytest.mark.parametrize(
    ("requirement", "module"),
    [("Imaging-Library", "IL"), ("not-installed", "not_installed"), ("pytest>=999", "pytest")],
)
def test_an_old_misfit_counts_once_the_change_imports_it(repo, requirement, module):
    repo.land(STATS | {"requirements.txt": f"{requirement}\n"} | settings(more=NO_STATIC_CHECK))
    repo.commit({"stats.py": f"import {module}\n{BAD}"})
    outcome = judged(repo)
    assert outcome.verdict == "accept"
    assert "fails in the sandbox" in about_tests(outcome)[0]
