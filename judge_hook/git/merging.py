"""Redo a merge with git alone, to find the edits that its author added. Only those are judged."""

from judge_hook.core.errors import JudgeError
from judge_hook.git.repository import Repository

_NOBODY = {f"GIT_{role}_{part}": "judge" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
_BASE, _OURS, _THEIRS = "123"  # the index's stages
_CONFLICT_COUNTS = range(128)  # merge-file's exit codes, but for failure


def merged(repository: Repository, tips: list[str]) -> str:
    """Return a temporary commit that merges `tips`, conflict markers and all, or the empty tree for none."""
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
        result = repository.text("commit-tree", *arguments, environment=_NOBODY)
    return result


def merge_by_path(repository: Repository, ours: str, theirs: str) -> str:
    """Return the merged tree of two commits.

    Renames are not followed, so an edit to a renamed file is left to be judged.
    """
    index = repository.use_scratch() / "merge-index"
    index.unlink(missing_ok=True)

    def git(*arguments: str, stdin: str = "") -> str:
        return repository.text(*arguments, stdin=stdin, environment={"GIT_INDEX_FILE": str(index)})

    base = repository.text("merge-base", ours, theirs, ok=(0, 1)) or repository.empty_tree
    git("read-tree", "-i", "-m", "--aggressive", base, ours, theirs)
    unmerged: dict[str, dict[str, list[str]]] = {}
    for entry in git("ls-files", "--unmerged", "-z").split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        *mode_and_blob, stage = facts.split()
        unmerged.setdefault(path, {})[stage] = mode_and_blob
    settled = "".join(f"{_settle(repository, stages)}\t{path}\0" for path, stages in unmerged.items())
    git("update-index", "-z", "--index-info", stdin=settled)
    return git("write-tree")


def _settle(repository: Repository, stages: dict[str, list[str]]) -> str:
    """Merge a path that both sides changed, and return its mode and blob for the index."""
    mode, blob = stages.get(_OURS) or stages.get(_THEIRS) or stages[_BASE]
    are_plain_files = all(file_mode.startswith("100") for file_mode, _ in stages.values())
    if len(stages) < 3 or not are_plain_files:
        return f"{mode} {blob}"
    files = []
    for stage in (_OURS, _BASE, _THEIRS):
        _, content = stages[stage]
        file = repository.use_scratch() / f"stage-{stage}"
        file.write_bytes(repository.blob(content))
        files.append(str(file))
    try:
        text = repository.run("merge-file", "--stdout", "--quiet", *files, ok=_CONFLICT_COUNTS)
    except JudgeError:  # a binary
        return f"{mode} {blob}"
    merged_blob = repository.run("hash-object", "-w", "--stdin", stdin=text).decode().strip()
    return f"{mode} {merged_blob}"
