"""Recognise failures that the sandbox or this machine may have caused. These never block."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from posixpath import dirname, join, normpath

from judge_hook.core.change import LFS_POINTER
from judge_hook.evidence.dependencies import lies_in
from judge_hook.evidence.reproducers import tree_id
from judge_hook.evidence.runners.report import Failure
from judge_hook.evidence.suite.fit import Fit
from judge_hook.evidence.suite.nearest import is_code
from judge_hook.evidence.suite.session import Session

_SIGNS = {
    "it needs a service or the network": (
        r"(?i:connection ?refused)|ECONNREFUSED|Connect(?:ion)?Error\b|ConnectException|Connect call failed",
        r"(?i:(?:could not|can't|cannot|failed to|unable to) (?:connect|establish a new connection))",
        r"(?i:network ?(?:is )?unreachable)|ENETUNREACH|dial (?:tcp|udp|unix)|fetch failed|URLError",
        r"ENOTFOUND|EAI_AGAIN|getaddrinfo|gaierror|name resolution|Name or service not known|nodename nor",
        r"no such host|UnknownHost|[Cc]ould not (?:resolve|translate) host|failed to lookup address",
        r"Is the server running|ServerSelection|[Dd]ocker (?:daemon|environment)|DockerException",
        r"(?:open|connect to) (?:X )?display|Missing X server",
    ),
    "its dependencies are not all on this machine": (
        r"GOPROXY=off|GOTOOLCHAIN=local|inconsistent vendoring",
        r"offline mode|--offline|ENOTCACHED|[Nn]etwork .*disabled|no matching package named",
        r"Could not (?:resolve (?:all|dependenc)|transfer artifact|find gem|install Gradle)",
        r"dependencies could not be resolved|toolchain .* is not installed|requires rustc",
        r"Executable doesn't exist|PackageNotFoundError|DistributionNotFound|cannot open shared object",
    ),
    "it ran out of time": (
        r"(?i:timed out|timeout of \d+|deadline ?exceeded)|ETIMEDOUT",
        r"TimeoutE(?:rror|xpired|xception)|Failed: Timeout|testTimeoutFailure",
    ),
    "it needs what the sandbox does not allow": (
        r"[Rr]ead-only file system|EROFS|[Oo]peration not permitted|EPERM",
        r"[Nn]o space left|ENOSPC|File too large|out of memory|\bKilled\b|signal: killed",
        r"[Aa]ddress already in use|EADDRINUSE|Inappropriate ioctl|/dev/tty|unsupported locale",
    ),
    "it needs git's history, or files in LFS": (
        r"[Nn]ot a git repository|InvalidGitRepository|Command '\[.git., .*non-zero exit status 128",
        r"git-lfs\.github\.com|unable to detect version",
    ),
    "it needs a variable that the sandbox does not set": (
        r"KeyError: '[A-Z][A-Z0-9]*_[A-Z0-9_]+'|(?i:env(?:ironment)? var)|\bNotPresent\b",
    ),
}
_MISSING_PROGRAM = (
    r"(?:sh|script): (?:line )?(?:\d+: )?([\w.+-]+): (?:command )?not found",
    r"(?:make(?:\[\d+\])?|env): \W?([\w.+-]+)\W?: No such file",
    r"spawn(?:Sync)? ([\w.+-]+) ENOENT",
    r'exec: "([\w.+-]+)": executable',
    r"No such file or directory: '([\w+-]+)'",
    r'Cannot run program "([\w.+-]+)"',
)
_VARIABLE = r"(?:\benv\.|(?i:env\w*|env::\w+)(?:\.get)?[(\[][\"']|KeyError: ')([A-Z][A-Z0-9_]+)\b"
_SYSTEM_PATHS = ("/usr", "/bin", "/lib", "/dev", "/proc", "/etc/hosts", "/etc/passwd")
_SET_BY_THE_SHELL = ("PWD", "OLDPWD", "SHLVL")
_PATH = r"(?<![\w./~-])[\w~./@-]{2,200}"
_QUOTED_PATH = r"(?<=[\"'`])[\w~./@-]{2,200}(?=[\"'`])"
_MISSING_FILE = (
    r"(?im)^.*(?:no such file|ENOENT|not ?found|not exist|cannot find|can't open|unable to open).*"
)
_COMPILED = (".c", ".h", ".cc", ".cpp", ".hpp", ".rs", ".pyx", ".pxd")
_OUTPUT_CHARS = 20_000
_MOST_PATHS = 2000


class Causes:
    """Works out why a test failed, from its output and from the lines that the change adds."""

    def __init__(self, session: Session) -> None:
        self._workspace = session.workspace
        self._change = session.change
        self._head = session.sides.head
        self._root = session.workspace.root
        self._fit = Fit(session.workspace, session.change, session.sides)

    def of(self, failure: Failure) -> str:
        """Name what the sandbox may lack for this test; empty if nothing points to that."""
        output = failure.output
        if len(output) > _OUTPUT_CHARS:
            output = f"{output[: _OUTPUT_CHARS // 2]}\n{output[-_OUTPUT_CHARS // 2 :]}"
        said = _without_source(output)
        signs = (cause for cause, patterns in _SIGNS.items() if re.search("|".join(patterns), said))
        return (
            next(signs, "")
            or self._hidden_file(said, dirname(failure.file))
            or self._missing_program(said)
            or self._fit.misfit(output)
            or self._hidden_variable(output)
            or self._of_the_change
        )

    @cached_property
    def _of_the_change(self) -> str:
        """Name something that the change starts to use and the sandbox lacks; empty if there is nothing.

        Code often does without such a thing silently, so the output would not show it.
        """
        if any(file.skipped == LFS_POINTER for file in self._change.files):
            return "the change has files in LFS, and a run sees only their pointers"
        changed = {file.path for file in self._change.files}
        has_extension = any(path.endswith(".so") for path in self._workspace.environment.dependencies)
        if has_extension and any(path.endswith(_COMPILED) for path in changed):
            return "a compiled extension was built in the work tree, perhaps from other source"
        if absent := changed.intersection(self._absent_submodules):
            return f"this clone lacks the commit of the submodule {min(absent)}"
        for file in filter(lambda file: is_code(file.path), self._change.judged):
            names = set(re.findall(_QUOTED_PATH, file.added_text)) - set(
                re.findall(_QUOTED_PATH, file.removed_text)
            )
            paths = sorted(name for name in names if re.search(r"[./]", name))
            if cause := self._first_hidden(paths, dirname(file.path)) or self._hidden_variable(
                file.added_text
            ):
                return cause
        return ""

    def _hidden_file(self, said: str, folder: str) -> str:
        lines = "\n".join(re.findall(_MISSING_FILE, said))
        modules = [name.replace(".", "/") for name in re.findall(r"No module named '([\w.]+)'", said)]
        names = [name.rstrip(".") for name in re.findall(_PATH, lines) if re.search(r"[./]\w", name)]
        names += re.findall(_QUOTED_PATH, lines)
        names += [
            f"{source}{name}{end}" for name in modules for source in ("", "src/") for end in ("", ".py")
        ]
        names += [
            f"{name}{suffix}" for name in names if name.startswith(".") for suffix in (".js", ".ts", ".json")
        ]
        return self._first_hidden(names, folder)

    def _first_hidden(self, names: list[str], folder: str) -> str:
        for name in list(dict.fromkeys(names))[:_MOST_PATHS]:
            if name.startswith(("/", "~/")):
                if self._is_closed(Path(name).expanduser()):
                    return f"it needs {name}; `git config --global --add judge.runPath` opens a path"
                continue
            for path in dict.fromkeys([normpath(name), normpath(join(folder, name))]):
                if self._is_left_out(path):
                    return f"it needs {path}, which is not committed; `paths` in [run] adds a path to runs"
        return ""

    def _is_closed(self, path: Path) -> bool:
        """Whether a path outside the repository is on this machine, and not in the sandbox."""
        if len(path.parts) < 3 or path == Path.home():  # "/home" is more likely a route
            return False
        opened = [*self._workspace.environment.toolchain, *map(Path, _SYSTEM_PATHS)]
        return os.path.exists(path) and not any(path.is_relative_to(folder) for folder in opened)

    def _is_left_out(self, path: str) -> bool:
        """Whether a file is in the work tree, or would be in a submodule, and a run does not get it.

        A file that the author has only forgotten to add is no excuse: the pushed commit lacks it too.
        """
        if _lies_in_any(path, self._absent_submodules) or _lies_in_any(path, [".git"]):
            return True
        if path.startswith("..") or not os.path.exists(self._root / path):
            return False
        if _lies_in_any(path, self._workspace.environment.dependencies):
            return False
        content = self._head.read(path)
        if content is not None:
            return content.startswith(b"version https://git-lfs")
        return _lies_in_any(path, self._ignored)

    def _missing_program(self, said: str) -> str:
        """Name a program that the output says is missing, unless the change removed a file of that name.

        A program's name has no folder, so only such a removal is known to be the change's fault.
        """
        removed = {Path(file.old_path).name for file in self._change.files if file.status != "modified"}
        names = [name for pattern in _MISSING_PROGRAM for name in re.findall(pattern, said)]
        missing = [name for name in names if name not in removed]
        return f"it needs the program {missing[0]}" if missing else ""

    def _hidden_variable(self, text: str) -> str:
        given = {*self._workspace.environment.variables, *_SET_BY_THE_SHELL}
        hidden = [name for name in re.findall(_VARIABLE, text) if name in os.environ and name not in given]
        return (
            f"it needs ${hidden[0]}; `git config --global --add judge.runEnv` passes it on" if hidden else ""
        )

    @cached_property
    def _absent_submodules(self) -> list[str]:
        return [one.path for one in self._workspace.submodules(tree_id(self._head)) if not one.repository]

    @cached_property
    def _ignored(self) -> list[str]:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listing = self._workspace.repository.text("ls-files", *options)
        return [path.rstrip("/") for path in listing.split("\0") if path]


def _without_source(output: str) -> str:
    """Drop the code that a runner quotes, and its advice: neither says anything of the cause."""
    python = r'^(?: *File ".*", line \d+.*|\S+:\d+: in .*)\n(?:    .*\n)*'
    javascript = r"^ *>? *\d+ ?\|.*\n"
    advice = r"^note: .*RUST_BACKTRACE.*\n"
    return re.sub(f"(?m){python}|{javascript}|{advice}", "", f"{output}\n")


def _lies_in_any(path: str, folders: Iterable[str]) -> bool:
    return any(lies_in(path, folder) for folder in folders)
