import pytest

from judge_hook.config import load_config
from judge_hook.config.paths import modes_of
from judge_hook.config.tightening import only_tightening
from judge_hook.core.errors import JudgeError

CONFIG = b"""
mode = "shadow"
[[paths]]
match = "billing/"
mode = "enforce"
rules = ["Money is never a float."]
[[paths]]
match = ["*.md"]
mode = "shadow"
"""


def test_the_last_table_with_a_mode_wins():
    config = load_config(CONFIG, "c", {})
    modes = modes_of(["billing/a.py", "billing/a.md", "web/a.py"], config.paths, config.mode)
    assert list(modes.values()) == ["enforce", "shadow", "shadow"]
    assert not config.is_all_shadow


def test_a_flag_sets_every_mode_and_keeps_the_rules():
    config = load_config(CONFIG, "c", {"mode": "shadow"})
    assert config.is_all_shadow and config.paths[0].rules == ["Money is never a float."]


def test_an_uncommitted_config_can_only_enforce():
    config = only_tightening(load_config(CONFIG, "c", {}), load_config(b"", "c", {}))
    assert config.mode == "enforce"
    assert [(table.mode, table.rules) for table in config.paths] == [("enforce", [])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[paths]]\nmatch = "a/"', "neither `mode` nor `rules`"),
        ('[[paths]]\nmode = "shadow"', "paths.0.match"),
        ('[[paths]]\nmatch = []\nmode = "shadow"', "needs a pattern"),
        ('[[paths]]\nmatch = "!"\nmode = "shadow"', "bad path pattern"),
        ('[[paths]]\nmatch = "a/"\nmode = "off"', "'enforce' or 'shadow'"),
        ('[[paths]]\nmatch = "a/"\nrule = "x"', "did you mean 'rules'"),
        (f'[[paths]]\nmatch = "a/"\nrules = "{"x" * 20_001}"', "longer than 20,000"),
        ('[paths]\nmatch = "a/"', "double brackets"),
    ],
    ids=range(8),
)
def test_a_bad_table_is_named(text, message):
    with pytest.raises(JudgeError, match=message):
        load_config(text.encode(), "c", {})
