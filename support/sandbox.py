"""Whether this machine can run the tests that need a sandbox."""

import os
import shutil
import sys

import pytest

BUBBLEWRAP = shutil.which("bwrap") if sys.platform == "linux" else None
IS_REQUIRED = sys.platform == "linux" and bool(os.environ.get("CI"))


def put_on_path(folder, monkeypatch):
    """Add bubblewrap to the scrubbed PATH, or skip the test."""
    if not BUBBLEWRAP:
        (pytest.fail if IS_REQUIRED else pytest.skip)("needs Linux with bubblewrap installed")
    (folder / "bwrap").symlink_to(BUBBLEWRAP)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{folder}")
