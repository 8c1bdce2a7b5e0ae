import pytest

from judge_hook.core.records import Finding
from judge_hook.github.api.runner import annotations
from judge_hook.github.state.comment import report
from judge_hook.github.state.effects import status_of
from judge_hook.github.state.excerpts import for_the_public, shortened
from judge_hook.github.state.ledger import PullLedger
from judge_hook.github.state.packing import pack, unpack_pull
from judge_hook.render.points import points_of
from support.outcomes import ISSUE, SCRIPT, failed_test, proven, with_everything
from support.tokens import noise

SENSITIVE = Finding(rule="sensitive", severity="review", path="auth.py", message="it is about logins")
DETAILS = [
    *("Floor division", "import page_count", "3 pages", "AssertionError", "assert 2 == 3"),
    *("views.py", "import views", "Count a partly", "docstring says", "divides by zero", "summary"),
]


@pytest.mark.parametrize("has_landed", [True, False])
def test_the_public_sees_no_script_output_lookup_requirement_or_remark(has_landed):
    outcome = with_everything(findings=[SENSITIVE, failed_test()])
    public = for_the_public(outcome, has_landed)
    assert [words for words in DETAILS if words not in outcome.model_dump_json()] == []
    assert [words for words in DETAILS if words in public.model_dump_json()] == []
    assert public.execution.tests.passed == 14


def test_a_shortened_outcome_keeps_what_each_defect_counts_as():
    outcome = with_everything()
    short = shortened(outcome, 10)
    assert points_of(short) == points_of(outcome)
    assert (short.execution, len(short.requirements())) == (outcome.execution, 2)


def test_a_ledger_with_long_scripts_and_outputs_fits_and_holds_no_part_of_a_script():
    def text(length, seed):
        return " ".join(noise(8, seed * 10_000 + at, "abcdefghij") for at in range(length // 9))

    outcome = with_everything(findings=[failed_test(text(4000, seed)) for seed in range(10)])
    outcome.rounds[-1].improvements += [
        proven(issue=f"bug {n}", script=text(19_000, n), base=text(3500, n + 20), head=text(3500, n + 30))
        for n in range(10, 13)
    ]
    body = f"{pack(PullLedger(outcome=outcome))}\n\n{report(outcome, outcome, 'https://example.com/a/b')}"
    kept = [defect for defect in unpack_pull(body).outcome.defects() if defect.is_reproduced]
    assert len(body) < 65_536 and "bug 12" in body
    assert [defect.reproducer for defect in kept] == [SCRIPT, "", "", ""]
    assert "not shown" in report(*[unpack_pull(body).outcome] * 2, "")


def test_the_status_and_the_annotations_lead_with_the_defect():
    outcome = with_everything()
    assert status_of(outcome).description == f"Rejected: {ISSUE} (paging.py:7) [reproduced]"
    error, minor = annotations(outcome)
    assert error.startswith(f"::error file=paging.py,line=7,title=Judge%3A judge/semantic::{ISSUE}%0A")
    assert "AssertionError" in error and minor.startswith("::notice ")
