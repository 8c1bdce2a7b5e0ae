"""The real action.yml and the example workflow, run by act. `.ci/act` sets this up, with loopback only.

GitHub's own actions are stand-ins from `actions/`. The locked dependencies are really installed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from support.github.site import Site
from support.github.stand_in_api import NAME
from support.model_server import IMPROVE, KEY
from support.repo import PROJECT
from support.samples import BAD, GOOD, finds_the_bug
from tests.conftest import OUTER_ENVIRONMENT

ACT = OUTER_ENVIRONMENT.get("JUDGE_TEST_ACT")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not ACT, reason="run by .ci/act")]
_SHOWN = ("outputs", "outcome", "sarif")
_SHIPPED = ("action", "judge_hook", "prompts", "kg")


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """The Action as GitHub would download it, and the cache, which outlives a run."""
    folder = tmp_path_factory.mktemp("machine")
    for name in _SHIPPED:
        shutil.copytree(PROJECT / name, folder / "judge" / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PROJECT / "action.yml", folder / "judge")
    (folder / "cache").mkdir()
    return folder


class ActSite(Site):
    def workflow(self):
        """The example, with the loopback model and a step that shows the outputs."""
        workflow = yaml.safe_load((PROJECT / "judge_hook/github/workflows/judge.yml").read_text())
        workflow["on"] = workflow.pop(True)  # YAML 1.1 reads the key as a boolean
        steps = workflow["jobs"]["judge"]["steps"]
        steps[-1]["id"] = "gate"
        steps[-1]["with"] |= {"model": "openai/test", **self.inputs}
        shown = {"OUTPUTS": "${{ toJSON(steps.gate.outputs) }}"}
        shown |= {name.upper(): f"${{{{ steps.gate.outputs.{name}-file }}}}" for name in ("outcome", "sarif")}
        script = (
            'cd "$STAND_IN_ARTIFACTS"; echo "$OUTPUTS" > outputs; cp "$OUTCOME" outcome; cp "$SARIF" sarif'
        )
        steps.append({"if": "always()", "env": shown, "run": script})
        return yaml.safe_dump(workflow)

    def execute(self, runner, name, token, secrets):
        (runner / "workflow.yml").write_text(self.workflow())
        (runner / "artifacts").mkdir()
        variables = {
            "GITHUB_REPOSITORY": NAME,
            "GITHUB_API_URL": self.server.api_url,
            "GITHUB_SERVER_URL": self.server.url,
            "STAND_IN_PYTHON": sys.executable,
            "STAND_IN_CLONE": runner / "work",
            "STAND_IN_CACHE": self.machine / "cache",
            "STAND_IN_ARTIFACTS": runner / "artifacts",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": OUTER_ENVIRONMENT["JUDGE_TEST_WHEELS"],
        }
        given = {"GITHUB_TOKEN": token}
        given |= {"JUDGE_API_KEY": KEY, "JUDGE_BASE_URL": os.environ["OPENAI_BASE_URL"]} if secrets else {}
        files = (PROJECT / "action.yml").read_text() + self.workflow()
        actions = {"org/judge@v1": self.machine / "judge"}
        for action, commit in re.findall(r"uses: actions/([\w-]+)\S*@(\w+)", files):
            actions[f"actions/{action}@{commit}"] = Path(__file__).with_name("actions") / action
        command = [ACT, name, "-e", runner / "event.json", "-W", runner / "workflow.yml"]
        command += ["-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"]
        command += ["--no-skip-checkout", "--no-cache-server", "--artifact-server-addr", "127.0.0.1"]
        for option, values in (("--env", variables), ("--secret", given), ("--local-repository", actions)):
            command += [word for key, value in values.items() for word in (option, f"{key}={value}")]
        system = {"PATH": os.defpath, "HOME": os.environ["HOME"], "ACT_DISABLE_VERSION_CHECK": "1"}
        system["PATH"] += os.pathsep + os.environ["PATH"]
        done = subprocess.run(
            command, cwd=runner / "work", env=system, capture_output=True, text=True, timeout=600
        )
        output = done.stdout + done.stderr
        print(output)
        logs = runner.glob("artifacts/judge-log-*/verdicts.jsonl")
        return SimpleNamespace(
            code=done.returncode,
            output=output,
            **{name: json.loads((runner / "artifacts" / name).read_text()) for name in _SHOWN},
            log=[json.loads(line) for path in logs for line in path.read_text().splitlines()],
        )


@pytest.fixture
def site(site, machine):
    for entry in (machine / "cache").glob("judge-replies-*"):
        shutil.rmtree(entry)
    site = ActSite(site.repo, site.server, site.folder)
    site.machine = machine
    return site


def test_accept_runs_nothing_of_the_change(site, model, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    names = ("judge_hook/__init__", "judge_hook/__main__", "sitecustomize", "pip", "venv", "json", "github")
    number = site.open_pull({f"{name}.py": trap for name in names})
    site.inputs["task"] = f'Add it"; touch {tmp_path}/ran; echo "$(touch {tmp_path}/ran)'
    run = site.judge(number)
    assert (run.code, site.status(number), (tmp_path / "ran").exists()) == (0, "success", False)
    assert run.outputs.items() >= {"verdict": "accept", "reasons": "", "average": "4.0"}.items()
    assert (run.outcome, run.sarif["runs"][0]["results"]) == (run.log[-1], [])
    assert site.inputs["task"] in model.prompts[0]


def test_reject_and_a_rerun_from_the_cache(site, model):
    model.says(finds_the_bug)
    number = site.open_pull({"stats.py": BAD})
    run = site.judge(number)
    assert (run.code, run.outputs["verdict"], site.status(number)) == (1, "reject", "failure")
    site.api.comments[number].clear()  # so that only the cache can remember
    again = site.judge(number)
    assert (again.code, again.log[-1]["usage"]["cached_calls"], len(model.requests)) == (1, 1, 1)
    assert "Main Save the environment" not in again.output


def test_escalate_then_approve_then_a_new_push(site, model):
    model.says(IMPROVE)
    number = site.open_pull()
    assert (site.judge(number).code, site.status(number)) == (0, "pending")
    assert site.api.requested[number] == ["reviewer"]
    run = site.review(number, "reviewer")
    assert (site.status(number), [entry["kind"] for entry in run.log]) == ("success", ["override"])
    site.add_commit(number, {"more.py": GOOD})
    site.judge(number)
    assert site.status(number) == "pending" and "not accepted" in site.comment(number)


def test_a_fork(site):
    number = site.open_pull(author="stranger", fork=True)
    run = site.judge(number)
    assert (run.code, run.outputs["reasons"], site.status(number)) == (1, "no_model", None)
    assert (site.say(number, "reviewer", "/judge run").code, site.status(number)) == (0, "success")


def test_dependabot_and_the_merge_queue(site, model):
    number = site.open_pull({"requirements.txt": "requests==3\n"}, author="dependabot[bot]")
    assert site.judge(number, secrets=False).outputs["reasons"] == "rules_only"
    event = site.queue_event(number)
    assert site.run("merge_group", event).outputs["reasons"] == "taken_over"
    assert (site.status(event["merge_group"]["head_sha"]), model.requests) == ("success", [])
