"""`make demo`, as a newcomer sees it."""

import subprocess
import sys
from pathlib import Path

import pytest


def scenes():
    command = [sys.executable, "-m", "demo"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(done.stdout.splitlines()) < 50
    return done.stdout.split("\n== ")[1:]


def test_a_false_claim_is_blocked_and_its_fix_goes_through(sandbox, monkeypatch):
    monkeypatch.delenv("JUDGE_MODEL", raising=False)
    claim, fix = scenes()
    assert "1 != 1.5" in claim and "The push was blocked." in claim
    assert "accepted" in fix.lower() and "The push went through." in fix


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs a program for its sandbox")
def test_without_a_sandbox_it_shows_a_leak_and_names_the_command(monkeypatch):
    monkeypatch.delenv("JUDGE_MODEL", raising=False)
    leak, fix = scenes()
    assert "secret" in leak and "The push was blocked." in leak
    assert "The push went through." in fix
    assert "To get one, run: sudo " in fix
