import pytest

from support.logs import foreign, write_text


def test_terraphims_rounds_join_into_runs(cli, summary):
    write_text(
        foreign("improve", "a", improvements=["The last line is truncated"]),
        foreign("accept", "b"),
        foreign("reject", "a", round=2, mode="deep", scores={"semantic": "1", "syntactic": 4}, average="2.5"),
        foreign("accept", "a", model="human", mode="override", round=0, scores={"semantic": 0}, average=0),
        foreign("improve", "c", timestamp="<now>", model=None, scores="none"),
    )
    found = summary("log.jsonl")
    assert found["verdicts"] == {"accept": 1, "reject": 1, "escalate": 1, "mean_score": 2.5}
    assert [one["name"] for one in found["failure_reasons"]] == ["ambiguous", "low_semantic"]
    assert found["failure_terms"][0]["topics"] == [{"name": "completeness", "changes": 1}]
    assert [(one["task_id"], one["person"]["verdict"]) for one in found["disagreements"]] == [("a", "accept")]
    assert "human" not in [row["model"] for row in found["models"]]
    assert found["undated_runs"] == 1
    assert "The last line is truncated" in cli("report", "log.jsonl", "--format", "html").out


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("SAFE_TO_COMMIT", ["accept"]),
        ("SAFE_TO_DEPLOY_AFTER_RUNTIME_CHECK", ["accept"]),
        ("FIX_FIRST", ["escalate"]),
        ("INSUFFICIENT_EVIDENCE", ["escalate"]),
        ("BLOCK", ["reject"]),
        ("NOT_SAFE_TO_COMMIT", []),
        ("accurate", []),
    ],
)
def test_terraphims_later_verdicts(summary, word, expected):
    found = summary(write_text(foreign(word)))
    assert [one["verdict"] for one in found["recent"]] == expected
    assert found["unread"]["unknown"] == 1 - len(expected)
