"""The Action's private Python environment. Standard library only: it runs before anything is installed."""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

LOCK = Path(__file__).with_name("requirements.txt")
HOME = Path(os.environ["RUNNER_TEMP"], "judge")
FOLDER = HOME / "environment"
STORE = HOME / "store"
PATHS = sysconfig.get_paths("venv", vars={"base": FOLDER, "platbase": FOLDER})
PYTHON = Path(PATHS["scripts"], "python.exe" if os.name == "nt" else "python")
# An environment fits one lock and one interpreter.
FITS = repr([LOCK.read_bytes(), sys.version, sys.executable, platform.machine(), platform.libc_ver()])
KEY = hashlib.sha256(FITS.encode()).hexdigest()[:32]

# Anybody can start these events, and they run on the default branch, so GitHub lets them only read the cache.
READ_ONLY_EVENTS = ("issue_comment", "pull_request_target", "workflow_run")


def can_save_cache() -> bool:
    """Whether this run may write to the Actions cache."""
    mode = os.environ.get("ACTIONS_CACHE_MODE")
    if mode:
        return mode in ("write", "write-only")
    return os.environ.get("GITHUB_EVENT_NAME") not in READ_ONLY_EVENTS


def locate() -> None:
    """Say where things go, as outputs of the step."""
    (STORE / "verdicts.jsonl").unlink(missing_ok=True)  # an earlier use in this job has uploaded it
    outputs = {"folder": FOLDER, "python": PYTHON, "store": STORE, "key": KEY, "nonce": os.urandom(6).hex()}
    # A downloaded model is restored only while the settings that may name it stay the same.
    config = Path(os.environ.get("CONFIG") or ".judge.toml")
    settings = [os.environ.get("MODELS"), config.is_file() and config.read_bytes()]
    outputs["models"] = hashlib.sha256(repr(settings).encode()).hexdigest()[:32]
    # Each config has a `setup` of its own, and what that builds from source fits one kind of machine.
    machine = [str(config), sys.platform, platform.machine(), platform.libc_ver()]
    outputs["downloads"] = hashlib.sha256(repr(machine).encode()).hexdigest()[:32]
    outputs["can-save"] = str(can_save_cache()).lower()
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in outputs.items())


def install() -> None:
    """Make the environment from the lock, unless the cache has restored it."""
    stamp = FOLDER / f"complete-{KEY}"
    if not stamp.exists():
        venv.create(FOLDER, clear=True, symlinks=os.name != "nt")
        pip = [sys.executable, "-I", "-m", "pip", "--python", str(PYTHON), "install", "--quiet"]
        locked = ["--require-hashes", "--no-deps", "--only-binary", ":all:", "--requirement", str(LOCK)]
        if subprocess.run([*pip, "--disable-pip-version-check", *locked], cwd=HOME).returncode:
            sys.exit("::error::Judge could not install its dependencies; pip says why above")
        stamp.touch()
    # Judge itself runs from the Action's own folder: building it would need tools that are not locked.
    Path(PATHS["purelib"], "judge.pth").write_text(str(LOCK.resolve().parents[1]), encoding="utf-8")


if __name__ == "__main__":
    {"locate": locate, "install": install}[sys.argv[1]]()
