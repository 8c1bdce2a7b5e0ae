"""What secrets look like. One table serves both to block and to mask.

Every repeat is bounded or possessive, so that no pattern is slow on a long line.
"""

from typing import NamedTuple


class Shape(NamedTuple):
    kind: str
    keywords: tuple[str, ...]  # lower case; the pattern runs only on text that holds one
    pattern: str  # the secret is the group `value`, or else the whole match
    shortest: int  # no real secret of this kind has fewer characters
    certain: bool = True  # False for guesses and test keys: masked and noted, never blocked
    may_be_a_name: bool = False  # it has no quotes, so it counts only if it does not read as code


_ALNUM, _HEX, _URL, _BASE64 = "[A-Za-z0-9]", "[0-9a-f]", "[A-Za-z0-9_-]", "[A-Za-z0-9+/]"
_END = "(?![A-Za-z0-9])"
_ASSIGNED = r"""["'`\]\s:=>,]{1,12}+"""
_PASSWORD_WORDS = ("password", "passwd", "secret", "token", "api_key", "apikey", "api-key")
_PASSWORD_KEY = r"(?i:passw(?:or)?d|secret(?:_?key)?|token|api[_-]?key)"
_BARE_VALUE = r"(?P<value>[\w+/][\w+/=!@#%^*.~-]{11,999}+)"
_KEY_GAP = r"""(?:[\s"',+#>]|\\{1,2}[nr])"""


def _prefixed(kind: str, prefixes: str, body: str, shortest: int, certain: bool = True) -> list[Shape]:
    """The prefix stands first and the word boundary is checked after it: `re` finds a literal fastest."""
    shapes = []
    for prefix in prefixes.split():
        text = prefix.replace(".", r"\.")
        boundary = rf"(?:(?<![A-Za-z0-9]{text})|(?<=\\[nrt]{text})|(?<=%[0-9A-F]{{2}}{text}))"
        shapes.append(Shape(kind, (prefix.lower(),), text + boundary + body, len(prefix) + shortest, certain))
    return shapes


def _run(kind: str, prefixes: str, alphabet: str, least: int, most: int = 0) -> list[Shape]:
    """A prefix and random characters: exactly `least` of them, or up to `most`."""
    body = f"{alphabet}{{{least},{most}}}+" if most else f"{alphabet}{{{least}}}{_END}"
    return _prefixed(kind, prefixes, body, least)


def _after(kind: str, keyword: str, lead: str, value: str, shortest: int) -> Shape:
    """A secret that only the text before it gives away."""
    return Shape(kind, (keyword,), f"{lead}(?P<value>{value}){_END}", shortest)


def _named(kind: str, vendor: str, value: str, shortest: int) -> Shape:
    """A secret with no prefix, in a setting named after its vendor."""
    lead = rf"(?i:{vendor}[\w.-]{{0,24}}?(?:key|token|secret)){_ASSIGNED}"
    return _after(kind, vendor, lead, value, shortest)


