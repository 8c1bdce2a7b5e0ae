import json
from pathlib import Path

from judge_hook.audit.terms.thesaurus import (
    Thesaurus,
    built_in_terms,
)

BUILT_IN = Thesaurus(built_in_terms())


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
    assert "not a number from 0" in cli("kg", "thesaurus", "--limit", -1, code=3).err
    Path("speed.md").write_text("synonyms: laggy\n")
    assert "speed.md lists no terms" in cli("kg", "find", "x", code=3).err
