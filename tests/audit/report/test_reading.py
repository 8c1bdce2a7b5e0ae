import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.audit.report import reading
from judge_hook.audit.report.document import describe
from judge_hook.audit.report.lists import opened_on_a_page
from judge_hook.audit.report.summary import summarise
from judge_hook.audit.terms.thesaurus import Thesaurus, built_in_terms
from judge_hook.render.document_text import as_markdown, as_text
from judge_hook.render.html import as_html
from support.logs import foreign, judged, log, log_text, marked, write_text

THESAURUS = Thesaurus(built_in_terms())


def test_torn_and_unknown_lines_are_counted_and_cost_nothing_else(cli, summary):
    whole = log_text(judged("accept"))
    newer = whole.splitlines()[1].replace('"schema_version":1', '"schema_version":2')
    odd = ['{"kind": "weather"}', newer, "[1]", '{"a": 1}', "[" * 5000]
    write_text(whole, "\n".join(odd), "\n\n", log_text(judged("reject")), log_text(judged("accept"))[:-40])
    found = summary("log.jsonl")
    assert (found["changes"], found["unread"]["torn"], found["unread"]["unknown"]) == (2, 2, 4)
    assert found["cost"]["dollars"] == 0.03  # the torn run's round was paid for
    assert "Skipped 6 lines (2 torn, 4 unknown): log.jsonl:3, " in cli("report", "log.jsonl").out


def test_an_overlong_line_is_skipped(summary, monkeypatch):
    monkeypatch.setattr("judge_hook.core.json_lines.MAX_LINE_CHARS", 5000)
    found = summary(write_text("x" * 20_000, "\n", log_text(judged("accept"))))
    assert (found["changes"], found["unread"]["examples"]) == (1, ["log.jsonl:1"])


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_log_as_windows_saves_it(cli, summary, encoding, end):
    clean = log(judged("accept", task_id="设计\u2028"), judged("reject", said={"reasoning": "it shows"}))
    Path("saved.jsonl").write_bytes(clean.read_text().replace("\n", end).encode(encoding))
    assert summary("saved.jsonl") == summary(clean)
    assert "it shows" in cli("report", "saved.jsonl", "--format", "html").out


def test_logs_that_overlap_count_each_run_and_decision_once(summary):
    first, second = judged("accept"), judged("reject")
    log(first, marked(first), name="logs/a/verdicts.jsonl")
    log(first, second, marked(first), name="logs/b/verdicts.jsonl")
    found = summary("logs", "logs/a/verdicts.jsonl")
    assert (found["logs"], found["runs"], found["cost"]["calls"]) == (2, 2, 2)
    assert found["agreement"]["overall"]["total"] == 1


def test_a_log_can_be_a_pipe(repo):
    done = repo.judge(
        "report", "/dev/stdin", "--format", "html", input=log_text(judged("reject", task_id="piped"))
    )
    assert done.returncode == 0
    assert "piped" in done.stdout


def test_long_reasoning_takes_no_memory():
    def peak(length):
        path = log(*(judged("reject", said={"reasoning": "why " * length}) for _ in range(300)))
        tracemalloc.start()
        summarise(reading.Logs([path], lambda: THESAURUS))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # builds the validators
    assert peak(2500) < peak(1) + 200_000  # the reasoning is 3 MB


_OUTCOME = judged("reject", timestamp="2027-01-01T00:00:00Z")
_SAMPLES = [
    json.loads(line) for line in (log_text(_OUTCOME, marked(_OUTCOME)) + foreign("reject")).splitlines()
]
_ODD = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.datetimes().map(str),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)
_FIELDS = sorted({key for sample in _SAMPLES for key in sample} | {"judge_tier"})
_LINES = st.builds(
    dict.__or__, st.sampled_from(_SAMPLES), st.dictionaries(st.sampled_from(_FIELDS), _ODD, max_size=2)
)


@given(st.lists(_LINES.map(lambda line: json.dumps(line).encode()) | st.binary(), max_size=6))
def test_any_log_gives_a_report_in_every_format(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_bytes(log_text(judged("accept")).encode() + b"\n".join(lines))
    logs = reading.Logs([path], lambda: THESAURUS)
    found = summarise(logs)
    assert json.loads(found.model_dump_json())["verdicts"]["accept"] >= 1
    document = describe(found, "judge-hook", logs.outcomes(opened_on_a_page(found)))
    assert all("Enforcement is not earned" in show(document) for show in (as_text, as_markdown, as_html))
