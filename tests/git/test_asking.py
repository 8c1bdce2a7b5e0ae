"""A question to a remote never prompts and never hangs."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest

from judge_hook.git import asking
from judge_hook.git.remotes import address
from judge_hook.git.repository import Repository


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_the_remote_names_its_refs_and_default_branch(repo):
    repo.git("push", "-q", "origin", "main:refs/tags/v1", "main:refs/pull/1/head")
    repo.git("config", "url./nowhere/.insteadOf", str(repo.path.parent))
    head = repo.git("rev-parse", "HEAD")
    listing = asking.list_refs(Repository(repo.path), f"{repo.path}.git")
    assert listing == ({"refs/heads/main": head, "refs/tags/v1": head}, "main")


def test_a_remote_that_hangs_is_given_up_and_its_ssh_is_ended(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "ssh")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    monkeypatch.setenv("GIT_SSH", script(tmp_path / "ssh", 'echo $$ > "$0.pid"; exec sleep 600'))
    monkeypatch.setattr(asking, "ASK_SECONDS", 2)
    assert asking.list_refs(Repository(repo.path), "host.invalid:project") is None
    pid = int((tmp_path / "ssh.pid").read_text())
    left = [process for process in psutil.process_iter() if process.pid == pid]
    _, alive = psutil.wait_procs(left, timeout=2)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


class WantsPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.was_asked = True
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()

    def log_message(self, *_):
        pass


def test_no_password_is_asked_for(repo, tmp_path, monkeypatch):
    prompt = script(tmp_path / "prompt", 'touch "$0.shown"')
    monkeypatch.setenv("GIT_ASKPASS", prompt)
    monkeypatch.setenv("SSH_ASKPASS", prompt)
    repo.git("config", "core.askPass", prompt)
    with HTTPServer(("127.0.0.1", 0), WantsPassword) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        listing = asking.list_refs(Repository(repo.path), f"http://127.0.0.1:{server.server_port}/project")
        server.shutdown()
    assert (listing, server.was_asked, (tmp_path / "prompt.shown").exists()) == (None, True, False)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("https://user:word@Example.com/a/b.git/", "git@example.com:a/b", True),
        ("ssh://git@example.com/a/b.git", "https://example.com/a/b", True),
        ("file:///srv/b.git", "../b.git", True),
        ("/srv/b", "/srv/b.git", False),
        ("https://example.com/a/b", "https://example.com/c/b", False),
        ("http://example.com:81/a", "http://example.com:82/a", False),
    ],
)
def test_which_urls_name_the_same_repository(one, other, is_same):
    root = Path("/srv/a")
    assert (address(one, root) == address(other, root)) == is_same
