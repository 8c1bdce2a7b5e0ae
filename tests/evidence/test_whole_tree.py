"""A whole tree is written as git stores it, whatever the repository's settings say."""

import os

import pytest

from judge_hook.evidence import whole_tree
from judge_hook.git.repository import Repository
from support.repo import Repo

STORED = b"one $Id$\ntwo\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_git_converts_nothing_and_starts_no_program(tmp_path, folder, monkeypatch, object_format):
    (tmp_path / "own").mkdir()
    repo = Repo.create(tmp_path / "own/project", f"--object-format={object_format}")
    repo.write({"run": "#!/bin/sh\n"})
    (repo.path / "run").chmod(0o755)
    (repo.path / "link").symlink_to("a/text")
    repo.commit({"a/text": STORED.decode(), "a/wide": STORED.decode()})
    attributes = "text eol=crlf ident filter=own\nwide working-tree-encoding=UTF-16\n"
    blob = repo.git("hash-object", "-w", "--stdin", input=attributes)
    repo.git("update-index", "--add", "--cacheinfo", f"100644,{blob},a/.gitattributes")
    tree = repo.git("write-tree")
    index = (repo.path / ".git/index").read_bytes()
    repo.git("config", "--global", "filter.own.smudge", f"touch {tmp_path}/ran")
    repo.git("config", "--global", "core.symlinks", "false")
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.path / ".git/index"))  # as in a hook
    monkeypatch.delattr(whole_tree, "write_files")  # so that only git can have written them

    whole_tree.write_tree(Repository(repo.path), tree, folder)
    assert (folder / "a/text").read_bytes() == (folder / "a/wide").read_bytes() == STORED
    assert os.access(folder / "run", os.X_OK) and os.readlink(folder / "link") == "a/text"
    assert (repo.path / ".git/index").read_bytes() == index
    assert not (tmp_path / "ran").exists() and not list(tmp_path.glob("git-*"))


def test_paths_that_git_refuses_are_left_out(repo, folder):
    blob = repo.git("hash-object", "-w", "--stdin", input="text")
    inner = repo.git("mktree", input=f"100644 blob {blob}\tescaped\n")
    entries = f"040000 tree {inner}\t..\n040000 tree {inner}\t.git\n100644 blob {blob}\tplain\n"
    whole_tree.write_tree(Repository(repo.path), repo.git("mktree", input=entries), folder)
    assert os.listdir(folder) == ["plain"] and not (folder.parent / "escaped").exists()
