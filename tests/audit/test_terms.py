import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook import Case, judge
from judge_hook.audit.terms import terraphim_cli
from judge_hook.audit.terms.naming import dimension_for
from judge_hook.audit.terms.thesaurus import (
    Term,
    Thesaurus,
    _folded,
    _tokens,
    _words,
    built_in_terms,
    parse_terms,
)
from judge_hook.core.bundled import bundled
from support.model_server import ACCEPT, verdict
from support.samples import BAD, BUG
from support.tokens import github_token

BUILT_IN = Thesaurus(built_in_terms())
KLS = ("semantic", "pragmatic", "syntactic")
HYBRID = ("correctness", "executability", "completeness", "maintainability", "risk_awareness")
CASE = Case(input="Add the mean", model_output=BAD)
REJECT = verdict(1, quote=BUG, issue="mean([2]) divides by zero and is laggy")
TEXTS = st.text("ab AB-_.,'\u2019\n语义不ßİé、")


def found(text, *terms):
    thesaurus = Thesaurus(Term(term, "c") for term in terms) if terms else BUILT_IN
    return [text[start:end] for _, start, end in thesaurus.find(text)]


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("Inaccurate, and accurately so", ["accurate"], []),
        ("is_accurate accurate2", ["accurate"], []),
        ("It is ACCURATE.", ["accurate"], ["ACCURATE"]),
        ("a logic error here", ["logic", "logic error", "error"], ["logic error"]),
        ("off-by-one, off by\none", ["off by one"], ["off-by-one", "off by\none"]),
        ("at the edge. Case two", ["edge case"], []),
        ("it doesn\u2019t run", ["doesn't run"], ["doesn\u2019t run"]),
        ("结果不准确", ["准确", "不准确"], ["不准确"]),
        ("有SQL 注入的bug", ["sql注入", "bug"], ["SQL 注入", "bug"]),
        ("İİ café Straße", ["caf", "strasse"], ["Straße"]),
    ],
)
def test_matches_are_whole_words_and_the_longest(text, terms, expected):
    assert found(text, *terms) == expected


@given(TEXTS, st.lists(TEXTS, min_size=1))
def test_each_match_spells_its_term_and_none_overlap(text, terms):
    position = 0
    for term, start, end in Thesaurus(Term(term, "c") for term in terms).find(text):
        assert position <= start < end
        assert _words(text[start:end]) == _words(term.text)
        position = end


@given(TEXTS)
def test_the_quick_ways_to_split_a_term_agree_with_the_full_one(text):
    assert _words(text) == tuple(_folded(token) for token, _ in _tokens(text))


@given(st.binary() | st.text().map(lambda text: f"## {text}\nsynonyms:: {text}".encode()))
def test_any_file_parses_to_terms_that_are_not_blank(data):
    assert all(term.text.strip() for term in parse_terms("c", data))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_term_file_as_people_save_it(encoding):
    text = "Synonyms:: slow,, laggy ,\r\n\r\n## Memory\r\n- synonyms :: 泄漏，bloat\r\n"
    terms = [(term.text, term.label) for term in parse_terms("speed", text.encode(encoding))]
    assert terms == [
        ("slow", "speed"),
        ("laggy", "speed"),
        ("泄漏", "speed:memory"),
        ("bloat", "speed:memory"),
    ]


def test_the_five_files_share_no_term_and_each_term_finds_itself():
    names = ("checklist", "pragmatic", "semantic", "syntactic", "verdicts")
    assert sorted(path.name for path in bundled("kg").iterdir()) == [f"judge-{name}.md" for name in names]
    for term in built_in_terms():
        assert [(one.text, one.label) for one, _, _ in BUILT_IN.find(term.text)] == [(term.text, term.label)]


@pytest.mark.parametrize(
    ("words", "dimensions", "expected"),
    [
        ("Semantic", KLS, "semantic"),
        ("Factual accuracy", KLS, "semantic"),
        ("格式", KLS, "syntactic"),
        ("accuracy", HYBRID, "correctness"),
        ("Risk-Awareness", HYBRID, "risk_awareness"),
        ("security", HYBRID, "risk_awareness"),
        ("accuracy and format", KLS, "accuracy and format"),
        ("vibes", KLS, "vibes"),
    ],
)
def test_a_models_word_for_a_dimension(words, dimensions, expected):
    assert dimension_for(words, dimensions, BUILT_IN) == expected


def test_a_round_logs_its_terms_and_the_rubrics_dimension(model, repo):
    model.says(REJECT.replace('"dimension": "semantic"', '"dimension": "Accuracy"'))
    repo.commit({"calc.py": BAD})
    assert repo.check()["rounds"][0]["improvements"][0]["dimension"] == "semantic"
    assert repo.log("round")[0]["terms"] == ["judge-semantic", "judge-semantic:edge case"]


