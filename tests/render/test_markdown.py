import re

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given

from judge_hook.core.records import Fault, Requirement
from judge_hook.render.markdown import details, headline, markdown, rounds_in_full
from support.outcomes import (
    ISSUE,
    NO_SANDBOX,
    SCRIPT,
    failed_test,
    hostile_outcome,
    outcome_of,
    proven,
    remark,
    round_of,
    with_everything,
)
from support.pages import hostile_texts

SITE = "https://example.com/a/b"


def page(text):
    """An outcome full of this text, as GitHub's own parser reads it with raw HTML let through."""
    outcome = hostile_outcome(text)
    source = "\n\n".join([headline(outcome), details(outcome, SITE), rounds_in_full(outcome)])
    return cmarkgfm.github_flavored_markdown_to_html(source, options=Options.CMARK_OPT_UNSAFE)


def structure(page):
    return [tag for tag in re.findall(r"</?(\w+|!)", page) if tag != "code"]


def unfolded(text):
    return re.sub(r"<details>.*?</details>", "", text, flags=re.S)


@given(hostile_texts)
def test_hostile_text_adds_no_markup_and_calls_nobody(text):
    shown = page(text)
    assert structure(shown) == structure(page("a"))
    assert not re.search(r"[@#]\w", re.sub(r"<code>.*?</code>|<[^>]*>", "", shown, flags=re.S))


def test_the_defect_comes_first_and_once_and_its_code_later():
    text = markdown(with_everything(reasons=["low_semantic"]))
    assert text.startswith(f"### Judge: rejected\n\n**Why:** {ISSUE}\n")
    assert text.count("Floor division") == 1 and "It rounds down" not in text
    assert "the judges scored it too low" in text.partition("**Reasons:**")[2]


def test_only_evidence_that_shows_a_fault_is_unfolded():
    outcome = with_everything(findings=[failed_test("E  new"), failed_test("E  flaky", "note")])
    text = markdown(outcome)
    for shown in (SCRIPT, "it passes:\n\n```\n3 pages", "(exit 1):\n\n```\nAssertionError", "E  new"):
        assert shown in unfolded(text)
    for folded in ("```\ntrue\n```", "E  flaky", "judge's summary"):
        assert folded in text and folded not in unfolded(text)
    assert f"`judge-hook replay {outcome.run_id}`" in text


def test_requirements_remarks_tests_and_lookups_are_listed():
    text = details(with_everything(), SITE)
    assert "- **Not met:** Count a partly filled page\n- Met at [`paging.py:6`](" in text
    assert re.search(r"which block nothing:\n\n- Minor, at .*rows.\n- Older, at .*zero.", text)
    assert "**Tests:** 14 passed, 1 skipped" in text and 'looked up "page_count("' in text


def test_not_run_is_said_once_with_its_command():
    text = markdown(
        outcome_of("accept", round_of("accept"), execution=NO_SANDBOX, notes=NO_SANDBOX.caveats())
    )
    assert "**Not run:** bubblewrap is missing. To fix that: `sudo apt install bubblewrap`" in text
    assert "**Note:**" not in text and "**Scores:** semantic 4" in text


def test_a_models_fault_is_not_folded_away():
    failed = round_of(None, fault=Fault(code="provider_error", message="out of credit"))
    outcome = outcome_of("escalate", round_of("improve", proven(), mode="quick"), failed, reasons=["timeout"])
    assert "out of credit" in unfolded(markdown(outcome))


@pytest.mark.parametrize("room", [3_000, 29_000])
def test_evidence_gives_way_before_a_defect_does(room):
    defects = [proven(issue=f"defect {n}.", quote=f"q{n}", script="设" * 3000) for n in range(5)]
    text = details(outcome_of("reject", round_of("reject", *defects)), SITE, room)
    assert len(text.encode()) <= room and "defect 4." in text
    assert ("设" in text, "does not fit here" in text) == (room > 10_000, True)


def test_long_lists_are_cut_to_fit_and_counted():
    many = range(400)
    requirements = [Requirement(text="r" * 300, met=number < 399) for number in many]
    defects = [
        one for n in many for one in (proven(quote=f"q{n}", line=n), remark(issue="m" * 600, quote=f"m{n}"))
    ]
    rounds = [round_of("reject", chunk=chunk, reasoning="é" * 900) for chunk in range(1, 20)]
    outcome = outcome_of("reject", *rounds, round_of("reject", *defects, requirements=requirements, chunk=0))
    text = details(outcome, SITE, 29_000)
    assert len(text.encode()) <= 29_000 and "**Not met:**" in text
    assert set(re.findall(r"And \d+ more (\w+)", text)) == {"findings", "requirements", "remarks", "rounds"}
