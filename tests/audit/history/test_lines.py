from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st

from judge_hook.audit.history import lines
from support.logs import marked, overridden
from support.outcomes import hostile_outcome

FORGERIES = ['"kind":"outcome"', ',"who":"', '"head":"a"', '"override":{', '"reasons":["x"]', "]", "\\", "设"]
texts = st.lists(st.sampled_from(FORGERIES) | st.text(max_size=3), max_size=5).map("".join)


def line_of(entry):
    return entry.model_dump_json().encode()


@given(texts)
def test_a_line_is_told_by_its_fields_whatever_text_it_holds(text):
    outcome = hostile_outcome(text)
    line = line_of(outcome)
    assert line.startswith(lines.START) and lines.is_outcome(line)
    assert (lines.field(line, "head"), lines.field(line, "base")) == (outcome.head, "")
    assert lines.time_of(line) == datetime.fromisoformat(outcome.timestamp)
    assert f'"task_id":{lines.quoted(outcome.task_id)},{lines.OUTCOME},"verdict":"reject"'.encode() in line
    assert all(lines.has_reason(line, lines.quoted(code).encode()) for code in outcome.reasons)
    assert not lines.has_reason(line, b'"x"') and not lines.has_reason(line, b'"semantic"')
    assert lines.DECISION.encode() not in line and not lines.is_overridden(line)

    decision = overridden(outcome, "accept", reason=text)
    for other in (decision, marked(outcome, reason=text), *outcome.rounds):
        assert not lines.is_outcome(line_of(other))
    decided = line_of(outcome.model_copy(update={"override": decision}))
    assert lines.is_overridden(decided) and lines.DECISION.encode() in decided
