import json
import textwrap
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote

import pytest

from judge_hook.secrets.masking import mask
from support.tokens import certain_kinds, github_token, is_hidden, noise, private_key

TOKEN = "sk-proj-" + noise(80)


def encoded(text, encoding="utf-8"):
    return b64encode(text.encode(encoding)).decode()


@pytest.mark.parametrize(
    "before",
    [
        *("\x1b[32m", "ok\x1b[1;31m", "\x1b[m\x1b[K", r"\u001b[0m", r"\033[1m", r"\x1b[38;5;2m", r"\e[1m"),
        *(r"\u0027", r"\\u0022", r"\x22", r"\n", r"\\t", "%3D", "%3d", "%2522", "&#39;", "&#x27;", "&quot;"),
    ],
    ids=repr,
)
def test_a_token_right_after_an_escape(before):
    text = f"first\nsecond\nsaid {before}{TOKEN} then\nlast"
    assert certain_kinds(text) == ["openai-key"]
    assert mask(text).endswith("[masked openai-key] then\nlast")
    assert is_hidden(TOKEN, mask(text))


@pytest.mark.parametrize("middle", ["\x1b[0m_", "%5F", r"\u005f", "&#95;"], ids=repr)
def test_an_escape_inside_a_token(middle):
    assert mask(f"a\n({github_token().replace('_', middle)})") == "a\n([masked github-token])"


def test_a_url_that_is_percent_encoded():
    text = "next=" + quote(f"postgres://app:{noise(16)}@db.acme.io/a", safe="")
    assert certain_kinds(text) == ["url-password"]
    assert is_hidden(noise(16), mask(text))


def test_a_password_in_a_notebooks_cell():
    cell = json.dumps(['password = "tulip2027"\n'])
    assert is_hidden("tulip2027", mask(cell))


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("private-key", encoded(private_key())),
        ("private-key", "|\n    " + "\n    ".join(textwrap.wrap(encoded(private_key()), 76))),
        ("private-key", encoded(f"users:\n- client-key-data: {encoded(private_key())}\n")),
        ("github-token", encoded(github_token())),
        ("github-token", encoded(f"bob:{github_token()}\n").replace("=", "%3D")),
        ("github-token", encoded(f"echo {github_token()}", "utf-16-le")),
        ("github-token", urlsafe_b64encode(f"???>>> {github_token()}".encode()).decode().rstrip("=")),
    ],
    ids=range(7),
)
def test_a_secret_in_base64(kind, data):
    text = f"kind: Secret\ndata:\n  one: {data}\ntype: Opaque\n"
    masked = mask(text)
    assert certain_kinds(text) == [kind]
    assert is_hidden(data[12:], masked)
    assert masked.endswith("\ntype: Opaque\n")
    assert masked.count("\n") == text.count("\n")


def test_each_secret_in_one_run_of_base64_is_found():
    text = encoded(f"{github_token()}\n{TOKEN}\n")
    assert certain_kinds(text) == ["github-token", "openai-key"]
    assert mask(text) == "[masked github-token]"


def test_harmless_base64_is_left_alone():
    text = "greeting: " + encoded("Hello to everybody who reads this line")
    assert mask(text) == text
