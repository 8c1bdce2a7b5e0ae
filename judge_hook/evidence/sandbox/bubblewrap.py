"""The sandbox on Linux: bubblewrap, in namespaces of its own."""

import os
import shlex
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from judge_hook.core.process import Finished
from judge_hook.evidence.files import write_removals
from judge_hook.evidence.sandbox.base import PACKAGE_CACHES, Job, launcher, supervised
from judge_hook.evidence.sandbox.copying import can_link_packages, copy_build_caches, link_packages

_SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")
# What programs need of /etc. The rest may hold credentials.
_SYSTEM_SETTINGS = """alternatives ld.so.cache ld.so.conf ld.so.conf.d ld-musl-* localtime timezone os-release
    mime.types protocols services ssl/certs ssl/openssl.cnf pki/ca-trust crypto-policies fonts java* perl
    python3* maven/m2.conf maven/logging""".split()
_WRITABLE = ("tmp", "home", "shm")
_OWN_FILES = "/run/judge"
_NO_CACHES = "no-caches"  # a layer that hides the caches in `node_modules`
_HOSTS = "127.0.0.1 localhost sandbox\n::1 localhost\n"


class Bubblewrap:
    """Puts one side's files at the work tree's own path, so that editable installs and links reach them.

    With `stacks_layers`, the files and the dependencies are overlays, whose writes go to one file system
    in memory of a bounded size. bubblewrap's own overlays have no bound and older versions lack them,
    so they are mounted before it starts. Without, the files are a copy and installed packages are read-only.
    """

    name = "bubblewrap"

    def __init__(
        self, program: str, stacks_layers: bool, bars_namespaces: bool, online: bool = False
    ) -> None:
        self._online = online
        self._program = program
        self.stacks_layers = stacks_layers
        self._bars_namespaces = bars_namespaces  # bubblewrap can since 0.8

    def for_setup(self) -> "Bubblewrap":
        """The same sandbox with the machine's network, in which a job writes to its one layer itself."""
        return Bubblewrap(self._program, False, self._bars_namespaces, online=True)

    def run(self, job: Job) -> Finished:
        """Run a job. Raises NoSandbox if bubblewrap fails to start."""
        _write_own_files(job)
        writes = job.folder / "writes"
        writes.mkdir()
        command = [self._program, *self._isolation(), *self._mounts(job, writes), *_process_options(job)]
        command += launcher(f"{_OWN_FILES}/script", job.limits)
        if self.stacks_layers:
            mounting = ["/bin/sh", "-ec", _mount_script(job), "sh"]
            command = ["/usr/bin/unshare", "--map-root-user", "--mount", *mounting, *command]
        else:
            for name in _WRITABLE:
                (writes / name).mkdir()
            copy_build_caches(job, job.layers[0], writes / "home")
        return supervised(command, job.folder, {"PATH": _SYSTEM_PATH}, job)

    def _isolation(self) -> list[str]:
        options = ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
        if self._online:
            options.append("--share-net")
        options += ["--cap-drop", "ALL", "--hostname", "sandbox"]
        options += ["--uid", str(os.getuid()), "--gid", str(os.getgid())]
        return [*options, "--disable-userns"] if self._bars_namespaces else options

    def _mounts(self, job: Job, writes: Path) -> list[str]:
        """List the mount options, the most general first, since later mounts cover earlier ones."""
        options = ["--proc", "/proc", "--dev", "/dev", "--bind", f"{writes}/shm", "/dev/shm"]
        options += ["--bind", f"{writes}/tmp", "/tmp"]
        options += ["--bind", str(job.home or writes / "home"), job.environment["HOME"]]
        options += _system_mounts(job.folder / "own")
        if self._online:
            options += ["--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"]
        options += _toolchain_mounts(job.toolchain)
        for path in job.hidden:
            if _is_mounted(path, job.toolchain):
                options += _cover(path)
        options += _overlay_mounts(job, writes) if self.stacks_layers else _copy_mounts(job)
        for path in job.hidden_in_dependencies:
            options += _cover(path)
        if job.lasting:
            options += ["--bind", str(job.lasting), str(job.lasting)]
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/"]


def _overlay_mounts(job: Job, writes: Path) -> list[str]:
    overlays = _overlays(job)
    options = []
    for number, place in enumerate(overlays):
        options += ["--bind", f"{writes}/{number}/merged", str(place)]
    for real in (job.root / dependency for dependency in job.dependencies):
        if real not in overlays:
            options += ["--ro-bind", str(real), str(real)]
    return options


