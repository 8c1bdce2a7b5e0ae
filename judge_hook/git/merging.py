"""What git alone would make of a merge, so that only what a person or an agent added to it is judged."""

import os

from judge_hook.core.errors import JudgeError
from judge_hook.git.repository import Repository

_NOBODY = {f"GIT_{role}_{part}": "judge" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
_BASE, _OURS, _THEIRS = "123"  # the index's stages
_CONFLICT_COUNTS = range(128)  # merge-file's exit codes, but for failure


def merged(repository: Repository, tips: list[str]) -> str:
    """A commit that merges `tips`, conflict markers and all; the empty tree if there are none."""
    if len(tips) > 1:
        independent = repository.text("merge-base", "--independent", *tips).split()
        tips = [tip for tip in tips if tip in independent]
    result = tips[0] if tips else repository.empty_tree
    for tip in tips[1:]:
        repository.use_scratch()
        try:
            options = ("--write-tree", "--no-messages", "--allow-unrelated-histories")
            tree = repository.text("merge-tree", *options, result, tip, ok=(0, 1)).split()[0]
        except JudgeError:  # git before 2.38, as in Ubuntu 22.04
            tree = merge_by_path(repository, result, tip)
        arguments = ("--no-gpg-sign", "-m", "base", "-p", result, "-p", tip, tree)
        result = repository.run("commit-tree", *arguments, environment=_NOBODY).decode().strip()
    return result


def merge_by_path(repository: Repository, ours: str, theirs: str) -> str:
    """The merged tree. Renames are not followed, so an edit to a renamed file is left to be judged."""
    index = repository.use_scratch() / "merge-index"
    index.unlink(missing_ok=True)

    def git(*arguments: str, stdin: str = "") -> str:
        environment = {"GIT_INDEX_FILE": str(index)}
        return os.fsdecode(repository.run(*arguments, stdin=os.fsencode(stdin), environment=environment))

    base = repository.text("merge-base", ours, theirs, ok=(0, 1)) or repository.empty_tree
    git("read-tree", "-i", "-m", "--aggressive", base, ours, theirs)
    unmerged: dict[str, dict[str, list[str]]] = {}
    for entry in git("ls-files", "--unmerged", "-z").split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        *mode_and_blob, stage = facts.split()
        unmerged.setdefault(path, {})[stage] = mode_and_blob
    settled = "".join(f"{_settle(repository, stages)}\t{path}\0" for path, stages in unmerged.items())
    git("update-index", "-z", "--index-info", stdin=settled)
    return git("write-tree").strip()


def _settle(repository: Repository, stages: dict[str, list[str]]) -> str:
    """The mode and blob for a path that both sides changed."""
    mode, blob = stages.get(_OURS) or stages.get(_THEIRS) or stages[_BASE]
    if len(stages) < 3 or not all(one.startswith("100") for one, _ in stages.values()):
        return f"{mode} {blob}"
    files = [repository.use_scratch() / f"stage-{stage}" for stage in (_OURS, _BASE, _THEIRS)]
    for file in files:
        file.write_bytes(repository.blob(stages[file.name[-1]][1]))
    try:
        text = repository.run("merge-file", "--stdout", "--quiet", *map(str, files), ok=_CONFLICT_COUNTS)
    except JudgeError:  # a binary
        return f"{mode} {blob}"
    return f"{mode} {repository.run('hash-object', '-w', '--stdin', stdin=text).decode().strip()}"
