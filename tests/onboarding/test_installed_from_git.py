"""`init` as a user meets it: installed by pip from a git URL, and then run by a teammate's pre-commit."""

import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.repo import Repo
from support.samples import BAD, finds_the_bug
from tests.test_packaging import source  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def url(source):  # noqa: F811
    source.git("update-server-info")
    handler = partial(SimpleHTTPRequestHandler, directory=source.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/.git"
        server.shutdown()


def test_a_teammate_needs_only_pre_commit(repo, url, model, tmp_path, system_programs):
    programs = tmp_path / "venv/bin"
    repo.run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    installed = repo.run(
        sys.executable, "-m", "pip", "--python", programs / "python", "install", f"git+{url}"
    )
    assert installed.returncode == 0, installed.output
    repo.land({".pre-commit-config.yaml": "repos: []  # ours\n"})
    done = repo.run(programs / "judge-hook", "init", "--model", "openai/test", "--no-calibrate", "--workflow")
    assert done.returncode == 0, done.output
    assert f"repo: {url}" in (repo.path / ".pre-commit-config.yaml").read_text()
    repo.land({})

    repo.git("clone", "-q", f"{repo.path}.git", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert clone.git("judge-hook", "--version", env={"PATH": f"{programs}:{system_programs}"})
    installed = clone.run("pre-commit", "install", "--hook-type", "pre-push", "--install-hooks")
    assert installed.returncode == 0, installed.output
    model.says(finds_the_bug)
    clone.commit({"stats.py": BAD})
    assert "stats.py:2" in clone.push(env={"PATH": str(system_programs)}).output
