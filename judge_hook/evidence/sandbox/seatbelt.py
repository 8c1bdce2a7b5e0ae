"""The sandbox on macOS: `sandbox-exec`, with a profile that denies all that it does not name."""

import json
from collections.abc import Iterable
from pathlib import Path

from judge_hook.core.process import Finished
from judge_hook.evidence.sandbox.base import PACKAGE_CACHES, Job, launcher, supervised
from judge_hook.evidence.sandbox.copying import can_link_packages, copy_build_caches, link_packages

PROGRAM = "/usr/bin/sandbox-exec"
_SYSTEM_FOLDERS = """/usr /bin /sbin /System /Library/Apple /Library/Developer /Library/Frameworks
    /Library/Java /Applications/Xcode.app /opt/homebrew /private/etc/ssl /private/var/db/timezone
    /private/var/select""".split()
# Homebrew keeps its services' settings and data in these, and the data volume holds every user's files.
_PRIVATE_SYSTEM_FOLDERS = (
    "/opt/homebrew/etc",
    "/opt/homebrew/var",
    "/usr/local/etc",
    "/usr/local/var",
    "/System/Volumes/Data",
)
# Node and Python from Homebrew do not start if they are refused these.
_PUBLIC_SETTINGS = ("/opt/homebrew/etc/openssl@3/openssl.cnf", "/usr/local/etc/openssl@3/openssl.cnf")
# macOS has no network namespace, and its loopback is the host's, so a script gets no sockets at all.
# The sysctls that list processes, their variables and the routes are left out on purpose.
_BASE_PROFILE = """\
(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.tcsm_")
  (sysctl-name "kern.argmax") (sysctl-name "kern.hostname") (sysctl-name "kern.ngroups")
  (sysctl-name "kern.secure_kernel") (sysctl-name "kern.usrstack64") (sysctl-name "kern.version")
  (sysctl-name "sysctl.proc_cputype") (sysctl-name "vm.loadavg"))
; Java and V8 ask about the processor by writing to these.
(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
; The system's own libraries make these two calls as a program starts.
(allow system-mac-syscall (mac-policy-name "vnguard")
  (require-all (mac-policy-name "Sandbox") (mac-syscall-number 67)))
(allow file-read-metadata file-test-existence)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom")
  (literal "/private/etc/localtime") (literal "/private/etc/protocols") (literal "/private/etc/services"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper"))
(allow file-read-data file-write-data (subpath "/dev/fd"))
; `deny default` covers neither an application's own services, nor two calls that alter a file opened to read.
(deny mach-lookup (xpc-service-name-prefix ""))
(deny system-fcntl (fcntl-command 80 110))
"""


class Seatbelt:
    """Runs a job in its own copy of the files, at another path than the work tree's.

    The work tree itself cannot be read, so an editable install that points there fails, and never
    runs the wrong side's code.
    """

    name = "sandbox-exec"
    stacks_layers = False

    def run(self, job: Job) -> Finished:
        """Run a job. Raises NoSandbox if `sandbox-exec` fails to start."""
        files = job.layers[0].resolve()
        folder = job.folder.resolve()
        for name in ("home", "tmp"):
            (folder / name).mkdir()
        (folder / "script").write_text(job.script + "\n", "utf-8")
        for dependency in job.dependencies:
            if can_link_packages(job, dependency):
                link_packages(job.root / dependency, files / dependency, job.root / dependency)
            else:
                _link_dependency(files, dependency, job.root)
        copy_build_caches(job, files, folder / "home")
        environment = {
            name: value.replace(str(job.root), str(files)) for name, value in job.environment.items()
        }
        environment |= {"HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")}
        writable = [files, folder, job.lasting] if job.lasting else [files, folder]
        command = [PROGRAM, "-p", profile(job, writable), *launcher(folder / "script", job.limits)]
        finished = supervised(command, files, environment, job)
        return finished._replace(output=finished.output.replace(str(files), str(job.root)))


def profile(job: Job, writable: Iterable[Path]) -> str:
    """Write a job's profile. Of two rules that match, the later holds."""
    dependencies = [job.root / dependency for dependency in job.dependencies]
    caches = [path / name for path in dependencies if path.name == "node_modules" for name in PACKAGE_CACHES]
    rules = [
        _rule("allow file-read* file-map-executable", [*map(Path, _SYSTEM_FOLDERS), *job.toolchain]),
        _rule("deny file-read-data", [*map(Path, _PRIVATE_SYSTEM_FOLDERS), job.root, *job.hidden]),
        _rule(
            "allow file-read-data file-read* file-map-executable",
            [*dependencies, *map(Path, _PUBLIC_SETTINGS)],
        ),
        _rule("deny file-read-data", [*caches, *job.hidden_in_dependencies]),
        _rule("allow file-read-data file-read* file-write* file-map-executable", writable),
    ]
    return _BASE_PROFILE + "".join(rules)


def _rule(action: str, paths: Iterable[Path]) -> str:
    """A rule for these paths. With none there is no rule, since one with no filter would match everything."""
    filters = [f"(subpath {json.dumps(str(path.resolve()), ensure_ascii=False)})" for path in paths]
    return f"({action} {' '.join(filters)})\n" if filters else ""


def _link_dependency(files: Path, dependency: str, root: Path) -> None:
    link = files / dependency
    # The change may have put a link on the way, which must not lead this write out of the copy.
    if link.parent.resolve().is_relative_to(files) and not link.is_symlink() and not link.exists():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(root / dependency)
