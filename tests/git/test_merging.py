"""The merge that stands in for `git merge-tree` on git before 2.38."""

from judge_hook.git.merging import merge_by_path
from judge_hook.git.repository import GitTree, Repository

LINES = "".join(f"line {n}\n" for n in range(20))


def merge(repo, base, ours, theirs):
    repo.commit(base)
    start = repo.git("rev-parse", "HEAD")
    our_tip = repo.commit(ours)
    repo.git("reset", "-q", "--hard", start)
    their_tip = repo.commit(theirs)
    repository = Repository(repo.path)
    tree = GitTree(repository, merge_by_path(repository, our_tip, their_tip))
    assert repo.git("status", "--porcelain") == ""
    return {path: tree.read(path).decode() for path in tree.paths() if path != "README.md"}


def test_edits_from_both_sides_are_joined(repo):
    ours = {"设 计.txt": LINES.replace("line 2\n", "ours\n"), "mine.txt": "a\n"}
    theirs = {"设 计.txt": LINES.replace("line 17\n", "theirs\n"), "gone.txt": None, "new.txt": "b\n"}
    assert merge(repo, {"设 计.txt": LINES, "gone.txt": "c\n"}, ours, theirs) == {
        "设 计.txt": LINES.replace("line 2\n", "ours\n").replace("line 17\n", "theirs\n"),
        "mine.txt": "a\n",
        "new.txt": "b\n",
    }


def test_a_conflict_holds_both_sides(repo):
    text = merge(repo, {"a.txt": "old\n"}, {"a.txt": "ours\n"}, {"a.txt": "theirs\n"})["a.txt"]
    assert [line for line in text.splitlines() if line.isalpha()] == ["ours", "theirs"]


def test_what_cannot_be_joined_is_taken_from_one_side(repo):
    base = {"data.bin": "\0old", "edited.txt": "old\n"}
    ours = {"data.bin": "\0ours", "edited.txt": None, "twin.txt": "ours\n", "place": "a file\n"}
    theirs = {"data.bin": "\0theirs", "edited.txt": "new\n", "twin.txt": "theirs\n", "place/in.txt": "b\n"}
    assert merge(repo, base, ours, theirs) == {
        "data.bin": "\0ours",
        "edited.txt": "new\n",
        "twin.txt": "ours\n",
        "place/in.txt": "b\n",
    }
