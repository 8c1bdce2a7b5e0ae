import pytest
from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options

from judge_hook.core.records import Defect, Finding
from support.logs import judged, log, marked
from support.pages import HOSTILE, Page
from support.tokens import github_token


@pytest.fixture
def hostile_log():
    """With a token in every field, as another program might have written it."""
    text = f"{HOSTILE} TOKEN"
    defect = Defect(**dict.fromkeys(("dimension", "location", "quote", "issue", "suggestion"), text))
    said = {"reasoning": text, "improvements": [defect], "terms": ["TOKEN", f"a:{text}"], "scores": {text: 1}}
    finding = Finding(rule=text, severity="block", path=text, message=text, quote=text, fix=text)
    fields = {"task_id": text, "reasons": [text], "findings": [finding], "judge_prompt_version": text}
    rejected = judged("reject", text, said=said, run_id=text, **fields)
    path = log(
        judged("escalate", days=2, **fields), rejected, marked(rejected, "accept", who=text, reason=text)
    )
    path.write_text(path.read_text().replace("TOKEN", github_token()))
    return path


@pytest.mark.parametrize("name", ["text", "json", "markdown", "html"])
def test_no_format_shows_a_token(cli, hostile_log, name):
    assert github_token()[4:14] not in cli("report", hostile_log, "--format", name).out


def test_hostile_text_stays_text_in_a_terminal(cli, hostile_log):
    text = cli("report", hostile_log).out
    assert "<img" in text
    assert "\x1b" not in text and "\u202e" not in text
    assert not [line for line in text.splitlines() if line.lstrip().startswith("::")]


def test_hostile_text_stays_text_in_markdown(cli, hostile_log):
    source = cli("report", hostile_log, "--format", "markdown").out
    page = Page(github_flavored_markdown_to_html(source, Options.CMARK_OPT_UNSAFE))
    assert {tag for tag, _ in page.elements} <= set("h2 h3 p strong code table thead tbody tr th td".split())
    assert "<img src=x" in page.text
    assert "@all" not in page.text


def test_hostile_text_stays_text_on_a_page(cli, hostile_log):
    source = cli("report", hostile_log, "--format", "html").out
    assert source.isascii()
    page = Page(source)
    page.check_inert()
    assert "</style><script>" in page.text and "设计" in page.text


def test_long_lists_say_what_they_leave_out(cli, summary):
    path = log(*(judged("escalate") for _ in range(105)))
    assert "And 85 more" in cli("report", path).out
    assert "And 5 more" in cli("report", path, "--format", "html").out
    assert len(summary(path)["escalations"]["open"]) == 105
