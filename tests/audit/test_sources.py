import pytest

from support.logs import ago, judged, log


@pytest.mark.parametrize(("since", "changes"), [("30d", 2), ("1W", 1), ("12h", 0), (ago(50)[:10], 3)])
def test_since(summary, since, changes):
    path = log(*(judged("accept", days=days) for days in (40, 20, 1)))
    found = summary(path, "--since", since)
    assert (found["changes"], found["cost"]["calls"]) == (changes, changes)


@pytest.mark.parametrize("since", ["", "30", "-3d", "soon", "9" * 30 + "d", "01/02/2027"])
def test_a_bad_since_is_named(cli, since):
    assert "--since takes" in cli("report", f"--since={since}", code=3).err


def test_a_missing_log_is_an_error_and_an_unused_repository_is_not(cli):
    assert "there is no log gone.jsonl" in cli("report", "gone.jsonl", code=3).err
    assert "no .jsonl file" in cli("report", ".", code=3).err
    for name in ("text", "markdown", "html"):
        assert "No verdict was found" in cli("report", "--format", name).out
