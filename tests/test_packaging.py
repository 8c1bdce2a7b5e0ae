"""Judge installed outside the checkout: by real pre-commit from a git URL, and from a wheel."""

import os
import shlex
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.model_server import IMPROVE
from support.programs import SCRIPTS
from support.repo import PROJECT, Repo, plant_modules
from support.samples import BAD, GOOD, finds_the_bug

pytestmark = pytest.mark.slow
_SHIPPED = ("bin", "judge_hook", "prompts", "kg", "pyproject.toml", "README.md", ".pre-commit-hooks.yaml")


@pytest.fixture
def source(tmp_path, downloads, monkeypatch):
    """The project as a git repository, with no way back to this checkout."""
    monkeypatch.delenv("PYTHONPATH")
    source = Repo.create(tmp_path / "source")
    for path in filter(lambda path: path.exists(), (PROJECT / name for name in _SHIPPED)):
        if path.is_dir():
            shutil.copytree(path, source.path / path.name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(path, source.path)
    source.commit({})
    return source


def use_pre_commit(repo, source, *hook_ids):
    hooks = "".join(f"  - id: {hook_id}\n" for hook_id in hook_ids)
    revision = source.git("rev-parse", "HEAD")
    config = f"repos:\n- repo: {source.path.as_uri()}\n  rev: {revision}\n  hooks:\n{hooks}"
    repo.land({".pre-commit-config.yaml": config})
    installed = repo.run("pre-commit", "install", "--hook-type", "pre-push", "--install-hooks")
    assert installed.returncode == 0, installed.output


def test_under_real_pre_commit(repo, source, model, system_programs):
    use_pre_commit(repo, source, "judge", "judge-staged")
    without_judge = {"PATH": str(system_programs)}

    model.says(finds_the_bug)
    mark = plant_modules(repo, ["git.py", "pydantic/__init__.py"])
    repo.commit({"stats.py": BAD})
    push = repo.push(env=without_judge | {"PYTHONPATH": "."})
    assert not mark.exists()
    assert push.returncode
    assert "stats.py:2" in push.output
    command = next(line for line in push.output.split("\n") if "override accept" in line)
    assert repo.run(*shlex.split(command), env=without_judge).returncode == 0
    assert repo.push().returncode == 0

    model.says(IMPROVE)
    repo.commit({"doubt.py": GOOD})
    push = repo.push()
    assert push.returncode == 0
    assert "not accepted" in push.output

    # pre-commit alone would show Judge only the first of these.
    model.says(finds_the_bug)
    assert "beside pre-commit" in repo.judge("install").output
    for branch, text in (("a", GOOD), ("b", BAD), ("c", GOOD)):
        repo.git("switch", "-qc", branch, "main")
        repo.commit({f"{branch}.py": text})
    before = len(repo.log())
    assert repo.push("a", "b", "c").returncode
    assert sorted(outcome["task_id"] for outcome in repo.log()[before:]) == ["a", "b", "c"]
    assert repo.push("b", env={"SKIP": "judge"}).returncode == 0

    repo.run("pre-commit", "install")
    repo.write({"c.py": BAD})
    assert "The commit is blocked" in repo.run("git", "commit", "-am", "Change the mean").output


@pytest.mark.xdist_group("engine")
def test_judge_local_brings_the_engine(repo, source, tiny_model, monkeypatch):
    use_pre_commit(repo, source, "judge-local")
    monkeypatch.setenv("JUDGE_MODEL", tiny_model)
    repo.commit({"stats.py": GOOD})
    repo.push()
    first = repo.log("round")[0]
    assert first["model"] == tiny_model
    assert first["usage"]["output_tokens"] > 0


def test_from_a_wheel(repo, source, model, tmp_path, system_programs):
    source.run(sys.executable, "-m", "build", "--wheel", "--no-isolation")
    (wheel,) = (source.path / "dist").glob("*.whl")
    programs = tmp_path / "venv" / SCRIPTS
    source.run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    installed = source.run(sys.executable, "-m", "pip", "--python", programs.parent, "install", wheel)
    assert installed.returncode == 0, installed.output
    repo.run(programs / "judge-hook", "install")
    assert programs.as_posix() in (repo.path / ".git/hooks/pre-push").read_text()
    model.says(finds_the_bug)
    repo.commit({"stats.py": BAD})
    assert "stats.py:2" in repo.push().output

    mark = plant_modules(repo, ["git.py", "argparse.py"])
    assert "stats.py:2" in repo.run(programs / "judge-hook", "check", env={"PYTHONPATH": "."}).output
    plant_modules(repo, ["sitecustomize.py"])
    on_path = {"PYTHONPATH": ".", "PATH": os.pathsep.join([str(programs), system_programs])}
    assert "stats.py:2" in repo.run("git", "judge-hook", "check", env=on_path).output
    assert not mark.exists()


@pytest.fixture
def url(source):
    source.git("update-server-info")
    handler = partial(SimpleHTTPRequestHandler, directory=source.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/.git"
        server.shutdown()


def test_a_teammate_needs_only_pre_commit(repo, url, model, tmp_path, system_programs):
    """Judge is installed by pip from a git URL, and then run by a teammate's pre-commit."""
    programs = tmp_path / "venv" / SCRIPTS
    repo.run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    installed = repo.run(sys.executable, "-m", "pip", "--python", programs.parent, "install", f"git+{url}")
    assert installed.returncode == 0, installed.output
    repo.land({".pre-commit-config.yaml": "repos: []  # ours\n"})
    done = repo.run(programs / "judge-hook", "init", "--model", "openai/test", "--no-calibrate", "--workflow")
    assert done.returncode == 0, done.output
    assert f"repo: {url}" in (repo.path / ".pre-commit-config.yaml").read_text()
    repo.land({})

    repo.git("clone", "-q", f"{repo.path}.git", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert clone.git("judge-hook", "--version", env={"PATH": f"{programs}{os.pathsep}{system_programs}"})
    installed = clone.run("pre-commit", "install", "--hook-type", "pre-push", "--install-hooks")
    assert installed.returncode == 0, installed.output
    model.says(finds_the_bug)
    clone.commit({"stats.py": BAD})
    assert "stats.py:2" in clone.push(env={"PATH": str(system_programs)}).output
