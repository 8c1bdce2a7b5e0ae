import pytest
from hypothesis import given

from judge_hook.core.records import Coverage, Defect, Finding, Outcome, Round
from judge_hook.github.state.ledger import (
    MAX_ENTRIES,
    BranchLedger,
    Dismissal,
    DriftLedger,
    Entry,
    OutageLedger,
    PullLedger,
)
from judge_hook.github.state.packing import (
    DRIFT_TITLE,
    MAX_CHARS,
    OUTAGE_TITLE,
    pack,
    unpack_issue,
    unpack_pull,
)
from support.github.site import ledger_text, with_ledger
from support.github.texts import texts
from support.tokens import noise

VERSIONS = {"judge_prompt_version": "1", "rubric_version": "1"}


def full_ledger(outcome, reasons=()):
    ledger = PullLedger(dismissals=[Dismissal(id=f"{n:010x}", finding=noise(300, n)) for n in range(30)])
    for at in range(2 * MAX_ENTRIES):
        head = noise(40, at, "0123456789abcdef")
        own = [noise(length, at) for length in reasons]
        entry = Entry(
            at=at, head=head, digest=noise(64, at), verdict="reject", reasons=[*own, "low_semantic"]
        )
        ledger.record(entry, outcome)
    return ledger


def fitted(ledger):
    packed = pack(ledger)
    assert len(packed) < MAX_CHARS + 100
    return unpack_pull(packed)


def test_a_large_outcome_is_cut_short():
    findings = [Finding(rule="r", severity="block", message=noise(300, n)) for n in range(500)]
    coverage = Coverage(judged=[noise(60, n) for n in range(3000)])
    ledger = full_ledger(
        Outcome(verdict="reject", digest="d", findings=findings, coverage=coverage, **VERSIONS)
    )
    read = fitted(ledger)
    assert (read.entries, read.dismissals) == (ledger.entries, ledger.dismissals)
    assert "cut short" in read.outcome.notes[0]


def test_fields_that_are_added_later_give_way_first(monkeypatch):
    class LaterDefect(Defect):
        reproducer: str = noise(60_000, 1)

    class LaterRound(Round):
        improvements: list[LaterDefect]
        runs: str = noise(60_000, 2)

    class LaterOutcome(Outcome):
        rounds: list[LaterRound]
        tests: str = noise(60_000, 3)

    class LaterLedger(PullLedger):
        outcome: LaterOutcome | Outcome | None = None

    round_ = LaterRound(
        model="m", mode="deep", verdict="reject", improvements=[LaterDefect(issue="off by one")]
    )
    outcome = LaterOutcome(verdict="reject", digest="d", rounds=[round_], **VERSIONS)
    read = fitted(LaterLedger(outcome=outcome))
    assert [defect.issue for defect in read.outcome.defects()] == ["off by one"]


def test_an_outcome_that_cannot_be_cut_is_left_out_and_the_entries_stay():
    outcome = Outcome(verdict="reject", digest="d", task_id=noise(60_000), **VERSIONS)
    ledger = full_ledger(outcome, reasons=(900, 901))
    read = fitted(ledger)
    assert [(one.at, one.digest, one.reasons) for one in read.entries] == [
        (one.at, one.digest, ["low_semantic"]) for one in ledger.entries
    ]
    assert (read.outcome, read.damaged) == (None, False)


@pytest.mark.parametrize(
    ("change", "entries", "damaged"),
    [
        (lambda fields: fields.update(new_field=1), 3, False),
        (lambda fields: fields.update(version=2), 3, False),
        (lambda fields: fields["outcome"].update(verdict="maybe"), 3, False),
        (lambda fields: fields["outcome"].update(schema_version=2), 3, False),
        (lambda fields: fields.update(served="many"), 3, False),
        (lambda fields: fields.update(dismissals=[1]), 3, True),
        (lambda fields: fields["entries"][1].update(at="noon"), 1, True),
        (lambda fields: fields.update(entries=None), 0, True),
    ],
)
def test_an_invalid_field_takes_nothing_else_with_it(change, entries, damaged):
    ledger = PullLedger(outcome=Outcome(verdict="accept", digest="d", **VERSIONS), logged="comment 1")
    ledger.entries = [Entry(at=at, head="a" * 40, digest=str(at), verdict="accept") for at in range(3)]
    read = unpack_pull(with_ledger(pack(ledger), change))
    assert (read.entries, read.damaged, read.logged) == (ledger.entries[3 - entries :], damaged, "comment 1")
    assert "damaged" not in ledger_text(pack(read))


@given(texts("<!-- judge-hook:ledger ", " -->", "eJwDAAAAAAE=", "eJyLjgUAARUAuQ==", "="))
def test_other_text_is_a_damaged_and_empty_ledger(body):
    assert unpack_pull(body) == PullLedger(damaged=True)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (DRIFT_TITLE, DriftLedger(damaged=True)),
        (OUTAGE_TITLE, OutageLedger(damaged=True)),
        ("Judge: review main", BranchLedger(topic="branch main", damaged=True)),
    ],
)
def test_the_title_tells_the_kind_of_an_unreadable_ledger(title, expected):
    assert unpack_issue("<!-- judge-hook:ledger AAAA -->", title) == expected