def test_a_hook_takes_term_files_from_the_default_branch(model, hooked):
    model.says(REJECT)
    hooked.land({".judge.toml": '[terms]\nfiles = ["./kg/speed.md"]\n', "kg/speed.md": "synonyms:: laggy\n"})
    hooked.commit({"calc.py": BAD, "kg/speed.md": "synonyms:: other\n"})
    assert hooked.push().returncode
    assert "speed" in hooked.log("round")[0]["terms"]


@pytest.mark.parametrize(("reply", "expected"), [(ACCEPT, "accept"), (REJECT, "reject")])
def test_no_fault_in_the_terms_changes_a_verdict(model, monkeypatch, reply, expected):
    model.says(reply)
    Path(".judge.toml").write_text('[terms]\nfiles = ["gone.md"]\n')
    outcome = judge(CASE)
    assert outcome.verdict == expected
    assert outcome.notes == ["only the built-in terms were matched: there is no term file gone.md"]
    monkeypatch.setattr(Thesaurus, "find", lambda *_: 1 / 0)
    outcome = judge(CASE)
    assert outcome.verdict == expected
    assert "no terms were matched" in outcome.notes[-1]


def test_kg_find(cli):
    answer = json.loads(cli("kg", "find", "It is", "inaccurate", "--format", "json").out)
    match = {
        "term": "inaccurate",
        "normalized": "judge-semantic",
        "topic": "correctness",
        "position": [6, 16],
    }
    assert answer == {"text": "It is inaccurate", "matches": [match], "count": 1}
    assert cli("kg", "find", "fine").out == "no terms found\n"


def test_kg_find_reads_standard_input(repo):
    assert (
        "dead link -> judge-syntactic:reference" in repo.judge("kg", "find", "-", input="a dead link").stdout
    )


def test_kg_thesaurus_holds_own_terms_and_names_a_bad_file(cli):
    Path(".judge.toml").write_text('[terms]\nfiles = ["speed.md"]\n')
    Path("speed.md").write_text("# Speed\n\nsynonyms:: laggy, quadratic\n")
    assert "speed\n  quadratic, laggy\n" in cli("kg", "thesaurus").out
    listed = json.loads(cli("kg", "thesaurus", "--limit", 2, "--format", "json").out)
    assert (len(listed["terms"]), listed["total_count"]) == (2, len(list(BUILT_IN)) + 1)
    assert "negative" in cli("kg", "thesaurus", "--limit", -1, code=3).err
    Path("speed.md").write_text("synonyms: laggy\n")
    assert "speed.md lists no terms" in cli("kg", "find", "x", code=3).err


@pytest.fixture
def terraphim(tmp_path, monkeypatch):
    """Switches terraphim-cli on, and installs a stand-in that runs this code and records its arguments."""

    def install(code, folder=tmp_path / "bin"):
        folder.mkdir(exist_ok=True)
        program = folder / "terraphim-cli"
        record = f"json.dump(sys.argv[1:], open({str(tmp_path / 'called')!r}, 'w'))"
        program.write_text(f"#!{sys.executable} -S\nimport json, sys, time\n{record}\n{code}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    Path(".judge.toml").write_text("[terms]\nterraphim = true\n")
    return install


def prints(**answer):
    return f"print({json.dumps(answer)!r})"


def test_terraphim_adds_whole_words_and_sees_no_secret(model, cli, terraphim):
    matches = [{"term": "laggy", "normalized": "speed"}, {"term": "lag", "normalized": "delay"}]
    terraphim(prints(matches=matches, terms=matches))
    model.says(REJECT)
    assert judge(CASE).rounds[0].terms == ["judge-semantic", "judge-semantic:edge case", "speed"]
    cli("kg", "find", "--", f"--laggy {github_token()}")
    command, text, *options = json.loads(Path("called").read_text())
    assert (command, options) == ("find", ["--format", "json"])
    assert text.startswith("laggy [masked")
    assert "delay\n  lag\n" in cli("kg", "thesaurus").out


@pytest.mark.parametrize(
    ("code", "note"),
    [
        (prints(error="no role") + "; sys.exit(1)", "failed: no role"),
        ("print('hello')", "no answer"),
        (prints(matches=[{"term": 1}]), "no answer"),
        ("time.sleep(30)", "did not answer"),
    ],
)
def test_a_failing_terraphim_leaves_the_verdict_and_the_built_in_terms(
    model, monkeypatch, terraphim, code, note
):
    terraphim(code)
    if "sleep" in code:
        monkeypatch.setattr(terraphim_cli, "TIME_LIMIT", 0.2)
    model.says(REJECT)
    outcome = judge(CASE)
    assert (outcome.verdict, outcome.rounds[0].terms[0]) == ("reject", "judge-semantic")
    assert note in outcome.notes[0]


def test_terraphim_runs_only_if_switched_on_and_installed_outside_the_work(model, tmp_path, terraphim):
    terraphim(prints(matches=[]), Path("tools"))
    assert judge(CASE).notes == []
    terraphim(prints(matches=[]))
    Path(".judge.toml").unlink()
    assert judge(CASE).notes == []
    assert not Path("called").exists()
