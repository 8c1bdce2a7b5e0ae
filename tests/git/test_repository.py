"""Searching the files of a commit."""

from support.changes import change_of


def test_a_search_finds_each_file_once_whatever_its_name_and_folder():
    names = ["a", "a.py", "abcd.py", "bcde.py", "Abcd.py", "é1234.py", "名前名前.py", "[abc].py"]
    paths = [f"{folder}{name}" for folder in ("", "abcdefg/", "bcdefgh/x/") for name in names]
    tree = change_of({"other.py": "needles"}, dict.fromkeys(paths, "needle")).after
    assert tree.grep(["needle"]) == sorted(paths)
    assert tree.grep(["needle"], ["*.py"]) == sorted(path for path in paths if path.endswith(".py"))
    assert tree.grep(["needle"], ["*.py"], whole=False)[0] == "Abcd.py"
    assert tree.grep(["nothing"]) == []
