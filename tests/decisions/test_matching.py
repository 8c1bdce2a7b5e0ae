"""What a round counts as once its accepted defects are set aside."""

import pytest

from judge_hook.core.records import Defect, Locator, Proof, Requirement, Round, Waiver
from judge_hook.decisions.locators import Place, Spot
from judge_hook.decisions.matching import InForce, set_aside

SEEN = Defect(quote="x // y", issue="drops the last page", found_in="change", path="a.py", line=5)
SHOWN = {"reproducer": "python t.py", "proof": Proof(status="reproduced")}


def like(**fields):
    return SEEN.model_copy(update=fields)


def counted(*defects, unmet=(), **of_waiver):
    fields = {"id": SEEN.id, "path": "a.py", "words": SEEN.issue, "who": "ann", "reason": "meant"}
    waiver = Waiver(**fields | of_waiver, locator=Locator(path="a.py", code="pages = x // y"))
    standing = InForce(waiver, Place("a.py", 5, frozenset({Spot(4), Spot(5)})))
    requirements = [Requirement(text=text, met=False) for text in unmet]
    round_ = Round(model="m", mode="deep", verdict="reject", improvements=defects, requirements=requirements)
    return set_aside(round_, [standing]).verdict


@pytest.mark.parametrize(
    ("verdict", "defects"),
    [
        ("accept", [SEEN]),
        ("accept", [like(line=4, quote="def pages", issue="the last page is dropped")]),
        ("accept", [like(issue=f"[{SEEN.id}] off by one")]),
        ("accept", [like(found_in=None, path=None, line=None)]),
        ("accept", [SEEN, like(issue="a poor name", severity="minor")]),
        ("improve", [SEEN, Defect(issue="it leaks")]),
        ("improve", [SEEN, like(issue="it leaks", proof=Proof(status="not_shown"))]),
        ("reject", []),
        ("reject", [like(line=6)]),
        ("reject", [like(path="b.py")]),
        ("reject", [like(line=6, issue=f"[{SEEN.id}] off by one")]),
        ("reject", [like(issue=f"Unlike [{SEEN.id}], y may be zero")]),
        ("reject", [SEEN, like(issue="y may be zero")]),
        ("reject", [like(severity="minor")]),
    ],
)
def test_a_round_counts_by_what_is_left(verdict, defects):
    assert counted(*defects) == verdict


def test_the_same_reproducer_is_the_same_defect():
    script = like(**SHOWN).script_hash
    assert counted(like(issue="off by one", **SHOWN), script=script) == "accept"
    assert counted(like(issue="off by one", **SHOWN | {"reproducer": "true"}), script=script) == "reject"


def test_an_unmet_requirement_counts_unless_the_person_saw_it():
    assert counted(SEEN, unmet=["add a median"]) == "improve"
    assert counted(SEEN, unmet=["keep the last page"]) == "accept"


def test_a_defect_whose_words_were_held_back_is_known_by_its_quote():
    assert counted(like(issue="off by one"), words="") == "accept"
    assert counted(like(line=4, quote="def pages"), words="") == "reject"
