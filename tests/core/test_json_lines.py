import io

import pytest

from judge_hook.core import json_lines
from judge_hook.core.json_lines import numbered_lines, without_conflicts


def lines_of(data):
    return list(numbered_lines(io.BufferedReader(io.BytesIO(data))))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it(encoding, end):
    text = end.join(["设\u2028计", " ", "\ufeffjoined", "", "last"])
    assert lines_of(text.encode(encoding)) == [(1, "设\u2028计"), (3, "joined"), (5, "last")]


def test_an_overlong_line_is_cut_and_counts_once(monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINE_CHARS", 4)
    assert lines_of(b"1234\n1234567890123\nend") == [(1, "1234"), (2, "12345"), (3, "end")]


def test_a_key_may_be_repeated_only_with_the_same_value():
    assert without_conflicts([("a", 1), ("a", 1)]) == {"a": 1}
    with pytest.raises(ValueError, match="'a' is given twice"):
        without_conflicts([("a", 1), ("a", 2)])
