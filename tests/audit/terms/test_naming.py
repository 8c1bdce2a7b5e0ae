from pathlib import Path

import pytest

from judge_hook import Case, judge
from judge_hook.audit.terms.naming import dimension_for
from judge_hook.audit.terms.thesaurus import (
    Thesaurus,
    built_in_terms,
)
from support.model_server import ACCEPT, verdict
from support.samples import BAD, BUG

BUILT_IN = Thesaurus(built_in_terms())
KLS = ("semantic", "pragmatic", "syntactic")
HYBRID = ("correctness", "executability", "completeness", "maintainability", "risk_awareness")
CASE = Case(input="Add the mean", model_output=BAD)
REJECT = verdict(1, quote=BUG, issue="mean([2]) divides by zero and is laggy")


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
