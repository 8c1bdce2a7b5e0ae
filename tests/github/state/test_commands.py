import pytest
from hypothesis import given

from judge_hook.github.state.commands import Command, parse_command
from support.github.texts import texts


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/judge run", Command("run")),
        ("/JUDGE Reject  it\r\nbreaks", Command("reject", reason="it breaks")),
        ("/judge dismiss `ABC123`: wrong", Command("dismiss", "abc123", "wrong")),
        ("/judge dismiss abc123", Command("")),
        ("/judge", Command("")),
        ("/judgement accept x", None),
        ("try /judge accept x", None),
    ],
)
def test_commands(body, expected):
    assert parse_command(body) == expected


@given(texts("/judge ", "accept ", "reject ", "dismiss ", "abc ", "\n"))
def test_no_decision_is_without_a_reason(body):
    found = parse_command(body)
    assert not found or found.verb in ("", "run") or found.reason.strip()
