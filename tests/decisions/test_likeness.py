import pytest

from judge_hook.decisions.likeness import is_same_complaint

CODE = "return sum(values) / (len(values) - 1)"
SAID = "mean([2]) divides by zero"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SAID, "Mean([2])  divides by zero"),
        (SAID, "A list with one element causes a division by zero"),
        (SAID, "raises ZeroDivisionError for a single value"),
        ("The last page is dropped when the total is odd", "an odd total drops the final page"),
        ("只有一个元素时会除以零", "列表只有一个元素，导致除以零"),
        ("it is wrong", "it is wrong"),
    ],
)
def test_other_words_for_the_same_defect(one, other):
    assert is_same_complaint(one, other, CODE) and is_same_complaint(other, one, CODE)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SAID, "mean of a generator raises TypeError, since it has no len"),
        (SAID, "sum(values) overflows for large floats"),
        ("sum and len of values disagree for None", "sum and len of values are computed slowly"),
        ("The function returns the wrong result for this input", "The function fails on that input"),
        ("只有一个元素时会除以零", "传入生成器会抛出类型错误"),
        ("", ""),
    ],
)
def test_another_defect_in_the_same_code(one, other):
    assert not is_same_complaint(one, other, CODE)
