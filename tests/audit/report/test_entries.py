"""The report has its own, smaller models of the log's lines. These tests hold them to the records."""

from typing import get_args

import pytest

from judge_hook.audit.report import entries
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Entry, Fault, FaultCode, Mark, Outcome, Override, Round, Usage
from support.logs import judged, log, reviewed
from support.outcomes import proven

MODELS = [
    (entries.OutcomeLine, Outcome),
    (entries.RoundLine, Round),
    (entries.DecisionLine, Override),
    (entries.DecisionLine, Mark),
    (entries._Usage, Usage),
    (entries._Fault, Fault),
]


def choices(field):
    """The values that a field's schema lists; none if it takes any."""
    options = field.get("anyOf", [field])
    return {value for one in options for value in one.get("enum", [one["const"]] if "const" in one else [])}


def types(field):
    found = {one.get("type", "object") for one in field.get("anyOf", [field])}
    return found | {"integer"} if "number" in found else found


def fields_of(model):
    schema = model.model_json_schema()
    return schema["properties"] if "properties" in schema else schema["$defs"][model.__name__]["properties"]


@pytest.mark.parametrize(("small", "record"), MODELS)
def test_each_field_is_the_records_and_takes_all_its_values(small, record):
    written = fields_of(record)
    for name, field in fields_of(small).items():
        assert types(written[name]) <= types(field), name
        assert not choices(field) or choices(written[name]) <= choices(field), name


def test_every_kind_of_line_has_a_model():
    assert set(Entry.__subclasses__()) <= {record for _, record in MODELS}


def test_every_reason_is_counted(summary):
    codes = sorted(set(Reason) - entries.NOT_VERDICTS)
    found = summary(log(*(judged("escalate", reasons=[code]) for code in codes)))
    assert found["failure_reasons"] == [{"name": code, "changes": 1} for code in codes]


def test_every_fault_is_counted_by_its_code(cli, summary):
    codes = ["timeout", *get_args(FaultCode)]
    faults = [{"verdict": None, "fault": Fault(code=code, message="")} for code in codes]
    path = log(*(judged("escalate", said=fault) for fault in faults))
    assert {one["code"]: one["rounds"] for one in summary(path)["faults"]} == {
        code: codes.count(code) for code in codes
    }
    assert "Faults: 2 timeout, 1 " in cli("report", path).out


def test_a_replayed_defect_is_no_round_of_a_model_and_changes_no_judges(summary):
    copied = {"scores": {}, "average": None, "usage": Usage(), "improvements": [proven()]}
    again = judged("reject", "openai/deep", reasons=["reproduced"], said=copied)
    found = summary(log(*reviewed("accept", 3, days=1), again))
    assert found["enforcement"]["agreement"]["total"] == 3
    assert [row["model"] for row in found["models"]] == ["openai/a"]
    assert found["failure_reasons"] == [{"name": "reproduced", "changes": 1}]


def test_a_failing_test_is_no_credit_to_the_judge_who_was_asked_beside_it(summary):
    caught = reviewed("reject", 5, reasons=["test-failure"], said={"verdict": "accept"})
    found = summary(log(judged("accept", days=1), *caught))
    assert [one["found"] for one in found["enforcement"]["conditions"]][::4] == ["5", "0 of 0"]
