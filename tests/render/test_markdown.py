import html
import json
import re

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.records import Coverage, Defect, Finding, Outcome, Round, Skipped
from judge_hook.render.markdown import details, headline, plain
from support.model_server import IMPROVE
from support.samples import BAD, GOOD, finds_the_bug

_MARKUP = "` `` ``` \\ | * _ ~~ <b> </details> <!-- [a](http://b.c) ![a](b) www.b.c a@b.c @all #1 &amp; $x$"
hostile = st.lists(
    st.sampled_from([*_MARKUP.split(), " ", " `", "\n", "\n\n# ", "\r", "a", "é"]), max_size=10
).map("".join)


def rendered(text):
    """By GitHub's own parser, with raw HTML let through."""
    return cmarkgfm.github_flavored_markdown_to_html(text, options=Options.CMARK_OPT_UNSAFE)


def page(text):
    finding = Finding(rule="r", severity="review", path=f"p{text}", line=1, message=text, quote=f"q{text}")
    defect = Defect(dimension=text, issue=text, suggestion=f"s{text}", found_in="task")
    round_ = Round(model=text, mode="deep", verdict="reject", reasoning=f"r{text}", improvements=[defect])
    outcome = Outcome(
        verdict="reject",
        reasons=[f"forbidden:{text}"],
        digest="d",
        head="c",
        findings=[finding],
        rounds=[round_],
        coverage=Coverage(skipped=[Skipped(path=f"p{text}", why="binary")]),
        notes=[text],
        judge_prompt_version="1",
        rubric_version="1",
    )
    return rendered(f"{headline(outcome)}\n\n{details(outcome, 'https://example.com/a/b')}")


def structure(page):
    return [tag for tag in re.findall(r"</?(\w+|!)", page) if tag != "code"]


@given(hostile)
def test_hostile_text_adds_no_markup_and_calls_nobody(text):
    shown = page(text)
    assert structure(shown) == structure(page("a"))
    assert not re.search(r"[@#]\w", re.sub(r"<code>.*?</code>|<[^>]*>", "", shown, flags=re.S))


@given(hostile)
def test_escaped_text_reads_the_same(text):
    shown = html.unescape(rendered(f"a {plain(text)}")).replace("\u200b", "")
    assert shown.strip()[3:-4].split() == ["a", *text.split()]


def test_check_prints_markdown_and_sarif(repo, model):
    model.says(finds_the_bug)
    repo.commit({"my stats.py": BAD})
    text = repo.judge("check", "--format", "markdown").stdout
    assert text.startswith("### Judge: rejected") and "`my stats.py:2`: mean" in text
    done = repo.judge("check", "--format", "sarif")
    ((result,),) = [run["results"] for run in json.loads(done.stdout)["runs"]]
    place = result["locations"][0]["physicalLocation"]
    assert (done.returncode, result["level"], result["ruleId"]) == (1, "error", "judge/semantic")
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20stats.py", 2)


def test_an_escalation_with_no_finding_is_no_empty_sarif(repo, model):
    model.says(IMPROVE)
    repo.commit({"stats.py": GOOD})
    (result,) = json.loads(repo.judge("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert (result["level"], result["ruleId"]) == ("warning", "judge/verdict")
