"""Anchors follow their lines through real diffs."""

import pytest

from judge_hook.decisions.anchors import Anchors, Spot
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from support.samples import numbered

LINE = "    return total / (count - 1)"
CODE = f"def mean(values):\n    total = sum(values)\n    count = len(values)\n{LINE}\n"


def anchors_after(repo, files):
    repo.commit(files)
    return Anchors(range_change(Repository(repo.path), "origin/main..HEAD"))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (CODE, 4),
        (numbered(30) + CODE, 34),
        (CODE.replace("\n", "\r\n"), 4),
        (CODE.replace(LINE, "    # one less\n\n" + LINE), 6),
        (CODE.replace("(values):", "(values: list):"), 4),
        (CODE.replace("mean", "other") + CODE, 8),
        (CODE + CODE.replace("mean", "other"), 4),
        (CODE.replace("- 1)", "- 1) * 2"), None),
        (CODE.replace(LINE, "    if count:\n    " + LINE), None),
        (CODE.replace(" - 1", "") + f"def other(total, count):\n{LINE}\n", None),
    ],
)
def test_a_line_is_found_while_it_stands(repo, text, line):
    anchor = anchors_after(repo, {"a.py": CODE}).file("a.py").anchor_at(4, "count - 1", is_removed=False)
    place = anchors_after(repo, {"a.py": text}).find(anchor)
    assert (place and place.line) == line


def test_only_the_neighbours_that_the_person_saw_belong_to_the_place(repo):
    anchor = anchors_after(repo, {"a.py": CODE}).file("a.py").anchor_at(4, LINE, is_removed=False)
    later = CODE.replace("sum(values)", "max(values)") + f"def other(total, count):\n{LINE}\n"
    assert anchors_after(repo, {"a.py": later}).find(anchor).spots == {Spot(1), Spot(3), Spot(4)}


def test_a_removed_line_stands_until_it_is_put_back(repo):
    guarded = CODE.replace(LINE, "    assert count > 1\n" + LINE)
    repo.land({"a.py": guarded})
    anchor = anchors_after(repo, {"a.py": CODE}).file("a.py").anchor_at(4, "assert count", is_removed=True)
    assert Spot(5, is_removed=True) in anchors_after(repo, {"a.py": "import os\n" + CODE}).find(anchor).spots
    assert not anchors_after(repo, {"a.py": "import os\n" + guarded}).find(anchor)


def test_a_renamed_file_keeps_its_anchors(repo):
    anchor = anchors_after(repo, {"a.py": CODE}).file("a.py").anchor_at(4, LINE, is_removed=False)
    repo.land({})
    assert anchors_after(repo, {"a.py": None, "b.py": CODE}).find(anchor).path == "b.py"


def test_what_has_no_line_stands_while_the_change_holds_the_work(repo):
    anchor = anchors_after(repo, {"a.py": CODE}).of_the_work()
    assert anchors_after(repo, {"a.py": CODE + "more = 1\n", "b.py": "x = 1\n"}).find(anchor)
    assert not anchors_after(repo, {"a.py": CODE.replace("sum", "max")}).find(anchor)
    repo.land({"a.py": CODE})
    assert not anchors_after(repo, {"a.py": CODE + "more = 1\n"}).find(anchor)
