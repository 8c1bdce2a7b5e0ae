from judge_hook.render.document import Document, Item, Items, Section
from judge_hook.render.html import as_html
from support.outcomes import (
    NO_SANDBOX,
    SCRIPT,
    defect,
    failed_test,
    hostile_outcome,
    outcome_of,
    round_of,
    with_everything,
)
from support.pages import HOSTILE, Page


def page_of(outcome):
    item = Item("name", outcome.verdict, "why", "aside", outcome=outcome)
    return Page(as_html(Document("title", "", "plain", "", [], [], [Section("Cases", [Items([item])])])))


def test_a_page_holds_the_evidence_and_each_defect_once():
    outcome = with_everything(findings=[failed_test()])
    page = page_of(outcome)
    listings = [text for tag, text in page.texts if tag == "code"]
    assert {SCRIPT, "3 pages", "AssertionError", "E  assert 2 == 3", "views.py:1-80"} <= set(listings)
    for words in ("reproduced by a script", "not shown", "not metCount a partly", "14 passed", "It is slow"):
        assert words in page.text
    assert page.text.count("Floor division") == 1 and f"judge-hook replay {outcome.run_id}" in page.text
    assert [one["class"] for _, one in page.elements if "point" in one.get("class", "")] == [
        *["point reject"] * 2,
        *["point plain"] * 4,
    ]


def test_not_run_is_shown_with_its_command():
    text = page_of(outcome_of("accept", round_of("accept"), execution=NO_SANDBOX)).text
    assert "Not runbubblewrap is missingTo run itsudo apt install bubblewrap" in text


def test_a_long_list_is_cut_and_counted():
    defects = [defect(f"bug {number}") for number in range(45)]
    assert "5 more findings" in page_of(outcome_of("reject", round_of("reject", *defects))).text


def test_hostile_text_stays_text():
    page_of(hostile_outcome(HOSTILE)).check_inert()
