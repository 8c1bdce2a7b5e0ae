"""Runs `offline_checks.py` for each real program, where loopback is the only network."""

import os
import shutil
import subprocess
import sys

import pytest

from support.repo import PROJECT
from tests.conftest import OUTER_ENVIRONMENT

INSTALLED = PROJECT / ".cache/programs/node_modules/.bin"  # never the user's own, which may be signed in


@pytest.mark.slow
@pytest.mark.parametrize("name", ["opencode", "claude", "codex"])
def test_the_real_program(name, tmp_path):
    if not (INSTALLED / name).exists():
        pytest.skip(f"{name} is not installed in .cache/programs; docs/providers.md has the command")
    tools = {
        one: shutil.which(one, path=f"{OUTER_ENVIRONMENT['PATH']}:/sbin") for one in ("unshare", "ip", "node")
    }
    offline = [tools["unshare"], "-rn", "sh", "-c", '"$0" link set lo up && exec "$@"', tools["ip"]]
    if not all(tools.values()) or subprocess.run([*offline, "true"]).returncode:
        pytest.skip("this needs node, `ip` and a working `unshare -rn`")
    (tmp_path / name).symlink_to(INSTALLED / name)
    (tmp_path / "node").symlink_to(tools["node"])
    done = subprocess.run(
        [*offline, sys.executable, "-m", "pytest", "-q", "tests/providers/offline_checks.py"],
        cwd=PROJECT,
        env={"PATH": os.environ["PATH"], "PYTEST_OFFLINE_PROGRAM": str(tmp_path / name)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
