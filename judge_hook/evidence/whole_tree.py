"""Write all files of a tree. Git does that on every core, and several times as fast as Python."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from judge_hook.core.errors import JudgeError
from judge_hook.evidence.files import edits_between, write_files
from judge_hook.git.repository import Repository
from judge_hook.git.runner import Git
from judge_hook.store.files import remove_tree

# These outrank the tree's own attributes, so that each file gets the stored bytes.
_NO_CONVERSION = "* -text -filter -ident !eol !working-tree-encoding\n"
_ONLY_OWN_SETTINGS = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "HOME": os.devnull,  # for a git that is too old for the variable above
    "XDG_CONFIG_HOME": os.devnull,
    "GIT_CONFIG_PARAMETERS": "'checkout.workers=0'",  # one for each core
    "GIT_CONFIG_COUNT": "0",
}


def write_tree(repository: Repository, tree: str, folder: Path) -> None:
    """Write a tree's files into an empty folder, with no filter, hook or attribute applied."""
    try:
        _check_out(repository, tree, folder)
    except JudgeError:  # git refuses one of the paths, or a partial clone has yet to fetch some files
        remove_tree(folder)
        folder.mkdir()
        write_files(repository, edits_between(repository, repository.empty_tree, tree), folder)


def _check_out(repository: Repository, tree: str, folder: Path) -> None:
    """Check the tree out from a new repository, which shares nothing with the real one but its objects."""
    wanted = ("--path-format=absolute", "--git-path", "objects", f"{tree}^{{tree}}")
    objects, _, tree_id = repository.text("rev-parse", *wanted).rpartition("\n")
    with TemporaryDirectory(prefix="git-", dir=folder.parent) as git_dir:
        _make_repository(Path(git_dir), repository.object_format)
        places = {
            "GIT_DIR": git_dir,
            "GIT_COMMON_DIR": git_dir,
            "GIT_INDEX_FILE": f"{git_dir}/index",
            "GIT_OBJECT_DIRECTORY": objects,
            "GIT_WORK_TREE": str(folder),
        }
        git = Git(folder, _ONLY_OWN_SETTINGS | places)
        git.run("read-tree", tree_id)
        git.run("checkout-index", "--all")


def _make_repository(git_dir: Path, object_format: str) -> None:
    """Write the least that git takes for a repository. `git init` would also write among the objects."""
    (git_dir / "refs").mkdir()
    (git_dir / "info").mkdir()
    (git_dir / "info/attributes").write_text(_NO_CONVERSION)
    (git_dir / "HEAD").write_text("ref: refs/heads/none\n")
    config = f"[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {object_format}\n"
    (git_dir / "config").write_text(config)
