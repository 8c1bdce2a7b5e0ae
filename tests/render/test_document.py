from judge_hook.render.document import dollars, percent


def test_rounding_hides_no_exception():
    assert [percent(count, 1000) for count in (0, 1, 999, 1000)] == ["0%", "<1%", ">99%", "100%"]
    assert [dollars(value) for value in (None, 0, 1e-6, 1234.5)] == ["-", "$0.00", "<$0.0001", "$1,234.50"]
