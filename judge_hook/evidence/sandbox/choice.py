"""Choose this machine's sandbox. One is used only after it has passed its trial here."""

import os
import platform
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from judge_hook import __version__
from judge_hook.core.hashing import hash_of
from judge_hook.core.programs import find_program
from judge_hook.evidence.sandbox import seatbelt
from judge_hook.evidence.sandbox.base import NoSandbox, Sandbox
from judge_hook.evidence.sandbox.bubblewrap import Bubblewrap
from judge_hook.evidence.scratch import Scratch
from judge_hook.store.cache import Cache

_INSTALL_COMMANDS = {
    "apt-get": "sudo apt-get install bubblewrap",
    "dnf": "sudo dnf install bubblewrap",
    "pacman": "sudo pacman -S bubblewrap",
    "zypper": "sudo zypper install bubblewrap",
    "apk": "sudo apk add bubblewrap",
}
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_FIX = (
    "sudo apt-get install apparmor-profiles && sudo apparmor_parser -r "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
)


def trusted_sandbox(trials: Cache, scratch: Scratch) -> Sandbox:
    """Return the best sandbox that passes its trial. Raises NoSandbox.

    A pass is remembered until the sandbox's program, the kernel or Judge changes.
    """
    program = _program()
    status = os.stat(program)
    machine = [platform.node(), platform.release(), os.getuid(), __version__]
    key = hash_of("sandbox", program, status.st_mtime_ns, status.st_size, machine)
    candidates = _candidates(program)
    remembered = trials.get(key)
    if remembered in candidates:
        return candidates[remembered]
    name = _first_to_pass(candidates, _worth_trying(list(candidates), program), scratch)
    trials.put(key, name)
    return candidates[name]


def is_stopped_by_apparmor() -> bool:
    """Whether only programs with an AppArmor profile may make namespaces, as on Ubuntu 24.04."""
    return _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1"


def _program() -> str:
    if sys.platform == "darwin" and os.path.exists(seatbelt.PROGRAM):
        return seatbelt.PROGRAM
    if sys.platform != "linux":
        raise NoSandbox("Judge has no sandbox for this system; on Windows, work under WSL", "wsl --install")
    program = find_program("bwrap")
    if not program:
        commands = (command for manager, command in _INSTALL_COMMANDS.items() if find_program(manager))
        raise NoSandbox("bubblewrap is not installed", next(commands, _INSTALL_COMMANDS["apt-get"]))
    return program


def _candidates(program: str) -> dict[str, Sandbox]:
    """The ways to set the program up, the best first."""
    if program == seatbelt.PROGRAM:
        return {"copy": seatbelt.Seatbelt()}
    return {
        "overlay": Bubblewrap(program, stacks_layers=True, bars_namespaces=True),
        "copy": Bubblewrap(program, stacks_layers=False, bars_namespaces=True),
        "old overlay": Bubblewrap(program, stacks_layers=True, bars_namespaces=False),
        "old copy": Bubblewrap(program, stacks_layers=False, bars_namespaces=False),
    }


def _worth_trying(names: Sequence[str], program: str) -> Sequence[str]:
    if program == seatbelt.PROGRAM:
        return names
    usage = subprocess.run([program, "--help"], capture_output=True, env={}).stdout
    return names[:2] if b"--disable-userns" in usage else names[2:]


def _first_to_pass(candidates: dict[str, Sandbox], names: Sequence[str], scratch: Scratch) -> str:
    from judge_hook.evidence.sandbox.trial import put_on_trial

    failure = ""
    for name in names:
        try:
            with scratch.folder() as folder:
                put_on_trial(candidates[name], folder)
        except NoSandbox as error:
            failure = str(error)
        else:
            return name
    if is_stopped_by_apparmor():
        raise NoSandbox(f"AppArmor stops bubblewrap ({failure})", _APPARMOR_FIX)
    raise NoSandbox(f"the sandbox does not work here ({failure})")
