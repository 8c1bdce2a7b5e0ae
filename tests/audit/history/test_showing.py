import json

import jsonschema
import pytest
from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options

from judge_hook.core.records import Finding
from support.logs import log, logged, marked, overridden
from support.outcomes import hostile_outcome, with_everything
from support.pages import HOSTILE, Page


@pytest.mark.parametrize("name", ["text", "json", "markdown", "sarif", "html"])
def test_every_format_has_the_evidence_the_lookups_the_rounds_and_the_decisions(here, cli, name):
    outcome = with_everything(head=here.commit({}, "Count the pages"))
    logged(outcome, overridden(outcome, "accept", reason="rounding is meant"), marked(outcome, who="Ann"))
    text = cli("show", "HEAD", "--format", name).out
    for words in (
        *("Floor division", "from paging import page_count", "3 pages", "AssertionError"),
        *("Count a partly filled page", "views.py:1-80", "import views", "The quick judge", "It is slow"),
        *("rounding is meant", "Ann", "Count the pages"),
    ):
        assert words in text


def test_the_json_is_still_an_outcome(cli, shown):
    logged(with_everything())
    jsonschema.validate(shown(), json.loads(cli("schema").out))


def test_the_diff_of_a_merge_is_not_offered(cli):
    logged(with_everything(base="b" * 40, shadow=True))
    assert "in shadow mode\nThe change: git diff bbbbbbbbbbbb 60e56aa960e5" in cli("show").out
    logged(with_everything(base="c" * 40))
    assert "git diff" not in cli("show").out


def test_hostile_text_stays_text_on_a_page_and_in_markdown(cli):
    outcome = hostile_outcome(HOSTILE)
    path = log(outcome, marked(outcome, who=HOSTILE, reason=HOSTILE))
    Page(cli("show", "--log", path, "--format", "html").out).check_inert()
    source = cli("show", "--log", path, "--format", "markdown").out
    page = Page(github_flavored_markdown_to_html(source, Options.CMARK_OPT_UNSAFE))
    assert {tag for tag, _ in page.elements}.isdisjoint({"img", "script", "a"})


@pytest.mark.parametrize("name", ["text", "json", "markdown", "sarif", "html"])
def test_an_agent_is_not_shown_the_way_past_a_rule(cli, monkeypatch, name):
    finding = Finding(rule="syntax", severity="block", message="broken", fix="mend it", way_past="exclude it")
    logged(with_everything(findings=[finding]))
    assert "exclude it" in cli("show", "--format", name).out
    monkeypatch.setenv("CLAUDECODE", "1")
    text = cli("show", "--format", name).out
    assert "mend it" in text
    assert "exclude it" not in text
