import re

import pytest
from hypothesis import given

from judge_hook.core.records import Coverage, Fault, Finding, Skipped
from judge_hook.render.terminal import Terminal
from support.outcomes import (
    ISSUE,
    LOOKUPS,
    NO_SANDBOX,
    REQUIREMENTS,
    defect,
    failed_test,
    hostile_outcome,
    outcome_of,
    proven,
    remark,
    round_of,
    suite,
    with_everything,
)
from support.pages import hostile_texts

EVERYTHING = f"""\
judge: rejected paging (60e56aa9): {ISSUE}
  --> paging.py:7 (reproduced by a script): error[judge/semantic]
 7 | return len(items) // size
   = the script:
   |   python - <<'END'
   |   from paging import page_count
   |   assert page_count([1, 2, 3, 4, 5], 2) == 3
   |   END
   = before the change it passes:
   |   3 pages
   = after the change it fails (exit 1):
   |   AssertionError
   = fix: Round up.

unverified[judge/semantic]: A size of 1 crashes.
  --> paging.py:9 (not shown: its own script passes, so it cannot block)
 9 | size = 1
   = fix: Round up.

requirements: 1 of 2 met
  met      Add page_count (paging.py:6)
  not met  Count a partly filled page

remarks, which block nothing:
  minor paging.py:2: The docstring says rows.
  older paging.py:2: A size of 0 divides by zero.

why: a script shows the defect [reproduced]
judges: quick (openai/quick) reject, deep (openai/deep) reject; semantic 1 (average 1.00)
tests: 14 passed, 1 skipped
read 1 file; looked up "page_count(", views.py:1-80; ran 1 script; 2 model calls, 2.0 s
To try a fix, with no model: /opt/judge-hook replay 1234"""


def text_of(outcome, **options):
    return Terminal(**options).render(outcome)


def test_a_reject_with_every_kind_of_evidence():
    assert text_of(with_everything(run_id="1234"), command="/opt/judge-hook") == EVERYTHING


def test_colour_changes_no_word():
    outcome = with_everything()
    coloured = text_of(outcome, color=True)
    assert "\x1b[1;31mrejected" in coloured and re.sub("\x1b.*?m", "", coloured) == text_of(outcome)


def test_replay_is_offered_only_for_a_reproduced_defect_in_a_local_log():
    assert "replay" not in text_of(with_everything(provenance=None))
    outcome = with_everything()
    outcome.rounds[-1].improvements = [proven("unproven", "varies")]
    assert "replay" not in text_of(outcome)


def test_an_accept_is_one_line_with_its_remarks_in_brief():
    accepted = round_of("accept", remark(), remark("older"), lookups=LOOKUPS[:1])
    note = Finding(rule="stub", severity="note", path="a.py", line=1, message="a stub")
    assert text_of(outcome_of("accept", accepted, execution=suite(passed=14), findings=[note])) == (
        "judge: accepted paging (60e56aa9): semantic 4 (average 4.00); 1 file read; tests: 14 passed; "
        'looked up "page_count("; noted stub at a.py:1; '
        'minor defect at paging.py:2: "The docstring says rows." and 1 more remark; 1 model call, 2.0 s'
    )


def test_an_accept_of_a_whole_task_lists_its_requirements():
    text = text_of(outcome_of("accept", round_of("accept", requirements=REQUIREMENTS[:1])))
    assert text.splitlines()[1:] == ["requirements: 1 of 1 met", "  met      Add page_count (paging.py:6)"]


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_not_run_has_a_line_of_its_own_and_its_fix(verdict):
    text = text_of(outcome_of(verdict, round_of(verdict), execution=NO_SANDBOX, notes=NO_SANDBOX.caveats()))
    assert "\nnot run: bubblewrap is missing\n  = fix: sudo apt install bubblewrap" in text
    assert text.count("not run") == 1


