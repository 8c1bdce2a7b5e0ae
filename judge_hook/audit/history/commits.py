"""What git knows about the commits that were judged."""

import re
from collections.abc import Iterable

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Masked, Record
from judge_hook.git.repository import Repository

_EVERYWHERE = ("--all", "--reflog")  # a rejected commit is often amended away
_FIELDS = "%x00%H%x00%aN%x00%aE%x00%s%x00"


class Commit(Record):
    """A judged commit's id, author and subject."""

    id: str
    author: Masked
    email: Masked
    subject: Masked


def describe_commits(repository: Repository | None, ids: Iterable[str | None]) -> dict[str, Commit]:
    """Look commits up by their ids. Those that this clone lacks are left out."""
    listed = "".join(f"{one}\n" for one in ids if one and re.fullmatch("[0-9a-f]{40,64}", one))
    if not repository or not listed:
        return {}
    options = ("--no-walk", "--ignore-missing", "--missing=allow-any", "--encoding=UTF-8", "--stdin")
    output = repository.run("rev-list", *options, f"--format={_FIELDS}", stdin=listed.encode())
    commits = {}
    for fields in re.findall("\0(.*?)\0(.*?)\0(.*?)\0(.*?)\0", output.decode(errors="replace"), re.S):
        commit_id, author, email, subject = fields
        commits[commit_id] = Commit(id=commit_id, author=author, email=email, subject=subject)
    return commits


def select_commits(repository: Repository | None, revisions: str | None, author: str | None) -> set[str]:
    """List the commits in a range, or in all of this clone, whose author's name or address holds `author`."""
    if not repository:
        raise JudgeError("a range and --author need a git repository, and this folder is in none")
    options = ["--fixed-strings", "--regexp-ignore-case", f"--author={author}"] if author else []
    where = ["--end-of-options", revisions, "--"] if revisions else _EVERYWHERE
    return set(repository.text("rev-list", *options, *where).split())


def descendants(repository: Repository, commit: str) -> set[str]:
    """List the commits in this clone that descend from `commit`."""
    return set(repository.text("rev-list", "--ancestry-path", *_EVERYWHERE, f"^{commit}").split())
