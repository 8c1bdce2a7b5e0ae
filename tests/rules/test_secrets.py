import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.masking import mask
from judge_hook.secrets.shapes import SHAPES
from support.fakes import fake_secrets
from support.tokens import github_token, noise, private_key

PASSWORD = noise(14) + "7"


def test_every_kind_has_a_sample():
    assert set(fake_secrets(0)) == {shape.kind for shape in SHAPES if shape.certain}
    assert len(fake_secrets(0)) >= 40


@pytest.mark.parametrize("seed", range(20))
def test_each_kind_is_named_and_masked(seed):
    for kind, text in fake_secrets(seed).items():
        (secret,) = find_secrets(f'setting = "{text}"')
        assert (secret.kind, secret.certain) == (kind, True)
        assert secret.value[-16:] not in mask(text)
        assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY",
        "ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a",
        "ghp_" + "x" * 36,
        "sk-" + "1234567890abcdef" * 2,
        "sk-ant-api03-" + "put-the-key-from-the-console-in-this-place",
        "glpat-" + "YOUR_TOKEN_GOES_RIGHT_HERE",
        "sk_test_" + noise(24),
        private_key()[:96] + "...",
        "postgres://app:" + "password123@db.prod.net/app",
        *(f"postgres://app:{PASSWORD}@{host}/a" for host in ("localhost", "db:5432", "db.example.com")),
    ],
)
def test_samples_do_not_block(text):
    assert not any(secret.certain for secret in find_secrets(text))


@given(
    st.sampled_from(["EXAMPLE", "xxxxxxxx", "A" * 16, "placeholder", "_your_key", "12345678"]),
    st.integers(0, 999),
)
def test_filler_beside_a_real_token_does_not_hide_it(filler, seed):
    tokens = [github_token(seed), "sk-proj-" + noise(80, seed), "glpat-" + noise(20, seed)]
    for text in (
        layout.format(token, filler) for token in tokens for layout in ("{}{}", "{1} {0}", "{} # {}")
    ):
        assert any(secret.certain for secret in find_secrets(text))


def test_variables_and_hashes_are_left_alone():
    text = f"a://u:${{PASS}}@b.io task-{noise(40)} sha256:{noise(64, 1, string.hexdigits)} a://u:%s@b.io"
    assert mask(text) == text


@pytest.mark.parametrize(
    "layout",
    [
        "  POSTGRES_PASSWORD: {}\n",
        "api_key = {}",
        "Server=db;Password={};",
        "<password>{}</password>",
        "curl -H 'Authorization: Bearer {}'",
        "https://a.io/?access_token={}&page=2",
    ],
)
@pytest.mark.parametrize(
    "value", [noise(24), noise(32, 1, "0123456789abcdef"), "Winter2027rocks"], ids=range(3)
)
def test_a_password_without_quotes_is_masked(layout, value):
    masked = mask(layout.format(value))
    assert masked == mask(masked) == layout.format("[masked password]")


@pytest.mark.parametrize(
    "code",
    [
        "token = self.oauth2_token",
        "token = base64EncodedToken;",
        "const token = utf8ToBase64Url;",
        "const secret = x25519PrivKey;",
        "password = DEFAULT_PASSWORD_V2",
        "token: CancellationToken",
        "secret: /var/run/secrets/k8s/token",
        "secret: my-app-db-secret-v2",
        "token = getXsrfTokenById2(request)",
        "max_token = 1000000000000",
        "Basic authentication is off",
    ],
)
def test_code_beside_such_a_key_stays_readable(code):
    assert mask(code) == code


def test_no_pattern_has_an_open_ended_repeat_that_backtracks():
    for shape in SHAPES:
        assert not re.search(r"[\])](?:[*+]|\{\d+,\})(?!\+)", shape.pattern), shape.kind


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_any_encoding(said, encoding):
    assert said({}, {"a.ps1": f"$key = '{github_token()}'\r\n".encode(encoding)}) == {"block secret"}


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("tests/certs/key.pem", private_key(), "review"),
        ("deploy/key.pem", private_key(), "block"),
        ("tests/fixtures/token.txt", github_token(), "block"),
        ("tests/test_db.py", f"URL = 'postgres://app:{PASSWORD}@db.prod.acme.io/a'", "block"),
        ("docs/a.md", github_token(), "block"),
        ("yarn.lock", github_token(), "block"),
        ("google-services.json", f'"AIza{noise(35)}"', "review"),
    ],
    ids=range(7),
)
def test_a_folder_softens_only_what_tests_make_themselves(said, path, text, severity):
    assert said({}, {path: text}) == {f"{severity} secret"}


def test_no_excuse_holds_for_a_secret(said):
    excuse = "# judge: allow secret\n"
    assert "block secret" in said({"a.txt": excuse}, {"a.txt": excuse + github_token()})
    assert "block secret" in said({}, {"a.txt": f"{github_token()} {excuse}"})


@pytest.mark.parametrize(
    "setting", ['off = ["secret"]', 'severity.secret = "note"', 'exclude.secret = ["*"]']
)
def test_a_change_cannot_bring_the_setting_that_lets_its_secret_through(said, setting):
    config = f"[rules]\n{setting}\n"
    assert "block secret" not in said({}, {"a.txt": github_token()}, config)
    assert "block secret" in said({}, {"a.txt": github_token(), ".judge.toml": config}, config)


def test_a_value_on_the_line_after_its_name(said):
    name = "aws_secret_access_key:\n"
    assert said({"a.txt": name}, {"a.txt": f"{name}  {noise(40)}\n"}) == {"block secret"}
