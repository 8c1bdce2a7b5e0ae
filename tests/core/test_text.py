"""Bytes to text, as people save them."""

import pytest

from judge_hook import JudgeError
from judge_hook.config import load_config
from judge_hook.core.text import decode_exactly, decode_for_scan
from judge_hook.secrets.finding import find_secrets
from support.tokens import github_token

CONFIG = '# für alle\r\n[rules]\r\nmust_not_include = ["café"]\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_config_in_any_unicode_encoding(encoding):
    assert load_config(CONFIG.encode(encoding), "config", {}).rules.must_not_include == ["café"]


def test_only_a_configs_comments_may_be_in_another_encoding():
    assert load_config("# 設定\nmax_chunks = 3\n".encode("shift_jis"), "config", {}).max_chunks == 3
    for text in (CONFIG, "größe = 1"):
        with pytest.raises(JudgeError, match="config is not UTF-8"):
            load_config(text.encode("latin-1"), "config", {})


def test_a_refusal_names_the_line():
    with pytest.raises(JudgeError, match="line 3"):
        decode_exactly("a\nb\ncafé\n".encode("cp1252"), "task")


def test_a_large_file_keeps_its_secrets_and_lines_for_the_scan(monkeypatch):
    monkeypatch.setattr("judge_hook.core.text._LARGE_FILE_BYTES", 10)
    text = decode_for_scan(f"😀\né{github_token()}\n".encode())
    assert text.isascii() and text.count("\n") == 2
    assert [secret.value for secret in find_secrets(text)] == [github_token()]