# Where two shapes match the same text, the earlier names it.
SHAPES = (
    Shape(
        "private-key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        rf"(?:{_KEY_GAP}|[A-Za-z-]{{4,12}}: [^\n\\]{{1,80}}+){{1,200}}+"
        rf"(?P<value>{_BASE64}{{40}}(?:{_KEY_GAP}{{0,80}}+[A-Za-z0-9+/=]{{1,8000}}+){{0,400}}+)",
        60,
    ),
    *_run("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]", 58),
    # Models
    *_prefixed("anthropic-key", "sk-ant-", rf"[a-z]{{3,5}}\d\d-{_URL}{{32,200}}+", 38),
    *_run("openrouter-key", "sk-or-v1-", _HEX, 64),
    *_run("openai-key", "sk-proj- sk-svcacct- sk-admin-", _URL, 40, 250),
    *_run("kimi-key", "sk-kimi-", _ALNUM, 40, 100),
    *_run("minimax-key", "sk-api- sk-cp-", _URL, 80, 200),
    *_run("langfuse-key", "sk-lf-", "[0-9a-f-]", 36),
    _named("dashscope-key", "dashscope", f"sk-{_HEX}{{32}}", 35),
    _named("moonshot-key", "moonshot", f"sk-{_ALNUM}{{48}}", 51),
    *_run("deepseek-or-dashscope-key", "sk- sk-sp-", _HEX, 32),
    *_run("siliconflow-key", "sk-", "[a-z]", 48),
    *_run("openai-style-key", "sk-", _ALNUM, 32, 100),
    *_prefixed("baidu-qianfan-key", "bce-v3/ALTAK-", rf"{_ALNUM}{{16,32}}+/{_HEX}{{32,64}}+", 49),
    _named("volcengine-ark-key", "ark_api", "[0-9a-f-]{36}", 36),
    *_run("google-api-key", "AIza", _URL, 35, 35),
    *_run("huggingface-token", "hf_", _ALNUM, 34, 40),
    *_run("groq-key", "gsk_", _ALNUM, 48, 56),
    *_run("xai-key", "xai-", _ALNUM, 70, 100),
    *_run("perplexity-key", "pplx-", _ALNUM, 48),
    *_run("replicate-token", "r8_", _ALNUM, 37),
    *_run("nvidia-key", "nvapi-", _URL, 60, 80),
    *_run("cerebras-key", "csk-", "[a-z0-9]", 48),
    *_run("pinecone-key", "pcsk_", "[A-Za-z0-9_]", 60, 90),
    *_prefixed("langsmith-key", "lsv2_", rf"(?:pt|sk)_{_HEX}{{32}}_{_HEX}{{10}}", 46),
    *_run("bedrock-key", "ABSKQmVkcm9ja0FQSUtleS", "[A-Za-z0-9+/=]", 80, 300),
    _named("mistral-key", "mistral", f"(?=[A-Za-z]{{0,31}}[0-9]){_ALNUM}{{32}}", 32),
    _named("cohere-key", "cohere", f"(?=[A-Za-z]{{0,39}}[0-9]){_ALNUM}{{40}}", 40),
    _named("azure-openai-key", "azure_openai", f"{_HEX}{{32}}|{_ALNUM}{{84}}", 32),
    Shape(
        "zhipu-key",
        ("zhipu", "bigmodel", "glm", "key", "bearer"),
        rf"(?<![A-Za-z0-9]){_HEX}{{32}}\.(?=[a-z]{{0,15}}[A-Z0-9]){_ALNUM}{{16}}(?![A-Za-z0-9.])",
        49,
    ),
    # Clouds
    *_run("aws-access-key", "AKIA ASIA", "[A-Z0-9]", 16),
    Shape(
        "aws-secret-key",
        ("secret_access_key", "secretaccesskey", "aws_secret_key"),
        rf"(?i:secret_?access_?key|aws_secret_key){_ASSIGNED}(?P<value>{_BASE64}{{40}})(?!{_BASE64})",
        40,
    ),
    _after("azure-storage-key", "accountkey=", "AccountKey=", f"{_BASE64}{{86}}==", 88),
    *_run("google-oauth-secret", "GOCSPX-", _URL, 28, 28),
    *_run("google-oauth-token", "ya29.", _URL, 60, 2000),
    *_run("alibaba-access-key", "LTAI", _ALNUM, 20),
    *_run("tencent-secret-id", "AKID", _ALNUM, 32),
    *_run("volcengine-access-key", "AKLT", _ALNUM, 40, 48),
    *_run("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _HEX, 64),
    *_prefixed("databricks-token", "dapi", rf"{_HEX}{{32}}(?:-\d)?{_END}", 32),
    *_run("vault-token", "hvs.", _URL, 90, 300),
    *_run("doppler-token", "dp.pt.", _ALNUM, 40, 44),
    *_run("pulumi-token", "pul-", _HEX, 40),
    *_run("netlify-token", "nfp_", _ALNUM, 36),
    *_run("supabase-token", "sbp_", _HEX, 40),
    *_run("supabase-key", "sb_secret_", _URL, 31, 60),
    *_run("planetscale-token", "pscale_tkn_ pscale_pw_", _URL, 32, 64),
    *_prefixed("tailscale-key", "tskey-", rf"[a-z]{{3,8}}-{_ALNUM}{{8,20}}+-{_ALNUM}{{20,64}}+", 33),
    # Code and packages
    *_run("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM, 36, 255),
    *_run("github-token", "github_pat_", "[A-Za-z0-9_]", 60, 255),
    *_run("gitlab-token", "glpat- glrt- gldt-", _URL, 20, 300),
    *_run("atlassian-token", "ATATT3", "[A-Za-z0-9_=-]", 100, 300),
    *_run("npm-token", "npm_", _ALNUM, 36),
    *_run("pypi-token", "pypi-AgE", _URL, 50, 1000),
    *_run("rubygems-key", "rubygems_", _HEX, 48),
    *_run("docker-token", "dckr_pat_", _URL, 27, 64),
    # Services
    *_prefixed("slack-token", "xox", r"[abeprs]-\d{6,14}-[A-Za-z0-9-]{16,200}+", 25),
    *_prefixed("slack-token", "xapp-", rf"\d-[A-Z0-9]{{9,12}}-\d{{10,14}}-{_HEX}{{64}}", 80),
    _after("slack-webhook", "hooks.slack.com", r"/services/T\w{8,12}/B\w{8,12}/", f"{_ALNUM}{{24}}", 24),
    _after("discord-webhook", "discord", r"/api/webhooks/\d{17,20}/", f"{_URL}{{60,80}}+", 60),
    _after("feishu-webhook", "/bot/v2/hook/", "/bot/v2/hook/", "[0-9a-f-]{36}", 36),
    _after("dingtalk-webhook", "dingtalk.com", r"/robot/send\?access_token=", f"{_HEX}{{64}}", 64),
    _after("wecom-webhook", "qyapi.weixin", r"/webhook/send\?key=", "[0-9a-f-]{36}", 36),
    _after("telegram-token", ":aa", r":(?<=\d{8}:)", f"AA{_URL}{{33}}", 35),
    *_run("stripe-key", "sk_live_ rk_live_", _ALNUM, 20, 247),
    *_run("stripe-webhook-secret", "whsec_", _ALNUM, 32, 64),
    *_run("square-token", "sq0atp- sq0csp-", _URL, 22, 43),
    *_run("shopify-token", "shpat_ shpca_ shppa_ shpss_", "[0-9a-fA-F]", 32),
    *_prefixed("sendgrid-key", "SG.", rf"{_URL}{{22}}\.{_URL}{{43}}", 66),
    _named("twilio-token", "twilio", f"{_HEX}{{32}}", 32),
    _named("mailgun-key", "mailgun", f"key-{_HEX}{{32}}", 36),
    *_run("linear-key", "lin_api_", _ALNUM, 40),
    *_run("notion-token", "ntn_", _ALNUM, 46),
    *_run("figma-token", "figd_", _URL, 40, 60),
    *_prefixed("postman-key", "PMAK-", rf"{_HEX}{{24}}-{_HEX}{{34}}", 59),
    *_prefixed("grafana-token", "glsa_", rf"{_ALNUM}{{32}}_{_HEX}{{8}}", 41),
    *_run("sentry-token", "sntryu_", _HEX, 64),
    *_run("new-relic-key", "NRAK-", "[A-Z0-9]", 27),
    Shape("url-password", ("://",), r"""://[^\s:/@"']{0,64}+:(?P<value>[^\s/@"']{3,128}+)@""", 8),
    # Guesses
    *_prefixed("stripe-test-key", "sk_test_ rk_test_", f"{_ALNUM}{{20,247}}+", 20, certain=False),
    *_prefixed("jwt", "eyJ", r"[\w-]{10,400}+\.eyJ[\w-]{10,4000}+\.[\w-]{20,1400}+", 45, certain=False),
    Shape(
        "password",
        _PASSWORD_WORDS,
        rf"{_PASSWORD_KEY}[\"']?[ \t]{{0,4}}(?::=|=>|[:=])[ \t]{{0,4}}"
        r"[\"'](?=[^\s\"']{0,200}\d)(?P<value>[^\s\"'$<{\[][^\s\"']{7,199}+)[\"']",
        8,
        certain=False,
    ),
    Shape(  # as in a .env file, without quotes
        "password",
        ("password=", "secret=", "token=", "_key="),
        r"(?:PASSWORD|SECRET|TOKEN|(?:API|SECRET|ACCESS)_KEY)="
        r"(?=[\w+/=!@#%^*.-]{0,200}\d)(?P<value>[\w+/][\w+/=!@#%^*.-]{11,199}+)(?!\S)",
        12,
        certain=False,
    ),
    Shape(  # as in YAML, INI, XML or a connection string
        "password",
        _PASSWORD_WORDS,
        rf"(?a){_PASSWORD_KEY}(?:>|[ \t]{{0,4}}[:=][ \t]{{0,4}}){_BARE_VALUE}(?=[\s;&\"'`]|</|$)",
        12,
        certain=False,
        may_be_a_name=True,
    ),
    Shape(
        "password",
        ("bearer ", "basic "),
        rf"(?a)(?:Bearer|Basic) {_BARE_VALUE}(?=[\s\"'`]|$)",
        12,
        certain=False,
        may_be_a_name=True,
    ),
    # A hunk can show the middle of a key without the header that gives it away.
    Shape(
        "key-material",
        ("",),
        rf"(?m)^(?={_BASE64}{{64}})(?=.{{0,70}}[g-z])(?=.{{0,70}}[G-Z])(?P<value>.{{64}}(?:{_BASE64}{{6}})?"
        r"(?:\r?\n[A-Za-z0-9+/=]{1,70}+(?=\r?$)){0,200}+)\r?$",
        64,
        certain=False,
    ),
)
