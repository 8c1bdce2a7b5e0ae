"""The Action runs a change: the sandbox's installation, `setup`, forks, rebases and replays."""

import json
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from judge_hook.evidence import installing
from support.model_server import IMPROVE
from support.projects import CHECKS_MEAN, STATS, settings, suite
from support.replies import finds
from support.samples import BAD, BUG, GOOD
from support.sandbox import use_programs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the Action runs code only on Linux")
HARMLESS = {"stats.py": f"{GOOD}\n\nLIMIT = 1\n"}


@pytest.fixture
def wheel(tmp_path):
    """The address of a package on a loopback server."""
    name = "helper-1-py3-none-any.whl"
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("helper.py", "")
        archive.writestr("helper-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: helper\nVersion: 1\n")
        archive.writestr("helper-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("helper-1.dist-info/RECORD", "")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{name}"
        server.shutdown()


def with_setup(site, command, more="", files=STATS):
    site.repo.land(files | settings(top="", more=f"setup = '''{command}'''\n{more}"))


def test_the_tests_run_with_what_setup_has_downloaded(site, sandbox, wheel):
    tests = {"test_stats.py": suite(CHECKS_MEAN, imports="import helper\nfrom stats import mean")}
    command = f"python -m venv .venv && .venv/bin/pip install --no-index {wheel}"
    with_setup(site, command, files=STATS | tests)
    number = site.open_pull({"stats.py": BAD})
    run = site.judge(number)
    assert run.outputs["reasons"] == "test-failure" and "4.0 != 2" in site.comment(number)
    assert not (run.work / ".venv").exists()


def test_the_tests_run_with_what_maven_has_downloaded(site, sandbox, wheel, tmp_path, monkeypatch):
    use_programs(["mvn", "java"], monkeypatch)
    (Path.home() / ".m2/repository").mkdir(parents=True)  # the runner's own, which setup cannot write to
    parent = "<groupId>acme</groupId><artifactId>parent</artifactId><version>1</version>"
    pom = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"
    (tmp_path / "acme/parent/1").mkdir(parents=True)
    (tmp_path / "acme/parent/1/parent-1.pom").write_text(pom.format(parent))
    server = f"<repository><id>central</id><url>{wheel.rpartition('/')[0]}</url></repository>"
    own = f"<parent>{parent}</parent><artifactId>app</artifactId><repositories>{server}</repositories>"
    config = settings("mvn --offline validate", more='setup = "mvn validate"')
    site.repo.land({"pom.xml": pom.format(own)} | config)
    run = site.judge(site.open_pull(HARMLESS))
    assert run.log[-1]["execution"]["tests"]["status"] == "passed"


def test_a_failed_setup_is_shown_and_had_nothing_of_the_runners(site, sandbox, tmp_path):
    with_setup(site, f"touch {tmp_path}/left; env | cut -d= -f1; ls -A; exit 7")
    number = site.open_pull({"stats.py": BAD})
    run = site.judge(number)
    (warning,) = [line for line in run.output.splitlines() if "setup exited with 7:%0A" in line]
    assert "stats.py" in warning and "NO_COLOR" in warning
    assert not any(word in warning for word in ("GITHUB_", "OPENAI_", "JUDGE_", ".git"))
    assert site.status(number) == "success" and "setup exited with 7" in site.comment(number)
    assert not (tmp_path / "left").exists()


def test_setup_gets_the_runners_proxy_and_certificates_but_no_login_or_key(
    site, sandbox, tmp_path, monkeypatch
):
    (tmp_path / "ca.pem").write_text("our own authority")
    (tmp_path / "both.pem").write_text("PRIVATE KEY")
    monkeypatch.setenv("PIP_CERT", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(tmp_path / "both.pem"))
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:mine@127.0.0.1:1")
    shows = 'echo "$(cat "$PIP_CERT"),$NODE_EXTRA_CA_CERTS,$https_proxy,$HTTPS_PROXY,"'
    with_setup(site, f"seq -f 'line %g of many' 500; {shows}; exit 7")
    output = site.judge(site.open_pull(HARMLESS)).output
    assert "our own authority,,http://127.0.0.1:1,," in output and "exited with 7:%0Aline " in output


def test_a_slow_setup_escalates_if_a_run_is_required(site, sandbox, monkeypatch):
    monkeypatch.setattr(installing, "LIMITS", installing.LIMITS._replace(seconds=0.2))
    with_setup(site, "sleep 60", "required = true")
    run = site.judge(site.open_pull(HARMLESS))
    assert (run.outputs["verdict"], run.outputs["reasons"]) == ("escalate", "not_run")


def test_a_link_that_setup_leaves_opens_nothing(site, sandbox, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/key").touch()
    tests = {"test_stats.py": suite("assert not os.path.exists('node_modules/key')", imports="import os")}
    with_setup(site, f"ln -s {tmp_path}/private node_modules", files=STATS | tests)
    run = site.judge(site.open_pull(HARMLESS))
    assert run.log[-1]["execution"]["tests"]["status"] == "passed"


def test_a_forks_code_is_never_run(site, sandbox):
    with_setup(site, "exit 7")
    number = site.open_pull({"stats.py": BAD}, author="stranger", fork=True)
    runs = [site.judge(number), site.say(number, "reviewer", "/judge run")]
    site.rebase(number)
    runs.append(site.judge(number))
    assert all("never run" in run.summary and "setup exited" not in run.output for run in runs)


def test_a_rebase_runs_the_tests_again_and_asks_no_model(site, sandbox, model):
    site.repo.land({"stats.py": GOOD, "test_stats.py": suite("pass")} | settings(top=""))
    number = site.open_pull({"stats.py": BAD})
    assert site.judge(number).outputs["verdict"] == "accept"
    model.requests.clear()
    site.rebase(number, {"test_stats.py": STATS["test_stats.py"]})
    assert (site.judge(number).outputs["reasons"], model.requests) == ("test-failure", [])


def test_a_new_push_first_replays_the_reproducers(site, sandbox, model):
    site.configure("[run]\n", **{"stats.py": GOOD})
    number = site.open_pull({"stats.py": BAD})
    model.says(IMPROVE, finds(BUG, reproducer="python -c 'import stats; exit(stats.mean([1, 3]) != 2)'"))
    site.judge(number)
    model.requests.clear()
    site.add_commit(number, {"NEWS.md": "Mended\n"})
    assert (site.judge(number).outputs["reasons"], model.requests) == ("reproduced", [])


def test_the_sandbox_is_installed_only_for_run_and_a_refusal_blocks_nothing(site, tmp_path, monkeypatch):
    asked = tmp_path / "asked"
    sudo = tmp_path / "sudo"
    sudo.write_text(f'#!/bin/sh\necho "$@$GITHUB_TOKEN" >> {asked}\nexit 1\n')
    sudo.chmod(0o755)
    programs = {"sudo": str(sudo), "apt-get": "apt-get"}
    monkeypatch.setattr("judge_hook.github.handlers.preparing.find_program", programs.get)
    monkeypatch.setattr("judge_hook.github.handlers.preparing.is_stopped_by_apparmor", lambda: True)
    number = site.open_pull()
    site.judge(number)
    assert not asked.exists()
    site.configure("[run]\n")
    site.judge(number)
    assert "bubblewrap\n" in asked.read_text() and "sysctl" not in asked.read_text()
    assert site.status(number) == "success" and "bubblewrap is not installed" in site.comment(number)
    monkeypatch.setenv("RUNNER_ENVIRONMENT", "github-hosted")
    site.say(number, "reviewer", "/judge run")
    assert asked.read_text().endswith("apparmor_restrict_unprivileged_userns=0\n")


def test_other_systems_run_nothing(site, sandbox, monkeypatch):
    monkeypatch.setattr(
        "judge_hook.github.handlers.preparing.sys", type("System", (), {"platform": "darwin"})
    )
    with_setup(site, "true")
    number = site.open_pull({"stats.py": BAD})
    assert site.judge(number).code == 0 and "only on Linux runners" in site.comment(number)


@pytest.mark.parametrize(
    ("files", "decision", "state"),
    [({"stats.py": BAD}, "accept", "success"), (HARMLESS, "reject", "failure")],
)
def test_a_decision_survives_a_rebase_that_runs_the_tests_again(site, sandbox, model, files, decision, state):
    site.repo.land(STATS | settings(top=""))
    number = site.open_pull(files)
    site.judge(number)
    assert site.status(number) != state
    site.say(number, "reviewer", f"/judge {decision} we have talked it over")
    model.requests.clear()
    site.rebase(number, {"test_more.py": suite("pass")})
    run = site.judge(number)
    assert (site.status(number), model.requests) == (state, [])
    tests = json.loads(Path(run.outputs["outcome-file"]).read_text())["execution"]["tests"]
    assert tests["passed"] + tests["failed"] == 2
