"""Which commits count as reverted or fixed, in real repositories."""

import random

import pytest

from judge_hook.git.repository import Repository
from judge_hook.harness.backtest.edits import Span, read_edits
from judge_hook.harness.backtest.hindsight import LineOwners, follow_ups, with_possible_fixes
from judge_hook.harness.backtest.history import Selection, read_past

MEAN = "def mean(values):\n    total = sum(values)\n    return total\n"
FIXED = MEAN.replace("return total", "return total / len(values)")


def blamed(repo, revisions="HEAD"):
    """Each blamed commit's title, with the evidence against it."""
    repository = Repository(repo.path)
    past = read_past(repository, Selection(revisions))
    later = follow_ups(past, read_edits(repository, with_possible_fixes(past)))
    pairs = zip(past.chosen, later, strict=True)
    return {landed.title: [one.evidence for one in found] for landed, found in pairs if found}


@pytest.mark.parametrize(
    ("message", "evidence"),
    [
        ('Revert "Add a mean (#12)"', "revert"),
        ("revert: Add a mean (#12)", "revert"),
        ("Take it out\n\nThis reverts commit {id}.", "revert"),
        ("Take it out (#13)\n\nReverts acme/app#12", "revert"),
        ("Handle empty lists\n\nFixes: {short} (a mean)", "named"),
        ("Handle empty lists\n\nA regression from #12.", "named"),
        ("Fix the crash that https://example.com/acme/app/pull/12 brought", "named"),
        ("Fix empty lists\n\nIntroduced in {short}.", "named"),
        ("Add a median, as #12 did for the mean", None),
        ("Add a median\n\nIt uses the helper introduced in #12.", None),
        ("Fix the docs of #12", None),
        ("Fix a crash, see other/project#12", None),
        ("Fix a crash (#120)", None),
        ("Fix a crash\n\n(cherry picked from commit {id})", None),
        ("Bump a library\n\n<details>\nFixes a regression in #12", None),
    ],
)
def test_what_a_later_message_says(repo, message, evidence):
    commit = repo.commit({"stats.py": MEAN}, "Add a mean (#12)")
    repo.commit({"other.py": "x = 1\n"}, message.format(id=commit, short=commit[:8]))
    assert blamed(repo) == ({"Add a mean (#12)": [evidence]} if evidence else {})


def test_a_reverted_merge_is_blamed_and_neither_its_parent_nor_a_revert_that_is_undone(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit({"stats.py": MEAN}, "wip")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge pull request #7 from dev/topic\n\nAdd a mean", "topic")
    repo.git("revert", "--no-edit", "-m", "1", "HEAD")
    repo.git("revert", "--no-edit", "HEAD")
    assert blamed(repo) == {"Add a mean": ["revert"]}


@pytest.mark.parametrize(
    ("title", "text", "is_blamed"),
    [
        ("Fix the mean", FIXED, True),
        (
            "fix(stats): no crash",
            MEAN.replace("    return", "    assert values\n    return"),
            True,
        ),
        ("Divide, for the new report", FIXED, False),
        ("Fix lint", FIXED, False),
        ("Fix the mean", MEAN.replace("    ", "\t"), False),
        ("Fix the mean", FIXED + "x = 1\n" * 200, False),
    ],
)
def test_a_later_fix_of_the_same_lines(repo, title, text, is_blamed):
    repo.commit({"stats.py": MEAN}, "Add a mean")
    repo.commit({"stats.py": text}, title)
    assert blamed(repo) == ({"Add a mean": ["same_lines"]} if is_blamed else {})


def test_lines_are_followed_through_renames_and_edits_and_past_the_range(repo):
    repo.commit({"stäts one.py": MEAN}, "Add a mean")
    repo.commit({"stäts one.py": "import math\n" + MEAN}, "Import math")
    repo.commit({"stäts one.py": None, "maths.py": "import math\n" + MEAN}, "Rename")
    repo.commit({"maths.py": "import math\n" + FIXED}, "Fix the mean")
    assert blamed(repo, "HEAD~2") == {"Add a mean": ["same_lines"]}


def test_a_fix_of_the_same_lines_much_later_is_new_work(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    repo.commit({"stats.py": MEAN}, "Add a mean")
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    repo.commit({"stats.py": FIXED}, "Fix the mean")
    assert blamed(repo) == {}


def test_each_line_has_the_owner_that_git_blame_names(repo):
    chance, lines = random.Random(1), []
    for number in range(15):
        for edit in range(3):
            start = chance.randint(0, len(lines))
            new = [f"-- a/{number} {edit} {row}\n" for row in range(chance.randint(0, 4))]
            lines[start : start + chance.randint(0, 2)] = new
        repo.commit({"query.lua": "".join(lines)})
    repository = Repository(repo.path)
    chosen, owners = read_past(repository, Selection()).chosen, LineOwners()
    for position, files in enumerate(read_edits(repository, chosen)):
        owners.apply(position, files)
    expected = [line.split()[0] for line in repo.git("blame", "-l", "query.lua").splitlines()]
    assert [chosen[owner].id for owner in owners.of("query.lua", Span(0, len(lines), 0))] == expected
