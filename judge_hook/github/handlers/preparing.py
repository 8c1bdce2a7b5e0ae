"""Get the runner ready to run a change: install the sandbox, and then the project's dependencies."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from judge_hook.config.run import RunConfig
from judge_hook.core.programs import find_program
from judge_hook.evidence.environment import Installed
from judge_hook.evidence.installing import install
from judge_hook.evidence.known_secrets import KnownSecrets
from judge_hook.evidence.reproducers import tree_id
from judge_hook.evidence.sandbox.base import NoSandbox, SetupFailed
from judge_hook.evidence.sandbox.bubblewrap import Bubblewrap
from judge_hook.evidence.sandbox.choice import is_stopped_by_apparmor, trusted_sandbox
from judge_hook.evidence.scratch import Scratch
from judge_hook.git.repository import GitTree
from judge_hook.secrets.masking import mask
from judge_hook.store.cache import Cache

DOWNLOADS = "downloads"  # the folder of the store that the Action restores for `setup`
_ROOT_SECONDS = 120
_SHOWN_CHARS = 2000


def prepare(head: GitTree, config: RunConfig, store: Path, warnings: list[str]) -> Installed | None:
    """Set up the sandbox, and run the configured `setup` to install the project's dependencies.

    Returns what was installed, or None if there is no `setup`. Raises NoSandbox or SetupFailed.
    """
    if sys.platform == "linux":
        _install_sandbox()
        sandbox = trusted_sandbox(Cache(store), Scratch())
    else:
        sandbox = None
    if not isinstance(sandbox, Bubblewrap):
        raise NoSandbox("the Action runs code only on Linux runners")
    if not config.setup:
        return None
    online = sandbox.for_setup()
    try:
        return install(head.repository, tree_id(head), config, online, store / "setup", store / DOWNLOADS)
    except SetupFailed as failure:
        warnings.append(f"{failure.why}:\n{_last_lines(KnownSecrets([head]).mask(mask(failure.output)))}")
        raise


def _last_lines(output: str) -> str:
    if len(output) <= _SHOWN_CHARS:
        return output
    end = output[-_SHOWN_CHARS:]
    return end.partition("\n")[2] or end


def _install_sandbox() -> None:
    """Install bubblewrap and, on a GitHub-hosted runner, lift AppArmor's restriction on user namespaces.

    It does only what sudo allows without a password. The sandbox's trial then says what is still missing.
    """
    if not find_program("bwrap") and find_program("apt-get"):
        installing = ("apt-get", "install", "--yes", "--no-install-recommends", "bubblewrap")
        if not _as_root(*installing):
            _as_root("apt-get", "update")
            _as_root(*installing)
    # The switch holds for the whole machine, so it is turned only on one that ends with the job.
    if os.environ.get("RUNNER_ENVIRONMENT") == "github-hosted" and is_stopped_by_apparmor():
        _as_root("sysctl", "--write", "kernel.apparmor_restrict_unprivileged_userns=0")


def _as_root(*command: str) -> bool:
    """Run a command through sudo, without the job's secrets, and say whether it succeeded."""
    sudo = find_program("sudo")
    if not sudo:
        return False
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            [sudo, "--non-interactive", *command],
            cwd="/",
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_ROOT_SECONDS,
        )
        return done.returncode == 0
    return False
