import json
from pathlib import Path

from judge_hook.harness.formats import page as eval_page
from support.model_server import verdict
from support.pages import HOSTILE, Page
from support.samples import BAD, BUG, GOOD


def cases(*listed):
    Path("cases.jsonl").write_text(
        "".join(json.dumps({"input": "Add the mean"} | one) + "\n" for one in listed)
    )
    return "cases.jsonl"


def test_the_eval_page_opens_each_case_and_keeps_hostile_text_as_text(model, cli):
    model.says(verdict(1, quote=BUG, issue=f"by zero {HOSTILE}", reasoning=f"traced {HOSTILE}"))
    hostile = {"case_id": HOSTILE, "layer": HOSTILE, "input": HOSTILE, "model_output": BAD, "label": "good"}
    done = cli("eval", cases(hostile), "--format", "html", "--output", "saved.html", code=2)
    assert Path("saved.html").read_text() == done.out
    page = Page(done.out)
    page.check_inert()
    assert ("strong", "Advisory") in page.texts
    assert ("code", BUG) in page.texts
    assert ("details", {"class": "is-reject flagged"}) in page.elements
    assert all(
        words in page.text for words in ("by zero ::error::", "Cases by score", "Good rejected", "Anchors")
    )


def test_the_eval_page_puts_failures_first_and_shows_a_baseline(cli, monkeypatch):
    monkeypatch.setattr(eval_page, "MAX_CASES", 1)
    fine = {"case_id": "fine", "model_output": GOOD}
    later = {"case_id": "later", "model_output": GOOD, "expected_constraints": {"must_include": ["mean"]}}
    cli("eval", cases(fine, later), "--model", "none", "--output", "before.json")
    options = ("--model", "none", "--baseline", "before.json", "--format", "html")
    page = Page(cli("eval", cases(fine, later | {"model_output": "x"}), *options, code=1).out)
    assert all(
        words in page.text for words in ("Flipped since", "-50.0 points", "missing:mean", "And 1 more")
    )
    assert ("span", "later") in page.texts and ("span", "fine") not in page.texts
