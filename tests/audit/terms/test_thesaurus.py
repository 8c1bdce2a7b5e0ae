import pytest
from hypothesis import given
from hypothesis import strategies as st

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

BUILT_IN = Thesaurus(built_in_terms())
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