def _copy_mounts(job: Job) -> list[str]:
    """Mount the copy and the dependencies, after making each `node_modules` a folder of links."""
    options = ["--bind", str(job.layers[0]), str(job.root)]
    for dependency in job.dependencies:
        real = place = job.root / dependency
        if can_link_packages(job, dependency):
            place = real / ".installed/node_modules"  # so named that the packages still find each other
            link_packages(real, job.layers[0] / dependency, place)
        options += ["--ro-bind", str(real), str(place)]
        for cache in PACKAGE_CACHES if real.name == "node_modules" else ():
            if (real / cache).is_dir() and not (real / cache).is_symlink():
                options += ["--tmpfs", str(place / cache), "--remount-ro", str(place / cache)]
    return options


def _overlays(job: Job) -> dict[Path, Sequence[Path]]:
    """The layers of each folder that a script may write to, by its place. The judged files come first."""
    overlays = {job.root: job.layers}
    for folder in (job.root / dependency for dependency in job.dependencies):
        if folder.is_dir():
            overlays[folder] = (
                [job.folder / _NO_CACHES, folder] if folder.name == "node_modules" else [folder]
            )
    return {**overlays, **job.build_caches}


def _write_own_files(job: Job) -> None:
    own = job.folder / "own"
    own.mkdir()
    (own / "script").write_text(job.script + "\n", "utf-8")
    (own / "hosts").write_text(_HOSTS)
    (own / "passwd").write_text(f"judge:x:{os.getuid()}:{os.getgid()}::{job.environment['HOME']}:/bin/sh\n")
    (own / "group").write_text(f"judge:x:{os.getgid()}:\n")


def _system_mounts(own: Path) -> list[str]:
    options = ["--ro-bind", str(own / "script"), f"{_OWN_FILES}/script"]
    for folder in _SYSTEM_FOLDERS:
        if os.path.islink(folder):
            options += ["--symlink", os.readlink(folder), folder]
        elif os.path.isdir(folder):
            options += ["--ro-bind", folder, folder]
    for pattern in _SYSTEM_SETTINGS:
        for path in sorted(glob(f"/etc/{pattern}")):
            options += ["--ro-bind-try", path, path]
    for name in ("hosts", "passwd", "group"):
        options += ["--ro-bind", str(own / name), f"/etc/{name}"]
    return options


def _toolchain_mounts(toolchain: Sequence[Path]) -> list[str]:
    """List the options that mount the toolchain read-only.

    A link to a program stays a link, since programs look for their other files beside the real one.
    """
    options = []
    for path in dict.fromkeys(toolchain):
        is_lone_link = path.is_symlink() and path.is_file() and not _is_mounted(path.parent, toolchain)
        if is_lone_link and _is_mounted(path.resolve(), toolchain):
            options += ["--symlink", str(path.resolve()), str(path)]
        else:
            options += ["--ro-bind-try", str(path), str(path)]
    return options


def _is_mounted(path: Path, toolchain: Sequence[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in [*map(Path, _SYSTEM_FOLDERS), *toolchain])


def _cover(path: Path) -> list[str]:
    if path.is_dir():
        return ["--tmpfs", str(path), "--remount-ro", str(path)]
    return ["--dev-bind", os.devnull, str(path)] if path.is_file() else []


def _process_options(job: Job) -> list[str]:
    options = ["--chdir", str(job.root), "--clearenv"]
    for name, value in job.environment.items():
        options += ["--setenv", name, value]
    return options


def _mount_script(job: Job) -> str:
    """A shell script that mounts the overlays under `writes`, and then runs its arguments."""
    write_removals(dict.fromkeys(PACKAGE_CACHES), job.folder / _NO_CACHES)
    stacks = dict(enumerate(_overlays(job).values()))
    folders = [f"writes/{number}/{part}" for number in stacks for part in ("upper", "work", "merged")]
    folders += [f"writes/{name}" for name in _WRITABLE]
    lines = [
        f"mount -t tmpfs -o size={job.limits.disk_bytes} tmpfs writes",
        f"mkdir -p {shlex.join(folders)}",
    ]
    for number, layers in stacks.items():
        # Links with plain names, since a comma or a colon in a path would end the mount option.
        links = [f"layer-{number}-{depth}" for depth in range(len(layers))]
        for link, layer in zip(links, layers, strict=True):
            (job.folder / link).symlink_to(layer)
        own = f"writes/{number}"
        options = f"lowerdir={':'.join(links)},upperdir={own}/upper,workdir={own}/work,userxattr"
        lines.append(f"mount -t overlay -o {options} overlay {own}/merged")
    return "\n".join([*lines, 'exec "$@"'])
