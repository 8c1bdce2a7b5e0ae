"""Locators follow their lines through real diffs."""

import pytest

from judge_hook.decisions.locators import Locators, Spot
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from support.samples import numbered

LINE = "    return total / (count - 1)"
CODE = f"def mean(values):\n    total = sum(values)\n    count = len(values)\n{LINE}\n"


def locators_after(repo, files):
    repo.commit(files)
    return Locators(range_change(Repository(repo.path), "origin/main..HEAD"))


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
    locator = locators_after(repo, {"a.py": CODE}).file("a.py").locator_at(4, "count - 1", is_removed=False)
    place = locators_after(repo, {"a.py": text}).find(locator)
    assert (place and place.line) == line


def test_only_the_neighbours_that_the_person_saw_belong_to_the_place(repo):
    locator = locators_after(repo, {"a.py": CODE}).file("a.py").locator_at(4, LINE, is_removed=False)
    later = CODE.replace("sum(values)", "max(values)") + f"def other(total, count):\n{LINE}\n"
    assert locators_after(repo, {"a.py": later}).find(locator).spots == {Spot(1), Spot(3), Spot(4)}


def test_a_removed_line_stands_until_it_is_put_back(repo):
    guarded = CODE.replace(LINE, "    assert count > 1\n" + LINE)
    repo.land({"a.py": guarded})
    locator = locators_after(repo, {"a.py": CODE}).file("a.py").locator_at(4, "assert count", is_removed=True)
    assert (
        Spot(5, is_removed=True) in locators_after(repo, {"a.py": "import os\n" + CODE}).find(locator).spots
    )
    assert not locators_after(repo, {"a.py": "import os\n" + guarded}).find(locator)


def test_a_renamed_file_keeps_its_locators(repo):
    locator = locators_after(repo, {"a.py": CODE}).file("a.py").locator_at(4, LINE, is_removed=False)
    repo.land({})
    assert locators_after(repo, {"a.py": None, "b.py": CODE}).find(locator).path == "b.py"


def test_what_has_no_line_stands_while_the_change_holds_the_work(repo):
    locator = locators_after(repo, {"a.py": CODE}).of_the_work()
    assert locators_after(repo, {"a.py": CODE + "more = 1\n", "b.py": "x = 1\n"}).find(locator)
    assert not locators_after(repo, {"a.py": CODE.replace("sum", "max")}).find(locator)
    repo.land({"a.py": CODE})
    assert not locators_after(repo, {"a.py": CODE + "more = 1\n"}).find(locator)
