"""Tell where a shallow clone's history is cut off."""

from judge_hook.git.repository import Repository

FETCH_MORE = "run `git fetch --unshallow`"


def cut_off_commits(repository: Repository) -> frozenset[str]:
    """Return the commits whose parents this clone lacks. Git shows them as root commits."""
    try:
        boundary = (repository.common_dir / "shallow").read_text("ascii").split()
    except FileNotFoundError:
        return frozenset()
    return frozenset(commit for commit in boundary if has_parent(repository, commit))


def has_parent(repository: Repository, commit: str) -> bool:
    """Whether a commit names a parent, whether or not the clone holds it."""
    found = repository.object(commit)
    return found is not None and b"\nparent " in found.data.partition(b"\n\n")[0]
