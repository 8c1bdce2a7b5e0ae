"""Made-up repositories of any size, written in one `git fast-import`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from support.repo import Repo

Files = Mapping[str, str]


def module(name: str, functions: int, step: int = 1) -> str:
    """Five lines for each function."""
    return "".join(
        f"def {name}_{n}(values, limit={n}):\n"
        f"    kept = [value for value in values if value > limit]\n"
        f"    return sum(kept) / max(len(kept), {step})\n\n\n"
        for n in range(functions)
    )


def many_files(count: int) -> dict[str, str]:
    return {f"src/area{n // 1000}/part{n // 50}/file{n}.py": module(f"work{n}", 10) for n in range(count)}


def build(path: Path, landed: Files | None, commits: Iterable[Files], checkout: bool = True) -> Repo:
    """`landed` is what the remote has; `commits` are yet to be pushed."""
    repo = Repo.create(path)
    stream = []
    for number, files in enumerate([*([landed] if landed else []), *commits], 1):
        message = "Average only the values above the limit"
        stream.append(
            f"commit refs/heads/main\nmark :{number}\ncommitter dev <dev@example.com> {number} +0000\n"
        )
        stream.append(f"data {len(message)}\n{message}\n")
        stream += [
            f"M 100644 inline {name}\ndata {len(text.encode())}\n{text}\n" for name, text in files.items()
        ]
    if landed:
        stream.append("reset refs/remotes/origin/main\nfrom :1\n")
    repo.git("fast-import", "--quiet", input="".join(stream))
    if landed:  # the remote borrows the objects, which is quicker than a push
        remote = Path(repo.git("remote", "get-url", "origin"))
        (remote / "objects/info/alternates").write_text(f"{repo.path / '.git/objects'}\n")
        repo.git("-C", str(remote), "update-ref", "refs/heads/main", repo.git("rev-parse", "origin/main"))
    if checkout:
        repo.git("reset", "-q", "--hard")
    return repo


def small_push(path: Path, others: Files | None = None) -> Repo:
    landed = {**(others or {}), "README.md": "# Statistics\n", "src/stats.py": module("mean", 20)}
    edited = module("mean", 20).replace("value > limit", "value >= limit", 1)
    return build(path, landed, [{"src/stats.py": edited}], checkout=not others)


def new_modules(lines: int, step: int = 1) -> dict[str, str]:
    """Make files of at most 200 lines each, with this many lines in all."""
    functions = min(lines // 5, 40)
    count = lines // 5 // functions
    return {f"src/new{n}.py": module(f"new{n}", functions, step) for n in range(count)}


def large_push(path: Path, lines: int) -> Repo:
    return build(path, {"README.md": "# Statistics\n"}, [new_modules(lines)])


def push_input(repo: Repo) -> str:
    """What git would tell the pre-push hook."""
    remote = repo.run("git", "rev-parse", "-q", "--verify", "origin/main").stdout.strip() or "0" * 40
    return f"refs/heads/main {repo.git('rev-parse', 'main')} refs/heads/main {remote}\n"
