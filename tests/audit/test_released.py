"""A log that version 0.1.0 wrote: an accept with its mark, an overridden reject, and an outage."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def released_log(here):
    (here.path / ".git/judge").mkdir()
    shutil.copy(Path(__file__).with_name("released") / "verdicts.jsonl", here.path / ".git/judge")


def test_log(listed):
    rows = [(row["task_id"], row["verdict"], len(row["decisions"])) for row in listed()]
    assert rows == [
        ("outage", "escalate", 0),
        ("bad", "accept", 1),
        ("bad", "reject", 1),
        ("good", "accept", 1),
    ]
    (rejected,) = listed("--verdict", "reject", "--task-id", "bad", "--reason", "low_semantic")
    assert rejected["defect"]["message"] == "mean([2]) divides by zero"


@pytest.mark.parametrize("name", ["text", "json", "markdown", "sarif", "html"])
def test_show(cli, listed, name):
    text = cli("show", listed("--task-id", "bad")[0]["commit"][:8], "--format", name).out
    assert "divides by zero" in text and "it is a sample" in text
    assert "out of credit" in cli("show", "--format", name).out


def test_mark_and_report(cli, listed, summary):
    cli("mark", "right", "--run-id", listed("--verdict", "reject")[0]["run_id"])
    found = summary()
    assert (found["agreement"]["overall"]["count"], found["unread"]["examples"]) == (2, [])
    assert found["faults"] == [{"code": "provider_error", "rounds": 1}]
