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

from judge_hook.github.workflows import GATING_WORKFLOW, SCHEDULED_WORKFLOW, workflow_files
from support.github.site import Site
from support.github.stand_in_api import NAME
from support.model_server import ACCEPT, IMPROVE, KEY, error
from support.projects import STATS, settings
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
    text = workflow_files()[GATING_WORKFLOW]

    def workflow(self):
        """The workflow's `text`, with the loopback model and a step that shows the outputs."""
        workflow = yaml.safe_load(self.text)
        workflow["on"] = workflow.pop(True)  # YAML 1.1 reads the key as a boolean
        steps = workflow["jobs"]["judge"]["steps"]
        steps[-1]["id"] = "gate"
        steps[-1]["with"] |= {"model": "openai/test", **self.inputs}
        shown = {"OUTPUTS": "${{ toJSON(steps.gate.outputs) }}"}
        shown |= {name.upper(): f"${{{{ steps.gate.outputs.{name}-file }}}}" for name in ("outcome", "sarif")}
        script = 'cd "$STAND_IN_ARTIFACTS"; echo "$OUTPUTS" > outputs\n'
        script += 'if [ -n "$OUTCOME" ]; then cp "$OUTCOME" outcome; cp "$SARIF" sarif; fi'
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
        given |= self.secrets if secrets else {}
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
            **{
                path.name: json.loads(path.read_text())
                for path in runner.glob("artifacts/*")
                if path.name in _SHOWN
            },
            log=[json.loads(line) for path in logs for line in path.read_text().splitlines()],
        )


@pytest.fixture
def site(site, machine):
    for entry in (machine / "cache").glob("judge-replies-*"):
        shutil.rmtree(entry)
    site = ActSite(site.repo, site.server, site.folder)
    site.machine = machine
    site.secrets = {"JUDGE_API_KEY": KEY, "JUDGE_BASE_URL": os.environ["OPENAI_BASE_URL"]}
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


def test_setup_and_the_tests_run_in_the_sandbox(site):
    setup = 'setup = "mkdir node_modules && touch node_modules/installed"'
    site.repo.land(STATS | settings("test -f node_modules/installed && python3 -m unittest", more=setup))
    site.inputs["model"] = "none"
    number = site.open_pull({"stats.py": BAD})
    run = site.judge(number)
    assert (run.code, run.outputs["reasons"], site.status(number)) == (1, "test-failure", "failure")


def test_the_default_branch_saves_what_setup_downloads_and_a_pull_request_starts_with_it(site):
    setup = (
        'setup = "mkdir -p ~/.cache/pip node_modules; cp ~/.cache/pip/* node_modules; cp *.py ~/.cache/pip"'
    )
    site.repo.land(settings("test -f node_modules/landed.py", more=setup))
    site.inputs["model"] = "none"
    site.push({"landed.py": GOOD})
    run = site.judge(site.open_pull())
    assert run.outcome["execution"]["tests"]["status"] == "passed"
    [saved] = (site.machine / "cache").glob("judge-downloads-*")
    assert [path.name for path in saved.rglob("*.py")] == ["landed.py"]


def test_a_fork(site):
    number = site.open_pull(author="stranger", fork=True)
    run = site.judge(number)
    assert (run.code, run.outputs["reasons"], site.status(number)) == (1, "no_model", None)
    run = site.say(number, "reviewer", "/judge run")
    assert (run.code, site.status(number), "Main Save the" in run.output) == (0, "success", False)


def test_dependabot_and_the_merge_queue(site, model):
    number = site.open_pull({"requirements.txt": "requests==3\n"}, author="dependabot[bot]")
    assert site.judge(number, secrets=False).outputs["reasons"] == "rules_only"
    event = site.queue_event(number)
    assert site.run("merge_group", event).outputs["reasons"] == "taken_over"
    assert (site.status(event["merge_group"]["head_sha"]), model.requests) == ("success", [])


def test_the_scheduled_workflow_ends_an_outage_and_calibrates(site, model):
    model.says(error(400, "out of credit"))
    number = site.open_pull()
    site.judge(number)
    assert site.labels(number) == ["judge:retry"]
    model.says(ACCEPT)
    site.text = workflow_files()[SCHEDULED_WORKFLOW]
    assert site.run("schedule", {"schedule": "23 */6 * * *"}).code == 0
    assert (site.status(number), site.own_issues()) == ("success", [])
    assert site.run("schedule", {"schedule": "47 4 * * 1"}).code == 1
    assert [issue["title"] for issue in site.own_issues()] == ["Judge: a model fails its calibration"]
    for entry in (site.machine / "cache").glob("judge-calibration-*"):
        shutil.rmtree(entry)


def test_the_released_workflow_still_works(site, model):
    site.text = Path(__file__).with_name("released").joinpath("workflow.yml").read_text()
    site.inputs["base-url"] = model.url
    model.says(error(400, "out of credit"))
    number = site.open_pull({"stats.py": BAD})
    site.judge(number)
    model.says(finds_the_bug)
    site.run("schedule", {"schedule": "23 */6 * * *"})
    assert site.status(number) == "failure"
    site.say(number, "reviewer", "/judge accept lists have two items")
    assert site.status(number) == "success"


def test_a_gateways_key_goes_nowhere_until_its_endpoint_is_set(site, model):
    site.text = workflow_files(own_endpoint=True)[GATING_WORKFLOW]
    del site.secrets["JUDGE_BASE_URL"]
    run = site.judge(site.open_pull())
    assert run.outputs["reasons"] == "no_model" and "JUDGE_BASE_URL is not set" in run.output
