"""The programs that tests may run: a few of the system's, and those that `.ci/programs` installs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.repo import PROJECT

OUTER_ENVIRONMENT = dict(os.environ)  # before any test has scrubbed it
WINDOWS = sys.platform == "win32"
SCRIPTS = "Scripts" if WINDOWS else "bin"  # the folder of a virtual environment's commands

_SYSTEM_PROGRAMS = """
    git sh bash env cat dirname basename grep sed sleep touch chmod mkdir rm uname wc true false""".split()
# Never the user's own agents, which may be signed in.
_INSTALLED = (PROJECT / ".cache/programs/conda/bin", PROJECT / ".cache/programs/node_modules/.bin")


def system_path(folder):
    """A PATH with git and the shell's tools, and with no agent or model of this machine."""
    if not WINDOWS:
        for name in _SYSTEM_PROGRAMS:
            (folder / name).symlink_to(_outer_program(name))
        return str(folder)
    # Git for Windows has the tools, which need the libraries beside them and so cannot be linked.
    git = _outer_program("git")
    core = subprocess.check_output([git, "--exec-path"], env=OUTER_ENVIRONMENT, text=True)
    home = Path(core.strip()).parents[2]  # above mingw64/libexec/git-core
    folders = [home / "cmd", home / "usr/bin", Path(OUTER_ENVIRONMENT["SYSTEMROOT"], "System32")]
    return os.pathsep.join(map(str, folders))


def installed_path(folder, *names):
    """Link these installed programs into a new folder, for PATH. The test is skipped if one is missing."""
    folder.mkdir()
    for name in names:
        found = [place / name for place in _INSTALLED if (place / name).exists()]
        if not found:
            pytest.skip(f"{name} is not in .cache/programs; `.ci/programs` installs it")
        (folder / name).symlink_to(found[0])
    return str(folder)


def run_offline(test_file, program):
    """Run a file's tests where loopback is the only network. They find `program` in a variable."""
    unshare, ip = _outer_program("unshare"), _outer_program("ip")
    offline = [unshare, "-rn", "sh", "-c", '"$0" link set lo up && exec "$@"', ip]
    if not unshare or not ip or subprocess.run([*offline, "true"]).returncode:
        pytest.skip("this needs `ip` and a working `unshare -rn`")
    done = subprocess.run(
        [*offline, sys.executable, "-m", "pytest", "-q", test_file],
        cwd=PROJECT,
        env={"PATH": os.environ["PATH"], "PYTEST_OFFLINE_PROGRAM": str(program)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def _outer_program(name):
    return shutil.which(name, path=os.pathsep.join([OUTER_ENVIRONMENT["PATH"], "/sbin"]))
