import pytest

from judge_hook.config.table import parse_toml
from judge_hook.core.errors import JudgeError


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ('# Ours\r\nmode =\u00a0"shadow"', "there is a no-break space there"),
        ("mode = \u201cshadow\u201d", "there is a left double quotation mark there"),
        ("mode = shadow", "(at line 1, column 8)"),
        ("mode =", "(at end of document)"),
    ],
)
def test_an_error_names_a_character_that_only_looks_right(text, ending):
    with pytest.raises(JudgeError) as raised:
        parse_toml(text.encode(), ".judge.toml")
    assert str(raised.value).endswith(ending)
