"""What secrets look like. One table serves both to block and to mask."""

from typing import NamedTuple


class Shape(NamedTuple):
    kind: str
    keywords: tuple[str, ...]  # lower case; the pattern runs only on text that holds one
    pattern: str  # the secret is the group `value`, or else the whole match
    certain: bool = True  # False for guesses and test keys: masked and noted, never blocked


_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_BASE64_LINE = r"[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?"


def _prefixed(kind: str, keywords: str, pattern: str, certain: bool = True) -> Shape:
    return Shape(kind, tuple(keywords.split()), _START + pattern, certain)


SHAPES = (
    Shape(
        "private-key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[\s\"',+#>]|\\[nr]|[A-Za-z-]{4,12}: [^\n\\]{1,80}+){1,200}+"
        r"(?P<value>[A-Za-z0-9+/]{40}(?:(?:[\s\"',+#>]|\\[nr]){0,80}+[A-Za-z0-9+/=]{1,8000}+){0,200}+)",
    ),
    _prefixed("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{36,255}"),
    _prefixed("github-token", "github_pat_", r"github_pat_[A-Za-z0-9_]{60,255}"),
    _prefixed("gitlab-token", "glpat-", r"glpat-[A-Za-z0-9_-]{20,300}"),
    _prefixed("aws-access-key", "akia asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    Shape(
        "aws-secret-key",
        ("secret_access_key", "secretaccesskey"),
        r"(?i:secret_?access_?key)[\"'\s:=]{1,8}(?P<value>[A-Za-z0-9+/]{40})(?![A-Za-z0-9+/])",
    ),
    _prefixed("anthropic-key", "sk-ant-", r"sk-ant-[a-z]{3,5}\d\d-[A-Za-z0-9_-]{32,200}"),
    _prefixed("openrouter-key", "sk-or-v1-", r"sk-or-v1-[0-9a-f]{64}"),
    _prefixed("openai-key", "sk-", r"sk-(?:(?:proj|svcacct|admin)-[A-Za-z0-9_-]{40,250}|[A-Za-z0-9]{32,64})"),
    _prefixed("google-api-key", "aiza", r"AIza[A-Za-z0-9_-]{35}"),
    _prefixed("huggingface-token", "hf_", r"hf_[A-Za-z0-9]{34}(?![A-Za-z0-9])"),
    _prefixed("slack-token", "xox", r"xox[abeprs]-\d{6,14}-[A-Za-z0-9-]{16,200}"),
    _prefixed("stripe-key", "k_live_", r"[sr]k_live_[A-Za-z0-9]{20,247}"),
    _prefixed("stripe-test-key", "k_test_", r"[sr]k_test_[A-Za-z0-9]{20,247}", certain=False),
    _prefixed("npm-token", "npm_", r"npm_[A-Za-z0-9]{36}(?![A-Za-z0-9])"),
    _prefixed("pypi-token", "pypi-age", r"pypi-AgE[A-Za-z0-9_-]{50,1000}"),
    _prefixed("jwt", "eyj", r"eyJ[\w-]{10,400}+\.eyJ[\w-]{10,4000}+\.[\w-]{20,1400}", certain=False),
    Shape(
        "url-password",
        ("://",),
        r"://[^\s:/@\"']{0,64}:(?P<value>[^\s/@\"'$<{\[%*][^\s/@\"']{2,127})@",
        certain=False,
    ),
    Shape(
        "password",
        ("password", "passwd", "secret", "token", "api_key", "apikey", "api-key"),
        r"(?i:passw(?:or)?d|secret(?:_?key)?|token|api[_-]?key)[\"']?[ \t]{0,4}(?::=|=>|[:=])[ \t]{0,4}"
        r"[\"'](?=[^\s\"']{0,200}\d)(?P<value>[^\s\"'$<{\[][^\s\"']{7,199})[\"']",
        certain=False,
    ),
    # A hunk can show the middle of a key without the header that gives it away.
    Shape(
        "key-material",
        ("",),
        rf"(?m)^(?=.{{0,70}}[g-z])(?=.{{0,70}}[G-Z])(?P<value>{_BASE64_LINE}"
        r"(?:\r?\n[A-Za-z0-9+/=]{1,70}+(?=\r?$)){0,200}+)\r?$",
        certain=False,
    ),
)
