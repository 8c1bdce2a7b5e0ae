import pytest

from judge_hook.core.records import Fault, Finding, Override
from judge_hook.render.lead import split_first_sentence, summary_of
from support.outcomes import NO_SANDBOX, defect, failed_test, outcome_of, proven, remark, round_of

BUG = defect("It rounds down.")
SENSITIVE = Finding(rule="sensitive", severity="review", path="auth.py", message="it is about logins")
OWN_RULE = Finding(rule="no-print", severity="review", path="a.py", line=3, message="a print is left in")
TIMED_OUT = round_of(None, fault=Fault(code="timeout", message="no answer"))
DECISION = Override(who="Ann", verdict="reject", reason="not\nnow", digest="d")
CASES = {
    "It rounds down. (paging.py:7) [low_semantic]": outcome_of("reject", round_of("reject", remark(), BUG)),
    "Shown. (paging.py:9) [reproduced]": outcome_of(
        "reject", round_of("reject", BUG, proven(issue="Shown.", line=9)), reasons=["reproduced"]
    ),
    "Unquoted. [low_semantic]": outcome_of(
        "reject", round_of("reject", defect("Unquoted.", found_in=None, path=None))
    ),
    "The deep judge's summary. [low_semantic]": outcome_of("reject", round_of("reject", proven("not_shown"))),
    "the judges scored it too low [low_semantic, low_pragmatic]": outcome_of(
        "reject", round_of("reject", reasoning=""), reasons=["low_semantic", "low_pragmatic"]
    ),
    "test_last_page passed before this change and fails now (test_paging.py) [test-failure]": outcome_of(
        "reject", findings=[SENSITIVE, failed_test()], reasons=["test-failure"]
    ),
    "its pull request was not accepted [not_accepted]": outcome_of("reject", reasons=["not_accepted"]),
    "decided by Ann: not now": outcome_of("reject", round_of("reject", BUG), override=DECISION),
    "a possible defect: It rounds down. (paging.py:7) [ambiguous]": outcome_of(
        "escalate", round_of("improve", BUG), findings=[SENSITIVE]
    ),
    "a possible defect: It rounds down. (paging.py:7) [timeout]": outcome_of(
        "escalate", round_of("improve", BUG, mode="quick"), TIMED_OUT, reasons=["timeout"]
    ),
    "the judges disagreed [no_consensus]": outcome_of(
        "escalate", round_of("improve", proven("not_shown"), remark()), reasons=["no_consensus"]
    ),
    "the model fails its calibration, so its verdict does not count [judge_drift]": outcome_of(
        "escalate", round_of("reject", BUG), reasons=["judge_drift"]
    ),
    "it touches something sensitive [sensitive]": outcome_of(
        "escalate", findings=[SENSITIVE], reasons=["sensitive"]
    ),
    "a print is left in (a.py:3) [no-print]": outcome_of(
        "escalate", findings=[OWN_RULE], reasons=["no-print"]
    ),
    "semantic 4 (average 4.00); not run": outcome_of("accept", round_of("accept"), execution=NO_SANDBOX),
}


@pytest.mark.parametrize("expected", CASES)
def test_what_an_outcome_leads_with(expected):
    assert summary_of(CASES[expected], 140) == expected


def test_a_long_defect_is_cut_before_its_place_and_code_are():
    summary = summary_of(outcome_of("reject", round_of("reject", defect("word " * 200, path="p" * 200))), 120)
    assert len(summary) == 120 and summary.startswith("word word") and summary.endswith("[low_semantic]")


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("Refunds lose their sign.", "It gave -5.00 before. Now it gives 5.00."),
        ('The price "Rs. 12" is misread.', "It gives 0.12."),
        ("Some inputs (e.g. None. or so) fail, e.g. empty ones.", "They worked."),
        ("It rounds down.", ""),
        ('A quote " is never closed. So nothing is split.', ""),
    ],
)
def test_a_message_is_split_after_its_first_sentence(first, rest):
    assert split_first_sentence(f"{first} {rest}".strip()) == (first, rest)