@pytest.mark.parametrize(
    ("execution", "words"),
    [
        (suite(), "tests: `pytest -q` passed"),
        (suite("failed", passed=1200, failed=2), "tests: 1,200 passed, 2 failed"),
        (suite(passed=9, nearest=list("abcd")), "tests: 9 passed in a, b, c and 1 more (nearest the change;"),
        (suite("stopped", why="out of time"), "tests: `pytest -q` did not finish: out of time"),
        (suite("stopped", passed=3, why="late"), "tests: 3 passed, and the rest did not finish: late"),
        (suite("cannot_run", why="no pytest"), "\nnot run: the tests could not start: no pytest"),
    ],
)
def test_which_tests_ran_is_said_once(execution, words):
    text = text_of(outcome_of("accept", round_of("accept"), execution=execution, notes=execution.caveats()))
    assert words in text and text.count("tests") == 1


def test_a_failing_test_is_shown_with_the_ends_of_its_output():
    output = "\n".join(f"line {number}" for number in range(100))
    findings = [failed_test(output), failed_test("it was flaky", "note")]
    outcome = outcome_of("reject", findings=findings, reasons=["test-failure"])
    text = text_of(outcome)
    assert "|   line 7\n   |   [77 more lines]\n   |   line 85\n" in text and "line 99" in text
    assert "flaky" not in text and "why:" not in text
    assert "line 50" in text_of(outcome, whole=True) and "flaky" in text_of(outcome, whole=True)


def test_a_judges_summary_is_shown_only_where_no_defect_speaks_for_it():
    assert "> The deep judge's summary." in text_of(outcome_of("escalate", round_of("improve")))
    assert "summary" not in text_of(outcome_of("escalate", round_of("improve", defect())))
    assert text_of(outcome_of("reject", round_of("reject"))).count("summary") == 1


@pytest.mark.parametrize("earlier", [[], [round_of("improve", defect(), mode="quick")]])
def test_a_models_fault_is_said_once(earlier):
    fault = Fault(code="provider_error", message="out of credit")
    failed = [round_of(None, fault=fault, chunk=chunk) for chunk in (1, 2)]
    text = text_of(outcome_of("escalate", *earlier, *failed, reasons=["provider_error"]))
    assert text.count("out of credit") == text.count("[provider_error]") == 1


def test_files_are_not_listed_as_skipped_just_because_no_judge_was_asked():
    skipped = [Skipped(path="a.py", why="any words", unasked=True), Skipped(path="a.png", why="binary")]
    text = text_of(outcome_of("accept", reasons=["rules_only"], coverage=Coverage(skipped=skipped)))
    assert "no model read it" in text and "a.png (binary)" in text and "a.py" not in text


def test_long_lists_are_cut_and_counted_unless_all_is_asked_for():
    defects = [one for n in range(30) for one in (defect(f"bug {n} " + "x" * 700), remark(issue=f"nit {n}"))]
    outcome = outcome_of("reject", round_of("reject", *defects))
    short, whole = text_of(outcome), text_of(outcome, whole=True)
    assert "and 9 more; `--format json`" in short and "  and 25 more" in short and "x" * 700 not in short
    assert whole.count("x" * 700) == 30 and "nit 29" in whole


def test_whole_shows_each_round_with_its_lookups_and_dropped_defects():
    text = text_of(with_everything(), whole=True)
    for words in (
        "quick (openai/quick): reject",
        "dropped[judge/semantic]: It is slow.",
        "turn 1, read: gone.py (not answered: there is no such file)",
        "turn 2, run:\n  |   python -c 'import views'",
        "|   true",
    ):
        assert words in text
    assert text.count("Floor division") == 1


@given(hostile_texts)
def test_hostile_text_moves_no_cursor_and_starts_no_line(text):
    outcome = hostile_outcome(text)
    accepted = outcome.model_copy(update={"verdict": "accept"})
    for shown in (text_of(outcome), text_of(outcome, whole=True), text_of(accepted)):
        assert "##[" not in shown
        for line in shown.split("\n"):
            assert line.isprintable() and not line.lstrip().startswith("::")


def test_the_headline_has_one_sentence_and_the_rest_follows_the_quote():
    bug = defect("Refunds lose their sign. It gave -5.00 before.")
    lines = text_of(outcome_of("reject", round_of("reject", bug))).splitlines()
    assert lines[0].endswith("): Refunds lose their sign.")
    assert lines[3] == "   = It gave -5.00 before."
