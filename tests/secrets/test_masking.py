import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.secrets.masking import mask
from support.fakes import fake_secrets
from support.passwords import ALPHABETS, EVERYDAY, LESS_USUAL, passwords
from support.tokens import github_token, is_hidden, noise


@pytest.mark.parametrize("layout", EVERYDAY + LESS_USUAL)
def test_generated_passwords_are_masked(layout):
    values = [value for alphabet in ALPHABETS.values() for value in passwords(18, alphabet, seed=7)]
    shown = [value for value in values if not is_hidden(value, mask(layout.replace("§", value)))]
    assert len(shown) <= len(values) // 50


@pytest.mark.parametrize(
    "layout",
    [
        *EVERYDAY[:15],
        *EVERYDAY[16:],
        "api_key = §",
        "curl -H 'Authorization: Bearer §'",
        "https://a.io/?access_token=§&page=2",
        "İSİM=a DB_PASS=§",
    ],
)
@pytest.mark.parametrize(
    "value", [noise(24), noise(32, 1, "0123456789abcdef"), "Winter2027rocks"], ids=range(3)
)
def test_only_the_password_is_masked(layout, value):
    assert mask(layout.replace("§", value)) == layout.replace("§", "[masked password]")


@pytest.mark.parametrize(
    ("layout", "value"),
    [
        ("DB_PASS={}", "sunshine"),
        ("Pwd={};Encrypt=yes", "sunshine"),
        ("password: {}", "correct-horse-battery"),
        ("password = {}", "correcthorsebattery"),
        ("password: {}", "sun+moon+stars"),
        ('passphrase = "{}"', "correct horse battery staple"),
        ('if password == "{}":', "letmeinnow"),
        ("machine a.io\n\tlogin bob\n\tpassword {}\n", "hunter22"),
    ],
)
def test_a_password_that_a_person_chose_is_masked(layout, value):
    assert mask(layout.format(value)) == layout.format("[masked password]")


@pytest.mark.parametrize(
    "code",
    [
        "token = self.oauth2_token",
        "token = base64EncodedToken;",
        "const token = utf8ToBase64Url;",
        "const secret = x25519PrivKey;",
        "password = DEFAULT_PASSWORD_V2",
        "token: CancellationToken",
        "password: Optional[str] = None",
        "secret: /var/run/secrets/k8s/token",
        'secret = "/run/secrets/db1"',
        "secret: my-app-db-secret-v2",
        "token = getXsrfTokenById2(request)",
        "max_token = 1000000000000",
        "Basic authentication is off",
        'password = request.form["password"]',
        "password = hashlib.sha256(raw).hexdigest()",
        "vault_pass = stdout.strip(b'\\r\\n')",
        "login(user=user, password=password)",
        "DB_PASSWORD=${DB_PASSWORD:-}",
        "password: ${{ secrets.DB_PASSWORD }}",
        'password: "{{ vault_db_password }}"',
        '"password": "Enter your password",',
        '"password": "Contraseña",',
        "entry = pwd.getpwuid(os.getuid())",
        "if (password.length < MIN_LENGTH && !user.isAdmin) {",
        "pass `--verbose` to see more",
        "const passwordHash = await bcrypt.hash(password, 10);",
        "secret = subprocess.check_output(cmd,shell=True)",
        f"image: acme/app@sha256:{noise(64, 1, '0123456789abcdef')}",
    ],
)
def test_code_stays_readable(code):
    assert mask(code) == code


PIECES = [
    *fake_secrets(1).values(),
    *(layout.replace("§", noise(16)) for layout in EVERYDAY + LESS_USUAL),
    *["\n", " ", '"', "\\n", "=", "%41", "\x1b[0m", "\0", "İ", "[masked password]", "[masked ", "key"] * 10,
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join))
def test_masking_twice_changes_nothing_and_lines_keep_their_numbers(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert masked.count("\n") == text.count("\n")


def test_a_label_in_the_text_hides_nothing():
    assert is_hidden(github_token(), mask(f"[masked password]{github_token()}"))
    assert is_hidden(github_token(), mask(f"[masked {github_token()}]"))
    assert is_hidden(
        noise(32, 0, "0123456789abcdef"), mask(f"[masked sk-{noise(32, 0, '0123456789abcdef')}]")
    )


@pytest.mark.parametrize(
    "written",
    [
        'variable "db_password" {\n  type        = string\n  sensitive   = true\n  default     = "§"\n}',
        "  DBPassword:\n    Type: String\n    NoEcho: true\n    Description: For the shop\n    Default: §\n",
        '"adminPassword": {\n  "type": "securestring",\n  "defaultValue": "§"\n}',
        "| User | Password |\n|---|---|\n| anna | none |\n| admin | § |\n",
        "url=jdbc:oracle:thin:scott/§@db.acme.io:1521:shop",
        "sqlplus -s scott/§@shop",
    ],
)
def test_a_password_that_stands_apart_from_its_name_is_masked(written):
    for password in passwords(6, ALPHABETS["letters and digits"], lengths=(16, 20)):
        assert password[4:12] not in mask(written.replace("§", password))


@pytest.mark.parametrize(
    "line",
    ['jwt.decode(example_jwt, key, algorithms=["secret"])', "Tokens are refused (jwt/api_jwt.py:471)"],
)
def test_a_name_that_holds_an_abbreviation_of_the_trade_is_kept(line):
    assert mask(line) == line
